"""Lifts a ban on writing that a render has left behind.

Blender 4 has one flag, for all threads, that refuses Python's writes. It saves and restores it
round each call into a class. A render engine that is called while a panel is being drawn saves
"banned", and restores that after the panel has finished, for good.

On one thread, every way to clear the flag sets it again. So the same crossing is made once more,
the other way round: a call starts while a second thread has the ban lifted, and ends after it.
"""

from collections.abc import Callable
from functools import wraps
from threading import Barrier, Thread
from typing import Any

import bpy
from bpy.props import BoolProperty
from bpy.types import Context, Operator

from .model import readers

_PATIENCE = 5  # Seconds. The threads meet at once, but a fault must not hang Blender.
_meeting = Barrier(2, timeout=_PATIENCE)
_holders: list[Thread] = []


def _hold_open(_self: Any) -> bool:
    """Blender allows writes for as long as a property's getter runs."""
    if _holders:
        _meeting.wait()  # Writes are allowed.
        _meeting.wait()  # The poll has saved that.
    return False


class SCENE_NODE_OT_lift_write_ban(Operator):
    """Never runs. Only its poll and its getter are used"""

    bl_idname = "scene_node.lift_write_ban"
    bl_label = "Lift Write Ban"
    bl_options = {"INTERNAL"}

    is_open: BoolProperty(get=_hold_open, options={"HIDDEN"})  # type: ignore[valid-type]

    @classmethod
    def poll(cls, _context: Context) -> bool:
        if _holders:
            _meeting.wait()
            _holders[0].join()
        return False


def lifted(function: Callable[..., Any]) -> Callable[..., Any]:
    """For a handler or a timer that writes."""

    @wraps(function)
    def allowed(*arguments: Any) -> Any:
        if not readers.is_job_running() and _is_in_force():
            _lift()
        return function(*arguments)

    return allowed


def _is_in_force() -> bool:
    scene = bpy.data.scenes[0]
    try:
        scene.tag = scene.tag  # It is not saved, and Blender does not react to it.
    except AttributeError:
        return True
    return False


def _lift() -> None:
    operators: Any = bpy.ops
    name = SCENE_NODE_OT_lift_write_ban.bl_idname
    properties = bpy.context.window_manager.operator_properties_last(name)
    _holders.append(Thread(target=getattr, args=(properties, "is_open")))
    try:
        _holders[0].start()
        _meeting.wait()
        operators.scene_node.lift_write_ban.poll()
    finally:
        _holders.clear()
        _meeting.reset()
