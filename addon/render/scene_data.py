"""Everything that is needed to draw a scene, kept from one redraw to the next."""

from collections.abc import Hashable

import bpy
import numpy as np
from bpy.types import Depsgraph, Scene

from ..read import lookup
from ..read.appearance import Appearance, read_appearance
from ..read.cache import cache
from .contents import ContentCache
from .instances import Filter, Instances

# Blender reports a change of one of these as no more than a move, or not at all if it is keyed.
_SETTINGS = {"hide_viewport": bool, "show_in_front": bool, "display_type": np.intc, "mode": np.intc}


class SceneData:
    instances: Instances  # From the first update on.

    def __init__(self, contents: ContentCache) -> None:
        self.appearances: dict[int, Appearance] = {}
        self.matrices = np.empty((0, 4, 4), np.float32)  # Of Blender's object instances.
        self.uncovered = np.empty(0, np.intp)  # Instances whose real mesh could show through.
        self.time = 0.0
        self.version = 0  # Grows whenever any of the above changes.
        self._contents = contents
        self._touched: list[int] | None = None  # The cache's list, and how much of it is read.
        self._touches = self._moves = 0
        self._settings: list[bytes] = []
        self._signature: Hashable = None

    def update(self, depsgraph: Depsgraph, wanted: Filter) -> None:
        time, objects = _seconds(depsgraph.scene_eval), bpy.data.objects
        columns = lookup.column(depsgraph.object_instances, "matrix_world", 16)
        matrices = columns.reshape(-1, 4, 4).transpose(0, 2, 1)
        settings = [lookup.column(objects, n, 1, kind).tobytes() for n, kind in _SETTINGS.items()]
        is_known = wanted.key and cache.touched is self._touched and settings == self._settings
        edited = set(cache.touched[self._touches :] if is_known else ())
        signature = (cache.revision, wanted.key, len(matrices))
        is_later, is_same = time != self.time, is_known and signature == self._signature
        if not (is_same and self._read_edited(depsgraph, edited, is_later=is_later)):
            readings = self.instances.readings.items() if is_known else ()
            still_true = {uid: reading for uid, reading in readings if uid not in edited}
            self.instances = Instances(depsgraph, self._contents, wanted, still_true)
            self._read_appearances(depsgraph, kept={})
        elif self.is_behind(depsgraph.scene_eval) or not np.array_equal(matrices, self.matrices):
            self.instances.read_animated(depsgraph)  # A modifier or a driver may follow what moved.
            edited |= {uid for uid, a in self.appearances.items() if is_later and a.is_animated}
            kept = {uid: a for uid, a in self.appearances.items() if uid not in edited}
            if self.instances.is_animated or len(kept) < len(self.appearances):
                self._read_appearances(depsgraph, kept)
        else:
            return
        self._touched, self._touches = cache.touched, len(cache.touched)
        self._settings, self._signature, self._moves = settings, signature, cache.moves
        self.time, self.matrices = time, matrices
        self.version += 1

    def is_behind(self, scene: Scene) -> bool:
        """Whether something has been edited or moved since the last update, or time has passed."""
        seen = self._touches, self._moves, self.time
        return seen != (len(cache.touched), cache.moves, _seconds(scene))

    def _read_edited(self, depsgraph: Depsgraph, edited: set[int], *, is_later: bool) -> bool:
        instances = self.instances
        if instances.problem or (instances.is_procedural and (is_later or edited)):
            return False
        objects = lookup.find(bpy.data.objects, edited & instances.readings.keys())
        return all(instances.read_edited(obj.evaluated_get(depsgraph)) for obj in objects)

    def _read_appearances(self, depsgraph: Depsgraph, kept: dict[int, Appearance]) -> None:
        table = self.instances.table
        wanted = {submesh.material for submesh in table.submeshes}
        found = lookup.find(bpy.data.materials, wanted - kept.keys() - {0})
        fresh = {m.session_uid: read_appearance(m.evaluated_get(depsgraph)) for m in found}
        self.appearances = dict.fromkeys(wanted, Appearance()) | kept | fresh
        covering = {uid for uid, each in self.appearances.items() if each.covers_real_mesh}
        shows = [s.is_translucent or s.material not in covering for s in table.submeshes]
        self.uncovered = table.owners[table.for_rows(shows)]


def _seconds(scene: Scene) -> float:
    return scene.frame_current_final * scene.render.fps_base / scene.render.fps
