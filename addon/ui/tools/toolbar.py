"""Our toolbar tools and keyboard shortcuts."""

import bpy
from bpy.types import KeyMap, KeyMapItem

from ..widgets import assign
from .pivot_tool import PIE, PivotTool
from .primitive_tool import PrimitiveTool
from .texture_tool import TextureTool

_TOOLS = (PivotTool, PrimitiveTool, TextureTool)
_shortcuts: list[tuple[KeyMap, KeyMapItem]] = []


def register() -> None:
    for tool in _TOOLS:
        bpy.utils.register_tool(tool, separator=tool is _TOOLS[0])
    if config := bpy.context.window_manager.keyconfigs.addon:
        keymap = config.keymaps.new(name="Object Mode")
        item = keymap.keymap_items.new("wm.call_menu_pie", "D", "PRESS", shift=True, alt=True)
        assign(item.properties, {"name": PIE})
        _shortcuts.append((keymap, item))


def unregister() -> None:
    while _shortcuts:
        keymap, item = _shortcuts.pop()
        keymap.keymap_items.remove(item)
    for tool in reversed(_TOOLS):
        bpy.utils.unregister_tool(tool)
