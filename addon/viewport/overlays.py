"""Pivot markers, axis frames, parent links and normals."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ..core import matrices
from ..core.arrays import Array
from ..core.arrays import floats
from ..read import ground
from ..read import pose
from ..properties.edits import journal
from ..properties.node import is_node
from ..properties.settings import settings_of
from . import lines
from ..render.picture import Picture

_MARKER_PIXELS = 8
_MOST_DETAILED, _MOST_NORMALS = 500, 20_000  # Primitives, and lines for each.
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
        radii = lines.pixel_sizes(pivots, context.region) * _MARKER_PIXELS * lines.ui_scale()
        lines.draw_marker(lines.rings(pivots, radii, right, up))


def draw_for_picture(picture: Picture, veiled: Array | None) -> None:
    """Normals, and a box round each selected node that has no real mesh to be outlined."""
    context: Any = bpy.context
    settings = settings_of(context.scene)
    is_selected = picture.layout.is_selected
    has_boxes = veiled is not None and (is_selected & veiled).any()
    if not ((settings.show_normals or has_boxes) and context.space_data.overlay.show_overlays):
        return
    is_boxed = is_selected & (has_boxes and veiled)
    boxes, normals = [], []
    for table in picture.layout.tables:
        groups = np.repeat(np.arange(len(table.groups)), [group.size for group in table.groups])
        has_normals = settings.show_normals & (
            is_selected[table.owners] | (not settings.only_selected)
        )
        for row in np.flatnonzero(has_normals | is_boxed[table.owners])[:_MOST_DETAILED]:
            shape = table.groups[groups[row]].style.drawable
            matrix = picture.matrices[table.owners[row]] @ table.matrices[row]
            if is_boxed[table.owners[row]] and len(shape.positions):
                boxes.append(
                    matrices.points(
                        matrix, lines.box(shape.positions.min(0), shape.positions.max(0))
                    )
                )
            if has_normals[row]:
                step = 1 + len(shape.positions) // _MOST_NORMALS
                feet = matrices.points(matrix, shape.positions[::step])
                tips = feet + settings.normal_length * matrices.normals(
                    matrix, shape.normals[::step]
                )
                normals.append(np.stack([feet, tips], axis=1))
    theme = context.preferences.themes[0].view_3d
    for found, color in ((boxes, theme.object_active), (normals, theme.normal)):
        if found:
            lines.draw(np.concatenate(found), (*color, 1), 1.2, on_top=False)


def _frames(objects: list[Object]) -> tuple[Array, Array]:
    """W, and the pivot in the world, as Blender has last evaluated them."""
    worlds = floats([pose.shown_matrix(obj) for obj in objects]).reshape(-1, 4, 4)
    pivots = [ground.local_pivot(obj) if is_node(obj) else (0, 0, 0) for obj in objects]
    return worlds, matrices.points(worlds, floats(pivots).reshape(-1, 3))
