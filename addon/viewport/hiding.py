"""Keeps Blender from drawing some real meshes, for one redraw of one viewport.

The flags are set on the evaluated copies of objects just before Blender collects what to draw, and
cleared just after. No operator, export, playblast or saved file ever sees them.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Depsgraph

from ..core.arrays import Array
from ..read.lookup import column
from ..render.scene_data import SceneData


class Plan(NamedTuple):
    instances: Array  # For each of `depsgraph.object_instances`, whether it is hidden.
    hidden: Array  # For each of `depsgraph.objects`.
    emptied: Array  # Likewise: those whose instances are all hidden.


def plan(scene: SceneData, depsgraph: Depsgraph, *, everything: bool) -> Plan:
    """Hides what our drawing cannot cover. With `everything`, also all that is not selected."""
    found, is_instanced = scene.instances, scene.instances.is_instanced
    wanted = found.is_ours & ~found.is_selected & everything
    wanted[scene.uncovered] = True
    rows = {o.original.session_uid: row for row, o in enumerate(depsgraph.objects)}
    owners = np.array([rows.get(uid, -1) for uid in found.owner_uids], np.intp)
    hidden, emptied = np.zeros((2, len(rows) + 1), bool)
    hidden[owners[wanted & ~is_instanced]] = True
    emptied[owners[wanted & found.is_from_collection]] = True
    # Instances can only be switched off together, so we must be drawing all of them.
    emptied[owners[is_instanced & found.is_geometry & ~found.is_ours]] = False
    edited = (obj for obj in bpy.context.objects_in_mode if obj.mode == "EDIT")
    hidden[[rows.get(obj.session_uid, -1) for obj in edited]] = False
    instances = np.where(is_instanced, emptied[owners], hidden[owners]) & (owners >= 0)
    return Plan(instances, hidden[:-1], emptied[:-1])


def hide(depsgraph: Depsgraph, wanted: Plan) -> list[Callable[[], None]]:
    """Returns what to call to show them again: nothing, if the plan is out of date."""
    objects = depsgraph.objects
    hidden = column(objects, "hide_viewport", dtype=np.bool_)
    if len(hidden) != len(wanted.hidden):
        return []
    changes = [("hide_viewport", hidden, hidden | wanted.hidden)]
    if wanted.emptied.any():
        kinds = column(objects, "instance_type", dtype=np.intc)
        changes.append(("instance_type", kinds, kinds * ~wanted.emptied))
    for name, _before, after in changes:
        objects.foreach_set(name, after)  # The one way to write that causes no depsgraph update.
    return [partial(objects.foreach_set, name, before) for name, before, _after in changes]
