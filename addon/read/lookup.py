"""Finding data-blocks by `session_uid`, the one name that survives undo and renaming."""

from collections.abc import Collection
from typing import Any

import numpy as np

from ..core.arrays import Array

_FEW, _MOST_NAMES = 15, 1000
_last_known_as: dict[int, str] = {}  # Asking by name is quicker, and the answer is checked.


def column(items: Any, name: str, width: int = 1, dtype: Any = np.float32) -> Array:
    """One property of every item in a Blender collection."""
    values = np.empty(len(items) * width, dtype=dtype)
    items.foreach_get(name, values)
    return values.reshape(-1, width) if width > 1 else values


def uids(blocks: Any) -> Array:
    return column(blocks, "session_uid", dtype=np.intc)


def find(blocks: Any, wanted: Collection[int]) -> list[Any]:
    if len(wanted) <= _FEW:
        found = [blocks.get(_last_known_as.get(uid, "")) for uid in wanted]
        if [block and block.session_uid for block in found] == list(wanted):
            return found
    rows = np.flatnonzero(np.isin(uids(blocks), list(wanted))).tolist()
    if len(rows) > _FEW:
        everything = blocks[:]  # Indexing walks a linked list.
        return [everything[row] for row in rows]
    found = [blocks[row] for row in rows]
    if len(_last_known_as) > _MOST_NAMES:
        _last_known_as.clear()
    _last_known_as.update((block.session_uid, block.name) for block in found)
    return found
