"""Sorts a picture's primitives into draw calls, with no GPU calls of its own."""

from typing import NamedTuple

import numpy as np

from ..core import matrices
from ..core.arrays import Array
from .contents import Style
from .picture import Picture
from .shaders import TEXELS_PER_INSTANCE

_MIRRORED, _VEILED = 1, 2


class Call(NamedTuple):
    style: Style
    first: int
    instances: int
    is_mirrored: bool
    is_veiled: bool  # Blender has not drawn the real mesh underneath.
    is_blended: bool


class Arrangement(NamedTuple):
    records: Array  # (instance, texel, channel), in drawing order.
    calls: list[Call]


def arrange(picture: Picture, view: Array, veiled: Array | None) -> Arrangement:
    """Opaque groups come first, then whatever blends, from far to near."""
    tables = picture.layout.tables
    styles = [group.style for table in tables for group in table.groups]
    if not styles:
        return Arrangement(np.empty((0, TEXELS_PER_INSTANCE, 4), np.float32), [])
    owners, local, extras = (
        _joined([getattr(t, name) for t in tables]) for name in ("owners", "matrices", "extras")
    )
    placed = picture.matrices.take(owners, axis=0) @ local
    records = np.concatenate([placed[:, :3], extras], axis=1)
    sizes = [group.size for table in tables for group in table.groups]
    kinds = np.repeat(np.arange(len(styles)) * 4, sizes) + matrices.is_mirrored(placed) * _MIRRORED
    if veiled is not None:
        kinds += veiled[owners] * _VEILED
    blends = [style.is_translucent or picture.looks[style.material].blends for style in styles]
    if any(blends):
        depths = np.where(np.repeat(blends, sizes), placed[:, :3, 3] @ view[2, :3], -np.inf)
        order = np.lexsort((kinds, depths))
    else:
        order = np.argsort(kinds, kind="stable") if (kinds[1:] < kinds[:-1]).any() else None
    if order is not None:
        records, kinds = records.take(order, axis=0), kinds[order]
    starts = np.flatnonzero(np.diff(kinds, prepend=-1)).tolist()
    calls = [
        Call(
            styles[kind // 4],
            start,
            end - start,
            bool(kind & _MIRRORED),
            bool(kind & _VEILED),
            blends[kind // 4],
        )
        for kind, start, end in zip(
            kinds[starts].tolist(), starts, [*starts[1:], len(kinds)], strict=True
        )
    ]
    return Arrangement(records, calls)


def _joined(arrays: list[Array]) -> Array:
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)
