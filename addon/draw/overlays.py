"""Pivot markers, axis frames and parent links."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ..core import matrices
from ..core.arrays import Array, floats
from ..model import ground, pose
from ..model.changes import journal
from ..model.node import is_node
from ..model.settings import settings_of
from . import lines

_MARKER_PIXELS = 8
_LINK_COLOR = (0.6, 0.85, 1, 0.9)


def draw() -> None:
    context: Any = bpy.context
    if not journal.nodes or not context.space_data.overlay.show_overlays:
        return
    settings = settings_of(context.scene)
    if not (settings.show_pivots or settings.show_axes or settings.show_links):
        return
    shown = context.selected_objects if settings.only_selected else context.visible_objects
    nodes = [obj for obj in shown if is_node(obj)]
    if not nodes:
        return
    worlds, pivots = _frames(nodes)
    if settings.show_links:
        rows = [row for row, obj in enumerate(nodes) if obj.parent]
        parents = _frames([nodes[row].parent for row in rows])[1]
        lines.draw(np.stack([pivots[rows], parents], axis=1), _LINK_COLOR)
    if settings.show_axes:
        lines.draw_axes(worlds)
    if settings.show_pivots:
        right, up = floats(context.region_data.view_matrix)[:2, :3]
        radii = (
            lines.pixel_sizes(pivots, context.region)
            * _MARKER_PIXELS
            * context.preferences.system.ui_scale
        )
        lines.draw_marker(lines.rings(pivots, radii, right, up))


def _frames(objects: list[Object]) -> tuple[Array, Array]:
    """W, and the pivot in the world, as Blender has last evaluated them."""
    placed = floats([obj.matrix_world for obj in objects]).reshape(-1, 4, 4)
    hinges = floats([pose.rest_hinge(obj) for obj in objects]).reshape(-1, 4, 4)
    pivots = floats([ground.local_pivot(o) if is_node(o) else (0, 0, 0) for o in objects]).reshape(
        -1, 3
    )
    worlds = placed @ matrices.rigid_inverse(hinges)
    return worlds, matrices.points(worlds, pivots)
