"""Finding data-blocks by `session_uid`, the one name that survives undo and renaming."""

from collections.abc import Collection
from typing import TYPE_CHECKING, TypeVar

import numpy as np
from bpy.types import ID
from numpy.typing import DTypeLike

from ..core.arrays import Array
from .cache import cache

if TYPE_CHECKING:
    from bpy.types import bpy_prop_collection

Block = TypeVar("Block", bound=ID)
Item = TypeVar("Item")
_FEW = 15


def column(
    items: "bpy_prop_collection[Item]", name: str, width: int = 1, dtype: DTypeLike = np.float32
) -> Array:
    """One property of every item in a Blender collection."""
    values = np.empty(len(items) * width, dtype=dtype)
    items.foreach_get(name, values)
    return values.reshape(-1, width) if width > 1 else values


def uids(blocks: "bpy_prop_collection[Block]") -> Array:
    return column(blocks, "session_uid", dtype=np.intc)


def find(blocks: "bpy_prop_collection[Block]", wanted: Collection[int]) -> list[Block]:
    if len(wanted) <= _FEW:
        named: list[Block | None] = [blocks.get(cache.names.get(uid, "")) for uid in wanted]
        found = [block for block in named if block]
        if [block.session_uid for block in found] == list(wanted):
            return found
    rows = np.flatnonzero(np.isin(uids(blocks), list(wanted))).tolist()
    if len(rows) > _FEW:
        everything = blocks[:]  # Indexing walks a linked list.
        return [everything[row] for row in rows]
    found = [blocks[row] for row in rows]
    cache.names.update((block.session_uid, block.name) for block in found)
    return found


def exists(block: ID) -> bool:
    try:
        return bool(block.session_uid)
    except ReferenceError:
        return False
