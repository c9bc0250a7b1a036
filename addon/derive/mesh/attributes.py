"""What a surface's shader nodes read from a real mesh, where GLSL works it out for itself."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Mesh, Object

from ...core import geometry, matrices
from ...core.arrays import Array, unit
from ...properties.surface import (
    BOX_AXES,
    BOX_UV_MAP,
    EXPORT_UV_MAP,
    NORMAL_ATTRIBUTES,
    VERTEX_COLORS,
    attributes_read,
    exported_uv_map,
)
from ...read import generated, meshes, pose
from ...read.parts import Part
from ..run import Run


class Piece(NamedTuple):
    part: Part
    matrix: Array
    slots: list[int]  # In the finished mesh, for each of the part's paints.


def put(mesh: Mesh, name: str, kind: str, domain: str, values: Array) -> None:
    layer: Any = mesh.attributes.get(name) or mesh.attributes.new(name, kind, domain)  # type: ignore[arg-type]
    layer.data.foreach_set("vector" if values.ndim > 1 else "value", values.ravel())


def add_box_uvs(mesh: Mesh, pieces: Sequence[Piece]) -> None:
    """Box mapping as a UV map, which every renderer and exporter understands."""
    if BOX_UV_MAP in mesh.uv_layers or not any(piece.part.is_box_mapped for piece in pieces):
        return
    found = [_as_assembled(piece, _box_coordinates(piece.part)) for piece in pieces]
    uvs = list(map(geometry.box_uvs, found, (piece.part.box_size for piece in pieces)))
    _put_box_map(mesh, np.concatenate(uvs, dtype=np.float32), np.concatenate(found))


def add_box_map(obj: Object, _run: Run) -> None:
    """For a mesh node. A map of that name with no axes beside it is the artist's, and stays."""
    if not (needs_box_map(obj) and generated.is_mesh_node(obj)):
        return
    mesh, hinge = meshes.mesh_of(obj), pose.rest_hinge(obj)
    if mesh.library or mesh.is_editmode or not mesh.loops:
        return
    corners = matrices.points(hinge, meshes.positions(mesh))[meshes.corner_vertices(mesh)]
    found = geometry.box_coordinates(corners, meshes.corner_face_normals(mesh) @ hinge[:3, :3].T)
    old = meshes.attribute(mesh, BOX_UV_MAP)
    is_stale = old is not None and not np.allclose(old, found[:, :2], atol=1e-5)
    # Nodes that share the mesh may disagree, so only its sole user keeps the map up to date.
    if old is None or (is_stale and mesh.attributes.get(BOX_AXES) and mesh.users == 1):
        _put_box_map(mesh, found[:, :2].astype(np.float32), found)
        mesh.update()


def needs_box_map(obj: Object) -> bool:
    return any(BOX_UV_MAP in attributes_read(slot.material) for slot in obj.material_slots)


def _put_box_map(mesh: Mesh, uvs: Array, coordinates: Array) -> None:
    if not mesh.uv_layers.get(BOX_UV_MAP):
        mesh.uv_layers.new(name=BOX_UV_MAP, do_init=False)
    put(mesh, BOX_UV_MAP, "FLOAT2", "CORNER", uvs)
    # U runs along X or Y, and V along Y or Z. Each is 1 for the second.
    axes = coordinates[:, [2, 3, 3]] - (0, 1, 1)
    put(mesh, BOX_AXES, "FLOAT_VECTOR", "CORNER", axes.astype(np.float32))


def add_others(mesh: Mesh, pieces: Sequence[Piece]) -> None:
    needs = {name for piece in pieces for name in piece.part.needs}
    for transform, name in NORMAL_ATTRIBUTES.items():
        if name in needs:
            normals = [_normals(piece, is_transformed=transform == "MODEL") for piece in pieces]
            put(mesh, name, "FLOAT_VECTOR", "CORNER", np.concatenate(normals, dtype=np.float32))
    if any(name.startswith(EXPORT_UV_MAP) for name in needs):
        _add_export_uvs(mesh, pieces)
    if VERTEX_COLORS in needs and not mesh.color_attributes:
        colors = mesh.color_attributes  # A new one is white. A missing one reads as black.
        colors.new(VERTEX_COLORS, "BYTE_COLOR", "CORNER")
        colors.default_color_name = colors.active_color_name = VERTEX_COLORS


def _add_export_uvs(mesh: Mesh, pieces: Sequence[Piece]) -> None:
    """FBX and OBJ cannot say which map an image takes. One has the first, the other the active."""
    names = {
        slot: exported_uv_map(paint.material)
        for piece in pieces
        for slot, paint in zip(piece.slots, piece.part.paints, strict=True)
    }
    default = meshes.default_uv_map(mesh)
    maps = {name: meshes.required(mesh, name) for name in mesh.uv_layers.keys()}  # noqa: SIM118
    if not maps:
        return
    slots = np.repeat(meshes.face_slots(mesh, max(names) + 1), meshes.face_sizes(mesh))
    merged = np.zeros((len(slots), 2), np.float32)
    for slot, name in names.items():
        if (uvs := maps.get(name or default)) is not None:
            merged[slots == slot] = uvs[slots == slot]
    for name in maps:
        mesh.uv_layers.remove(mesh.uv_layers[name])
    maps.pop(EXPORT_UV_MAP, None)
    for name, uvs in {EXPORT_UV_MAP: merged, **maps}.items():
        put(mesh, name, "FLOAT2", "CORNER", uvs)
    mesh.uv_layers.active_index = 0
    mesh.uv_layers[default or 0].active_render = True


def _box_coordinates(part: Part) -> Array:
    if part.mesh:
        corners, normals = meshes.corner_vertices(part.mesh), meshes.corner_face_normals(part.mesh)
    else:
        corners, normals = part.geometry.corners, part.geometry.face_normals()
    return geometry.box_coordinates(part.positions[corners], normals)


def _normals(piece: Piece, *, is_transformed: bool) -> Array:
    part = piece.part
    normals = meshes.corner_normals(part.mesh) if part.mesh else part.geometry.normals
    if is_transformed:
        normals = unit(matrices.directions(piece.matrix, normals))
    return _as_assembled(piece, normals)


def _as_assembled(piece: Piece, by_corner: Array) -> Array:
    """A mirrored piece has had its faces turned over."""
    if not matrices.is_mirrored(piece.matrix):
        return by_corner
    part = piece.part
    sizes = meshes.face_sizes(part.mesh) if part.mesh else part.geometry.face_sizes
    return by_corner[geometry.reversed_corners(sizes)]
