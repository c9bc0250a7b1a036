"""Pieces of layout that panels and menus share."""

import textwrap
from typing import TYPE_CHECKING, TypeAlias

import bpy
from bpy.types import UILayout, bpy_struct

if TYPE_CHECKING:
    from bpy.stub_internal.rna_enums import IconItems

Icon: TypeAlias = "IconItems"


def button(
    layout: UILayout, operator: str, text: str, icon: Icon = "NONE", **values: object
) -> None:
    assign(layout.operator(operator, text=text, icon=icon), values)


def assign(owner: bpy_struct | None, values: dict[str, object]) -> None:
    for name, value in values.items():
        setattr(owner, name, value)


def draw_props(layout: UILayout, owner: bpy_struct, *names: str) -> None:
    for name in names:
        layout.prop(owner, name)


def draw_list(layout: UILayout, owner: bpy_struct, item: str, kinds: str, menu: str = "") -> None:
    """A list of primitives or layers, with the buttons that add, remove and reorder them."""
    row, items = layout.row(), f"{item}s"
    rows = 5 if menu else 3
    row.template_list(f"SCENE_NODE_UL_{items}", "", owner, items, owner, "active_index", rows=rows)
    column = row.column(align=True)
    column.operator_menu_enum(f"scene_node.add_{item}", kinds, text="", icon="ADD")
    button(column, f"scene_node.remove_{item}", "", "REMOVE")
    if menu:
        column.separator()
        column.menu(menu, text="", icon="DOWNARROW_HLT")
        column.separator()
    button(column, f"scene_node.reorder_{item}", "", "TRIA_UP", step=-1)
    button(column, f"scene_node.reorder_{item}", "", "TRIA_DOWN", step=1)


def draw_message(layout: UILayout, text: str, icon: Icon = "ERROR") -> None:
    """Labels do not wrap by themselves."""
    region, scale = bpy.context.region, bpy.context.preferences.system.ui_scale
    width = int(region.width / (7.5 * scale)) - 9 if region else 0
    column = layout.box().column(align=True)
    lines = [line for row in text.splitlines() for line in textwrap.wrap(row, max(width, 12))]
    for number, line in enumerate(lines):
        column.label(text=line, icon="BLANK1" if number else icon, translate=False)
