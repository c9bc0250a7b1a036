"""Our toolbar tools and keyboard shortcuts."""

from typing import Any

import bpy
from bpy.types import Context, Operator

from ... import undo
from .pivot_tool import PivotTool
from .primitive_tool import PrimitiveTool
from .texture_tool import TextureTool

_TOOLS: tuple[Any, ...] = (PivotTool, PrimitiveTool, TextureTool)
_shortcuts: list[tuple[Any, Any]] = []


class SCENE_NODE_OT_note_undo_key(Operator):
    """Tells Scene Node that an undo goes back one step. It leaves the key to Blender"""

    bl_idname = "scene_node.note_undo_key"
    bl_label = "Note Undo Key (Scene Node)"
    bl_options = {"INTERNAL"}

    def invoke(self, _context: Context, _event: Any) -> set[Any]:
        undo.note_key()
        return {"PASS_THROUGH"}


def register() -> None:
    bpy.utils.register_class(SCENE_NODE_OT_note_undo_key)
    for tool in _TOOLS:
        bpy.utils.register_tool(tool, separator=tool is _TOOLS[0])
    if config := bpy.context.window_manager.keyconfigs.addon:
        _add(config, "Object Non-modal", "scene_node.edit_primitive", "TAB")
        pie = _add(config, "Object Mode", "wm.call_menu_pie", "D", shift=True, alt=True)
        pie.properties.name = "SCENE_NODE_MT_pivot_pie"
        _add(config, "Screen", SCENE_NODE_OT_note_undo_key.bl_idname, "Z", any=True, repeat=True)


def unregister() -> None:
    while _shortcuts:
        keymap, item = _shortcuts.pop()
        keymap.keymap_items.remove(item)
    for tool in reversed(_TOOLS):
        bpy.utils.unregister_tool(tool)
    bpy.utils.unregister_class(SCENE_NODE_OT_note_undo_key)
    if bpy.app.timers.is_registered(undo.forget_key):
        bpy.app.timers.unregister(undo.forget_key)
        undo.forget_key()


def _add(config: Any, name: str, operator: str, key: str, **modifiers: bool) -> Any:
    keymap = config.keymaps.new(name=name)
    item = keymap.keymap_items.new(operator, key, "PRESS", **modifiers)
    _shortcuts.append((keymap, item))
    return item
