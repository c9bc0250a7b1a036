"""The Pivot tool: arrows to drag a pivot, and clicks to snap it."""

from typing import Any

import bpy
import gpu
import numpy as np
from bpy.props import IntProperty
from bpy.types import Event, WorkSpaceTool

from ... import api
from ...core import matrices
from ...core.arrays import Array
from ...core.arrays import floats
from ...core.arrays import unit
from ...commands.pivots import to_local
from ...read import ground
from ...read import parts
from ...read import pose
from ...properties.node import is_node, node_of
from ...properties.settings import settings_of
from .. import pointing
from ..operators.base import NodeCommand
from .drag import Drag, on_plane, snapped
from .gizmos import Handles
from ..operators.pivots import auto_key_pivot, draw_pivot_settings

_hover = pointing.Snapper()


def target_primitive(context: Any) -> Any:
    is_wanted = settings_of(context.scene).pivot_of == "PRIMITIVE"
    return node_of(context.object).active_primitive if is_wanted else None


def pivot_frame(context: Any) -> Array:
    """The hinge's axes and the pivot, in the world. It only reads, so it is safe while drawing."""
    obj, primitive = context.object, target_primitive(context)
    world = pose.shown_matrix(obj)
    if primitive:
        local = parts.local_matrices([parts.read_part(primitive)])[0]
        return world @ local @ matrices.translation(primitive.pivot[:])
    return world @ matrices.hinge(ground.local_pivot(obj), node_of(obj).pivot_rotation)


class SCENE_NODE_OT_drag_pivot(Drag, NodeCommand):
    """Move the pivot, and nothing else"""

    bl_idname = "scene_node.drag_pivot"
    bl_label = "Move Pivot"

    axis: IntProperty(
        name="Axis",
        description="The axis to move along, or -1 to snap to surfaces",
        default=-1,
        min=-1,
        max=2,
        options={"SKIP_SAVE"},
    )

    def begin(self, context: Any) -> None:
        owner = target_primitive(context) or node_of(context.object)
        self._frame, self._pivot = pivot_frame(context), owner.pivot[:]
        self._point = self._pivot
        if self.axis < 0:
            self.hints = "Ctrl: Vertices of a Rim    Shift: Free    Esc: Cancel"

    def invoke(self, context: Any, event: Any) -> set[Any]:
        if self.axis < 0 and not self._is_on_something(context, event):
            return {"PASS_THROUGH"}
        return super().invoke(context, event)

    def follow(self, context: Any, event: Event) -> str:
        origin = self._frame[:3, 3]
        if self.axis >= 0:
            along = unit(self._frame[:3, self.axis])
            goal = origin + along * snapped(self.slid(context, origin, along), 0.1, event)
        elif not event.shift and (snap := _hover.find(context, self.mouse, rims=not event.ctrl)):
            goal = snap.feature.point
        else:
            goal = on_plane(context, self.mouse, origin, context.region.data.view_matrix[2][:3])
        self._point = tuple(to_local(context.object, goal, target_primitive(context)))
        self._move(context, self._point)
        return "Pivot: {:.4f}  {:.4f}  {:.4f}".format(*self._point)

    def restore(self, context: Any) -> None:
        self._move(context, self._pivot)

    def confirm(self, context: Any) -> None:
        if settings_of(context.scene).keep_motion:
            self.restore(context)
            api.set_pivot(
                context.object, self._point, primitive=target_primitive(context), keep_motion=True
            )
        auto_key_pivot(context, [context.object])

    def _move(self, context: Any, point: Any) -> None:
        api.set_pivot(context.object, point, primitive=target_primitive(context))

    @staticmethod
    def _is_on_something(context: Any, event: Any) -> bool:
        mouse = pointing.mouse_of(event)
        to_pivot = pointing.to_screen(context, pivot_frame(context)[:3, 3]) - mouse
        return bool(np.hypot(*to_pivot) < 1.5 * pointing.reach() or _hover.find(context, mouse))


class SCENE_NODE_GGT_pivot(Handles):
    bl_idname = "SCENE_NODE_GGT_pivot"
    bl_label = "Pivot"
    tool = "scene_node.pivot_tool"
    command = SCENE_NODE_OT_drag_pivot

    def setup(self, _context: Any) -> None:
        for axis in range(3):
            self.add("ARROW", axis, "scene_node.drag_pivot", axis=axis)
        self.add("DOT", None, "scene_node.drag_pivot", axis=-1)

    def draw_prepare(self, context: Any) -> None:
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
        (
            "wm.call_menu_pie",
            {"type": "D", "value": "PRESS"},
            {"properties": [("name", "SCENE_NODE_MT_pivot_pie")]},
        ),
    )

    def draw_settings(context: Any, layout: Any, _tool: Any) -> None:
        draw_pivot_settings(layout, context)

    def draw_cursor(_context: Any, _tool: Any, xy: Any) -> None:
        context: Any = bpy.context
        if is_node(context.object) and context.region.type == "WINDOW":
            corner = (context.region.x, context.region.y)
            if snap := _hover.find(context, floats(xy) - corner):
                with gpu.matrix.push_pop():  # type: ignore[attr-defined]
                    gpu.matrix.translate(corner)
                    pointing.draw_snap(context, snap.feature)


CLASSES = (SCENE_NODE_OT_drag_pivot, SCENE_NODE_GGT_pivot)
