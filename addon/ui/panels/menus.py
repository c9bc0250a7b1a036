"""Our entries in Blender's menus."""

from pathlib import Path

import bpy
from bpy.types import Context, Menu, Panel

from ...properties.settings import settings_of
from ..context import ViewContext
from ..widgets import button, draw_props

EXAMPLES = Path(__file__).parents[3] / "examples"
MANUAL = EXAMPLES.with_name("docs")


class SCENE_NODE_MT_add(Menu):
    bl_label = "Scene Node"

    def draw(self, _context: Context) -> None:
        self.layout.operator_enum("scene_node.add_node", "shape")


class SCENE_NODE_MT_object(Menu):
    bl_label = "Scene Node"

    def draw(self, _context: Context) -> None:
        layout = self.layout
        layout.operator_context = "INVOKE_DEFAULT"
        for group in (
            ("adopt", "set_parent", "scale_into_shape"),
            ("edit_primitive", "promote", "merge", "share_meshes", "make_real"),
            ("key_pivot", "align_hinge", "make_hinge", "make_piston"),
        ):
            for name in group:
                layout.operator(f"scene_node.{name}")
            layout.separator()
        button(layout, "wm.call_menu_pie", "Pivot Presets", name="SCENE_NODE_MT_pivot_pie")
        layout.menu("SCENE_NODE_MT_examples", text="Examples")


class SCENE_NODE_MT_examples(Menu):
    bl_label = "Scene Node Examples"

    def draw(self, _context: Context) -> None:
        # This is File > New: it asks about unsaved work, and saving cannot overwrite the example.
        self.layout.operator_context = "INVOKE_DEFAULT"
        for path in sorted(EXAMPLES.glob("*.blend"), key=lambda p: (p.stem[0].isdigit(), p.stem)):
            title = path.stem.lstrip("0").replace("_", " ").title()
            title = title.replace("Ts Against St", "TS against ST")
            button(self.layout, "wm.read_homefile", title, filepath=str(path))


class SCENE_NODE_PT_overlays(Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "HEADER"
    bl_parent_id = "VIEW3D_PT_overlay"
    bl_label = "Scene Node"

    def draw(self, context: ViewContext) -> None:
        self.layout.active = context.space_data.overlay.show_overlays
        grid = self.layout.grid_flow(columns=2, even_columns=True, align=True)
        settings = settings_of(context.scene)
        draw_props(grid, settings, "show_pivots", "show_axes", "show_links", "show_normals")
        draw_props(grid, settings, "normal_length", "only_selected")
        self.layout.prop(settings, "notes")


def _add_menu(menu: Menu, _context: Context) -> None:
    menu.layout.menu("SCENE_NODE_MT_add", icon="OBJECT_ORIGIN")


def _object_menu(menu: Menu, _context: Context) -> None:
    menu.layout.menu("SCENE_NODE_MT_object", icon="OBJECT_ORIGIN")


def _help_menu(menu: Menu, _context: Context) -> None:
    menu.layout.menu("SCENE_NODE_MT_examples", icon="OBJECT_ORIGIN")
    button(menu.layout, "wm.path_open", "Scene Node Manual", "HELP", filepath=str(MANUAL))


CLASSES = (SCENE_NODE_MT_add, SCENE_NODE_MT_examples, SCENE_NODE_MT_object, SCENE_NODE_PT_overlays)
_ENTRIES = {
    "VIEW3D_MT_add": _add_menu,
    "VIEW3D_MT_object": _object_menu,
    "TOPBAR_MT_help": _help_menu,
}


def register() -> None:
    for menu, entry in _ENTRIES.items():
        getattr(bpy.types, menu).append(entry)


def unregister() -> None:
    for menu, entry in _ENTRIES.items():
        getattr(bpy.types, menu).remove(entry)
