"""The Primitive tool: click a shape, then move, turn and scale it about its own pivot."""

from functools import reduce
from math import degrees, radians

import numpy as np
from bpy.props import EnumProperty, IntProperty
from bpy.types import Context, Event, Object, WorkSpaceTool
from mathutils import Euler

from ...core import matrices, rotations
from ...core.arrays import Array, Values, floats, unit
from ...read import parts, pose
from ..context import ToolContext, ViewContext, primitive_of, select_primitive
from ..operators.base import Command, PrimitiveCommand, Result
from . import pointing
from .drag import Drag, auto_key, snapped
from .gizmos import Handles

_CHANNELS = {"T": "location", "R": "rotation", "S": "scale"}


def frames(obj: Object) -> tuple[Array, dict[str, Array]]:
    """The active primitive's pivot in the world, and the axes that each factor works along."""
    part = parts.read_part(primitive_of(obj))
    world = pose.shown_matrix(obj)
    factors = matrices.factors(part.location, rotations.euler(part.rotation), part.scale)
    axes = {
        letter: reduce(np.matmul, [factors[left] for left in part.order[:place]], world)[:3, :3]
        for place, letter in enumerate(part.order)
    }
    return matrices.points(world @ parts.local_matrices([part])[0], part.pivot), axes


class SCENE_NODE_OT_pick_primitive(Command):
    """Make the primitive under the mouse the active one"""

    bl_label = "Pick Primitive"
    bl_options = {"UNDO", "INTERNAL"}

    def invoke(self, context: ViewContext, event: Event) -> Result:
        found = pointing.primitive_under(context, event)
        if not (found and found[0].visible_get()):
            return {"PASS_THROUGH"}
        select_primitive(context, *found)
        return {"FINISHED"}


class SCENE_NODE_OT_drag_primitive(Drag, PrimitiveCommand):
    """Move, turn or scale the active primitive about its own pivot"""

    bl_label = "Transform Primitive"

    factor: EnumProperty(
        name="Factor",
        description="What to change",
        items=[(letter, name.title(), "") for letter, name in _CHANNELS.items()],
    )
    axis: IntProperty(name="Axis", description="-1 moves across the view", min=-1, max=2)

    def begin(self, context: ToolContext) -> None:
        self._pivot, axes = frames(context.object)
        self._axes, self._name = axes[self.factor], _CHANNELS[self.factor]
        self._before = getattr(primitive_of(context.object), self._name).copy()
        self._angle = 0.0

    def follow(self, context: ToolContext, event: Event) -> str:
        find = {"T": self._location, "R": self._rotation, "S": self._scale}[self.factor]
        value: Values = find(context, event)
        setattr(primitive_of(context.object), self._name, value)
        shown = map(degrees, value) if self.factor == "R" else value
        return "{}: {:.3f}  {:.3f}  {:.3f}".format(self._name.title(), *shown)

    def restore(self, context: ToolContext) -> None:
        setattr(primitive_of(context.object), self._name, self._before)

    def confirm(self, context: ToolContext) -> None:
        auto_key(context, primitive_of(context.object), self._name)

    def _location(self, context: ToolContext, event: Event) -> Array:
        if self.axis < 0:
            moved = self.moved(context, self._pivot, context.region_data.view_matrix[2][:3])
            step = np.linalg.pinv(self._axes) @ moved
        else:
            step = np.eye(3)[self.axis] * self.slid(context, self._pivot, self._axes[:, self.axis])
        return snapped(step, 0.1, event) + self._before

    def _rotation(self, context: ToolContext, event: Event) -> Euler:
        axis = matrices.normal_matrix(matrices.affine(self._axes))[:, self.axis]
        self._angle = self.turned(context, self._pivot, axis, self._angle)
        sign = -1 if matrices.is_mirrored(self._axes) else 1
        angle = sign * snapped(self._angle, radians(5), event)
        turn = rotations.axis_angle(np.eye(3)[self.axis], angle) @ rotations.euler(self._before)
        latest = primitive_of(context.object).rotation
        return pose.as_matrix(turn).to_euler("XYZ", latest)

    def _scale(self, context: ToolContext, event: Event) -> Array:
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

    def setup(self, _context: Context) -> None:
        for factor, kind in (("T", "ARROW"), ("R", "DIAL"), ("S", "BOX")):
            for axis in range(3):
                self.add(kind, axis, factor=factor, axis=axis)
        self.add("DOT", None, factor="T", axis=-1)

    def draw_prepare(self, context: ToolContext) -> None:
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
