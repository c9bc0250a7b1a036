"""The Scene Node tab of the 3D viewport's sidebar."""

from bpy.types import Context, Menu, Object, Panel, UILayout, UIList

from ...core import shapes
from ...properties.node import SceneNode, is_node, node_of, why_locked
from ...properties.primitive import NodePrimitive
from ...properties.stamps import mesh_stamp
from ...read import generated, pose
from ...read.cache import cache
from ...read.children import Children
from ...read.meshes import mesh_of
from ...sync.state import state
from ..context import NodeContext, primitive_of
from ..operators.pivots import cursor_preset, draw_pivot_settings, preset
from ..widgets import draw_list, draw_message, draw_props

_MOST_ANCESTORS, _MOST_RELATIVES = 5, 8
_WRITES_REFUSED = (
    "Since the last render, Blender does not let add-ons follow changes to keys. Nothing is lost. "
    "Click Refresh Nodes after such a change, or save and restart Blender"
)


class SidebarPanel(Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Scene Node"

    def split_layout(self, context: Context) -> UILayout:
        layout = self.layout
        layout.use_property_split = True
        layout.enabled = not (context.object and why_locked(context.object))
        return layout


class NodePanel(SidebarPanel):
    @classmethod
    def poll(cls, context: Context) -> bool:
        return is_node(context.object)


class SCENE_NODE_PT_hierarchy(SidebarPanel):
    bl_label = "Hierarchy"

    def draw(self, context: Context) -> None:
        if state.is_refused:
            draw_message(self.layout, _WRITES_REFUSED)
            self.layout.operator("scene_node.refresh", icon="FILE_REFRESH")
        row = self.layout.row(align=True)
        row.menu("SCENE_NODE_MT_add", text="Add Node", icon="ADD")
        row.operator("scene_node.adopt", icon="IMPORT")
        row = self.layout.row(align=True)
        row.operator("scene_node.make_hinge", icon="CON_ROTLIMIT")
        row.menu("SCENE_NODE_MT_object", text="More")
        column, active = self.layout.box().column(align=True), context.object
        if active and is_node(active):
            _draw_relatives(column, active)
        elif roots := _root_nodes(context):
            _draw_rows(column, roots, 0)
        else:
            column.label(text="No nodes yet")


def _root_nodes(context: Context) -> list[Object]:
    nodes = cache.nodes
    objects = context.view_layer.objects if nodes else ()
    return [o for o in objects if not (o.parent and o.parent.session_uid in nodes) and is_node(o)]


def _draw_relatives(column: UILayout, active: Object) -> None:
    line, children = pose.with_ancestors([active])[_MOST_ANCESTORS::-1], Children()
    for depth, obj in enumerate(line):
        _draw_rows(column, [obj], depth, is_active=obj == active)
    _draw_rows(column, children.of(active), len(line))
    if active.parent:
        _draw_rows(column, [o for o in children.of(active.parent) if o != active], len(line) - 1)


def _draw_rows(
    column: UILayout, objects: list[Object], depth: int, is_active: bool = False
) -> None:
    for number, obj in enumerate(objects[: _MOST_RELATIVES + 1]):
        row = column.row(align=True)
        row.alignment, row.emboss = "LEFT", "NORMAL" if is_active else "NONE"
        indent = row.row()
        indent.ui_units_x = 0.01 + 0.6 * depth
        indent.label()
        if number == _MOST_RELATIVES:
            row.label(text=f"and {len(objects) - number} more")
        elif entry := row.operator(
            "scene_node.select",
            text=obj.name,
            icon="OBJECT_ORIGIN" if is_node(obj) else "OBJECT_DATA",
            depress=is_active,
            translate=False,
        ):
            entry.name = obj.name


class SCENE_NODE_PT_node(NodePanel):
    bl_label = "Node"

    def draw(self, context: NodeContext) -> None:
        layout, obj, node = self.split_layout(context), context.object, node_of(context.object)
        if message := why_locked(obj) or node.derived.problem:
            draw_message(layout, message)
        if generated.is_shape_node(obj) and mesh_stamp(mesh_of(obj)).is_too_large:
            layout.operator("scene_node.promote", icon="OBJECT_ORIGIN")
        draw_props(layout, node, "origin", "pivot")
        buttons = layout.column(align=True)
        row = buttons.row(align=True)
        for side in ((0, 0, -1), (0, 0, 0), (0, 0, 1)):
            preset(row, side)
        row = buttons.row(align=True)
        row.menu("SCENE_NODE_MT_pivot_box")
        cursor_preset(row)
        layout.operator("scene_node.key_pivot", icon="KEY_HLT")
        layout.prop(node, "roll_on_ground")
        if node.roll_on_ground:
            layout.prop(node, "ground_height")


class SCENE_NODE_PT_hinge(NodePanel):
    bl_label = "Hinge and Options"
    bl_parent_id = "SCENE_NODE_PT_node"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: NodeContext) -> None:
        layout, node = self.split_layout(context), node_of(context.object)
        layout.prop(node, "pivot_rotation")
        layout.operator("scene_node.align_hinge", icon="ORIENTATION_NORMAL")
        if node.roll_on_ground:
            layout.prop(node, "ground_normal")
        draw_pivot_settings(layout, context)


