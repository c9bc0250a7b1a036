"""Keeps undo safe, although nodes are given new meshes between its steps.

Blender keeps any block that is the same in both steps, and trusts that it has not changed since.
It also looks at the old mesh of an object that points to itself. Either way it could read freed
memory. So such an undo is made to read the whole step, as it does while Global Undo is off. That
moves every block, and from then on the steps that were taken earlier must be read whole too.

Nothing says how far an undo will go, and Undo History can go to any step. So while there are such
earlier steps, only Ctrl+Z and Adjust Last Operation, which go back by one, can be quick.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import wraps
from math import inf
from typing import Any

import bpy

from .model import animation, lookup, readers, rna
from .model.changes import journal


@dataclass
class _State:
    is_relinked: bool = False  # Since the last step.
    # At least this many steps, up to the present one, were taken since the blocks last moved.
    fresh_steps: float = inf
    operator: int = 0  # The address of the last one that has been counted.
    settings: str = ""  # Its properties when it last ran.
    is_key_pressed: bool = False  # The undo key, in this turn of the event loop.
    writes_before: list[int] = field(default_factory=list)  # For each guarded call under way.
    preferences_were_dirty: bool | None = None  # Set while Global Undo is off on our account.


_state = _State()


def between_steps(function: Callable[..., Any]) -> Callable[..., Any]:
    """For a function whose writes may belong to no undo step."""

    @wraps(function)
    def guarded(*arguments: Any) -> Any:
        if readers.is_job_running():  # Nothing is written, and this may be its thread.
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


def around_evaluation(function: Callable[..., Any]) -> Callable[..., Any]:
    """For a depsgraph handler. After an undo, the sign of new links is up before it has begun."""

    @wraps(function)
    def compared(*arguments: Any) -> Any:
        if not journal.dirty or _state.writes_before or readers.is_job_running():
            return function(*arguments)
        _note_steps()
        if _state.is_relinked or not _has_sign_of_links():
            return function(*arguments)
        links = _links()
        result = function(*arguments)
        _state.is_relinked = links != _links()
        return result

    return compared


def note_key() -> None:
    _state.is_key_pressed = True
    if not bpy.app.timers.is_registered(forget_key):
        bpy.app.timers.register(forget_key, persistent=True)


def forget_key() -> None:
    _state.is_key_pressed = False


def before(direction: int) -> None:
    """-1 for undo, and 1 for redo."""
    operator, settings = _state.operator, _state.settings
    _note_steps()
    if 0 < _state.fresh_steps < inf:
        is_adjusting = operator == _state.operator and settings not in ("", _state.settings)
        _state.fresh_steps = _fresh_steps_after(direction, is_adjusting=is_adjusting)
    forget_key()
    preferences = bpy.context.preferences
    is_safe = _state.fresh_steps and not (_state.is_relinked or _has_self_driven_node())
    if preferences.edit.use_global_undo and not is_safe:
        _state.fresh_steps, _state.preferences_were_dirty = 0, preferences.is_dirty
        preferences.edit.use_global_undo = False


def _fresh_steps_after(direction: int, *, is_adjusting: bool) -> float:
    if _state.is_key_pressed:
        return _state.fresh_steps + direction
    # An adjusted operator takes its step again, and the steps ahead of a fresh one are fresh.
    if direction > 0 or (is_adjusting and _state.fresh_steps > 1):
        return _state.fresh_steps
    return 0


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


def _links() -> set[tuple[int, int]]:
    users = bpy.data.user_map()
    return {(user.session_uid, block.session_uid) for block in users for user in users[block]}


def _has_sign_of_links() -> bool:
    """Any new link has Blender update the scene, and so do many other things."""
    depsgraph = bpy.context.view_layer.depsgraph
    return depsgraph is None or depsgraph.id_type_updated("SCENE")


def _note_writes() -> None:
    if journal.writes != _state.writes_before[0] and _has_sign_of_links():
        _state.is_relinked = True


def _note_steps() -> None:
    """A command in Object Mode has put our earlier writes into its own step."""
    operator = next(iter(bpy.context.window_manager.operators[-1:]), None)
    before, _state.operator = _state.operator, operator.as_pointer() if operator else 0
    is_new = operator and _state.operator != before
    if is_new and "UNDO" in operator.bl_options and bpy.context.mode == "OBJECT":
        _state.is_relinked = False
        _state.fresh_steps += 1
        if _state.fresh_steps > bpy.context.preferences.edit.undo_steps + 1:
            _state.fresh_steps = inf  # Blender has dropped the earlier ones.
    _state.settings = _settings(operator) if operator and _state.fresh_steps < inf else ""


def _settings(operator: Any) -> str:
    def plain(properties: Any) -> list[Any]:
        # What an enum reads as can depend on the context.
        enums = {prop.identifier for prop in properties.bl_rna.properties if prop.type == "ENUM"}
        return rna.settings(properties, enums)

    # Apply Transform has a setting of that name, which hides the attribute.
    return repr([plain(part.path_resolve("properties")) for part in (operator, *operator.macros)])
