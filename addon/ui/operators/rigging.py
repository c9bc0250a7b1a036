"""Operators that restructure a scene: adopting, parenting, merging and joints."""

from math import radians
from typing import Any

import bpy
from bpy.props import BoolProperty, FloatProperty, FloatVectorProperty, StringProperty

from ... import api
from ...commands import adoption
from ...commands import family
from ...commands import joints
from ...commands.pivots import to_local
from ...read import pose
from ...properties.node import is_node, node_of
from .. import pointing
from .base import Command, NodeCommand, PrimitiveCommand, SelectionCommand, select_only, selected_nodes
from .picker import Picker


class SCENE_NODE_OT_adopt(Command):
    """Turn the selected objects and their children into nodes. Nothing moves"""

    bl_idname = "scene_node.adopt"
    bl_label = "Adopt"

    @classmethod
    def unavailable(cls, context: Any) -> str:
        return super().unavailable(context) if context.selected_objects else "Nothing is selected"

    def run(self, context: Any) -> None:
        chosen = sorted(context.selected_objects, key=lambda obj: obj == context.object)
        select_only(context, api.adopt(chosen)[: len(chosen)])


class SCENE_NODE_OT_scale_into_shape(SelectionCommand):
    """Move each selected node's scale to its primitives, so that children stop inheriting it"""

    bl_idname = "scene_node.scale_into_shape"
    bl_label = "Scale into Shape"

    def run(self, context: Any) -> None:
        # Parents first, since each hands its scale down.
        nodes = sorted(selected_nodes(context), key=lambda obj: len(pose.with_ancestors([obj])))
        for obj in nodes:
            family.require_still_scale(obj)
        for obj in nodes:
            api.scale_into_shape(obj)


class SCENE_NODE_OT_set_parent(NodeCommand):
    """Hang the other selected objects from the active node. They stay where they are"""

    bl_idname = "scene_node.set_parent"
    bl_label = "Parent to Active"

    def run(self, context: Any) -> None:
        children = [obj for obj in context.selected_objects if obj != context.object]
        if not children:
            raise api.SceneNodeError("Select the children first, and then the parent")
        for child in children:
            family.require_can_hang(child, context.object)
        for child in children:
            api.set_parent(child, context.object)


class SCENE_NODE_OT_promote(PrimitiveCommand):
    """Turn the active primitive into a child node"""

    bl_idname = "scene_node.promote"
    bl_label = "Promote to Node"

    def run(self, context: Any) -> None:
        primitive = node_of(context.object).active_primitive
        select_only(context, [api.promote_primitive(context.object, primitive)])


class SCENE_NODE_OT_merge(NodeCommand):
    """Turn the other selected nodes and meshes into primitives of the active node"""

    bl_idname = "scene_node.merge"
    bl_label = "Merge into Node"

    def run(self, context: Any) -> None:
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

    def picked(self, context: Any, snap: pointing.Snap) -> None:
        active, axis = context.object, snap.feature.axis
        self.properties.name = active.name if active and active.select_get() else snap.object_name
        self.properties.point = snap.feature.point
        self.properties.direction = axis if axis[abs(axis).argmax()] > 0 else -axis

    def local_direction(self, node: Any) -> Any:
        return to_local(node, self.direction) - to_local(node, (0, 0, 0))


class SCENE_NODE_OT_align_hinge(HingePicker, NodeCommand):
    """Click an edge, a face or a round rim, and tilt the node's hinge to match it"""

    bl_idname = "scene_node.align_hinge"
    bl_label = "Align Hinge"
    prompt = "Click the edge, face or rim that gives the axis"

    def run(self, context: Any) -> None:
        axis = api.align_hinge(context.object, self.local_direction(context.object))
        self.report(
            {"INFO"}, f"'{context.object.name}' now turns that way on its {axis[-1]} rotation"
        )


class SCENE_NODE_OT_make_hinge(HingePicker):
    """Click an edge or a round rim. The object becomes a node that can only turn about it"""

    bl_idname = "scene_node.make_hinge"
    bl_label = "Make Hinge"
    prompt = "Click the edge or rim to turn about"

    use_limits: BoolProperty(name="Limits", description="Stop at a least and a greatest angle")
    least: FloatProperty(
        name="Least",
        description="The least angle",
        default=radians(-120),
        min=-3.1,
        max=3.1,
        subtype="ANGLE",
    )
    greatest: FloatProperty(
        name="Greatest",
        description="The greatest angle",
        default=radians(120),
        min=-3.1,
        max=3.1,
        subtype="ANGLE",
    )

    def run(self, context: Any) -> None:
        obj = bpy.data.objects.get(self.name) or context.object
        if obj is None:
            raise api.SceneNodeError("Nothing is selected")
        limits = (self.least, self.greatest) if self.use_limits else None
        if is_node(obj) or adoption.can_convert(obj):
            joints.require_hingeable(obj, limits)
        node = api.adopt([obj])[0]
        if self.properties.is_property_set("point"):
            api.snap_pivots([node], world=self.point)
        axis = api.make_hinge(node, self.local_direction(node), limits)
        select_only(context, [node])
        self.report({"INFO"}, f"'{node.name}' now opens on its {axis} rotation")


class SCENE_NODE_OT_make_piston(SelectionCommand):
    """Keep two selected nodes aiming at each other's pivots"""

    bl_idname = "scene_node.make_piston"
    bl_label = "Make Piston"

    @classmethod
    def unavailable(cls, context: Any) -> str:
        is_pair = len(context.selected_objects) == 2 == len(selected_nodes(context))
        return super().unavailable(context) if is_pair else "Select two nodes: a barrel and a rod"

    def run(self, context: Any) -> None:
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
