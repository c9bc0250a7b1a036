"""Works out what to draw, with no GPU calls: which primitives there are, in which groups."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Depsgraph, Object

from ..core.arrays import Array
from ..read import lookup
from .contents import Contents, Library, Style

MOST_INSTANCES = 8_000_000


class Filter(NamedTuple):
    accepts: Callable[[Object], bool]  # Asked once, until the object is edited.
    shows: Callable[[Object], bool]  # Of an object, or of what instances it.


class Group(NamedTuple):
    style: Style
    size: int


class Table:
    """One row for each primitive on show, sorted into groups."""

    def __init__(self, users: dict[Contents, list[int]]) -> None:
        owners: dict[Style, list[int]] = defaultdict(list)
        sources: dict[Style, list[int]] = defaultdict(list)
        source = 0
        for contents, instances in users.items():
            for style in contents.styles:
                owners[style] += instances
                sources[style] += [source] * len(instances)
                source += 1
        self.groups = [Group(style, len(rows)) for style, rows in owners.items()]
        self.owners = _joined(owners.values())  # Indices into `object_instances`.
        order = _joined(sources.values())
        local = np.concatenate(
            [np.empty((0, 4, 4)), *(c.matrices for c in users)], dtype=np.float32
        )
        self.matrices = local[order]
        extras = [extra for contents in users for extra in contents.extras]
        self.extras = np.array(extras, np.float32).reshape(-1, 2, 4)[order]
        self._places = _joined([list(range(len(c.styles))) for c in users])[order]

    def replace(self, instances: list[int], contents: Contents) -> None:
        """With contents of the same styles."""
        rows = np.flatnonzero(np.isin(self.owners, instances))
        self.matrices[rows] = contents.matrices[self._places[rows]]
        self.extras[rows] = np.reshape(contents.extras, (-1, 2, 4))[self._places[rows]]


class Reading(NamedTuple):
    """What an object was found to be."""

    is_accepted: bool
    is_drawn: bool
    contents: Contents | None  # None if it is not accepted, or if it changes with time.


# By the object's session UID, and then by the address of an instance's data, or 0.
Readings = dict[int, dict[int, Reading]]


class Layout:
    """Good for as long as the same objects are on show."""

    def __init__(
        self, depsgraph: Depsgraph, library: Library, wanted: Filter, readings: Readings
    ) -> None:
        """`readings` are those of an earlier layout that are still true."""
        self._library, self._wanted = library, wanted
        self.readings: Readings = {}
        self._instances: dict[int, list[int]] = defaultdict(list)  # Of each painted object.
        self.problem = ""
        self.is_procedural = False  # A modifier picks instances, and may pick others at any frame.
        users: dict[Contents, list[int]] = defaultdict(list)
        owners: dict[int, tuple[bool, bool]] = {}
        facts, self.owner_uids = [], []
        for index, instance in enumerate(depsgraph.object_instances):
            obj, is_instance = instance.object, instance.is_instance
            uid = owner_uid = obj.original.session_uid
            if uid in readings:
                self.readings[uid] = readings[uid]
            reading = self._read(obj, uid, _data_address(obj) if is_instance else 0)
            if is_instance:
                owner = instance.parent
                if (owner_uid := owner.original.session_uid) not in owners:
                    owners[owner_uid] = wanted.shows(owner), owner.instance_type == "COLLECTION"
                    self.is_procedural |= len(owner.modifiers) > 0
                is_shown, is_collection = owners[owner_uid]
            else:
                is_shown, is_collection = reading.is_accepted and wanted.shows(obj), False
            if is_painted := reading.is_accepted and is_shown and instance.show_self:
                self._instances[uid].append(index)
                if reading.contents:
                    users[reading.contents].append(index)
            self.owner_uids.append(owner_uid)
            is_changing = is_painted and not reading.contents
            facts.append((is_painted, is_instance, is_collection, reading.is_drawn, is_changing))
        self._instancers = owners.keys()
        # One for each instance.
        columns = np.array(facts, bool).reshape(-1, 5).T
        self.is_painted, self.is_instance, self.can_be_emptied, self.is_drawn = columns[:4]
        self._is_changing = columns[4].tolist() if columns[4].any() else []
        selected = depsgraph.view_layer.objects.selected
        self.is_selected = np.isin(self.owner_uids, [obj.session_uid for obj in selected])
        if sum(len(c.styles) * len(rows) for c, rows in users.items()) > MOST_INSTANCES:
            self.problem = f"The scene has more than {MOST_INSTANCES:,} primitives"
            self.is_painted[:] = False
            users.clear()
        self._still = Table(users)
        self.tables = [self._still]
        self.read_changing(depsgraph)

    def read_changing(self, depsgraph: Depsgraph) -> None:
        """Reads again the objects whose own shape or colour is animated."""
        if not self._is_changing:
            return
        users: dict[Contents, list[int]] = defaultdict(list)
        known: dict[Any, Contents] = {}
        for index, instance in compress(enumerate(depsgraph.object_instances), self._is_changing):
            obj = instance.object
            key = obj.original.session_uid, _data_address(obj)
            if key not in known:
                known[key] = self._library.contents(obj)
            users[known[key]].append(index)
        self.tables = [self._still, Table(users)]

    def read_edited(self, objects: list[Object]) -> bool:
        """Takes evaluated objects. False if that is not enough, and a new layout is needed."""
        return not self.problem and all(map(self._read_again, objects))

    def _read_again(self, obj: Object) -> bool:
        uid = obj.original.session_uid
        if uid in self._instancers or (obj.modifiers and self._instancers):
            return False
        before = self.readings.pop(uid)
        after = self._read(obj, uid, 0)
        if any(_kind(old) != _kind(after) for old in before.values()):
            return False
        if after.contents:
            self._still.replace(self._instances[uid], after.contents)
        return True

    def _read(self, obj: Object, uid: int, address: int) -> Reading:
        found = self.readings.setdefault(uid, {})
        if address not in found:
            kind = obj.type
            is_accepted = kind == "MESH" and self._wanted.accepts(obj)
            contents = self._library.still_contents(obj) if is_accepted else None
            found[address] = Reading(is_accepted, kind != "EMPTY", contents)
        return found[address]


def instance_matrices(depsgraph: Depsgraph) -> Array:
    """Blender stores them column by column."""
    values = lookup.column(depsgraph.object_instances, "matrix_world", 16)
    return values.reshape(-1, 4, 4).transpose(0, 2, 1)


def _kind(reading: Reading) -> Any:
    return reading.is_accepted, reading.is_drawn, reading.contents and reading.contents.styles


def _data_address(obj: Any) -> int:
    """A text or a modifier gives instances that have its UID and other data."""
    return obj.data.as_pointer() if obj.data else 0


def _joined(lists: Iterable[list[int]]) -> Array:
    return np.concatenate([np.empty(0, np.intp), *filter(None, lists)])
