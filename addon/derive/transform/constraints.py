"""Action constraints, for the parts of a node's transform that its deltas cannot hold."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Constraint, FCurve, Object
from mathutils import Euler

from ... import compat
from ...core import rotations
from ...core.arrays import Array
from ...core.arrays import floats
from ...read import animation
from ...read import pose
from ...read.meshes import digest
from ...read.motion import PIVOT, Channels
from ...properties.node import node_of
from ..animation import keys

_REACH = 256  # How far a driver may take a pivot. More would cost precision.


def write(obj: Object) -> None:
    _write_axis_angle_tilt(obj)
    _write_driven_pivot(obj)
    for constraint in in_wrong_space(obj):
        constraint.owner_space = "LOCAL" if obj.parent else "WORLD"


def ours(obj: Object) -> list[Constraint]:
    names = (pose.TILT_CONSTRAINT, pose.HINGE_CONSTRAINT, pose.PIVOT_CONSTRAINT)
    return [constraint for constraint in obj.constraints if constraint.name.startswith(names)]


def in_wrong_space(obj: Object) -> list[Constraint]:
    """Ours work in the parent's space. With no parent, Blender's "local" means something else."""
    return [c for c in ours(obj) if (c.owner_space == "LOCAL") != bool(obj.parent)]


def pivot_drivers(obj: Object) -> list[FCurve]:
    """Those that Blender can follow by itself. One that reads its own node would be a cycle."""
    drivers = Channels(obj, None, [PIVOT]).drivers
    if not drivers or node_of(obj).derived.pivot_moves or any(d.driver.use_self for d in drivers):
        return []
    sources = [
        target.id
        for curve in drivers
        for variable in curve.driver.variables
        for target in variable.targets
        if isinstance(target.id, Object)
        and not (variable.type == "SINGLE_PROP" and target.data_path.startswith('["'))
    ]
    return [] if obj in pose.with_ancestors(sources) else drivers


def _write_axis_angle_tilt(obj: Object) -> None:
    """Python cannot reach the axis-angle delta."""
    tilt = node_of(obj).derived.tilt
    constraint: Any = obj.constraints.get(pose.TILT_CONSTRAINT)
    is_needed = obj.rotation_mode == "AXIS_ANGLE" and any(tilt)
    axis, angle = Euler(tilt).to_quaternion().to_axis_angle()
    if constraint and is_needed and constraint.action:
        curves = compat.curve_holder(constraint.action, compat.slot_of(constraint)).fcurves
        if tuple(curve.evaluate(0) for curve in curves) == (angle, *axis[:]):
            return
    if constraint:
        _remove(obj, constraint)
    if is_needed:
        _add(obj, pose.TILT_CONSTRAINT, "BEFORE_SPLIT", "rotation_axis_angle", [(angle, *axis[:])])


def _write_driven_pivot(obj: Object) -> None:
    """For each axis, one carries the origin to the pivot and one carries the shape back.

    The user's constraints go between them, so that they turn the node about its pivot.
    """
    derived = node_of(obj).derived
    drivers = pivot_drivers(obj) if obj.animation_data else []
    old = [c for c in obj.constraints if c.name.startswith(pose.PIVOT_CONSTRAINT)]
    if not (drivers or old):
        return

    def fingerprint() -> str:
        hinge = derived.pivot[:], derived.tilt[:]
        return digest(animation.fingerprint(drivers), hinge, obj.constraints.keys())

    if derived.pivot_drivers == fingerprint():
        return
    for constraint in old:
        _remove(obj, constraint)
    for source in drivers:
        axis = source.array_index
        ways = np.eye(3)[axis], -rotations.euler(derived.tilt)[axis]
        for mix, title, way in zip(("BEFORE_FULL", "AFTER_FULL"), ("", " Back"), ways, strict=True):
            name = f"{pose.PIVOT_CONSTRAINT} {'XYZ'[axis]}{title}"
            constraint = _add(obj, name, mix, "location", np.outer((-_REACH, _REACH), way))
            _drive(obj, constraint, source, derived.pivot[axis])
    derived.pivot_drivers = fingerprint()


def _drive(obj: Object, constraint: Constraint, source: FCurve, rest: float) -> None:
    """With a copy of the driver, and an envelope that takes the pivot's reach to 0…1."""
    copy = obj.animation_data.drivers.from_existing(src_driver=source)
    copy.data_path, copy.array_index = constraint.path_from_id("eval_time"), 0
    envelope: Any = copy.modifiers.new("ENVELOPE")
    envelope.control_points.add(0)
    for name, value in (("min", 0), ("max", 1)):  # Setting them plainly can crash Blender.
        envelope.control_points.foreach_set(name, [value])
    envelope.reference_value, envelope.default_min, envelope.default_max = rest, -_REACH, _REACH


def _add(obj: Object, name: str, mix: str, path: str, poses: Array | list[Any]) -> Constraint:
    """Its evaluation time goes from the first of the poses to the last."""
    constraint: Any = obj.constraints.new("ACTION")
    constraint.name, constraint.mix_mode = name, mix
    constraint.use_eval_time, constraint.show_expanded = True, False
    constraint.frame_start, constraint.frame_end = 0, len(poses) - 1
    compat.assign_action(constraint, compat.new_action(f".{name}", "OBJECT"))
    holder = compat.curve_holder(constraint.action, compat.slot_of(constraint))
    keys.write_track(holder, keys.Track(path, np.arange(len(poses)), floats(poses)))
    if mix.startswith("BEFORE"):
        obj.constraints.move(len(obj.constraints) - 1, 0)
    return constraint


def _remove(obj: Object, constraint: Any) -> None:
    action = constraint.action
    constraint.driver_remove("eval_time")
    obj.constraints.remove(constraint)
    if action and not action.users:
        bpy.data.actions.remove(action)
