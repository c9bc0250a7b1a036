"""Operators that add nodes and manage their primitives."""

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty
from bpy.types import Context, Event, Object

from ... import api
from ...properties.node import is_node, node_of, why_locked
from ...properties.primitive import SHAPES
from ..context import NodeContext, primitive_of, required, select_only, selected_nodes
from .base import Command, NodeCommand, PrimitiveCommand, Result, SelectionCommand

_SHAPES = [shape for shape in SHAPES if shape[0] != "MESH"]
_NODE_KINDS = [("EMPTY", "Empty Node", "A pivot with no shape", "EMPTY_AXIS", 100), None, *_SHAPES]


class SCENE_NODE_OT_add_node(Command):
    """Add a node, under the active node if one is selected, else at the 3D cursor"""

    bl_label = "Add Scene Node"

    shape: EnumProperty(
        name="Shape", description="Its first primitive", items=_NODE_KINDS, default="CUBE"
    )
    as_child: BoolProperty(
        name="Child of Active",
        description="Put it under the active node, if that is selected",
        default=True,
        options={"SKIP_SAVE"},
    )

    def run(self, context: Context) -> None:
        active, is_empty = context.object, self.shape == "EMPTY"
        is_child = self.as_child and active and is_node(active) and active.select_get()
        parent = active if is_child else None
        origin = _on_top_of(parent, is_empty) if parent else context.scene.cursor.location
        name = "Node" if is_empty else self.shape.title()
        node = api.add_node(name, parent=parent, origin=origin, empty=is_empty)
        if not is_empty:
            api.add_primitive(node, self.shape)
        select_only(context, [node])


def _on_top_of(parent: Object, is_empty: bool) -> tuple[float, float, float]:
    """Somewhere that the child can be seen, and not inside its parent."""
    if not (corners := api.bounds(parent)):
        return (0, 0, 0)
    low, high = corners
    return ((low.x + high.x) / 2, (low.y + high.y) / 2, high.z + (0 if is_empty else 1))


class SCENE_NODE_OT_add_primitive(NodeCommand):
    """Add a shape to the active node"""

    bl_label = "Add Primitive"

    shape: EnumProperty(name="Shape", description="What to add", items=_SHAPES)

    def run(self, context: NodeContext) -> None:
        api.add_primitive(context.object, self.shape)


class SCENE_NODE_OT_remove_primitive(PrimitiveCommand):
    """Remove the active primitive, with its keys"""

    bl_label = "Remove Primitive"

    def run(self, context: NodeContext) -> None:
        api.remove_primitive(context.object, primitive_of(context.object))


class SCENE_NODE_OT_duplicate_primitive(PrimitiveCommand):
    """Add a copy of the active primitive, with its keys"""

    bl_label = "Duplicate Primitive"

    def run(self, context: NodeContext) -> None:
        api.duplicate_primitive(context.object, primitive_of(context.object))


class SCENE_NODE_OT_reorder_primitive(PrimitiveCommand):
    """Move the active primitive up or down the list"""

    bl_label = "Reorder Primitive"

    step: IntProperty(name="Step", description="Places to move down the list", default=1)

    def run(self, context: NodeContext) -> None:
        node = node_of(context.object)
        position = min(max(node.active_index + self.step, 0), len(node.primitives) - 1)
        api.reorder_primitive(context.object, primitive_of(context.object), position)


def _other_nodes(_operator: Command, context: Context, _typed: str) -> list[str]:
    others = (obj for obj in context.view_layer.objects if obj != context.object)
    return [obj.name for obj in others if is_node(obj) and not why_locked(obj)]


class SCENE_NODE_OT_move_primitive(PrimitiveCommand):
    """Hand the active primitive to another node. It stays where it is in the world"""

    bl_label = "Move to Node"

    target: StringProperty(name="Node", description="The node that takes it", search=_other_nodes)

    def invoke(self, context: NodeContext, _event: Event) -> Result:
        others = [obj.name for obj in selected_nodes(context) if obj != context.object]
        self.properties.target = others[0] if others else ""
        return context.window_manager.invoke_props_dialog(self)

    def run(self, context: NodeContext) -> None:
        name = self.properties.target
        target: Object = required(bpy.data.objects.get(name), f"There is no node called '{name}'")
        api.move_primitive(context.object, primitive_of(context.object), target)


class SCENE_NODE_OT_edit_primitive(PrimitiveCommand):
    """Edit the active primitive as a mesh. One of several becomes a child node first"""

    bl_label = "Edit Primitive"
    bl_options = {"UNDO"}

    def run(self, context: NodeContext) -> None:
        api.start_editing(context.object, primitive_of(context.object))


class SCENE_NODE_OT_make_real(SelectionCommand):
    """Turn the selected nodes into plain empties and meshes, with the same animation"""

    bl_label = "Make Real"

    def run(self, context: Context) -> None:
        select_only(context, api.make_real(selected_nodes(context))[::-1])


class SCENE_NODE_OT_use_primitives(NodeCommand):
    """Have primitives make the node's mesh. A mesh that you have edited stays in the file"""

    bl_label = "Use Primitives"

    def run(self, context: NodeContext) -> None:
        api.use_primitives(context.object)


class SCENE_NODE_OT_share_meshes(SelectionCommand):
    """Give equal selected nodes one mesh, for a smaller file. They then change together"""

    bl_label = "Share Meshes"

    def run(self, context: Context) -> None:
        self.report({"INFO"}, f"Meshes saved: {api.share_meshes(selected_nodes(context))}")


class SCENE_NODE_OT_refresh(Command):
    """Bring every node's mesh and motion up to date with its keys"""

    bl_label = "Refresh Nodes"
    bl_options = {"UNDO", "INTERNAL"}

    def run(self, _context: Context) -> None:
        """Every command ends by refreshing what is out of date."""


class SCENE_NODE_OT_select(Command):
    """Select this object. Hold Shift to add it to the selection"""

    bl_label = "Select"
    bl_options = {"UNDO", "INTERNAL"}

    name: StringProperty(name="Object", description="The object to select")
    extend: BoolProperty(name="Extend", description="Keep the selection", options={"SKIP_SAVE"})

    def invoke(self, context: Context, event: Event) -> Result:
        self.extend = event.shift
        return self.execute(context)

    def run(self, context: Context) -> None:
        found = context.view_layer.objects.get(self.name)
        obj: Object = required(found, f"'{self.name}' is not in this view layer")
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
    SCENE_NODE_OT_use_primitives,
    SCENE_NODE_OT_share_meshes,
    SCENE_NODE_OT_refresh,
    SCENE_NODE_OT_select,
)
