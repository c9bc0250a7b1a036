"""What the mouse is pointing at in a 3D viewport."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
from bpy.types import Event, Object
from bpy_extras import view3d_utils
from mathutils import Vector

from ...core import matrices
from ...core.arrays import Array, Values, floats, length, unit
from ...core.snapping import Feature, SnapMesh
from ...read import generated, meshes
from ...read.cache import cache
from ...read.lookup import column
from ...viewport import lines
from ..context import ViewContext

_AROUND = 0.7 * floats([(0, 0), (1, 1), (1, -1), (-1, 1), (-1, -1)])  # Parts of the reach.
_MOST_SKIPPED = 32


class Hit(NamedTuple):
    obj: Object
    point: Vector
    face: int
    matrix: Array


def reach() -> float:
    """How many pixels from the mouse something can be, and still be snapped to."""
    return 14 * lines.ui_scale()


def mouse_of(event: Event) -> Array:
    return floats((event.mouse_region_x, event.mouse_region_y))


def ray(context: ViewContext, mouse: Values) -> tuple[Vector, Vector]:
    arguments = (context.region, context.region_data, tuple(mouse))
    origin = view3d_utils.region_2d_to_origin_3d(*arguments, clamp=context.space_data.clip_end)
    return origin, view3d_utils.region_2d_to_vector_3d(*arguments)


def to_screen(context: ViewContext, points: Values) -> Array:
    """Pixels of the region."""
    points = floats(points)
    matrix = floats(context.region_data.perspective_matrix)
    clip = points @ matrix[:, :3].T + matrix[:, 3]
    size = (context.region.width, context.region.height)
    return (clip[..., :2] / np.maximum(clip[..., 3:], 1e-9) + 1) / 2 * size


def cast(context: ViewContext, mouse: Values) -> Hit | None:
    """The nearest surface that this viewport shows."""
    origin, direction = ray(context, mouse)
    scene, depsgraph = context.scene, context.evaluated_depsgraph_get()
    for _ in range(_MOST_SKIPPED):
        _found, point, _normal, face, obj, matrix = scene.ray_cast(depsgraph, origin, direction)
        if obj is None:
            break
        if not context.space_data.local_view or obj.visible_get(viewport=context.space_data):
            return Hit(obj.original, point, face, floats(matrix))
        origin = point + direction * 1e-4 * max(1, point.length)
    return None


def primitive_at(obj: Object, face: int) -> int | None:
    """The real mesh has the primitives' faces in order."""
    if generated.is_mesh_node(obj):
        return 0
    shown = generated.shown_parts(obj)
    counts = [len(p.mesh.polygons) if p.mesh else len(p.geometry.face_sizes) for p in shown]
    place = int(np.searchsorted(np.cumsum(counts), face, side="right"))
    return shown[place].index if place < len(shown) and not obj.modifiers else None


def primitive_under(context: ViewContext, event: Event) -> tuple[Object, int] | None:
    hit = cast(context, mouse_of(event))
    index = primitive_at(hit.obj, hit.face) if hit else None
    return (hit.obj, index) if hit and index is not None else None


class Snap(NamedTuple):
    feature: Feature  # In the world.
    object_name: str
    face: int


