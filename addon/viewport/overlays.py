"""Pivot markers, axis frames, parent links, normals and a scene's notes."""

import blf
import bpy
import numpy as np
from bpy.types import Area, Context, Object, Region

from ..core import matrices
from ..core.arrays import Array, floats
from ..properties.node import is_node
from ..properties.settings import settings_of
from ..read import pose, seen_shape
from ..render.scene_data import SceneData
from . import lines

_MARKER_PIXELS = 8
_MOST_DETAILED, _MOST_NORMALS = 500, 20_000  # Primitives, and lines for each.
_LINK_COLOR = (0.6, 0.85, 1, 0.9)
_FONT, _MOST_NOTE_LINES = 0, 12


def draw_nodes(context: Context, region: Region) -> None:
    settings = settings_of(context.scene)
    if not (settings.show_pivots or settings.show_axes or settings.show_links):
        return
    shown = context.selected_objects if settings.only_selected else context.visible_objects
    nodes = [obj for obj in shown if is_node(obj)]
    if not nodes:
        return
    worlds, pivots = _frames(nodes)
    if settings.show_links:
        parents = _frames([obj.parent or obj for obj in nodes])[1]
        has_parent = [obj.parent is not None for obj in nodes]
        lines.draw(np.stack([pivots, parents], axis=1)[has_parent], _LINK_COLOR)
    if settings.show_axes:
        lines.draw_axes(worlds)
    if settings.show_pivots:
        right, up = floats(region.data.view_matrix)[:2, :3]
        radii = lines.pixel_sizes(pivots, region) * _MARKER_PIXELS * lines.ui_scale()
        lines.draw_marker(lines.rings(pivots, radii, right, up))


def draw_primitives(context: Context, scene: SceneData, hidden: Array) -> None:
    """Normals, and a box round each selected node that has no real mesh to be outlined."""
    settings, theme = settings_of(context.scene), context.preferences.themes[0].view_3d
    table, is_selected = scene.instances.table, scene.instances.is_selected
    has_box = is_selected & hidden
    if not (settings.show_normals or has_box.any()):
        return
    has_normals = settings.show_normals & (is_selected | (not settings.only_selected))
    submeshes = table.for_rows(range(len(table.submeshes)), int)
    boxes, normals = [], []
    for row in np.flatnonzero((has_normals | has_box)[table.owners])[:_MOST_DETAILED]:
        shape, owner = table.submeshes[submeshes[row]].drawable, table.owners[row]
        matrix, points = scene.matrices[owner] @ table.matrices[row], shape.positions
        if has_box[owner] and len(points):
            boxes.append(matrices.points(matrix, lines.box(points.min(0), points.max(0))))
        if has_normals[owner]:
            step = 1 + len(points) // _MOST_NORMALS
            feet = matrices.points(matrix, points[::step])
            tips = feet + settings.normal_length * matrices.normals(matrix, shape.normals[::step])
            normals.append(np.stack([feet, tips], axis=1))
    for found, color in ((boxes, theme.object_active), (normals, theme.normal)):
        if found:
            lines.draw(np.concatenate(found), (color.r, color.g, color.b, 1), 1.2, on_top=False)


def draw_notes(area: Area) -> None:
    text, scale = settings_of(bpy.context.scene).notes, lines.ui_scale()
    if text is None:
        return
    left = next(region.width for region in area.regions if region.type == "TOOLS")
    blf.size(_FONT, 13 * scale)
    blf.color(_FONT, 1, 1, 1, 1)
    blf.enable(_FONT, blf.SHADOW)
    blf.shadow(_FONT, 6, 0, 0, 0, 1)
    for row, line in enumerate(reversed(text.lines[:_MOST_NOTE_LINES])):
        blf.position(_FONT, left + 14 * scale, (18 + 20 * row) * scale, 0)
        blf.draw(_FONT, line.body)
    blf.disable(_FONT, blf.SHADOW)


def _frames(objects: list[Object]) -> tuple[Array, Array]:
    """W, and the pivot in the world, as Blender has last evaluated them."""
    worlds = floats([pose.shown_matrix(obj) for obj in objects])
    pivots = [seen_shape.local_pivot(obj) if is_node(obj) else (0, 0, 0) for obj in objects]
    return worlds, matrices.points(worlds, floats(pivots))
