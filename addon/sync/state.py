"""The state of the open file: what is out of date, and who may write."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import Enum, auto

import bpy

from ..derive.late_writes import LateWrites
from ..read.cache import cache
from .watch import Watch


class Phase(Enum):
    IDLE = auto()  # An edit of one of our properties is derived at once.
    COMMAND = auto()  # Edits wait for the command's end. Handlers write nothing.
    DERIVING = auto()  # The pipeline is running. What it writes is not an edit.


class State:
    def __init__(self) -> None:
        self.phase = Phase.IDLE
        self.reset()

    def reset(self) -> None:
        """For another file."""
        cache.nodes = set()
        cache.forget_contents()
        self.dirty: set[int] = set()  # The session UIDs of nodes and materials.
        self.watch = Watch(self.dirty)
        self.is_refused = False  # See `jobs.are_writes_refused`.
        self.evaluated_layer: tuple[int, str] | None = None  # That of the last frame change.
        self.just_reshaped: set[int] = set()  # By the evaluation whose handler is running.
        self.after_undo: Callable[[], None] = lambda: None
        self.before_export: dict[int, dict[str, tuple[float, ...]]] = {}
        # Those of the node that last gained a primitive, by its UID and their count.
        self.primitive_names: tuple[object, dict[str, int]] = None, {}
        self._late, self._operator = LateWrites(), 0

    @contextmanager
    def during(self, phase: Phase) -> Iterator[None]:
        before, self.phase = self.phase, phase
        try:
            yield
        finally:
            self.phase = before

    @property
    def late_writes(self) -> LateWrites:
        """Those since the last step that we know of. An operator in Object Mode takes one."""
        operator = next(iter(bpy.context.window_manager.operators[-1:]), None)
        before, self._operator = self._operator, operator.as_pointer() if operator else 0
        is_new = self._operator != before and bpy.context.mode == "OBJECT"
        if operator and is_new and "UNDO" in operator.bl_options:
            self._late.clear()
        return self._late


state = State()
