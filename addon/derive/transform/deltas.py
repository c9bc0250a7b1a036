"""Puts a node's pivot into the object's deltas, so that Blender's matrix is W · Q₀."""

from typing import Any

import numpy as np
from bpy.types import Object
from mathutils import Euler

from ...core import matrices
from ...core.arrays import Array
from ...core.arrays import Values
from ...core.arrays import floats
from ...read import pose
from ...read.children import Children
from ...properties.node import node_of
from . import constraints

_DELTAS = ("delta_location", "delta_rotation_euler", "delta_rotation_quaternion")


def assign(owner: Any, name: str, values: Values) -> None:
    """Writes only a real change, since each write has Blender evaluate the object again."""
    if getattr(owner, name)[:] != tuple(np.asarray(values, np.float32).tolist()):
        setattr(owner, name, values)


def move_rest(obj: Object, pivot: Values, children: Children) -> None:
    """Changes Q₀, and undoes that for everything that follows the object."""
    node = node_of(obj)
    derived = node.derived
    if (tuple(pivot), node.pivot_rotation[:]) != (derived.pivot[:], derived.tilt[:]):
        before = pose.rest_hinge(obj)
        derived.pivot, derived.tilt = pivot, node.pivot_rotation
        shift_children(obj, pose.into_object(obj) @ before, children)


def write(obj: Object) -> None:
    node = node_of(obj)
    derived = node.derived
    tilt = Euler(derived.tilt).to_quaternion()
    order: Any = obj.rotation_mode if pose.rotation_path(obj) == "rotation_euler" else "XYZ"
    euler = derived.tilt if order == "XYZ" else tilt.to_euler(order)
    position = floats(node.origin) + derived.pivot
    for name, values in zip(_DELTAS, (position, euler, tilt), strict=True):
        assign(derived, name, values)
    for name in _still_deltas(obj):
        assign(obj, name, getattr(derived, name))
    derived.store(rotation_mode=obj.rotation_mode)
    constraints.write(obj)


def is_stale(obj: Object) -> bool:
    derived = node_of(obj).derived
    moved = any(getattr(obj, name)[:] != getattr(derived, name)[:] for name in _still_deltas(obj))
    return (
        moved or obj.rotation_mode != derived.rotation_mode or bool(constraints.in_wrong_space(obj))
    )


def absorb(obj: Object, children: Children) -> None:
    """Folds deltas that somebody else wrote into the node, so that the object stays put."""
    node = node_of(obj)
    derived = node.derived
    _repair_after_apply(obj, children)
    if not derived.pivot_moves and obj.delta_location[:] != derived.delta_location[:]:
        node.origin = floats(node.origin) + obj.delta_location - derived.delta_location
        derived.delta_location = obj.delta_location
    name = f"delta_{pose.rotation_path(obj)}"
    if name in _DELTAS and getattr(obj, name)[:] != getattr(derived, name)[:]:
        turn = getattr(obj, name)
        setattr(derived, name, turn)
        turn = turn.normalized() if obj.rotation_mode == "QUATERNION" else turn
        node.pivot_rotation = derived.tilt = turn.to_matrix().to_euler()


def _repair_after_apply(obj: Object, children: Children) -> None:
    """Apply Transform clears the deltas, but sets each parent inverse as if they remained."""
    derived = node_of(obj).derived
    lost_offset = any(derived.delta_location) and not (
        any(obj.delta_location[:]) or derived.pivot_moves
    )
    turn = getattr(obj, f"delta_{pose.rotation_path(obj)}", None)
    lost_tilt = any(derived.tilt) and turn is not None and not any(turn[-3:])
    if not (lost_offset or lost_tilt):
        return
    basis = floats(obj.matrix_basis)
    tilt = pose.rest_hinge(obj)[:3, :3] if lost_tilt else np.eye(3)
    stale = matrices.affine(
        tilt @ basis[:3, :3], basis[:3, 3] + floats(derived.delta_location) * lost_offset
    )
    space = floats(obj.parent.matrix_world @ obj.matrix_parent_inverse) if obj.parent else np.eye(4)
    for child in children.of(obj):
        if np.allclose(floats(child.matrix_parent_inverse) @ space @ stale, np.eye(4), atol=1e-4):
            child.matrix_parent_inverse = pose.as_matrix(np.linalg.pinv(space @ basis))


def shift_children(obj: Object, shift: Array, children: Children) -> None:
    for child in children.of(obj):
        if child.parent_type == "OBJECT" and not child.library:
            child.matrix_parent_inverse = pose.as_matrix(
                shift @ floats(child.matrix_parent_inverse)
            )
    for constraint in children.constraints_on(obj):
        constraint.inverse_matrix = pose.as_matrix(shift @ floats(constraint.inverse_matrix))


def _still_deltas(obj: Object) -> tuple[str, ...]:
    return _DELTAS[1:] if node_of(obj).derived.pivot_moves else _DELTAS
