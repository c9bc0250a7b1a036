"""A depsgraph's object instances, read into one table of primitives. It makes no GPU calls."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from bpy.types import Depsgraph, Object

from ..core.arrays import Array
from .contents import ContentCache, Contents, Submesh

MOST_PRIMITIVES = 8_000_000


class Filter(NamedTuple):
    accepts: Callable[[Object], bool]  # Asked once, until the object is edited.
    shows: Callable[[Object], bool]  # Of an object, or of what instances it.
    key: Hashable = None  # It differs whenever `shows` may. With None, nothing read is kept.


class Table(NamedTuple):
    """One row for each primitive on show. Those of a submesh are together."""

    submeshes: list[Submesh]
    sizes: list[int]  # How many rows each submesh has.
    owners: Array  # Indices into `object_instances`.
    matrices: Array
    extras: Array
    sources: Array  # Indices into the rows of the owner's contents.

    def for_rows(self, values: Sequence[float], dtype: type = bool) -> Array:
        """From a value for each submesh, one for each row."""
        return np.array(values, dtype).repeat(self.sizes)


class Reading(NamedTuple):
    """What an object was found to be."""

    is_accepted: bool
    is_geometry: bool
    contents: Contents | None  # None if it is not accepted, or if it changes with time.

    def has_same_rows(self, other: "Reading") -> bool:
        ours, theirs = (each.contents and each.contents.submeshes for each in (self, other))
        return self[:2] == other[:2] and ours == theirs


# By the object's session UID, and then by the address of an instance's data, or 0.
Readings = dict[int, dict[int, Reading]]


class Instances:
    """Good for as long as the same objects are on show."""

    def __init__(
        self, depsgraph: Depsgraph, cache: ContentCache, wanted: Filter, known: Readings
    ) -> None:
        """`known` holds the earlier readings that are still true."""
        self._cache, self._wanted = cache, wanted
        self.readings: Readings = {}
        self._indices: dict[int, list[int]] = defaultdict(list)  # Of each object that we draw.
        self._instancers: dict[int, tuple[bool, bool]] = {}  # Is it shown? Of a collection?
        self.is_procedural = False  # A modifier picks instances, and may pick others at any frame.
        users: dict[Contents, list[int]] = defaultdict(list)
        flags, self.owner_uids = [], []
        for index, instance in enumerate(depsgraph.object_instances):
            obj, instancer = instance.object, instance.parent
            uid = owner_uid = obj.original.session_uid
            if uid in known:
                self.readings[uid] = known[uid]
            address = _data_address(obj) if instancer else 0
            is_accepted, is_geometry, contents = self._read(obj, uid, address)
            if instancer:
                if (owner_uid := instancer.original.session_uid) not in self._instancers:
                    is_collection = instancer.instance_type == "COLLECTION"
                    self._instancers[owner_uid] = wanted.shows(instancer), is_collection
                    self.is_procedural |= len(instancer.modifiers) > 0
                is_shown, is_collection = self._instancers[owner_uid]
            else:
                is_shown, is_collection = is_accepted and wanted.shows(obj), False
            if is_ours := is_accepted and is_shown and instance.show_self:
                self._indices[uid].append(index)
                if contents:
                    users[contents].append(index)
            self.owner_uids.append(owner_uid)
            flags.append((is_ours, bool(instancer), is_collection, is_geometry, not contents))
        # Each has one value for each instance. "Ours" are those that we draw.
        columns = np.array(flags, bool).reshape(-1, 5).T
        self.is_ours, self.is_instanced, self.is_from_collection, self.is_geometry = columns[:4]
        selected = depsgraph.view_layer.objects.selected
        self.is_selected = np.isin(self.owner_uids, [obj.session_uid for obj in selected])
        self.problem = ""
        if sum(len(c.submeshes) * len(rows) for c, rows in users.items()) > MOST_PRIMITIVES:
            self.problem = f"The scene has more than {MOST_PRIMITIVES:,} primitives"
            self.is_ours[:] = False
            users.clear()
        is_animated = self.is_ours & columns[4]
        self.is_animated = is_animated.tolist() if is_animated.any() else []
        self.table = self._static = _table(users)
        self.read_animated(depsgraph)

    def read_animated(self, depsgraph: Depsgraph) -> None:
        """Reads again the objects whose own shape or colour is animated."""
        if not self.is_animated:
            return
        users: dict[Contents, list[int]] = defaultdict(list)
        known: dict[tuple[int, int], Contents] = {}
        for index, instance in compress(enumerate(depsgraph.object_instances), self.is_animated):
            obj = instance.object
            key = obj.original.session_uid, _data_address(obj)
            if key not in known:
                known[key] = self._cache.contents(obj)
            users[known[key]].append(index)
        first, second = self._static, _table(users)
        arrays = map(np.concatenate, zip(first[2:], second[2:], strict=True))
        self.table = Table(first.submeshes + second.submeshes, first.sizes + second.sizes, *arrays)

    def read_edited(self, obj: Object) -> bool:
        """Takes an evaluated object. False if all the instances must be read again."""
        uid, table = obj.original.session_uid, self._static
        if uid in self._instancers or (obj.modifiers and self._instancers):
            return False
        before, after = self.readings.pop(uid), self._read(obj, uid, 0)
        if not all(map(after.has_same_rows, before.values())):
            return False
        if after.contents:
            rows = np.flatnonzero(np.isin(table.owners, self._indices[uid]))
            table.matrices[rows] = after.contents.matrices[table.sources[rows]]
            table.extras[rows] = np.reshape(after.contents.extras, (-1, 2, 4))[table.sources[rows]]
        return True

    def _read(self, obj: Object, uid: int, address: int) -> Reading:
        found = self.readings.setdefault(uid, {})
        if address not in found:
            is_accepted = obj.type == "MESH" and self._wanted.accepts(obj)
            contents = self._cache.static_contents(obj) if is_accepted else None
            found[address] = Reading(is_accepted, obj.type != "EMPTY", contents)
        return found[address]


def _table(users: dict[Contents, list[int]]) -> Table:
    owners: dict[Submesh, list[int]] = defaultdict(list)
    rows: dict[Submesh, list[int]] = defaultdict(list)  # Among those of all the contents.
    pairs = ((submesh, indices) for c, indices in users.items() for submesh in c.submeshes)
    for row, (submesh, indices) in enumerate(pairs):
        owners[submesh] += indices
        rows[submesh] += [row] * len(indices)
    local = np.concatenate([np.empty((0, 4, 4)), *(c.matrices for c in users)], dtype=np.float32)
    extras = np.array([extra for c in users for extra in c.extras], np.float32).reshape(-1, 2, 4)
    sources = _joined(list(range(len(c.submeshes))) for c in users)
    order, sizes = _joined(rows.values()), [len(indices) for indices in owners.values()]
    columns = local[order], extras[order], sources[order]
    return Table(list(owners), sizes, _joined(owners.values()), *columns)


def _data_address(obj: Object) -> int:
    """A text or a modifier gives instances that have its UID and other data."""
    return obj.data.as_pointer() if obj.data else 0


def _joined(lists: Iterable[list[int]]) -> Array:
    return np.concatenate([np.empty(0, np.intp), *filter(None, lists)])
