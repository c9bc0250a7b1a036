"""Apply Transform refuses shared meshes, and sharing them was our idea.

So while its menu is open, each selected node has a mesh of its own.
"""

from time import monotonic
from typing import Any

import bpy

from .. import sync
from ..model import lookup, readers
from ..model.changes import journal
from ..model.errors import why_locked
from ..model.node import is_node
from ..native import mesh

_MENU = "VIEW3D_MT_object_apply"
_PATIENCE = 30  # Seconds. Nothing announces that a menu has closed.
_lent: set[int] = set()  # Session UIDs of nodes.
_until: list[Any] = []  # What the user was doing when the menu opened, and a deadline.


def _on_menu(_menu: Any, _context: Any) -> None:
    if not bpy.app.timers.is_registered(_lend):  # Nothing may be written while a menu is drawn.
        bpy.app.timers.register(_lend)


@sync.writing
def _lend() -> None:
    if readers.are_at_work():
        return
    layers = (window.view_layer for window in bpy.context.window_manager.windows)
    selected = {obj for layer in layers for obj in layer.objects.selected}
    nodes = (obj for obj in selected if is_node(obj) and not why_locked(obj))
    with journal.held():
        _lent.update(obj.session_uid for obj in nodes if mesh.unshare(obj))
    _until[:] = _activity(), monotonic() + _PATIENCE
    if _lent and not bpy.app.timers.is_registered(_take_back):
        bpy.app.timers.register(_take_back)


@sync.writing
def _take_back() -> float | None:
    activity, deadline = _until
    if readers.are_at_work() or (activity == _activity() and monotonic() < deadline):
        return 0.25
    with journal.held():
        for obj in lookup.find(bpy.data.objects, _lent):
            mesh.share_again(obj)
    _lent.clear()
    return None


def _activity() -> Any:
    """It changes when a command has run, or a file browser has opened."""
    manager = bpy.context.window_manager
    return [operator.as_pointer() for operator in manager.operators[-1:]], len(manager.windows)


def register() -> None:
    getattr(bpy.types, _MENU).append(_on_menu)


def unregister() -> None:
    getattr(bpy.types, _MENU).remove(_on_menu)
    for timer in filter(bpy.app.timers.is_registered, (_lend, _take_back)):
        bpy.app.timers.unregister(timer)
