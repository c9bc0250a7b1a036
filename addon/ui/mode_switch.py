"""The mode menu and the Modeling workspace lead where Tab does: to a primitive's own mesh."""

from contextlib import suppress
from typing import Any

import bpy
from bpy.types import Object

from ..model.errors import why_locked
from ..model.node import is_node, node_of

_owner = object()


def _redirect() -> None:
    for window in bpy.context.window_manager.windows:
        with bpy.context.temp_override(window=window):
            context: Any = bpy.context
            obj = context.object
            is_ours = is_node(obj) and node_of(obj).primitives and not why_locked(obj)
            if is_ours and obj.mode == "EDIT" and context.objects_in_mode == [obj]:
                operators: Any = bpy.ops
                operators.object.mode_set(mode="OBJECT")
                with suppress(RuntimeError):  # It has been refused, and has said why.
                    operators.scene_node.edit_primitive("EXEC_DEFAULT", True)


def _subscribe() -> None:
    # Undo and opening a file publish nothing, so neither is interfered with.
    bpy.msgbus.subscribe_rna(key=(Object, "mode"), owner=_owner, args=(), notify=_redirect)  # type: ignore[arg-type]


@bpy.app.handlers.persistent
def _after_load(*_: Any) -> None:
    _subscribe()


def register() -> None:
    _subscribe()
    bpy.app.handlers.load_post.append(_after_load)


def unregister() -> None:
    bpy.app.handlers.load_post.remove(_after_load)
    bpy.msgbus.clear_by_owner(_owner)
