"""Records which data-blocks the user has edited, until `sync` catches up with them."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from bpy.types import ID

_MOST_TOUCHES = 100_000


class Moment(Enum):
    # More values may be on their way to being keyed. Evaluating now would play over them, so
    # the derived curves wait.
    MID_EDIT = auto()
    EVALUATED = auto()  # What differs from its keys is the user's pose, and must stay.
    NEW_FRAME = auto()  # Blender is about to play the animation over any pose.


@dataclass
class Journal:
    dirty: set[int] = field(default_factory=set)  # Session UIDs.
    nodes: set[int] = field(default_factory=set)  # Those of every node in the file.
    revision: int = 0  # Grows whenever other objects may be on show, or be selected.
    # The objects and materials that may look different. A new list means that any may.
    touched: list[int] = field(default_factory=list)
    moves: int = 0  # Grows whenever objects have moved.
    on_edit: Callable[[ID], None] | None = None
    holds: int = 0
    writes: int = 0  # Grows whenever we may have written to the file.

    def record(self, block: ID) -> None:
        self.dirty.add(block.session_uid)
        self.touch([block.session_uid])
        if self.on_edit and not self.holds:
            self.on_edit(block)

    def touch(self, uids: Iterable[int]) -> None:
        self.touched += uids
        if len(self.touched) > _MOST_TOUCHES:
            self.touch_everything()

    def touch_everything(self) -> None:
        self.touched = []
        self.revision += 1

    @property
    def state(self) -> tuple[int, int]:
        """It differs after any edit but a move."""
        return self.revision, len(self.touched)

    @contextmanager
    def held(self) -> Iterator[None]:
        """Edits made inside are recorded, and nothing reacts to them yet."""
        self.holds += 1
        self.writes += 1
        try:
            yield
        finally:
            self.holds -= 1


journal = Journal()


def _edited(group: Any, _context: Any) -> None:
    journal.record(group.id_data)


# Keywords for a property that the user edits, and for one that cannot be keyed.
KEYABLE: dict[str, Any] = {"update": _edited, "override": {"LIBRARY_OVERRIDABLE"}}
STATIC: dict[str, Any] = {**KEYABLE, "options": set()}
HIDDEN: dict[str, Any] = {"options": {"HIDDEN"}, "override": {"LIBRARY_OVERRIDABLE"}}
