"""The Texture tool: slide, turn and scale the active layer on the surface."""

from collections.abc import Hashable
from math import degrees, radians
from typing import NamedTuple

import numpy as np
from bpy.props import EnumProperty
from bpy.types import Context, Event, WorkSpaceTool

from ...core import matrices
from ...core.arrays import Array, floats, length, unit
from ...core.geometry import box_uvs
from ...read import generated, parts, pose
from ...render.drawable import Drawable
from ..context import ToolContext, required
from ..operators.base import Result
from ..operators.surfaces import LayerCommand, layer_of
from . import pointing
from .drag import Drag, auto_key, on_plane, snapped
from .gizmos import Handles


class Patch(NamedTuple):
    """One triangle's plane, as a map from UVs to the world."""

    uv: Array
    point: Array
    axes: Array  # 3×2: the world step for one unit of U and of V.

    @property
    def normal(self) -> Array:
        return unit(np.cross(*self.axes.T))

    def uv_under(self, context: ToolContext, mouse: Array) -> Array:
        point = on_plane(context, mouse, self.point, self.normal)
        return self.uv + np.linalg.pinv(self.axes) @ (point - self.point)


_last_shape: dict[Hashable, Drawable] = {}  # The handles ask for it at every redraw.


def _triangles(context: ToolContext) -> tuple[Array, Array]:
    """The active primitive's triangles that have UVs: in the world, and in the layer's map."""
    part, layer = generated.active_part(context.object), layer_of(context.object)
    if not part or (part.shape == "MESH" and not part.mesh):
        return np.empty((0, 3, 3)), np.empty((0, 3, 2))
    if part.geometry_key not in _last_shape:
        _last_shape.clear()
        _last_shape[part.geometry_key] = Drawable.of_part(part)
    shape, is_box = _last_shape[part.geometry_key], layer.mapping == "BOX"
    coordinates = shape.layer_coordinates(None if is_box else layer.uv_map)
    uvs = box_uvs(coordinates, part.scale) if coordinates[:, 3].any() else coordinates[:, :2]
    uvs = uvs[shape.triangles]
    matrix = pose.shown_matrix(context.object) @ parts.local_matrices([part])[0]
    has_area = np.abs(np.linalg.det(uvs[:, 1:] - uvs[:, :1])) > 1e-12
    return matrices.points(matrix, shape.positions)[shape.triangles[has_area]], uvs[has_area]


def _outside(corners: Array, point: Array) -> Array:
    """How far a 2D point is outside each triangle, in that triangle's own size. 0 is inside."""
    spokes = corners - point
    areas = np.linalg.det(np.stack([spokes, np.roll(spokes, -1, axis=1)], axis=2))
    whole = areas.sum(axis=1, keepdims=True)
    return np.maximum(0, -(areas / np.where(whole == 0, -1e-30, whole)).min(axis=1))


def _nearest(context: ToolContext, points: Array, uvs: Array, misses: Array) -> Patch | None:
    """Of the triangles that miss by least, the one closest to the viewer."""
    if not len(points):
        return None
    rows = np.flatnonzero(misses <= misses.min() + 1e-5)
    depths = points[rows].mean(axis=1) @ floats(context.region_data.view_matrix)[2, :3]
    row = rows[depths.argmax()]
    corners, uv = points[row], uvs[row]
    return Patch(
        uv[0], corners[0], (corners[1:] - corners[0]).T @ np.linalg.inv((uv[1:] - uv[0]).T)
    )


def _patch_under(context: ToolContext, mouse: Array) -> Patch | None:
    points, uvs = _triangles(context)
    misses = _outside(pointing.to_screen(context, points), mouse)
    return _nearest(context, points, uvs, misses) if (misses <= 1e-3).any() else None


def _patch_at_pivot(context: ToolContext) -> Patch | None:
    points, uvs = _triangles(context)
    return _nearest(context, points, uvs, _outside(uvs, floats(layer_of(context.object).pivot)))


