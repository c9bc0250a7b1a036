"""Our entries in Blender's menus."""

from typing import Any

import bpy
from bpy.types import Menu

from .building import NODE_KINDS


class SCENE_NODE_MT_add(Menu):
    bl_label = "Scene Node"

    def draw(self, _context: Any) -> None:
        layout: Any = self.layout
        for shape, label, _description, icon, _number in NODE_KINDS:
            layout.operator("scene_node.add_node", text=label, icon=icon).shape = shape
            if shape == "EMPTY":
                layout.separator()


def _add_menu(menu: Any, _context: Any) -> None:
    menu.layout.menu("SCENE_NODE_MT_add", icon="OBJECT_ORIGIN")


CLASSES = (SCENE_NODE_MT_add,)
_ENTRIES = (("VIEW3D_MT_add", _add_menu),)


def register() -> None:
    for menu, entry in _ENTRIES:
        getattr(bpy.types, menu).append(entry)


def unregister() -> None:
    for menu, entry in _ENTRIES:
        getattr(bpy.types, menu).remove(entry)
