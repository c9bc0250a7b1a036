"""Everything that differs between the supported versions of Blender."""

from typing import Any

import bpy
from bpy.types import Action, FCurve, Material

HAS_SLOTS = bpy.app.version >= (4, 4)
_ALWAYS_USES_NODES = bpy.app.version >= (5, 0)


def slot_of(user: Any) -> Any:
    """The slot through which animation data, a strip or a constraint uses its action."""
    return user.action_slot if HAS_SLOTS else None


def assign_action(user: Any, action: Action | None, slot: Any = None) -> None:
    """`slot` may belong to the action that this one was copied from."""
    identifier = slot.identifier if slot else None
    user.action = action
    if HAS_SLOTS and action and action.slots:
        user.action_slot = action.slots[identifier or 0]


def new_action(name: str, id_type: str) -> Action:
    action: Any = bpy.data.actions.new(name)
    if HAS_SLOTS:
        slot = action.slots.new(id_type, name)
        action.layers.new("Layer").strips.new(type="KEYFRAME").channelbags.new(slot)
    else:
        action.id_root = id_type
    return action


def curve_holder(action: Any, slot: Any) -> Any:
    """What has the `fcurves` and `groups` of one user of an action, or None."""
    if not HAS_SLOTS:
        return action
    return action.layers[0].strips[0].channelbag(slot) if slot and action.layers else None


def all_curves(action: Any) -> list[FCurve]:
    if not HAS_SLOTS:
        return action.fcurves[:]
    bags = (bag for layer in action.layers for bag in layer.strips[0].channelbags)
    return [curve for bag in bags for curve in bag.fcurves]


def new_curve(holder: Any, path: str, index: int, group: str) -> FCurve:
    curve = holder.fcurves.new(path, index=index)
    curve.group = holder.groups.get(group) or holder.groups.new(group)
    return curve


def has_nodes(material: Material) -> bool:
    return material.node_tree is not None and (_ALWAYS_USES_NODES or material.use_nodes)


def give_nodes(material: Material) -> None:
    if not has_nodes(material):
        material.use_nodes = True


RELATIVE_PATH_OPTIONS: set[Any] = (
    {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()
)
