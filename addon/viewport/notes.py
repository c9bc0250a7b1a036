"""Shows a scene's notes at the bottom of the viewport."""

from typing import Any

import blf
import bpy

from ..properties.edits import journal
from ..properties.settings import settings_of

_FONT = 0
_MOST_LINES = 12


def draw() -> None:
    context: Any = bpy.context
    if not journal.nodes or not context.space_data.overlay.show_overlays:
        return
    text = settings_of(context.scene).notes
    if text is None:
        return
    scale = context.preferences.system.ui_scale
    left = next(region.width for region in context.area.regions if region.type == "TOOLS")
    blf.size(_FONT, 13 * scale)
    blf.color(_FONT, 1, 1, 1, 1)
    blf.enable(_FONT, blf.SHADOW)
    blf.shadow(_FONT, 6, 0, 0, 0, 1)
    for row, line in enumerate(reversed(text.lines[:_MOST_LINES])):
        blf.position(_FONT, left + 14 * scale, (18 + 20 * row) * scale, 0)
        blf.draw(_FONT, line.body)
    blf.disable(_FONT, blf.SHADOW)