class Snapper:
    """Finds the feature that is nearest to the mouse on screen."""

    def __init__(self) -> None:
        self._snap_meshes: dict[Hashable, SnapMesh] = {}
        self._rim: Snap | None = None  # Kept, since a hole's centre has nothing to point at.

    def find(
        self, context: ViewContext, mouse: Array, *, rims: bool = True, axes: bool = False
    ) -> Snap | None:
        """With `axes`, only what gives a direction: a rim, a real edge or else the face."""
        found = [self._rim] if rims and self._rim else []
        found = [s for s in found if length(to_screen(context, s.feature.point) - mouse) < reach()]
        seen = set()
        for hit in filter(None, (cast(context, mouse + offset) for offset in _AROUND * reach())):
            if (key := (hit.obj, hit.face)) not in seen and hit.obj.type == "MESH":
                seen.add(key)
                features = self._features(context, hit, mouse, rims=rims, axes=axes)
                found += [Snap(feature, hit.obj.name, hit.face) for feature in features]
        best = min(found, key=lambda s: _distance(context, s.feature, mouse, axes), default=None)
        if best and best.feature.kind == "RIM":
            self._rim = best
        return best

    def _features(
        self, context: ViewContext, hit: Hit, mouse: Array, *, rims: bool, axes: bool
    ) -> list[Feature]:
        snap_mesh = self._snap_mesh(context, hit.obj)
        if hit.face >= len(snap_mesh.face_starts):  # An instance that a modifier made.
            return []
        features = snap_mesh.features(hit.face)
        edges = snap_mesh.corner_edges[snap_mesh.corners(hit.face)]
        ends = matrices.points(hit.matrix, snap_mesh.positions[snap_mesh.edges[edges]])
        gaps = _distance_to_edges(context, ends, mouse)
        near = [row for row in np.argsort(gaps)[:3] if gaps[row] < reach()]
        if axes:
            real = [row for row in near if not snap_mesh.is_flat(edges[row])]
            features = [features[0], *(features[1 + len(edges) + row] for row in real)]
        if rims:
            features += filter(None, (snap_mesh.rim(edges[row]) for row in near))
        return [_in_world(feature, hit.matrix) for feature in features]

    def _snap_mesh(self, context: ViewContext, obj: Object) -> SnapMesh:
        key = (obj.session_uid, cache.state, context.scene.frame_current)
        if key not in self._snap_meshes:
            self._snap_meshes = dict(list(self._snap_meshes.items())[-3:])
            mesh = meshes.mesh_of(obj.evaluated_get(context.evaluated_depsgraph_get()))
            self._snap_meshes[key] = SnapMesh(
                floats(meshes.positions(mesh)),
                meshes.required(mesh, ".edge_verts"),
                meshes.corner_vertices(mesh),
                meshes.required(mesh, ".corner_edge"),
                column(mesh.polygons, "loop_start", dtype=np.intc),
                column(mesh.polygon_normals, "vector", 3),
            )
        return self._snap_meshes[key]


def draw_snap(context: ViewContext, feature: Feature, *, with_axis: bool = False) -> None:
    """In region pixels: a square for a vertex, a diamond for an edge or face, a ring for a rim."""
    scale = lines.ui_scale()
    centre = np.append(to_screen(context, feature.point), 0)
    right, up = ((1, 1, 0), (-1, 1, 0)) if feature.kind == "VERTEX" else ((1.4, 0, 0), (0, 1.4, 0))
    shapes = [lines.rings(centre, 6 * scale, right, up, 20 if feature.kind == "RIM" else 4)[0]]
    if with_axis and feature.axis is not None:
        half = 70 * scale * lines.pixel_sizes(feature.point[None], context.region)
        ends = to_screen(context, feature.point + np.outer((-1, 1), feature.axis * half))
        shapes.append(np.column_stack([ends, (0, 0)])[None])
    lines.draw_marker(np.concatenate(shapes), (0.3, 1, 0.9, 1))


def _in_world(feature: Feature, matrix: Array) -> Feature:
    kind, point, axis, edge = feature
    if axis is not None:
        is_edge = kind == "EDGE"
        axis = (
            unit(matrices.directions(matrix, axis)) if is_edge else matrices.normals(matrix, axis)
        )
    edge = None if edge is None else matrices.points(matrix, edge)
    return Feature(kind, matrices.points(matrix, point), axis, edge)


def _distance_to_edges(context: ViewContext, ends: Array, mouse: Array) -> Array:
    segments = to_screen(context, ends)
    start, along = segments[..., 0, :], segments[..., 1, :] - segments[..., 0, :]
    fraction = np.sum((mouse - start) * along, -1) / np.maximum(np.sum(along * along, -1), 1e-9)
    return length(start + along * np.clip(fraction, 0, 1)[..., None] - mouse)


def _distance(context: ViewContext, feature: Feature, mouse: Array, axes: bool) -> float:
    to_point = float(length(to_screen(context, feature.point) - mouse))
    if feature.edge is None:
        return reach() if axes else to_point
    to_edge = float(_distance_to_edges(context, feature.edge, mouse))
    if feature.kind == "RIM":  # It wins over its own vertices and edges.
        return min(to_point, to_edge) - 0.2 * reach()
    return to_edge if axes else to_point
