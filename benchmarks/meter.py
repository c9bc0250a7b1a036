"""Adds up the time that Blender spends in the add-on's handlers and draw callbacks."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from time import thread_time
from typing import Any

import bpy

from bl_ext.user_default.scene_node.addon import registration
from bl_ext.user_default.scene_node.addon.render import draw_list
from bl_ext.user_default.scene_node.addon.sync import handlers
from bl_ext.user_default.scene_node.addon.viewport import solid

_DRAWING = [
    (solid, name) for name in ("_before_window", "_before_view", "_after_view", "_after_region")
]


class Meter:
    """It counts this thread's processor time, since a software renderer shares the cores."""

    def __init__(self) -> None:
        self._seconds = 0.0

    def take(self) -> float:
        """Milliseconds since the last call."""
        seconds, self._seconds = self._seconds, 0.0
        return 1000 * seconds

    def timed(self, function: Callable[..., Any], sign: int = 1) -> Callable[..., Any]:
        @wraps(function)
        def wrapper(*arguments: Any) -> Any:
            start = thread_time()
            try:
                return function(*arguments)
            finally:
                self._seconds += sign * (thread_time() - start)

        return wrapper


@contextmanager
def metered(*, panels_only: bool = False) -> Iterator[Meter]:
    """Draw calls are left out: here they run the vertex shader on the processor."""
    meter = Meter()
    panels = [(cls, "draw") for cls in registration._CLASSES if issubclass(cls, bpy.types.Panel)]
    places = panels if panels_only else [*_DRAWING, (draw_list, "_draw")]
    originals = [(owner, name, getattr(owner, name)) for owner, name in places]
    events = () if panels_only else handlers.HANDLERS
    wrapped = [(getattr(bpy.app.handlers, event), f, meter.timed(f)) for event, f in events]
    with _callbacks_renewed():
        for owner, name, function in originals:
            timed = meter.timed(function, -1 if owner is draw_list else 1)
            setattr(owner, name, _as_draw(timed) if panels_only else timed)
    for listed, plain, timed in wrapped:
        listed[listed.index(plain)] = timed
    try:
        yield meter
    finally:
        with _callbacks_renewed():
            for owner, name, function in originals:
                setattr(owner, name, function)
        for listed, plain, timed in wrapped:
            listed[listed.index(timed)] = plain


def _as_draw(function: Callable[..., Any]) -> Callable[[Any, Any], None]:
    """Blender passes as many arguments as a method names."""
    return lambda panel, context: function(panel, context)


@contextmanager
def _callbacks_renewed() -> Iterator[None]:
    solid.unregister()
    yield
    solid.register()
