"""Everything that differs between the supported versions of Blender."""

from typing import Any, cast

import bpy
import numpy as np
from bpy.types import Action, ActionConstraint, AnimData, FCurve, Material, Mesh, NlaStrip
from numpy.typing import NDArray

ActionUser = AnimData | NlaStrip | ActionConstraint

HAS_SLOTS = bpy.app.version >= (4, 4)
_ALWAYS_USES_NODES = bpy.app.version >= (5, 0)


def slot_of(user: ActionUser) -> "bpy.types.ActionSlot | None":
    """The slot through which animation data, a strip or a constraint uses its action."""
    return user.action_slot if HAS_SLOTS else None


def assign_action(
    user: ActionUser, action: Action | None, slot: "bpy.types.ActionSlot | None" = None
) -> None:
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


def curve_holder(user: ActionUser) -> "bpy.types.ActionChannelbag | None":
    """What has the `fcurves` and `groups` that this user plays. Before 4.4 it is the action."""
    if not HAS_SLOTS:
        return cast("bpy.types.ActionChannelbag", user.action)
    action, slot = user.action, user.action_slot
    if not (action and slot and action.layers):
        return None
    return cast("bpy.types.ActionKeyframeStrip", action.layers[0].strips[0]).channelbag(slot)


def curve_holders(action: Action) -> "list[bpy.types.ActionChannelbag]":
    """Those of every slot."""
    if not HAS_SLOTS:
        return [cast("bpy.types.ActionChannelbag", action)]
    strips = cast("list[bpy.types.ActionKeyframeStrip]", [x.strips[0] for x in action.layers])
    return [holder for strip in strips for holder in strip.channelbags]


def new_curve(holder: "bpy.types.ActionChannelbag", path: str, index: int, group: str) -> FCurve:
    curve = holder.fcurves.new(path, index=index)
    curve.group = holder.groups.get(group) or holder.groups.new(group)
    return curve


def freestyle_marks(mesh: Mesh) -> dict[str, NDArray[np.bool_]]:
    """Before 5.0 they are not attributes, so this gives them the names that they have since."""
    if bpy.app.version >= (5, 0):
        return {}
    edges, faces = np.zeros(len(mesh.edges), np.bool_), np.zeros(len(mesh.polygons), np.bool_)
    mesh.edges.foreach_get("use_freestyle_mark", edges)
    mesh.polygons.foreach_get("use_freestyle_mark", faces)
    return {"freestyle_edge": edges, "freestyle_face": faces}


def has_nodes(material: Material) -> bool:
    return material.node_tree is not None and (_ALWAYS_USES_NODES or material.use_nodes)


def give_nodes(material: Material) -> None:
    if not has_nodes(material):
        material.use_nodes = True


RELATIVE_PATH_OPTIONS: set[Any] = (
    {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()
)
