"""Operators that begin by asking for a click on a surface."""

from bpy.types import Event, SpaceView3D

from ...core.arrays import floats
from ..context import ViewContext
from ..tools import pointing
from .base import Command, Result

_NAVIGATION = ("MIDDLEMOUSE", "WHEEL", "TRACKPAD", "NUMPAD", "NDOF")


class Picker(Command):
    prompt = ""
    wants_axis = False
    snap: pointing.Snap | None = None  # Under the mouse, and in the end what was clicked.

    def picked(self, context: ViewContext, snap: pointing.Snap) -> None:
        """Sets the operator's properties, so that Adjust Last Operation can run it again."""

    def invoke(self, context: ViewContext, _event: Event) -> Result:
        if not context.area or context.area.type != "VIEW_3D":
            return self.execute(context)
        self._snapper = pointing.Snapper()
        self._handle = SpaceView3D.draw_handler_add(self._draw, (context,), "WINDOW", "POST_PIXEL")
        context.window.cursor_modal_set("EYEDROPPER")
        context.area.header_text_set(f"{self.prompt}    Esc: Cancel")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: ViewContext, event: Event) -> Result:
        if event.type.startswith(_NAVIGATION):
            return {"PASS_THROUGH"}
        if event.type in ("ESC", "RIGHTMOUSE") and event.value == "PRESS":
            self.cancel(context)
            return {"CANCELLED"}
        self.snap = self._find(context, event)
        context.area.tag_redraw()
        if event.type == "LEFTMOUSE" and event.value == "PRESS" and self.snap:
            self.cancel(context)
            self.picked(context, self.snap)
            return self.execute(context)
        return {"RUNNING_MODAL"}

    def cancel(self, context: ViewContext) -> None:
        SpaceView3D.draw_handler_remove(self._handle, "WINDOW")
        context.window.cursor_modal_restore()
        context.area.header_text_set(None)
        context.area.tag_redraw()

    def _find(self, context: ViewContext, event: Event) -> pointing.Snap | None:
        rims, axes = not event.ctrl, self.wants_axis
        # The button that started this may be in the sidebar, or in another part of a quad view.
        for region in context.area.regions:
            x, y = event.mouse_x - region.x, event.mouse_y - region.y
            if region.type == "WINDOW" and 0 <= x < region.width and 0 <= y < region.height:
                with context.temp_override(region=region):
                    return self._snapper.find(context, floats((x, y)), rims=rims, axes=axes)
        return None

    def _draw(self, context: ViewContext) -> None:
        if self.snap:
            pointing.draw_snap(context, self.snap.feature, with_axis=self.wants_axis)
