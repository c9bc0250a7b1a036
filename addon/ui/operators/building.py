"""Operators that add nodes and manage their primitives."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty

from ... import api
from ...commands.checks import why_locked
from ...properties.node import is_node, node_of
from ...properties.primitive import SHAPES
from .base import Command, NodeCommand, PrimitiveCommand, SelectionCommand, select_only, selected_nodes

BUILT_IN_SHAPES = [shape for shape in SHAPES if shape[0] != "MESH"]
NODE_KINDS = [("EMPTY", "Empty Node", "A pivot with no shape", "EMPTY_AXIS", 100), *BUILT_IN_SHAPES]


class SCENE_NODE_OT_add_node(Command):
    """Add a node, under the active node if one is selected, else at the 3D cursor"""

    bl_idname = "scene_node.add_node"
    bl_label = "Add Scene Node"

    shape: EnumProperty(
        name="Shape", description="Its first primitive", items=NODE_KINDS, default="CUBE"
    )
    as_child: BoolProperty(
        name="Child of Active",
        description="Put it under the active node, if that is selected",
        default=True,
        options={"SKIP_SAVE"},
    )

    def run(self, context: Any) -> None:
        active = context.object
        parent = active if self.as_child and is_node(active) and active.select_get() else None
        is_empty = self.shape == "EMPTY"
        node = api.add_node(
            "Node" if is_empty else self.shape.title(),
            parent=parent,
            origin=_on_top_of(parent, is_empty) if parent else context.scene.cursor.location,
            empty=is_empty,
        )
        if not is_empty:
            api.add_primitive(node, self.shape)
        select_only(context, [node])


def _on_top_of(parent: Any, is_empty: bool) -> tuple[float, float, float]:
    """Somewhere that the child can be seen, and not inside its parent."""
    corners = api.bounds(parent)
    if corners is None:
        return (0, 0, 0)
    centre = (corners[0] + corners[1]) / 2
    return (centre.x, centre.y, corners[1].z + (0 if is_empty else 1))


class SCENE_NODE_OT_add_primitive(NodeCommand):
    """Add a shape to the active node"""

    bl_idname = "scene_node.add_primitive"
    bl_label = "Add Primitive"

    shape: EnumProperty(name="Shape", description="What to add", items=BUILT_IN_SHAPES)

    def run(self, context: Any) -> None:
        api.add_primitive(context.object, self.shape)


class SCENE_NODE_OT_remove_primitive(PrimitiveCommand):
    """Remove the active primitive, with its keys"""

    bl_idname = "scene_node.remove_primitive"
    bl_label = "Remove Primitive"

    def run(self, context: Any) -> None:
        api.remove_primitive(context.object, node_of(context.object).active_primitive)


class SCENE_NODE_OT_duplicate_primitive(PrimitiveCommand):
    """Add a copy of the active primitive, with its keys"""

    bl_idname = "scene_node.duplicate_primitive"
    bl_label = "Duplicate Primitive"

    def run(self, context: Any) -> None:
        api.duplicate_primitive(context.object, node_of(context.object).active_primitive)


class SCENE_NODE_OT_reorder_primitive(PrimitiveCommand):
    """Move the active primitive up or down the list"""

    bl_idname = "scene_node.reorder_primitive"
    bl_label = "Reorder Primitive"

    step: IntProperty(name="Step", description="Places to move down the list", default=1)

    def run(self, context: Any) -> None:
        node = node_of(context.object)
        position = min(max(node.active_index + self.step, 0), len(node.primitives) - 1)
        api.reorder_primitive(context.object, node.active_primitive, position)


def _other_nodes(_operator: Any, context: Any, _typed: str) -> list[str]:
    others = (obj for obj in context.view_layer.objects if obj != context.object)
    return [obj.name for obj in others if is_node(obj) and not why_locked(obj)]


class SCENE_NODE_OT_move_primitive(PrimitiveCommand):
    """Hand the active primitive to another node. It stays where it is in the world"""

    bl_idname = "scene_node.move_primitive"
    bl_label = "Move to Node"

    target: StringProperty(name="Node", description="The node that takes it", search=_other_nodes)

    def invoke(self, context: Any, _event: Any) -> set[Any]:
        others = [obj for obj in context.selected_objects if obj != context.object and is_node(obj)]
        self.properties.target = others[0].name if others else ""
        return context.window_manager.invoke_props_dialog(self)

    def run(self, context: Any) -> None:
        target: Any = bpy.data.objects.get(self.properties.target)
        if target is None:
            raise api.SceneNodeError(f"There is no node called '{self.target}'")
        api.move_primitive(context.object, node_of(context.object).active_primitive, target)


class SCENE_NODE_OT_edit_primitive(PrimitiveCommand):
    """Edit the active primitive's own mesh, where it stands. A built-in shape becomes a mesh"""

    bl_idname = "scene_node.edit_primitive"
    bl_label = "Edit Primitive"
    bl_options = {"UNDO"}

    def run(self, context: Any) -> None:
        api.start_editing(context.object, node_of(context.object).active_primitive)


class SCENE_NODE_OT_make_real(SelectionCommand):
    """Turn the selected nodes into plain empties and meshes, with the same animation"""

    bl_idname = "scene_node.make_real"
    bl_label = "Make Real"

    def run(self, context: Any) -> None:
        select_only(context, api.make_real(selected_nodes(context))[::-1])


class SCENE_NODE_OT_select(Command):
    """Select this object. Hold Shift to add it to the selection"""

    bl_idname = "scene_node.select"
    bl_label = "Select"
    bl_options = {"UNDO", "INTERNAL"}

    name: StringProperty(name="Object", description="The object to select")
    extend: BoolProperty(name="Extend", description="Keep the selection", options={"SKIP_SAVE"})

    def invoke(self, context: Any, event: Any) -> set[Any]:
        self.extend = event.shift
        return self.execute(context)

    def run(self, context: Any) -> None:
        obj = context.view_layer.objects.get(self.name)
        if obj is None:
            raise api.SceneNodeError(f"'{self.name}' is not in this view layer")
        select_only(context, [*(context.selected_objects if self.extend else ()), obj])


CLASSES = (
    SCENE_NODE_OT_add_node,
    SCENE_NODE_OT_add_primitive,
    SCENE_NODE_OT_remove_primitive,
    SCENE_NODE_OT_duplicate_primitive,
    SCENE_NODE_OT_reorder_primitive,
    SCENE_NODE_OT_move_primitive,
    SCENE_NODE_OT_edit_primitive,
    SCENE_NODE_OT_make_real,
    SCENE_NODE_OT_select,
)
