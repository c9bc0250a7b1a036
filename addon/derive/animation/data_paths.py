"""Curves and drivers find a primitive or a layer by its index, so they must follow a change."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

import bpy
from bpy.types import ID, Action, FCurve, Object, PropertyGroup

from ... import compat
from ...properties.node import node_of
from ...read import animation
from ...read.parts import PRIMITIVES
from ..copying import copy_settings
from ..run import Run
from . import keys

if TYPE_CHECKING:
    Items = bpy.types.bpy_prop_collection_idprop[PropertyGroup]

Rename = Callable[[str], str | None]  # Gives a path's new one, or None to delete its curves.
_LAST_USER = "scene_node_user"  # On an action: the name of the node that last played it.


def primitive_path(index: int) -> str:
    return f"{PRIMITIVES}{index}]"


def use_indices(obj: Object, _run: Run) -> None:
    """A script may key a primitive by its name. Everything else here looks for indices."""
    if not obj.animation_data:
        return
    if animation.is_animated(obj, f'{PRIMITIVES}"'):
        move_paths(obj, _renaming(node_of(obj).primitives, lambda index: index))
        for clip in animation.clips(obj):
            _merge_repeated_curves(clip)
    for action in (clip.action for clip in animation.clips(obj) if clip.curves(PRIMITIVES)):
        if action.users - action.use_fake_user == 1 and action.get(_LAST_USER) != obj.name:
            action[_LAST_USER] = obj.name


def stored_actions(block: ID) -> list[Action]:
    """Those with keys on a node's primitives that it has played, and nothing plays now."""
    unplayed = (a for a in bpy.data.actions if a.users == a.use_fake_user and not a.library)
    return [a for a in unplayed if isinstance(block, Object) and a.get(_LAST_USER) == block.name]


def store_part(action: Action, user: Object, rename: Rename) -> None:
    """Makes a stored action for another node, of the curves that `rename` keeps."""
    curves = [curve for holder in compat.curve_holders(action) for curve in holder.fcurves]
    if kept := [(curve, path) for curve in curves if (path := rename(curve.data_path))]:
        part = compat.new_action(f"{user.name}: {action.name}", "OBJECT")
        part[_LAST_USER], part.use_fake_user = user.name, True
        for curve, path in kept:
            keys.copy_curve(curve, compat.curve_holders(part)[0], path)


def remove(items: "Items", index: int) -> None:
    _renumber(items, lambda other: None if other == index else other - (other > index))
    items.remove(index)


def move(items: "Items", index: int, position: int) -> None:
    order = list(range(len(items)))
    order.insert(position, order.pop(index))
    _renumber(items, order.index)
    items.move(index, position)


def move_paths(block: ID, rename: Rename) -> None:
    """For the block's own curves and drivers."""
    for curve in animation.drivers(block):
        if not _move_path(curve, rename):
            keys.data_for(block).drivers.remove(curve)
    for clip in animation.distinct_clips(block):
        if any(rename(curve.data_path) != curve.data_path for curve in clip.curves()):
            _move_curves(keys.made_private(clip).holder, rename)


def readers_of(blocks: list[ID]) -> "list[bpy.types.DriverTarget]":
    """Every driver's target that is one of these blocks."""
    users = set(blocks).union(*bpy.data.user_map(subset=blocks).values())
    owners = (o for u in users for o in (u, getattr(u, "node_tree", None)) if o and not u.library)
    found = (t for owner in owners for c in animation.drivers(owner) for t in animation.targets(c))
    return [target for target in found if target.id in blocks]


def _renumber(items: "Items", new_index: Callable[[int], int | None]) -> None:
    block, rename = items.id_data, _renaming(items, new_index)
    move_paths(block, rename)
    for holder in (h for action in stored_actions(block) for h in compat.curve_holders(action)):
        _move_curves(holder, rename)
    for target in readers_of([block]):
        # A driver that read a removed item is broken, and must not read the next one instead.
        target.data_path = rename(target.data_path) or f"removed {target.data_path}"


def _renaming(items: "Items", new_index: Callable[[int], int | None]) -> Rename:
    prefix = items.path_from_id()
    pattern = re.compile(re.escape(prefix) + r'\[(\d+|".*")\]')

    def rename(path: str) -> str | None:
        if not (match := pattern.match(path)):
            return path
        key = match[1]
        old = int(key) if key.isdigit() else items.find(bpy.utils.unescape_identifier(key[1:-1]))
        if not 0 <= old < len(items):
            return path
        new = new_index(old)
        return None if new is None else f"{prefix}[{new}]{path[match.end() :]}"

    return rename


def _move_curves(holder: "bpy.types.ActionChannelbag", rename: Rename) -> None:
    for curve in holder.fcurves[:]:
        if not _move_path(curve, rename):
            holder.fcurves.remove(curve)
    holder.id_data.update_tag()


def _move_path(curve: FCurve, rename: Rename) -> bool:
    """False if the curve is to be deleted."""
    path = rename(curve.data_path)
    if path is not None and path != curve.data_path:
        curve.data_path = path
    return path is not None


def _merge_repeated_curves(clip: animation.Clip) -> None:
    """Blender 4.2 starts a new curve for the name, although the index has one."""
    kept: dict[tuple[str, int], FCurve] = {}
    for curve in clip.curves(PRIMITIVES):
        first = kept.setdefault((curve.data_path, curve.array_index), curve)
        if first != curve:
            for key in curve.keyframe_points:
                copy_settings(key, first.keyframe_points.insert(key.co.x, key.co.y))
            first.update()
            clip.holder.fcurves.remove(curve)
