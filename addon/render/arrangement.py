"""Sorts a picture's primitives into draw calls, with no GPU calls of its own."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..core import matrices
from ..core.arrays import Array
from ..core.arrays import length
from .contents import Style
from .picture import Picture
from .shaders import TEXELS_PER_INSTANCE

# The bits of a row's kind. The rest of it is the number of its style.
_MIRRORED, _VEILED, _OUTSIDE, _COARSE, _STYLE = 1, 2, 4, 8, 32
_SEGMENTS = (0, 24, 12, 8)  # For each degree of coarseness.
_ERROR_PIXELS = 0.25
# A circle of n sides falls short of its radius r by r·π²/2n².
_LARGEST_RADII = [2 * _ERROR_PIXELS * (segments / np.pi) ** 2 for segments in _SEGMENTS[1:]]


class View(NamedTuple):
    view: Array
    projection: Array
    height: int  # In pixels.
    depth_bias: float = 0.0


class Call(NamedTuple):
    style: Style
    first: int
    instances: int
    is_mirrored: bool
    is_veiled: bool  # Blender has not drawn the real mesh underneath.
    is_blended: bool
    hides_back: bool  # It is closed and seen from outside.


class Arrangement(NamedTuple):
    records: Array  # (instance, texel, channel), in drawing order.
    calls: list[Call]


def arrange(picture: Picture, view: View, veiled: Array | None) -> Arrangement:
    """Opaque groups come first, then whatever blends, from far to near.

    `veiled` marks the instances that have no real mesh to match. If it is given, the result is for
    this view alone: it leaves out what cannot be seen, and has coarser small shapes.
    """
    tables = picture.layout.tables
    styles = [group.style for table in tables for group in table.groups]
    sizes = [group.size for table in tables for group in table.groups]
    if not styles:
        return Arrangement(np.empty((0, TEXELS_PER_INSTANCE, 4), np.float32), [])
    owners, local, extras = (
        _joined([getattr(t, name) for t in tables]) for name in ("owners", "matrices", "extras")
    )
    placed = picture.matrices.take(owners, axis=0) @ local
    kinds = np.arange(0, len(styles) * _STYLE, _STYLE).repeat(sizes)
    kinds += matrices.is_mirrored(placed) * _MIRRORED
    rows = np.arange(len(kinds))
    blends = [style.is_translucent or picture.appearances[style.material].blends for style in styles]
    if veiled is not None:
        shortcuts, is_seen = _shortcuts(
            placed, view, styles, sizes, np.repeat(blends, sizes), veiled[owners]
        )
        kinds += shortcuts
        rows = rows[is_seen]
    if any(blends):
        depths = np.where(np.repeat(blends, sizes), placed[:, :3, 3] @ view.view[2, :3], -np.inf)
        rows = rows[np.lexsort((kinds[rows], depths[rows]))]
    elif (kinds[1:] < kinds[:-1]).any():  # Small whole numbers get a radix sort.
        rows = rows[kinds[rows].astype(np.min_scalar_type(kinds.max())).argsort(kind="stable")]
    records = np.concatenate([placed[:, :3], extras], axis=1).take(rows, axis=0)
    kinds = kinds[rows]
    ends = (
        [*(np.flatnonzero(kinds[1:] != kinds[:-1]) + 1).tolist(), len(kinds)] if len(kinds) else []
    )
    spans = ((int(kinds[start]), start, end - start) for start, end in pairwise([0, *ends]))
    return Arrangement(records, [_call(styles, blends, *span) for span in spans])


def _call(styles: list[Style], blends: list[bool], kind: int, first: int, count: int) -> Call:
    style = styles[kind // _STYLE]
    if segments := _SEGMENTS[kind % _STYLE // _COARSE]:
        style = style._replace(
            drawable=style.drawable.with_segments(segments, covering=not kind & _VEILED)
        )
    hides_back = bool(kind & _OUTSIDE) and style.drawable.is_closed
    return Call(
        style,
        first,
        count,
        bool(kind & _MIRRORED),
        bool(kind & _VEILED),
        blends[kind // _STYLE],
        hides_back,
    )


def _shortcuts(
    placed: Array,
    view: View,
    styles: list[Style],
    sizes: list[int],
    is_blended: Array,
    is_veiled: Array,
) -> tuple[Array, Array]:
    """Bits to add to each row's kind, and whether the row is in view.

    What blends gets none, since a shader may move it anywhere and its far side shows.
    """
    linear = placed[:, :3, :3]
    radii = np.sqrt(np.einsum("nij,nij->n", linear, linear))  # No less than the largest stretch.
    radii *= np.repeat(np.array([style.drawable.radius for style in styles], np.float32), sizes)
    clip = view.projection @ view.view
    planes = np.vstack([clip[3] + clip[:3], clip[3] - clip[:2]])
    planes = np.vstack([planes / length(planes[:, :3])[:, None], clip[3]]).astype(np.float32)
    distances = planes[:, :3] @ np.ascontiguousarray(placed[:, :3, 3].T) + planes[:, 3:]
    is_seen = is_blended | (distances[:5].min(axis=0) > -radii)
    is_outside = (distances[2] > radii) & ~is_blended
    stretch = np.sqrt(np.einsum("nij,nij->jn", linear, linear).max(axis=0))
    nearest = np.maximum(distances[5] - radii * length(clip[3, :3]), 1e-9)
    pixels = stretch * (view.height / 2 * length(clip[1, :3])) / nearest
    pixels *= 2 - is_veiled  # A shape that must cover the real one strays twice as far from it.
    may_coarsen = np.repeat([style.drawable.can_be_coarser for style in styles], sizes) & is_outside
    coarseness = sum((pixels < limit) & may_coarsen for limit in _LARGEST_RADII)
    return is_veiled * _VEILED + is_outside * _OUTSIDE + coarseness * _COARSE, is_seen


def _joined(arrays: list[Array]) -> Array:
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)