class SCENE_NODE_UL_primitives(UIList):
    def draw_item(
        self,
        _context: Context,
        layout: UILayout,
        _node: SceneNode,
        item: NodePrimitive,
        _icon: int,
        _active_data: SceneNode,
        _active_property: str,
    ) -> None:
        layout.use_property_split = False
        row = layout.split(factor=0.8)
        icon = layout.enum_item_icon(item, "shape", item.shape)
        row.prop(item, "name", text="", emboss=False, icon_value=icon)
        row.prop(item, "color", text="")


class SCENE_NODE_MT_primitive(Menu):
    bl_label = "Primitive"

    def draw(self, _context: Context) -> None:
        self.layout.operator_context = "INVOKE_DEFAULT"
        self.layout.operator("scene_node.duplicate_primitive", icon="DUPLICATE")
        self.layout.operator("scene_node.move_primitive", text="Move to Node...", icon="FORWARD")
        self.layout.operator("scene_node.edit_primitive", icon="EDITMODE_HLT")
        self.layout.operator("scene_node.promote", icon="OBJECT_ORIGIN")
        self.layout.operator("scene_node.merge", icon="AUTOMERGE_ON")


class SCENE_NODE_PT_primitives(NodePanel):
    bl_label = "Primitives"

    def draw(self, context: NodeContext) -> None:
        layout, obj, node = self.split_layout(context), context.object, node_of(context.object)
        if generated.is_mesh_node(obj):
            _draw_mesh_node(layout, obj)
            return
        if obj.data and (count := obj.data.users) > 1:
            draw_message(layout, f"{count} objects share these, and change together", "LINKED")
        draw_list(layout, node, "primitive", "shape", menu="SCENE_NODE_MT_primitive")
        if primitive := node.active_primitive:
            mesh = ["mesh"] if primitive.shape == "MESH" else []
            draw_props(layout, primitive, "shape", *mesh, "size", "color")


def _draw_mesh_node(layout: UILayout, obj: Object) -> None:
    message, title = "The mesh is your own. Edit it as you would any other", "Make It a Primitive"
    if node_of(obj).primitives:
        cause = "is in Edit Mode" if obj.mode == "EDIT" else "has been edited"
        message, title = f"The mesh {cause}, so the primitives are off", "Go Back to Primitives"
    draw_message(layout, message, "MESH_DATA")
    if obj.mode == "OBJECT":
        layout.operator("scene_node.use_primitives", text=title)


class PrimitivePanel(SidebarPanel):
    bl_parent_id = "SCENE_NODE_PT_primitives"
    bl_options = {"DEFAULT_CLOSED"}


class SCENE_NODE_PT_primitive_transform(PrimitivePanel):
    bl_label = "Transform"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return generated.active_primitive(context.object) is not None

    def draw(self, context: NodeContext) -> None:
        layout, primitive = self.split_layout(context), primitive_of(context.object)
        draw_props(layout, primitive, "location", "rotation", "scale", "pivot", "order")


class SCENE_NODE_PT_primitive_shape(PrimitivePanel):
    bl_label = "Shape"

    @classmethod
    def poll(cls, context: Context) -> bool:
        primitive = generated.active_primitive(context.object)
        return primitive is not None and primitive.shape != "MESH"

    def draw(self, context: NodeContext) -> None:
        layout, primitive = self.split_layout(context), primitive_of(context.object)
        draw_props(layout, primitive, *shapes.PARAMETERS[primitive.shape])


CLASSES = (
    SCENE_NODE_UL_primitives,
    SCENE_NODE_MT_primitive,
    SCENE_NODE_PT_hierarchy,
    SCENE_NODE_PT_node,
    SCENE_NODE_PT_hinge,
    SCENE_NODE_PT_primitives,
    SCENE_NODE_PT_primitive_transform,
    SCENE_NODE_PT_primitive_shape,
)