class SCENE_NODE_OT_drag_texture(Drag, LayerCommand):
    """Slide, turn or scale the active layer. The picture follows the mouse"""

    bl_label = "Place Texture"

    channel: EnumProperty(
        name="Channel",
        description="What to change",
        items=[(name, name.title(), "") for name in ("offset", "rotation", "scale")],
        options={"SKIP_SAVE"},
    )

    def invoke(self, context: ToolContext, event: Event) -> Result:
        if self.channel == "offset" and not _patch_under(context, pointing.mouse_of(event)):
            return {"PASS_THROUGH"}
        return super().invoke(context, event)

    def begin(self, context: ToolContext) -> None:
        is_sliding, layer = self.channel == "offset", layer_of(context.object)
        patch = _patch_under(context, self.start) if is_sliding else _patch_at_pivot(context)
        self._patch = required(patch, "The primitive has no UVs. Use Box mapping")
        self._before, self._matrix = floats(getattr(layer, self.channel)), layer.matrix
        self._angle = 0.0

    def follow(self, context: ToolContext, event: Event) -> str:
        layer = layer_of(context.object)
        was = self._patch.uv_under(context, self.start) - layer.pivot
        now = self._patch.uv_under(context, self.mouse) - layer.pivot
        # The placement moves the UVs, so the picture goes the opposite way.
        if self.channel == "offset":
            step = matrices.directions(self._matrix, was - now)
            layer.offset = self._before + snapped(step, 0.05, event)
            return "Offset: {:.3f}  {:.3f}".format(*layer.offset)
        if self.channel == "scale":
            ratio = snapped(length(now) / np.maximum(length(was), 1e-9), 0.1, event)
            layer.scale = self._before / np.maximum(ratio, 1e-3)
            return "Scale: {:.3f}  {:.3f}".format(*layer.scale)
        angle = np.arctan2(*(was * layer.scale)[::-1]) - np.arctan2(*(now * layer.scale)[::-1])
        self._angle = np.unwrap([self._angle, angle])[1]
        layer.rotation = self._before + snapped(self._angle, radians(5), event)
        return f"Rotation: {degrees(layer.rotation):.1f}"

    def restore(self, context: ToolContext) -> None:
        setattr(layer_of(context.object), self.channel, self._before.tolist())

    def confirm(self, context: ToolContext) -> None:
        auto_key(context, layer_of(context.object), self.channel)


class SCENE_NODE_GGT_texture(Handles):
    bl_idname = "SCENE_NODE_GGT_texture"
    bl_label = "Texture"
    tool = "scene_node.texture_tool"
    command = SCENE_NODE_OT_drag_texture

    def setup(self, _context: Context) -> None:
        self.add("DOT", None, channel="offset")
        self.add("DIAL", 2, channel="rotation")
        for axis in (0, 1):
            self.add("BOX", axis, channel="scale")

    def draw_prepare(self, context: ToolContext) -> None:
        patch = _patch_at_pivot(context)
        for gizmo in self.gizmos:
            gizmo.hide = patch is None
        if patch:
            origin = patch.point + patch.axes @ (floats(layer_of(context.object).pivot) - patch.uv)
            self.place(origin, [patch.normal, patch.normal, *patch.axes.T])


class TextureTool(WorkSpaceTool):
    bl_space_type = "VIEW_3D"
    bl_context_mode = "OBJECT"
    bl_idname = SCENE_NODE_GGT_texture.tool
    bl_label = "Texture"
    bl_description = (
        "Drag on the active primitive to slide its layer. The handles turn and scale it"
    )
    bl_icon = "ops.sculpt.border_mask"
    bl_widget = SCENE_NODE_GGT_texture.bl_idname
    bl_keymap = (
        ("scene_node.pick_primitive", {"type": "LEFTMOUSE", "value": "CLICK"}, None),
        ("scene_node.drag_texture", {"type": "LEFTMOUSE", "value": "PRESS"}, None),
    )


CLASSES = (SCENE_NODE_OT_drag_texture, SCENE_NODE_GGT_texture)
