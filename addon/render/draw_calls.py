"""Sorts primitives into instanced draw calls, with no GPU calls of its own."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..core import matrices
from ..core.arrays import Array, length
from .contents import Submesh
from .instances import Table
from .scene_data import SceneData

# The bits of a row's sort key. The rest of it is the number of its submesh.
_MIRRORED, _MESH_HIDDEN, _OUTSIDE, _COARSE, _SUBMESH = 1, 2, 4, 8, 32
_SEGMENTS = (0, 24, 12, 8)  # For each level of detail. 0 is the shape as it is.
_ERROR_PIXELS = 0.25
# A circle of n sides falls short of its radius r by r·π²/2n².
_LARGEST_RADII = [2 * _ERROR_PIXELS * (segments / np.pi) ** 2 for segments in _SEGMENTS[1:]]


class View(NamedTuple):
    view: Array
    projection: Array
    size: tuple[int, int]  # In pixels.
    depth_bias: float = 0.0


class DrawCall(NamedTuple):
    submesh: Submesh
    rows: range
    is_mirrored: bool
    has_hidden_mesh: bool  # Blender has not drawn the real mesh underneath.
    is_blended: bool
    hides_back: bool  # It is closed and seen from outside.


def sort(scene: SceneData, view: View, hidden: Array | None) -> tuple[Array, list[DrawCall]]:
    """Texels as (row, texel, channel), and calls: opaque first, then blended from far to near.

    `hidden` marks the instances that have no real mesh to match. If it is given, the result is for
    this view alone: it leaves out what cannot be seen, and has coarser small shapes.
    """
    table = scene.instances.table
    placed = scene.matrices.take(table.owners, axis=0) @ table.matrices
    keys = np.arange(0, len(table.sizes) * _SUBMESH, _SUBMESH).repeat(table.sizes)
    keys += matrices.is_mirrored(placed) * _MIRRORED
    rows = np.arange(len(keys))
    blends = [s.is_translucent or scene.appearances[s.material].blends for s in table.submeshes]
    is_blended = table.for_rows(blends)
    if hidden is not None:
        extra_bits, is_seen = _simplify(table, placed, view, is_blended, hidden[table.owners])
        keys, rows = keys + extra_bits, rows[is_seen]
    if any(blends):
        depths = np.where(is_blended, placed[:, :3, 3] @ view.view[2, :3], -np.inf)
        rows = rows[np.lexsort((keys[rows], depths[rows]))]
    elif (keys[1:] < keys[:-1]).any():  # Small whole numbers get a radix sort.
        rows = rows[keys[rows].astype(np.min_scalar_type(keys.max())).argsort(kind="stable")]
    keys, calls = keys[rows], []
    starts = np.flatnonzero(np.diff(keys, prepend=-1)).tolist()
    for start, end in pairwise([*starts, len(keys)]):
        number, bits = divmod(int(keys[start]), _SUBMESH)
        calls.append(_call(table.submeshes[number], range(start, end), bits, blends[number]))
    return np.concatenate([placed[:, :3], table.extras], axis=1).take(rows, axis=0), calls


def _call(submesh: Submesh, rows: range, bits: int, is_blended: bool) -> DrawCall:
    is_mirrored, has_hidden_mesh = bool(bits & _MIRRORED), bool(bits & _MESH_HIDDEN)
    if segments := _SEGMENTS[bits // _COARSE]:
        coarser = submesh.drawable.with_segments(segments, covering=not has_hidden_mesh)
        submesh = submesh._replace(drawable=coarser)
    hides_back = bool(bits & _OUTSIDE) and submesh.drawable.is_closed
    return DrawCall(submesh, rows, is_mirrored, has_hidden_mesh, is_blended, hides_back)


def _simplify(
    table: Table, placed: Array, view: View, is_blended: Array, has_hidden_mesh: Array
) -> tuple[Array, Array]:
    """Culling and level of detail: bits to add to each row's key, and whether it is in view.

    What blends is left as it is, since a shader may move it anywhere and its far side shows.
    """
    linear = placed[:, :3, :3]
    squares = np.einsum("nij,nij->jn", linear, linear)
    radii = np.sqrt(squares.sum(axis=0))  # No less than the largest stretch.
    radii *= table.for_rows([s.drawable.radius for s in table.submeshes], np.float32)
    clip = view.projection @ view.view
    planes = np.vstack([clip[3] + clip[:3], clip[3] - clip[:2]])
    planes = np.vstack([planes / length(planes[:, :3])[:, None], clip[3]]).astype(np.float32)
    distances = planes[:, :3] @ np.ascontiguousarray(placed[:, :3, 3].T) + planes[:, 3:]
    is_seen = is_blended | (distances[:5].min(axis=0) > -radii)
    is_outside = (distances[2] > radii) & ~is_blended
    nearest = np.maximum(distances[5] - radii * length(clip[3, :3]), 1e-9)
    pixels = np.sqrt(squares.max(axis=0)) * (view.size[1] / 2 * length(clip[1, :3])) / nearest
    pixels *= 2 - has_hidden_mesh  # A shape that covers the real one strays twice as far from it.
    may_coarsen = table.for_rows([s.drawable.can_be_coarser for s in table.submeshes]) & is_outside
    level = sum((pixels < limit) & may_coarsen for limit in _LARGEST_RADII)
    return has_hidden_mesh * _MESH_HIDDEN + is_outside * _OUTSIDE + level * _COARSE, is_seen
