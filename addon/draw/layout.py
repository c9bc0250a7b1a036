"""Works out what to draw, with no GPU calls: which primitives there are, in which groups."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Depsgraph

from ..core.arrays import Array
from ..model import lookup
from .contents import Contents, Library, Style, changes_with_time

MOST_INSTANCES = 8_000_000
Filter = Callable[[Any], bool]  # Of a DepsgraphObjectInstance.


class Group(NamedTuple):
    style: Style
    size: int


class Table:
    """One row for each primitive on show, sorted into groups."""

    def __init__(self, users: dict[Contents, list[int]]) -> None:
        self._kept_alive = list(users)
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


class Layout:
    """Good for as long as the same objects are on show and nobody edits them."""

    def __init__(self, depsgraph: Depsgraph, library: Library, wanted: Filter) -> None:
        self._library = library
        self._is_changing = []
        self.problem = ""
        self.is_procedural = False  # A modifier picks instances, and may pick others at any frame.
        users: dict[Contents, list[int]] = defaultdict(list)
        known: dict[Any, Contents | None] = {}
        facts, self.owner_uids = [], []
        for index, instance in enumerate(depsgraph.object_instances):
            obj, is_instance = instance.object, instance.is_instance
            owner = instance.parent if is_instance else obj
            self.is_procedural |= is_instance and len(owner.modifiers) > 0
            kind, is_changing = obj.type, False
            if is_painted := kind == "MESH" and instance.show_self and wanted(instance):
                key = _identity(obj)
                if key not in known:
                    known[key] = None if changes_with_time(obj) else library.contents(obj)
                if contents := known[key]:
                    users[contents].append(index)
                is_changing = contents is None
            self._is_changing.append(is_changing)
            self.owner_uids.append(owner.original.session_uid)
            is_collection = is_instance and owner.instance_type == "COLLECTION"
            facts.append(
                (
                    is_painted,
                    is_instance,
                    is_collection,
                    kind != "EMPTY",
                    owner.original.select_get(),
                )
            )
        # One for each instance, for `veil`.
        columns = np.array(facts, bool).reshape(-1, 5).T
        self.is_painted, self.is_instance, self.can_be_emptied, self.has_looks, self.is_selected = (
            columns
        )
        if (
            sum(len(contents.styles) * len(rows) for contents, rows in users.items())
            > MOST_INSTANCES
        ):
            self.problem = f"The scene has more than {MOST_INSTANCES:,} primitives"
            self.is_painted[:] = False
            users.clear()
        self._still = Table(users)
        self.tables = [self._still]
        self.read_changing(depsgraph)

    def read_changing(self, depsgraph: Depsgraph) -> None:
        """Reads again the objects whose own shape or colour is animated."""
        if not any(self._is_changing):
            return
        users: dict[Contents, list[int]] = defaultdict(list)
        known: dict[Any, Contents] = {}
        for index, instance in compress(enumerate(depsgraph.object_instances), self._is_changing):
            key = _identity(instance.object)
            if key not in known:
                known[key] = self._library.contents(instance.object)
            users[known[key]].append(index)
        self.tables = [self._still, Table(users)]


def instance_matrices(depsgraph: Depsgraph) -> Array:
    """Blender stores them column by column."""
    values = lookup.column(depsgraph.object_instances, "matrix_world", 16)
    return values.reshape(-1, 4, 4).transpose(0, 2, 1)


def _identity(obj: Any) -> tuple[int, int]:
    return obj.original.session_uid, obj.data.as_pointer()


def _joined(lists: Iterable[list[int]]) -> Array:
    return np.concatenate([np.empty(0, np.intp), *lists])
