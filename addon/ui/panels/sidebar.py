"""The Scene Node tab of the 3D viewport's sidebar."""

import textwrap
from typing import Any

from bpy.types import Menu, Object, Panel, UIList

from ...core import shapes
from ...read import pose
from ...properties.edits import journal
from ...commands.checks import why_locked
from ...read.children import Children
from ...properties.node import is_node, node_of
from ...properties.primitive import SHAPE_ICONS
from ..operators.pivots import cursor_preset, draw_pivot_settings, preset

_MOST_ANCESTORS, _MOST_RELATIVES = 5, 8


class SidebarPanel(Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Scene Node"

    def split_layout(self, context: Any) -> Any:
        layout = self.layout
        layout.use_property_split = True
        layout.enabled = not (context.object and why_locked(context.object))
        return layout


class NodePanel(SidebarPanel):
    @classmethod
    def poll(cls, context: Any) -> bool:
        return is_node(context.object)


class PrimitivePanel(SidebarPanel):
    @classmethod
    def poll(cls, context: Any) -> bool:
        return is_node(context.object) and len(node_of(context.object).primitives) > 0


def draw_message(layout: Any, context: Any, text: str, icon: str = "ERROR") -> None:
    """Labels do not wrap by themselves."""
    width = int(context.region.width / (7.5 * context.preferences.system.ui_scale)) - 9
    column = layout.box().column(align=True)
    lines = [line for row in text.splitlines() for line in textwrap.wrap(row, max(width, 12))]
    for number, line in enumerate(lines):
        column.label(text=line, icon="BLANK1" if number else icon, translate=False)


class SCENE_NODE_PT_hierarchy(SidebarPanel):
    bl_label = "Hierarchy"

    def draw(self, context: Any) -> None:
        row = self.layout.row(align=True)
        row.menu("SCENE_NODE_MT_add", text="Add Node", icon="ADD")
        row.operator("scene_node.adopt", icon="IMPORT")
        row = self.layout.row(align=True)
        row.operator("scene_node.make_hinge", icon="CON_ROTLIMIT")
        row.menu("SCENE_NODE_MT_object", text="More")
        active = context.object
        column = self.layout.box().column(align=True)
        if not is_node(active):
            objects, nodes = context.view_layer.objects, journal.nodes
            tops = (o for o in objects if not (o.parent and o.parent.session_uid in nodes))
            roots = filter(is_node, tops if nodes else ())
            if not self._rows(column, list(roots), 0, active):
                column.label(text="No nodes yet")
            return
        ancestors = pose.with_ancestors([active])[_MOST_ANCESTORS:0:-1]
        for depth, ancestor in enumerate(ancestors):
            self._rows(column, [ancestor], depth, active)
        children = Children()
        siblings = [o for o in children.of(active.parent) if o != active] if active.parent else []
        self._rows(column, [active], len(ancestors), active)
        self._rows(column, children.of(active), len(ancestors) + 1, active)
        self._rows(column, siblings, len(ancestors), active)

    @staticmethod
    def _rows(column: Any, objects: list[Object], depth: int, active: Object) -> int:
        for number, obj in enumerate(objects[: _MOST_RELATIVES + 1]):
            row = column.row(align=True)
            row.alignment = "LEFT"
            indent = row.row()
            indent.ui_units_x = 0.01 + 0.6 * depth
            indent.label()
            if number == _MOST_RELATIVES:
                row.label(text=f"and {len(objects) - number} more")
            else:
                icon = "OBJECT_ORIGIN" if is_node(obj) else "OBJECT_DATA"
                looks = {"emboss": obj == active, "depress": obj == active, "translate": False}
                row.operator("scene_node.select", text=obj.name, icon=icon, **looks).name = obj.name
        return len(objects)


class SCENE_NODE_PT_node(NodePanel):
    bl_label = "Node"

    def draw(self, context: Any) -> None:
        layout, node = self.split_layout(context), node_of(context.object)
        if message := why_locked(context.object) or node.derived.problem:
            draw_message(layout, context, message)
        layout.prop(node, "origin")
        layout.prop(node, "pivot")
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

    def draw(self, context: Any) -> None:
        layout, node = self.split_layout(context), node_of(context.object)
        layout.prop(node, "pivot_rotation")
        layout.operator("scene_node.align_hinge", icon="ORIENTATION_NORMAL")
        if node.roll_on_ground:
            layout.prop(node, "ground_normal")
        draw_pivot_settings(layout, context)


class SCENE_NODE_UL_primitives(UIList):
    def draw_item(  # type: ignore[override]
        self, _context: Any, layout: Any, _node: Any, item: Any, _icon: int, _data: Any, _name: str
    ) -> None:
        layout.use_property_split = False
        row = layout.split(factor=0.8)
        row.prop(item, "name", text="", emboss=False, icon=SHAPE_ICONS[item.shape])
        row.prop(item, "color", text="")


class SCENE_NODE_MT_primitive(Menu):
    bl_label = "Primitive"

    def draw(self, _context: Any) -> None:
        self.layout.operator_context = "INVOKE_DEFAULT"
        self.layout.operator("scene_node.duplicate_primitive", icon="DUPLICATE")
        self.layout.operator("scene_node.move_primitive", text="Move to Node...", icon="FORWARD")
        self.layout.operator("scene_node.promote", icon="OBJECT_ORIGIN")
        self.layout.operator("scene_node.merge", icon="AUTOMERGE_ON")


class SCENE_NODE_PT_primitives(NodePanel):
    bl_label = "Primitives"

    def draw(self, context: Any) -> None:
        layout, node = self.split_layout(context), node_of(context.object)
        row = layout.row()
        row.template_list("SCENE_NODE_UL_primitives", "", node, "primitives", node, "active_index")
        buttons = row.column(align=True)
        buttons.operator_menu_enum("scene_node.add_primitive", "shape", text="", icon="ADD")
        buttons.operator("scene_node.remove_primitive", text="", icon="REMOVE")
        buttons.separator()
        buttons.menu("SCENE_NODE_MT_primitive", text="", icon="DOWNARROW_HLT")
        buttons.separator()
        buttons.operator("scene_node.reorder_primitive", text="", icon="TRIA_UP").step = -1
        buttons.operator("scene_node.reorder_primitive", text="", icon="TRIA_DOWN").step = 1
        if primitive := node.active_primitive:
            layout.prop(primitive, "shape")
            if primitive.shape == "MESH":
                layout.prop(primitive, "mesh")
            layout.prop(primitive, "size")
            layout.prop(primitive, "color")


class SCENE_NODE_PT_primitive_transform(PrimitivePanel):
    bl_label = "Transform"
    bl_parent_id = "SCENE_NODE_PT_primitives"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Any) -> None:
        layout = self.split_layout(context)
        for name in ("location", "rotation", "scale", "pivot", "order"):
            layout.prop(node_of(context.object).active_primitive, name)


class SCENE_NODE_PT_primitive_shape(PrimitivePanel):
    bl_label = "Shape"
    bl_parent_id = "SCENE_NODE_PT_primitives"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return super().poll(context) and node_of(context.object).active_primitive.shape != "MESH"

    def draw(self, context: Any) -> None:
        layout, primitive = self.split_layout(context), node_of(context.object).active_primitive
        for name in shapes.PARAMETERS[primitive.shape]:
            layout.prop(primitive, name)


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
