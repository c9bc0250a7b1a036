"""Keeps track of which objects are nodes, and notices changes that Blender does not announce."""

import bpy
import numpy as np
from bpy.types import Object

from ..core.arrays import Array
from ..properties.node import is_node
from ..read import lookup
from ..read.cache import cache

_WATCHED = (
    ("delta_location", 3, np.float32),
    ("delta_rotation_euler", 3, np.float32),
    ("delta_rotation_quaternion", 4, np.float32),
    ("rotation_mode", 1, np.intc),
)


class Census:
    def __init__(self) -> None:
        self._all = np.empty(0, np.intc)
        self._rows: dict[int, int] = {}
        self._bytes = b""
        self._states = np.empty((0, 11))

    def nodes(self) -> list[Object]:
        return [obj for obj in lookup.find(bpy.data.objects, cache.nodes) if is_node(obj)]

    def changed(self, *, may_be_others: bool = True) -> list[Object]:
        """Nodes that are new since the last call, or have other deltas or another rotation mode."""
        objects = bpy.data.objects
        columns = [lookup.column(objects, *field) for field in _WATCHED] if cache.nodes else []
        if not may_be_others and columns and b"".join(c.data for c in columns) == self._bytes:
            return []
        everyone = lookup.uids(objects)
        found: set[int] = set()
        previous: Array | slice = slice(None)
        if not np.array_equal(everyone, self._all):
            listed = everyone.tolist()
            rows = {uid: row for row, uid in enumerate(listed)}
            newcomers = lookup.find(objects, rows.keys() - self._rows.keys())
            found = {obj.session_uid for obj in newcomers if is_node(obj)}
            cache.nodes = (cache.nodes & rows.keys()) | found
            previous = np.array([self._rows.get(uid, 0) for uid in listed], np.intp)
            self._all, self._rows = everyone, rows
        if not cache.nodes:
            self._states = self._states[:0]
            return []
        columns = columns or [lookup.column(objects, *field) for field in _WATCHED]
        self._bytes, states = b"".join(c.data for c in columns), np.column_stack(columns)
        differs = (
            (states != self._states[previous]).any(axis=1) if len(self._states) else slice(None)
        )
        self._states = states
        return lookup.find(objects, found | cache.nodes.intersection(everyone[differs].tolist()))
