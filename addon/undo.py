"""Keeps undo safe, although nodes are given new meshes between its steps.

Blender keeps any block that is the same in both steps, and trusts that it has not changed since.
It also looks at the old mesh of an object that points to itself. Either way it could read freed
memory. So such an undo is made to read the whole step, as it does while Global Undo is off. That
moves every block, and from then on the steps that were taken earlier must be read whole too.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import wraps
from math import inf
from typing import Any

import bpy

from .model import animation, lookup
from .model.changes import journal


@dataclass
class _State:
    is_relinked: bool = False  # Since the last step.
    # At least this many steps, up to the present one, were taken since the blocks last moved.
    fresh_steps: float = inf
    operator: int = 0  # The address of the last one that has been counted.
    writes_before: list[int] = field(default_factory=list)  # For each guarded call under way.
    preferences_were_dirty: bool | None = None  # Set while Global Undo is off on our account.


_state = _State()


def between_steps(function: Callable[..., Any]) -> Callable[..., Any]:
    """For a function whose writes may belong to no undo step."""

    @wraps(function)
    def guarded(*arguments: Any) -> Any:
        if bpy.app.is_job_running("RENDER"):  # Nothing is written, and this may be its thread.
            return function(*arguments)
        # An evaluation inside another such function is about to wipe the sign of its links.
        (_note_writes if _state.writes_before else _note_steps)()
        _state.writes_before.append(journal.writes)
        try:
            return function(*arguments)
        finally:
            _note_writes()
            _state.writes_before.pop()

    return guarded


def before(direction: int) -> None:
    """-1 for undo, and 1 for redo."""
    _note_steps()
    preferences = bpy.context.preferences
    _state.fresh_steps += direction * bool(_state.fresh_steps)
    is_safe = _state.fresh_steps and not (_state.is_relinked or _has_self_driven_node())
    if preferences.edit.use_global_undo and not is_safe:
        _state.fresh_steps, _state.preferences_were_dirty = 0, preferences.is_dirty
        preferences.edit.use_global_undo = False


def start_file() -> None:
    _state.is_relinked, _state.fresh_steps = False, inf


def after() -> bool:
    """True if everything has been read again."""
    has_read_all = _state.preferences_were_dirty is not None
    preferences = bpy.context.preferences
    if has_read_all:
        preferences.edit.use_global_undo = True
        preferences.is_dirty = bool(_state.preferences_were_dirty)
    _state.preferences_were_dirty = None
    _state.is_relinked &= bpy.context.mode != "OBJECT"  # Other modes undo only their own data.
    return has_read_all


def _has_self_driven_node() -> bool:
    return any(
        target.id == obj
        for obj in lookup.find(bpy.data.objects, journal.nodes)
        for curve in animation.drivers(obj)
        for variable in curve.driver.variables
        for target in variable.targets
    )


def _note_writes() -> None:
    if journal.writes == _state.writes_before[0]:
        return
    depsgraph = bpy.context.view_layer.depsgraph
    if depsgraph is None or depsgraph.id_type_updated("SCENE"):  # As any new link has it.
        _state.is_relinked = True


def _note_steps() -> None:
    """A command in Object Mode has put our earlier writes into its own step."""
    operator = next(iter(bpy.context.window_manager.operators[-1:]), None)
    before, _state.operator = _state.operator, operator.as_pointer() if operator else 0
    is_new = operator and _state.operator != before
    if is_new and "UNDO" in operator.bl_options and bpy.context.mode == "OBJECT":
        _state.is_relinked = False
        _state.fresh_steps += 1
