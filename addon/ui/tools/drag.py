"""Modal operators that follow the mouse: Esc cancels, Ctrl snaps and Shift is fine control."""

import numpy as np
from bpy.types import Event, PropertyGroup

from ... import api
from ...core.arrays import Array, Values, floats, unit
from ...sync import refresh
from ..context import ViewContext
from ..operators.base import Command, Result
from . import pointing

_FINE = 0.1
_MODIFIER_KEYS = {"LEFT_CTRL", "RIGHT_CTRL", "LEFT_SHIFT", "RIGHT_SHIFT"}


class Drag(Command):
    bl_options = {"UNDO", "BLOCKING", "INTERNAL"}
    hints = "Ctrl: Snap    Shift: Fine    Esc: Cancel"

    def begin(self, context: ViewContext) -> None:
        """Remembers whatever `restore` needs."""
        raise NotImplementedError

    def follow(self, context: ViewContext, event: Event) -> str:
        """Changes things to suit `self.mouse`, and returns a read-out."""
        raise NotImplementedError

    def restore(self, context: ViewContext) -> None:
        raise NotImplementedError

    def confirm(self, context: ViewContext) -> None:
        """Does what should happen just once, such as keying."""

    def invoke(self, context: ViewContext, event: Event) -> Result:
        self.start = self.mouse = self._last = pointing.mouse_of(event)
        try:
            self.begin(context)
            self.follow(context, event)
        except api.SceneNodeError as error:
            return self.refuse(error)
        context.workspace.status_text_set(self.hints)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: ViewContext, event: Event) -> Result:
        try:
            if event.type in ("ESC", "RIGHTMOUSE") and event.value == "PRESS":
                self.cancel(context)
                return {"CANCELLED"}
            if (event.type, event.value) in (("LEFTMOUSE", "RELEASE"), ("RET", "PRESS")):
                self.confirm(context)
                self._end(context)
                return {"FINISHED"}
            now = pointing.mouse_of(event)
            if (now != self._last).any() or event.type in _MODIFIER_KEYS:
                self.mouse = self.mouse + (now - self._last) * (_FINE if event.shift else 1)
                self._last = now
                context.area.header_text_set(self.follow(context, event))
        except api.SceneNodeError as error:
            self.cancel(context)
            return self.refuse(error)
        return {"RUNNING_MODAL"}

    def cancel(self, context: ViewContext) -> None:
        self.restore(context)
        self._end(context)

    def _end(self, context: ViewContext) -> None:
        refresh.finish_command()
        context.area.header_text_set(None)
        context.workspace.status_text_set(None)
        context.area.tag_redraw()

    def slid(self, context: ViewContext, origin: Values, axis: Values) -> float:
        """How far the mouse has gone along a line, in lengths of `axis`."""
        axis = floats(axis)
        towards = floats(pointing.ray(context, self.start)[1])
        normal = np.cross(axis, np.cross(towards, axis))
        return float(self.moved(context, origin, normal) @ axis / max(axis @ axis, 1e-18))

    def moved(self, context: ViewContext, origin: Values, normal: Values) -> Array:
        """How far the mouse has gone over a plane."""
        before = on_plane(context, self.start, origin, normal)
        return on_plane(context, self.mouse, origin, normal) - before

    def turned(self, context: ViewContext, centre: Values, axis: Values, so_far: float) -> float:
        """The angle that the mouse has swept about an axis. `so_far` counts the whole turns."""
        middle = pointing.to_screen(context, centre)
        now, before = (np.arctan2(*(mouse - middle)[::-1]) for mouse in (self.mouse, self.start))
        is_facing = floats(pointing.ray(context, middle)[1]) @ floats(axis) <= 0
        return float(np.unwrap([so_far, now - before if is_facing else before - now])[1])


def on_plane(context: ViewContext, mouse: Array, origin: Values, normal: Values) -> Array:
    start, direction = floats(pointing.ray(context, mouse))
    normal = unit(normal)
    if abs(direction @ normal) < 1e-4:
        return floats(origin)
    return start + direction * ((floats(origin) - start) @ normal / (direction @ normal))


def snapped(value: Array | float, step: float, event: Event) -> Array:
    step *= _FINE if event.shift else 1
    return np.round(value / step) * step if event.ctrl else floats(value)


def auto_key(context: ViewContext, owner: PropertyGroup, name: str) -> None:
    if context.scene.tool_settings.use_keyframe_insert_auto:
        replaces = context.scene.tool_settings.auto_keying_mode == "REPLACE_KEYS"
        owner.keyframe_insert(name, options={"INSERTKEY_REPLACE"} if replaces else set())
