"""The Primitive tool: click a shape, then move, turn and scale it about its own pivot."""

from functools import reduce
from math import degrees, radians
from typing import Any

import numpy as np
from bpy.props import EnumProperty, IntProperty
from bpy.types import Event, WorkSpaceTool

from ...core import matrices
from ...core import rotations
from ...core.arrays import Array
from ...core.arrays import floats
from ...core.arrays import unit
from ...read import parts
from ...read import pose
from ...properties.node import node_of
from .. import pointing
from ..operators.base import Command, PrimitiveCommand, select_only
from .drag import Drag, auto_key, snapped
from .gizmos import Handles

_CHANNELS = {"T": "location", "R": "rotation", "S": "scale"}


def frames(obj: Any) -> tuple[Array, dict[str, Array]]:
    """The active primitive's pivot in the world, and the axes that each factor works along."""
    part = parts.read_part(node_of(obj).active_primitive)
    world = pose.shown_matrix(obj)
    factors = matrices.factors(part.location, rotations.euler(part.rotation), part.scale)
    axes = {
        letter: reduce(np.matmul, [factors[left] for left in part.order[:place]], world)[:3, :3]
        for place, letter in enumerate(part.order)
    }
    return matrices.points(world @ parts.local_matrices([part])[0], part.pivot), axes


class SCENE_NODE_OT_pick_primitive(Command):
    """Make the primitive under the mouse the active one"""

    bl_idname = "scene_node.pick_primitive"
    bl_label = "Pick Primitive"
    bl_options = {"UNDO", "INTERNAL"}

    def invoke(self, context: Any, event: Any) -> set[Any]:
        hit = pointing.cast(context, pointing.mouse_of(event))
        index = pointing.primitive_at(hit.obj, hit.face) if hit and hit.obj.visible_get() else None
        if index is None:
            return {"PASS_THROUGH"}
        select_only(context, [hit.obj])
        node_of(hit.obj).active_index = index
        return {"FINISHED"}


class SCENE_NODE_OT_drag_primitive(Drag, PrimitiveCommand):
    """Move, turn or scale the active primitive about its own pivot"""

    bl_idname = "scene_node.drag_primitive"
    bl_label = "Transform Primitive"

    factor: EnumProperty(
        name="Factor",
        description="What to change",
        items=[(letter, name.title(), "") for letter, name in _CHANNELS.items()],
    )
    axis: IntProperty(name="Axis", description="-1 moves across the view", min=-1, max=2)

    def begin(self, context: Any) -> None:
        self._pivot, axes = frames(context.object)
        self._axes, self._name = axes[self.factor], _CHANNELS[self.factor]
        self._before = getattr(node_of(context.object).active_primitive, self._name).copy()
        self._angle = 0.0

    def follow(self, context: Any, event: Event) -> str:
        value = {"T": self._location, "R": self._rotation, "S": self._scale}[self.factor](
            context, event
        )
        setattr(node_of(context.object).active_primitive, self._name, value)
        shown = map(degrees, value) if self.factor == "R" else value
        return "{}: {:.3f}  {:.3f}  {:.3f}".format(self._name.title(), *shown)

    def restore(self, context: Any) -> None:
        setattr(node_of(context.object).active_primitive, self._name, self._before)

    def confirm(self, context: Any) -> None:
        auto_key(context, node_of(context.object).active_primitive, self._name)

    def _location(self, context: Any, event: Event) -> Any:
        if self.axis < 0:
            moved = self.moved(context, self._pivot, context.region.data.view_matrix[2][:3])
            step = np.linalg.pinv(self._axes) @ moved
        else:
            step = np.eye(3)[self.axis] * self.slid(context, self._pivot, self._axes[:, self.axis])
        return snapped(step, 0.1, event) + self._before

    def _rotation(self, context: Any, event: Event) -> Any:
        axis = matrices.normal_matrix(matrices.affine(self._axes))[:, self.axis]
        self._angle = self.turned(context, self._pivot, axis, self._angle)
        angle = snapped(self._angle, radians(5), event) * (
            -1 if matrices.is_mirrored(self._axes) else 1
        )
        turn = rotations.axis_angle(np.eye(3)[self.axis], angle) @ rotations.euler(self._before)
        latest = node_of(context.object).active_primitive.rotation
        return pose.as_matrix(turn).to_euler("XYZ", latest)

    def _scale(self, context: Any, event: Event) -> Any:
        centre = pointing.to_screen(context, self._pivot)
        before, now = self.start - centre, self.mouse - centre
        scale = floats(self._before)
        ratio = now @ before / max(before @ before, 1)
        scale[self.axis] = snapped((scale[self.axis] or ratio - 1) * ratio, 0.1, event)
        return scale


class SCENE_NODE_GGT_primitive(Handles):
    bl_idname = "SCENE_NODE_GGT_primitive"
    bl_label = "Primitive"
    tool = "scene_node.primitive_tool"
    command = SCENE_NODE_OT_drag_primitive

    def setup(self, _context: Any) -> None:
        for factor, kind in (("T", "ARROW"), ("R", "DIAL"), ("S", "BOX")):
            for axis in range(3):
                self.add(kind, axis, "scene_node.drag_primitive", factor=factor, axis=axis)
        self.add("DOT", None, "scene_node.drag_primitive", factor="T", axis=-1)

    def draw_prepare(self, context: Any) -> None:
        pivot, axes = frames(context.object)
        self.place(pivot, [*unit(np.vstack([axes[letter].T for letter in "TRS"])), (0, 0, 1)])


class PrimitiveTool(WorkSpaceTool):
    bl_space_type = "VIEW_3D"
    bl_context_mode = "OBJECT"
    bl_idname = SCENE_NODE_GGT_primitive.tool
    bl_label = "Primitive"
    bl_description = "Click one of a node's shapes, then move, turn or scale it about its own pivot"
    bl_icon = "ops.transform.resize.cage"
    bl_widget = SCENE_NODE_GGT_primitive.bl_idname
    bl_keymap = (("scene_node.pick_primitive", {"type": "LEFTMOUSE", "value": "PRESS"}, None),)


CLASSES = (SCENE_NODE_OT_pick_primitive, SCENE_NODE_OT_drag_primitive, SCENE_NODE_GGT_primitive)
