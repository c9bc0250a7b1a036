"""The inspector's wireframe ghosts of the active node or primitive."""

import numpy as np
from bpy.types import Context

from ..core import matrices
from ..core.arrays import Array
from ..properties.node import is_node
from ..properties.settings import settings_of
from ..read import generated, inspection, meshes, parts
from . import lines

_MOST_EDGES = 5000
_UNDONE = (("T", (1, 0.5, 0.7, 0.9)), ("TR", (0.5, 1, 0.6, 0.9)), ("TRS", (0.6, 0.75, 1, 0.9)))
_LOCAL_COLOR = (1, 1, 1, 0.9)


def draw(context: Context) -> None:
    obj, settings = context.object, settings_of(context.scene)
    is_wanted = settings.show_step or settings.show_undone or settings.show_local
    if not (is_wanted and obj and is_node(obj)):
        return
    primitive = inspection.inspected_primitive(obj, context.scene)
    found = inspection.inspect(obj, primitive)
    ghosts: list[tuple[Array, parts.Numbers]] = []
    if settings.show_step:
        ghosts.append((found.space @ found.after(settings.step), lines.AMBER))
    if settings.show_undone:
        ghosts += [(found.space @ found.without(letters), color) for letters, color in _UNDONE]
    if settings.show_local:
        ghosts.append((found.local, _LOCAL_COLOR))
    shown = [part for part in generated.shown_parts(obj) if primitive in (None, part.index)]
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
        pairs = meshes.required(part.mesh, ".edge_verts")
    else:
        return np.empty((0, 2, 3))
    return part.positions[pairs[:: 1 + len(pairs) // _MOST_EDGES]]
