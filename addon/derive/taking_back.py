"""Takes back late writes before an undo. `late_writes` says why. The pipeline makes them again."""

from collections.abc import Callable

import bpy
from bpy.types import ID, Action, Material, Mesh, Object

from ..properties.node import is_node, node_of
from ..read import lookup
from . import lost_actions
from .animation import anchors, keys
from .copying import fill_group
from .late_writes import LateWrites
from .material import surfaces
from .mesh import generate
from .transform import constraints


def take_back(late: LateWrites) -> Callable[[], None]:
    """Returns what to call after the undo."""
    actions = lost_actions.note()
    for block in filter(lookup.exists, late.blocks):
        if isinstance(block, Material):
            surfaces.clear(block)
        elif isinstance(block, Object) and is_node(block):
            generate.clear(block)
            constraints.clear(block)
            anchors.clear(block)
    for obj in filter(lookup.exists, late.values):
        obj.property_unset("scene_node")
        fill_group(node_of(obj), late.values[obj])
    copies = [found for found in reversed(late.copies) if all(map(lookup.exists, found))]
    for obj, original, copy in copies:
        _relink(obj, copy, original)
    uids = [[block.session_uid for block in found] for found in reversed(copies)]
    late.clear()

    def after_undo() -> None:
        lost_actions.restore(actions)
        _give_copies_back(uids, late)

    return after_undo


def _give_copies_back(uids: list[list[int]], late: LateWrites) -> None:
    """A copy that is still there was in the step after all, and may hold the artist's work."""
    kinds = (bpy.data.objects, bpy.data.meshes, bpy.data.actions) if uids else ()
    blocks: dict[int, ID] = {block.session_uid: block for kind in kinds for block in kind}
    for obj, original, copy in (map(blocks.get, found) for found in uids):
        if isinstance(obj, Object) and original and copy and _relink(obj, original, copy):
            late.copies.append((obj, original, copy))


def _relink(obj: Object, old: ID, new: ID) -> bool:
    if isinstance(new, Mesh) and obj.data == old:
        obj.data = new
        return True
    return isinstance(new, Action) and keys.swap_action(obj, old, new)
