"""The inspector's wireframe ghosts of the active node or primitive."""

from typing import Any

import bpy
import numpy as np

from ..core import matrices
from ..core.arrays import Array
from ..read import inspection
from ..read import meshes
from ..read import parts
from ..properties.node import is_node
from ..properties.settings import inspected_primitive, settings_of
from . import lines

_MOST_EDGES = 5000
_UNDONE = (("T", (1, 0.5, 0.7, 0.9)), ("TR", (0.5, 1, 0.6, 0.9)), ("TRS", (0.6, 0.75, 1, 0.9)))
_LOCAL_COLOR = (1, 1, 1, 0.9)


def draw() -> None:
    context: Any = bpy.context
    obj = context.object
    if not is_node(obj) or not context.space_data.overlay.show_overlays:
        return
    settings = settings_of(context.scene)
    if not (settings.show_step or settings.show_undone or settings.show_local):
        return
    primitive = inspected_primitive(context)
    found = inspection.inspect(obj, primitive)
    ghosts: list[tuple[Array, Any]] = []
    if settings.show_step:
        ghosts.append((found.space @ found.after(settings.step), lines.AMBER))
    if settings.show_undone:
        ghosts += [(found.space @ found.without(letters), color) for letters, color in _UNDONE]
    if settings.show_local:
        ghosts.append((found.local, _LOCAL_COLOR))
    shown = [part for part in parts.read_parts(obj)[0] if primitive in (None, part.index)]
    placed = parts.local_matrices(shown) if primitive is None else [np.eye(4)] * len(shown)
    edges = np.concatenate([np.empty((0, 2, 3)), *map(matrices.points, placed, map(_edges, shown))])
    for matrix, color in ghosts:
        lines.draw(matrices.points(matrix, edges), color, 1.2)
        lines.draw_axes(matrix[None], 0.8)


def _edges(part: parts.Part) -> Array:
    if not part.mesh:
        shape = part.geometry
        pairs = np.column_stack([shape.corners, shape.corners[shape.following()]])
    elif part.mesh.edges and not part.mesh.is_editmode:
        pairs = meshes.attribute(part.mesh, ".edge_verts")
    else:
        return np.empty((0, 2, 3))
    return part.positions[pairs[:: 1 + len(pairs) // _MOST_EDGES]]
