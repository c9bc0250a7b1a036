"""Finding data-blocks by `session_uid`, the one name that survives undo and renaming."""

from collections.abc import Collection
from typing import Any

import numpy as np

from ..core.arrays import Array


def column(items: Any, name: str, width: int = 1, dtype: Any = np.float32) -> Array:
    """One property of every item in a Blender collection."""
    values = np.empty(len(items) * width, dtype=dtype)
    items.foreach_get(name, values)
    return values.reshape(-1, width) if width > 1 else values


def uids(blocks: Any) -> Array:
    return column(blocks, "session_uid", dtype=np.int32)


def find(blocks: Any, wanted: Collection[int]) -> list[Any]:
    if not wanted:
        return []
    rows = np.flatnonzero(np.isin(uids(blocks), list(wanted))).tolist()
    # Indexing walks a linked list, which only pays for a few.
    indexable = blocks if len(rows) < 16 else blocks[:]
    return [indexable[row] for row in rows]
