"""One view's knowledge of a scene, kept from one redraw to the next."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Depsgraph, Scene

from ..core.arrays import Array
from ..read import lookup
from ..properties.edits import journal
from ..read.appearance import Appearance, read_appearance
from .contents import Library
from .layout import Filter, Layout, instance_matrices

# Blender reports a change of one of these as no more than a move, or not at all if it is keyed.
_SETTINGS = {"hide_viewport": bool, "show_in_front": bool, "display_type": np.intc, "mode": np.intc}


class Picture:
    def __init__(self, library: Library) -> None:
        self.layout: Layout | None = None
        self.appearances: dict[int, Appearance] = {}
        self.matrices = np.empty((0, 4, 4), np.float32)  # Of Blender's object instances.
        self.uncovered = np.empty(0, np.intp)  # Instances whose real mesh could show through.
        self.time = 0.0
        self.version = 0  # Grows whenever any of the above changes.
        self._library = library
        self._touched: list[int] | None = None  # The journal's list, and how much of it is read.
        self._touches = 0
        self._moves = 0
        self._settings: Any = None
        self._signature: Any = None

    def update(self, depsgraph: Depsgraph, wanted: Filter, shown: Any) -> None:
        """`shown` must differ whenever the filter's `shows` may, and is None for a render."""
        time = _seconds(depsgraph.scene_eval)
        matrices = instance_matrices(depsgraph)
        has_moved = self._moves != journal.moves
        settings = [
            lookup.column(bpy.data.objects, n, 1, t).tobytes() for n, t in _SETTINGS.items()
        ]
        is_known = shown and journal.touched is self._touched and settings == self._settings
        edited = set(journal.touched[self._touches :] if is_known else ())
        signature = (journal.revision, shown, len(matrices))
        is_later, is_same = time != self.time, is_known and signature == self._signature
        if not (is_same and self._read_edited(depsgraph, edited, is_later=is_later)):
            readings = self.layout.readings.items() if is_known else ()
            still_true = {uid: reading for uid, reading in readings if uid not in edited}
            self.layout = Layout(depsgraph, self._library, wanted, still_true)
            self._read_appearances(depsgraph, kept={})
        elif is_later or edited or has_moved or not np.array_equal(matrices, self.matrices):
            self.layout.read_changing(depsgraph)  # A modifier or a driver may follow what moved.
            appearances = self.appearances.items()
            kept = {u: x for u, x in appearances if u not in edited and not (is_later and x.is_animated)}
            self._read_appearances(depsgraph, kept)
        else:
            return
        self._touched, self._touches = journal.touched, len(journal.touched)
        self._settings, self._signature, self._moves = settings, signature, journal.moves
        self.time, self.matrices = time, matrices
        self.version += 1

    def is_behind(self, scene: Scene) -> bool:
        """Whether something has been edited or moved since the last update, or time has passed."""
        seen = self._touches, self._moves, self.time
        return seen != (len(journal.touched), journal.moves, _seconds(scene))

    def _read_edited(self, depsgraph: Depsgraph, edited: set[int], *, is_later: bool) -> bool:
        if self.layout.is_procedural and (is_later or edited):
            return False
        objects = lookup.find(bpy.data.objects, edited & self.layout.readings.keys())
        return self.layout.read_edited([obj.evaluated_get(depsgraph) for obj in objects])

    @property
    def primitive_count(self) -> int:
        return sum(len(table.owners) for table in self.layout.tables)

    def _find_uncovered(self) -> Array:
        found = [np.empty(0, np.intp)]
        for table in self.layout.tables:
            shows = [
                g.style.is_translucent or not self.appearances[g.style.material].covers_real_mesh
                for g in table.groups
            ]
            if any(shows):
                found.append(table.owners[np.repeat(shows, [group.size for group in table.groups])])
        return np.concatenate(found)

    def _read_appearances(self, depsgraph: Depsgraph, kept: dict[int, Appearance]) -> None:
        wanted = {group.style.material for table in self.layout.tables for group in table.groups}
        if kept and len(self.layout.tables) == 1 and len(kept) == len(self.appearances):
            return
        found = lookup.find(bpy.data.materials, wanted - kept.keys() - {0})
        fresh = {m.session_uid: read_appearance(m.evaluated_get(depsgraph)) for m in found}
        self.appearances = dict.fromkeys(wanted, Appearance()) | kept | fresh
        self.uncovered = self._find_uncovered()


def _seconds(scene: Scene) -> float:
    return scene.frame_current_final * scene.render.fps_base / scene.render.fps
