"""The Pivot tool: arrows to drag a pivot, and clicks to snap it."""

from typing import cast

import bpy
import gpu
import numpy as np
from bpy.props import IntProperty
from bpy.types import Context, Event, UILayout, WorkSpaceTool

from ... import api
from ...commands.pivots import to_local
from ...core import matrices
from ...core.arrays import Array, Values, floats, unit
from ...properties.node import is_node, node_of
from ...properties.primitive import NodePrimitive
from ...properties.settings import settings_of
from ...read import generated, parts, pose, seen_shape
from ..context import ToolContext, ViewContext
from ..operators.base import NodeCommand, Result
from ..operators.pivots import auto_key_pivot, draw_pivot_settings
from . import pointing
from .drag import Drag, on_plane, snapped
from .gizmos import Handles

PIE = "SCENE_NODE_MT_pivot_pie"
_hover = pointing.Snapper()


def target_primitive(context: ToolContext) -> NodePrimitive | None:
    is_wanted = settings_of(context.scene).pivot_of == "PRIMITIVE"
    return generated.active_primitive(context.object) if is_wanted else None


def pivot_frame(context: ToolContext) -> Array:
    """The hinge's axes and the pivot, in the world. It only reads, so it is safe while drawing."""
    obj, primitive = context.object, target_primitive(context)
    world = pose.shown_matrix(obj)
    if primitive:
        local = parts.local_matrices([parts.read_part(primitive)])[0]
        return world @ local @ matrices.translation(primitive.pivot[:])
    return world @ matrices.hinge(seen_shape.local_pivot(obj), node_of(obj).pivot_rotation)


class SCENE_NODE_OT_drag_pivot(Drag, NodeCommand):
    """Move the pivot, and nothing else"""

    bl_label = "Move Pivot"

    axis: IntProperty(
        name="Axis",
        description="The axis to move along, or -1 to snap to surfaces",
        default=-1,
        min=-1,
        max=2,
        options={"SKIP_SAVE"},
    )

    def begin(self, context: ToolContext) -> None:
        owner = target_primitive(context) or node_of(context.object)
        self._frame = pivot_frame(context)
        self._before = self._point = owner.pivot[:]
        if self.axis < 0:
            self.hints = "Ctrl: Vertices of a Rim    Shift: Free    Esc: Cancel"

    def invoke(self, context: ToolContext, event: Event) -> Result:
        if self.axis < 0 and not self._is_on_something(context, event):
            return {"PASS_THROUGH"}
        return super().invoke(context, event)

    def follow(self, context: ToolContext, event: Event) -> str:
        origin = self._frame[:3, 3]
        if self.axis >= 0:
            along = unit(self._frame[:3, self.axis])
            goal = origin + along * snapped(self.slid(context, origin, along), 0.1, event)
        elif not event.shift and (snap := _hover.find(context, self.mouse, rims=not event.ctrl)):
            goal = snap.feature.point
        else:
            goal = on_plane(context, self.mouse, origin, context.region_data.view_matrix[2][:3])
        self._point = tuple(to_local(context.object, goal, target_primitive(context)))
        self._move(context, self._point)
        return "Pivot: {:.4f}  {:.4f}  {:.4f}".format(*self._point)

    def restore(self, context: ToolContext) -> None:
        self._move(context, self._before)

    def confirm(self, context: ToolContext) -> None:
        if settings_of(context.scene).keep_motion:
            self.restore(context)
            self._move(context, self._point, keep_motion=True)
        auto_key_pivot(context, [context.object])

    def _move(self, context: ToolContext, point: Values, *, keep_motion: bool = False) -> None:
        primitive = target_primitive(context)
        api.set_pivot(context.object, point, primitive=primitive, keep_motion=keep_motion)

    @staticmethod
    def _is_on_something(context: ToolContext, event: Event) -> bool:
        mouse = pointing.mouse_of(event)
        to_pivot = pointing.to_screen(context, pivot_frame(context)[:3, 3]) - mouse
        return bool(np.hypot(*to_pivot) < 1.5 * pointing.reach() or _hover.find(context, mouse))


class SCENE_NODE_GGT_pivot(Handles):
    bl_idname = "SCENE_NODE_GGT_pivot"
    bl_label = "Pivot"
    tool = "scene_node.pivot_tool"
    command = SCENE_NODE_OT_drag_pivot

    def setup(self, _context: Context) -> None:
        for axis in range(3):
            self.add("ARROW", axis, axis=axis)
        self.add("DOT", None, axis=-1)

    def draw_prepare(self, context: ToolContext) -> None:
        frame = pivot_frame(context)
        self.place(frame[:3, 3], [*frame[:3, :3].T, (0, 0, 1)])


class PivotTool(WorkSpaceTool):
    bl_space_type = "VIEW_3D"
    bl_context_mode = "OBJECT"
    bl_idname = SCENE_NODE_GGT_pivot.tool
    bl_label = "Pivot"
    bl_description = (
        "Move a node's pivot while nothing else moves. "
        "Click a vertex, an edge, a face or a round rim to snap to it"
    )
    bl_icon = "ops.generic.cursor"
    bl_widget = SCENE_NODE_GGT_pivot.bl_idname
    bl_keymap = (
        ("scene_node.drag_pivot", {"type": "LEFTMOUSE", "value": "PRESS", "ctrl": -1}, None),
        ("wm.call_menu_pie", {"type": "D", "value": "PRESS"}, {"properties": [("name", PIE)]}),
    )

    @staticmethod
    def draw_settings(context: Context, layout: UILayout, _tool: WorkSpaceTool) -> None:
        draw_pivot_settings(layout, context)

    @staticmethod
    def draw_cursor(_context: Context, _tool: WorkSpaceTool, xy: tuple[int, int]) -> None:
        context = cast(ViewContext, bpy.context)
        if is_node(context.object) and context.region.type == "WINDOW":
            corner = (context.region.x, context.region.y)
            if snap := _hover.find(context, floats(xy) - corner):
                with gpu.matrix.push_pop():  # type: ignore[attr-defined]
                    gpu.matrix.translate(corner)
                    pointing.draw_snap(context, snap.feature)


CLASSES = (SCENE_NODE_OT_drag_pivot, SCENE_NODE_GGT_pivot)
