"""Operators that restructure a scene: adopting, parenting, merging and joints."""

from math import radians

import bpy
from bpy.props import BoolProperty, FloatProperty, FloatVectorProperty, StringProperty
from bpy.types import Context, Object

from ... import api
from ...commands import adoption, family, joints
from ...commands.pivots import to_local
from ...core.arrays import Array
from ...read import pose
from ..context import NodeContext, primitive_of, required, select_only, selected_nodes
from ..tools import pointing
from .base import Command, NodeCommand, PrimitiveCommand, SelectionCommand
from .picker import Picker


class SCENE_NODE_OT_adopt(Command):
    """Turn the selected objects and their children into nodes. Nothing moves"""

    bl_label = "Adopt"

    @classmethod
    def unavailable(cls, context: Context) -> str:
        return super().unavailable(context) if context.selected_objects else "Nothing is selected"

    def run(self, context: Context) -> None:
        chosen = sorted(context.selected_objects, key=lambda obj: obj == context.object)
        select_only(context, api.adopt(chosen)[: len(chosen)])


class SCENE_NODE_OT_scale_into_shape(SelectionCommand):
    """Move each selected node's scale to its primitives, so that children stop inheriting it"""

    bl_label = "Scale into Shape"

    def run(self, context: Context) -> None:
        # Parents first, since each hands its scale down.
        nodes = sorted(selected_nodes(context), key=lambda obj: len(pose.with_ancestors([obj])))
        for obj in nodes:
            family.require_still_scale(obj)
        for obj in nodes:
            api.scale_into_shape(obj)


class SCENE_NODE_OT_set_parent(NodeCommand):
    """Hang the other selected objects from the active node. They stay where they are"""

    bl_label = "Parent to Active"

    def run(self, context: NodeContext) -> None:
        children = [obj for obj in context.selected_objects if obj != context.object]
        if not children:
            raise api.SceneNodeError("Select the children first, and then the parent")
        for child in children:
            family.require_can_hang(child, context.object)
        for child in children:
            api.set_parent(child, context.object)


class SCENE_NODE_OT_promote(PrimitiveCommand):
    """Turn the active primitive into a child node"""

    bl_label = "Promote to Node"

    def run(self, context: NodeContext) -> None:
        select_only(context, [api.promote_primitive(context.object, primitive_of(context.object))])


class SCENE_NODE_OT_merge(NodeCommand):
    """Turn the other selected nodes and meshes into primitives of the active node"""

    bl_label = "Merge into Node"

    def run(self, context: NodeContext) -> None:
        api.merge_nodes(context.selected_objects, context.object)


class HingePicker(Picker):
    wants_axis = True

    name: StringProperty(name="Object", description="What turns", options={"HIDDEN", "SKIP_SAVE"})
    point: FloatVectorProperty(
        name="Point",
        description="A point on the axis, in the world",
        subtype="TRANSLATION",
        options={"SKIP_SAVE"},
    )
    direction: FloatVectorProperty(
        name="Direction",
        description="The axis, in the world",
        default=(0, 0, 1),
        subtype="XYZ",
        options={"SKIP_SAVE"},
    )

    def picked(self, context: Context, snap: pointing.Snap) -> None:
        active, axis = context.object, snap.feature.axis
        self.properties.name = active.name if active and active.select_get() else snap.object_name
        self.properties.point = snap.feature.point
        if axis is not None:
            self.properties.direction = axis if axis[abs(axis).argmax()] > 0 else -axis

    def local_direction(self, node: Object) -> Array:
        return to_local(node, self.direction) - to_local(node, (0, 0, 0))


class SCENE_NODE_OT_align_hinge(HingePicker, NodeCommand):
    """Click an edge, a face or a round rim, and tilt the node's hinge to match it"""

    bl_label = "Align Hinge"
    prompt = "Click the edge, face or rim that gives the axis"

    def run(self, context: NodeContext) -> None:
        obj = context.object
        axis = api.align_hinge(obj, self.local_direction(obj))
        self.report({"INFO"}, f"'{obj.name}' now turns that way on its {axis[-1]} rotation")


def _limit(name: str, degrees: float) -> object:
    about, angle = f"The {name.lower()} angle", radians(degrees)
    return FloatProperty(
        name=name, description=about, default=angle, min=-3.1, max=3.1, subtype="ANGLE"
    )


class SCENE_NODE_OT_make_hinge(HingePicker):
    """Click an edge or a round rim. The object becomes a node that can only turn about it"""

    bl_label = "Make Hinge"
    prompt = "Click the edge or rim to turn about"

    use_limits: BoolProperty(name="Limits", description="Stop at a least and a greatest angle")
    least: _limit("Least", -120)
    greatest: _limit("Greatest", 120)

    def run(self, context: Context) -> None:
        obj = required(bpy.data.objects.get(self.name) or context.object, "Nothing is selected")
        limits = (self.least, self.greatest) if self.use_limits else None
        needs_carrier = joints.needs_carrier(obj) or not adoption.can_convert(obj)
        if not needs_carrier:
            joints.require_hingeable(obj, limits)
        node = api.adopt([obj], carrier=needs_carrier)[0]
        if self.properties.is_property_set("point"):
            api.snap_pivots([node], world=self.point)
        axis = api.make_hinge(node, self.local_direction(node), limits)
        select_only(context, [node])
        self.report({"INFO"}, f"'{node.name}' now opens on its {axis} rotation")


class SCENE_NODE_OT_make_piston(SelectionCommand):
    """Keep two selected nodes aiming at each other's pivots"""

    bl_label = "Make Piston"

    @classmethod
    def unavailable(cls, context: Context) -> str:
        is_pair = len(context.selected_objects) == 2 == len(selected_nodes(context))
        return super().unavailable(context) if is_pair else "Select two nodes: a barrel and a rod"

    def run(self, context: Context) -> None:
        api.make_piston(*selected_nodes(context))


CLASSES = (
    SCENE_NODE_OT_adopt,
    SCENE_NODE_OT_scale_into_shape,
    SCENE_NODE_OT_set_parent,
    SCENE_NODE_OT_promote,
    SCENE_NODE_OT_merge,
    SCENE_NODE_OT_align_hinge,
    SCENE_NODE_OT_make_hinge,
    SCENE_NODE_OT_make_piston,
)
