"""Operators that begin by asking for a click on a surface."""

from typing import Any

from bpy.types import SpaceView3D

from ...core.arrays import floats
from .. import pointing
from .base import Command

_NAVIGATION = ("MIDDLEMOUSE", "WHEEL", "TRACKPAD", "NUMPAD", "NDOF")


class Picker(Command):
    prompt = ""
    wants_axis = False

    def picked(self, context: Any, snap: pointing.Snap) -> None:
        """Sets the operator's properties, so that Adjust Last Operation can run it again."""
        raise NotImplementedError

    def invoke(self, context: Any, _event: Any) -> set[Any]:
        if not context.area or context.area.type != "VIEW_3D":
            return self.execute(context)
        self._snapper = pointing.Snapper()
        self._snap: pointing.Snap | None = None
        self._handle = SpaceView3D.draw_handler_add(self._draw, (context,), "WINDOW", "POST_PIXEL")
        context.window.cursor_modal_set("EYEDROPPER")
        context.area.header_text_set(f"{self.prompt}    Esc: Cancel")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[Any]:
        if event.type.startswith(_NAVIGATION):
            return {"PASS_THROUGH"}
        if event.type in ("ESC", "RIGHTMOUSE") and event.value == "PRESS":
            self.cancel(context)
            return {"CANCELLED"}
        self._snap = self._find(context, event)
        context.area.tag_redraw()
        if event.type == "LEFTMOUSE" and event.value == "PRESS" and self._snap:
            self.cancel(context)
            self.picked(context, self._snap)
            return self.execute(context)
        return {"RUNNING_MODAL"}

    def cancel(self, context: Any) -> None:
        SpaceView3D.draw_handler_remove(self._handle, "WINDOW")
        context.window.cursor_modal_restore()
        context.area.header_text_set(None)
        context.area.tag_redraw()

    def _find(self, context: Any, event: Any) -> pointing.Snap | None:
        # The button that started this may be in the sidebar, or in another part of a quad view.
        for region in context.area.regions:
            x, y = event.mouse_x - region.x, event.mouse_y - region.y
            if region.type == "WINDOW" and 0 <= x < region.width and 0 <= y < region.height:
                with context.temp_override(region=region):
                    mouse = floats((x, y))
                    return self._snapper.find(
                        context, mouse, rims=not event.ctrl, axes=self.wants_axis
                    )
        return None

    def _draw(self, context: Any) -> None:
        if self._snap:
            pointing.draw_snap(context, self._snap.feature, with_axis=self.wants_axis)
