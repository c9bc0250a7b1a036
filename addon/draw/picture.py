"""One view's knowledge of a scene, kept from one redraw to the next."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Depsgraph

from ..core.arrays import Array
from ..model import lookup
from ..model.looks import Look, read_look
from .contents import Library
from .layout import Filter, Layout, instance_matrices


class Picture:
    def __init__(self, library: Library) -> None:
        self.layout: Layout | None = None
        self.looks: dict[int, Look] = {}
        self.matrices = np.empty((0, 4, 4), np.float32)  # Of Blender's object instances.
        self.uncovered = np.empty(0, np.intp)  # Instances whose real mesh could show through.
        self.time = 0.0
        self.version = 0  # Grows whenever any of the above changes.
        self._library = library
        self._signature: Any = None

    def update(self, depsgraph: Depsgraph, wanted: Filter, revision: Any) -> None:
        """`revision` must change when anything is edited that is not an object's transform."""
        scene = depsgraph.scene_eval
        time = scene.frame_current_final * scene.render.fps_base / scene.render.fps
        matrices = instance_matrices(depsgraph)
        hidden = lookup.column(
            bpy.data.objects, "hide_viewport", dtype=np.bool_
        )  # It can be keyed.
        signature = (revision, len(matrices), hidden.tobytes())
        if signature != self._signature or (self.layout.is_procedural and time != self.time):
            self.layout = Layout(depsgraph, self._library, wanted)
            self._read_looks(depsgraph, kept={})
        elif time != self.time:
            self.layout.read_changing(depsgraph)
            self._read_looks(
                depsgraph, kept={u: x for u, x in self.looks.items() if not x.is_animated}
            )
        elif np.array_equal(matrices, self.matrices):
            return
        elif len(self.layout.tables) > 1:
            self.layout.read_changing(depsgraph)  # A modifier or a driver may follow what moved.
            self._read_looks(depsgraph, kept=self.looks)
        self._signature, self.time, self.matrices = signature, time, matrices
        self.version += 1

    @property
    def primitive_count(self) -> int:
        return sum(len(table.owners) for table in self.layout.tables)

    def _find_uncovered(self) -> Array:
        found = [np.empty(0, np.intp)]
        for table in self.layout.tables:
            shows = [
                g.style.is_translucent or not self.looks[g.style.material].covers_real_mesh
                for g in table.groups
            ]
            if any(shows):
                found.append(table.owners[np.repeat(shows, [group.size for group in table.groups])])
        return np.concatenate(found)

    def _read_looks(self, depsgraph: Depsgraph, kept: dict[int, Look]) -> None:
        wanted = {group.style.material for table in self.layout.tables for group in table.groups}
        if kept and len(self.layout.tables) == 1 and kept.keys() == self.looks.keys():
            return
        found = lookup.find(bpy.data.materials, wanted - kept.keys() - {0})
        fresh = {m.session_uid: read_look(m.evaluated_get(depsgraph)) for m in found}
        self.looks = dict.fromkeys(wanted, Look()) | kept | fresh
        self.uncovered = self._find_uncovered()
