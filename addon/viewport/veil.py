"""Keeps Blender from drawing some real meshes, for one redraw of one viewport.

The flags are set on the evaluated copies of objects just before Blender collects what to draw, and
cleared just after. No operator, export, playblast or saved file ever sees them.
"""

from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Depsgraph

from ..core.arrays import Array
from ..read.lookup import column
from ..render.picture import Picture


class Plan(NamedTuple):
    instances: Array  # For each of `depsgraph.object_instances`, whether it is veiled.
    hidden: Array  # For each of `depsgraph.objects`.
    emptied: Array  # Likewise: those whose instances are all veiled.


def plan(picture: Picture, depsgraph: Depsgraph, *, everything: bool) -> Plan:
    """Veils what paint cannot cover. With `everything`, also all that is not selected."""
    layout = picture.layout
    wanted = (
        layout.is_painted & ~layout.is_selected if everything else np.zeros_like(layout.is_painted)
    )
    wanted[picture.uncovered] = True
    rows = {o.original.session_uid: row for row, o in enumerate(depsgraph.objects)}
    owners = np.array([rows.get(uid, -1) for uid in layout.owner_uids], np.intp)
    hidden, emptied, blocked = np.zeros((3, len(rows) + 1), bool)
    hidden[owners[wanted & ~layout.is_instance]] = True
    # Instances can only be switched off together, so we must be painting all of them.
    blocked[owners[layout.is_instance & ~layout.is_painted & layout.is_drawn]] = True
    emptied[owners[wanted & layout.is_instance & layout.can_be_emptied]] = True
    emptied &= ~blocked
    hidden[
        [rows.get(o.session_uid, -1) for o in bpy.context.objects_in_mode if o.mode == "EDIT"]
    ] = False
    instances = np.where(layout.is_instance, emptied[owners], hidden[owners]) & (owners >= 0)
    return Plan(instances, hidden[:-1], emptied[:-1])


class Veil:
    def __init__(self) -> None:
        self._restore: tuple[Any, Array, Array] | None = None

    def lower(self, depsgraph: Depsgraph, wanted: Plan) -> bool:
        """`foreach_set` is the one way to write that does not make Blender evaluate again."""
        self.lift()
        objects = depsgraph.objects
        hidden = column(objects, "hide_viewport", dtype=np.bool_)
        if len(hidden) != len(wanted.hidden):
            return False
        kinds = column(objects, "instance_type", dtype=np.intc) if wanted.emptied.any() else None
        self._restore = objects, hidden, kinds
        objects.foreach_set("hide_viewport", hidden | wanted.hidden)
        if kinds is not None:
            objects.foreach_set("instance_type", kinds * ~wanted.emptied)
        return True

    def lift(self) -> None:
        if self._restore:
            (objects, hidden, kinds), self._restore = self._restore, None
            objects.foreach_set("hide_viewport", hidden)
            if kinds is not None:
                objects.foreach_set("instance_type", kinds)
