"""Our entries in Blender's menus."""

from pathlib import Path
from typing import Any

import bpy
from bpy.types import Menu, Panel

from ...properties.settings import settings_of
from ..operators.building import NODE_KINDS

EXAMPLES = Path(__file__).parents[2] / "examples"
MANUAL = EXAMPLES.with_name("docs")


class SCENE_NODE_MT_add(Menu):
    bl_label = "Scene Node"

    def draw(self, _context: Any) -> None:
        layout: Any = self.layout
        for shape, label, _description, icon, _number in NODE_KINDS:
            layout.operator("scene_node.add_node", text=label, icon=icon).shape = shape
            if shape == "EMPTY":
                layout.separator()


class SCENE_NODE_MT_object(Menu):
    bl_label = "Scene Node"

    def draw(self, _context: Any) -> None:
        layout: Any = self.layout
        layout.operator_context = "INVOKE_DEFAULT"
        for group in (
            ("adopt", "set_parent", "scale_into_shape"),
            ("edit_primitive", "promote", "merge", "make_real"),
            ("key_pivot", "align_hinge", "make_hinge", "make_piston"),
        ):
            for name in group:
                layout.operator(f"scene_node.{name}")
            layout.separator()
        layout.operator("wm.call_menu_pie", text="Pivot Presets").name = "SCENE_NODE_MT_pivot_pie"
        layout.menu("SCENE_NODE_MT_examples", text="Examples")


class SCENE_NODE_MT_examples(Menu):
    bl_label = "Scene Node Examples"

    def draw(self, _context: Any) -> None:
        layout: Any = self.layout
        # This is File > New: it asks about unsaved work, and saving cannot overwrite the example.
        layout.operator_context = "INVOKE_DEFAULT"
        for path in sorted(EXAMPLES.glob("*.blend"), key=lambda p: (p.stem[0].isdigit(), p.stem)):
            title = (
                path.stem.lstrip("0")
                .replace("_", " ")
                .title()
                .replace("Ts Against St", "TS against ST")
            )
            layout.operator("wm.read_homefile", text=title).filepath = str(path)


class SCENE_NODE_PT_overlays(Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "HEADER"
    bl_parent_id = "VIEW3D_PT_overlay"
    bl_label = "Scene Node"

    def draw(self, context: Any) -> None:
        self.layout.active = context.space_data.overlay.show_overlays
        grid = self.layout.grid_flow(columns=2, even_columns=True, align=True)
        for name in (
            "show_pivots",
            "show_axes",
            "show_links",
            "show_normals",
            "normal_length",
            "only_selected",
        ):
            grid.prop(settings_of(context.scene), name)
        self.layout.prop(settings_of(context.scene), "notes")


def _add_menu(menu: Any, _context: Any) -> None:
    menu.layout.menu("SCENE_NODE_MT_add", icon="OBJECT_ORIGIN")


def _object_menu(menu: Any, _context: Any) -> None:
    menu.layout.menu("SCENE_NODE_MT_object", icon="OBJECT_ORIGIN")


def _help_menu(menu: Any, _context: Any) -> None:
    menu.layout.menu("SCENE_NODE_MT_examples", icon="OBJECT_ORIGIN")
    manual = menu.layout.operator("wm.path_open", text="Scene Node Manual", icon="HELP")
    manual.filepath = str(MANUAL)


CLASSES = (SCENE_NODE_MT_add, SCENE_NODE_MT_examples, SCENE_NODE_MT_object, SCENE_NODE_PT_overlays)
_ENTRIES = (
    ("VIEW3D_MT_add", _add_menu),
    ("VIEW3D_MT_object", _object_menu),
    ("TOPBAR_MT_help", _help_menu),
)


def register() -> None:
    for menu, entry in _ENTRIES:
        getattr(bpy.types, menu).append(entry)


def unregister() -> None:
    for menu, entry in _ENTRIES:
        getattr(bpy.types, menu).remove(entry)
