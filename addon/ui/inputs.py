"""Our toolbar tools and keyboard shortcuts."""

from typing import Any

import bpy

from .pivot_tool import PivotTool
from .primitive_tool import PrimitiveTool
from .texture_tool import TextureTool

_TOOLS: tuple[Any, ...] = (PivotTool, PrimitiveTool, TextureTool)
_shortcuts: list[tuple[Any, Any]] = []


def register() -> None:
    for tool in _TOOLS:
        bpy.utils.register_tool(tool, separator=tool is _TOOLS[0])
    if config := bpy.context.window_manager.keyconfigs.addon:
        _add(config, "Object Non-modal", "scene_node.edit_primitive", "TAB")
        pie = _add(config, "Object Mode", "wm.call_menu_pie", "D", shift=True, alt=True)
        pie.properties.name = "SCENE_NODE_MT_pivot_pie"


def unregister() -> None:
    while _shortcuts:
        keymap, item = _shortcuts.pop()
        keymap.keymap_items.remove(item)
    for tool in reversed(_TOOLS):
        bpy.utils.unregister_tool(tool)


def _add(config: Any, name: str, operator: str, key: str, **modifiers: bool) -> Any:
    keymap = config.keymaps.new(name=name)
    item = keymap.keymap_items.new(operator, key, "PRESS", **modifiers)
    _shortcuts.append((keymap, item))
    return item
