"""Puts a node's rest pivot into the object's deltas, so that Blender's matrix is W · Q₀."""

import numpy as np
from bpy.types import Object
from mathutils import Euler

from ...core import matrices
from ...core.arrays import floats
from ...properties.node import node_of
from ...read import animation, pose
from ...read.children import Children
from ...read.motion import DELTA, artists_deltas
from ..animation import keys
from ..copying import assign
from ..run import Run

_DELTAS = (DELTA, "delta_rotation_euler", "delta_rotation_quaternion")
_ROUNDING = 1.2e-7  # Of a number in single precision.


def restore_finite(obj: Object, run: Run) -> None:
    """One NaN here would spread to every child's parent inverse, for good."""
    node = node_of(obj)
    derived = node.derived
    for owner, name, good in (
        (node, "pivot", derived.pivot),
        (node, "pivot_rotation", derived.tilt),
        (node, "origin", derived.delta_location),
        *((obj, name, getattr(derived, name)) for name in _DELTAS),
    ):
        if not abs(sum(getattr(owner, name))) < 1e30:
            setattr(owner, name, floats(good) - derived.pivot if name == "origin" else good)
            label = owner.bl_rna.properties[name].name
            run.problem = f"{label} must be a finite number, so it was put back"


def write(obj: Object, run: Run) -> None:
    node = node_of(obj)
    derived = node.derived
    position = floats(node.origin) + derived.pivot
    step = position - derived.delta_location
    # Far from the origin, the sum of those two is coarser than the delta that a command has set.
    if (np.abs(step) > _ROUNDING * np.abs(node.origin)).any():
        move_to(obj, position, run)
    tilt = Euler(derived.tilt).to_quaternion()
    order = obj.rotation_mode if pose.rotation_path(obj) == "rotation_euler" else "XYZ"
    euler = derived.tilt if order == "XYZ" else tilt.to_euler(order)  # type: ignore[arg-type]
    for name, values in zip(_DELTAS[1:], (euler, tilt), strict=True):
        assign(derived, name, values)
    for name in _still_deltas(obj):
        assign(obj, name, getattr(derived, name))
    derived.store(rotation_mode=obj.rotation_mode)


def move_to(obj: Object, position: np.ndarray, run: Run | None = None) -> None:
    """Sets origin + p₀. The artist's own keys on the delta go along."""
    node = node_of(obj)
    derived = node.derived
    step = position - derived.delta_location
    if obj.animation_data and artists_deltas(obj):
        keys.shift_keys(obj, DELTA, step)
        obj.delta_location = (step + obj.delta_location).tolist()
        if run and animation.drivers(obj, DELTA):
            run.problem = "Delta Location is driven, so Rest Position has no effect on it"
    elif not derived.pivot_moves:
        assign(obj, DELTA, position)
    assign(derived, DELTA, position)


def is_stale(obj: Object) -> bool:
    derived = node_of(obj).derived
    return obj.rotation_mode != derived.rotation_mode or bool(changed_by_others(obj))


def changed_by_others(obj: Object) -> list[str]:
    derived = node_of(obj).derived
    changed = [name for name in _DELTAS if getattr(obj, name)[:] != getattr(derived, name)[:]]
    return [name for name in changed if name in _still_deltas(obj)] if changed else []


def take_over(obj: Object, children: Children) -> None:
    """Folds deltas that somebody else wrote into the node, so that the object stays put."""
    node, changed = node_of(obj), changed_by_others(obj)
    derived = node.derived
    _repair_after_apply(obj, changed, children)
    if DELTA in changed:
        node.origin = floats(node.origin) + obj.delta_location - derived.delta_location
        derived.delta_location = obj.delta_location
    if (name := f"delta_{pose.rotation_path(obj)}") in changed:
        turn = getattr(obj, name)
        setattr(derived, name, turn)
        turn = turn.normalized() if obj.rotation_mode == "QUATERNION" else turn
        node.pivot_rotation = derived.tilt = turn.to_matrix().to_euler()


def _repair_after_apply(obj: Object, changed: list[str], children: Children) -> None:
    """Apply Transform clears the deltas, but sets each parent inverse as if they remained."""
    derived, turn = node_of(obj).derived, f"delta_{pose.rotation_path(obj)}"
    lost_offset = DELTA in changed and not any(obj.delta_location[:])
    lost_tilt = turn in changed and not any(getattr(obj, turn)[-3:])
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


def _still_deltas(obj: Object) -> list[str]:
    """The others have values that came from a curve, ours or the artist's, and are never edits."""
    names = _DELTAS[node_of(obj).derived.pivot_moves :]
    return [name for name in names if not (obj.animation_data and animation.is_animated(obj, name))]
