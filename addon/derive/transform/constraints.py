"""Action constraints, for the parts of a node's transform that its deltas cannot hold."""

from typing import cast

import bpy
import numpy as np
from bpy.types import ActionConstraint, Constraint, FCurve, FModifierEnvelope, Object
from mathutils import Euler

from ... import compat
from ...core import rotations
from ...core.arrays import Values, digest, floats
from ...core.sampling import Samples
from ...properties.node import node_of
from ...read import animation, pose
from ...read.motion import PIVOT, Channels
from ..animation import keys
from ..run import Run

_REACH = 256  # How far a driver may take a pivot. More would cost precision.


def write(obj: Object, run: Run) -> None:
    derived = node_of(obj).derived
    drivers = [] if derived.pivot_moves or not derived.pivot_is_driven else pivot_drivers(obj)
    # Python cannot reach the axis-angle delta.
    needs_tilt = obj.rotation_mode == "AXIS_ANGLE" and any(derived.tilt)
    if not (drivers or needs_tilt or derived.pivot_drivers or obj.constraints):
        return

    def fingerprint() -> str:
        is_needed = drivers or needs_tilt or _derived(obj)
        hinge = derived.pivot[:], derived.tilt[:], needs_tilt, obj.constraints.keys()
        written = animation.fingerprint(drivers + animation.drivers(obj, "constraints"))
        has_actions = [bool(constraint.action) for constraint in _derived(obj)]
        states = list(map(animation.is_broken, drivers))
        return digest(written, hinge, has_actions, states) if is_needed else ""

    if derived.pivot_drivers != fingerprint():
        run.late.blocks.add(obj)
        clear(obj)
        if needs_tilt:
            axis, angle = Euler(derived.tilt).to_quaternion().to_axis_angle()
            poses = [(angle, *axis[:])]
            _add(obj, pose.TILT_CONSTRAINT, "BEFORE_SPLIT", "rotation_axis_angle", poses)
        for source in (curve for curve in drivers if not animation.is_broken(curve)):
            _follow_driver(obj, source)
        derived.pivot_drivers = fingerprint()
    for constraint in in_wrong_space(obj):
        constraint.owner_space = "LOCAL" if obj.parent else "WORLD"


def clear(obj: Object) -> None:
    for constraint in _derived(obj):
        action = constraint.action
        constraint.driver_remove("eval_time")
        obj.constraints.remove(constraint)
        if action and not action.users:
            bpy.data.actions.remove(action)


def ours(obj: Object) -> list[Constraint]:
    names = (pose.TILT_CONSTRAINT, pose.HINGE_CONSTRAINT, pose.PIVOT_CONSTRAINT)
    return [constraint for constraint in obj.constraints if constraint.name.startswith(names)]


def is_stale(obj: Object) -> bool:
    is_missing = node_of(obj).derived.pivot_drivers and not _derived(obj)
    return bool(is_missing or (obj.constraints and in_wrong_space(obj)))


def in_wrong_space(obj: Object) -> list[Constraint]:
    """Ours work in the parent's space. With no parent, Blender's "local" means something else."""
    return [c for c in ours(obj) if (c.owner_space == "LOCAL") != bool(obj.parent)]


def pivot_drivers(obj: Object) -> list[FCurve]:
    """Those that Blender can follow by itself. One that reads its own node would be a cycle."""
    drivers = Channels(obj, None, [PIVOT]).drivers
    if not drivers or any(animation.driver_of(curve).use_self for curve in drivers):
        return []
    sources = [
        target.id
        for curve in drivers
        for variable in animation.driver_of(curve).variables
        for target in variable.targets
        if isinstance(target.id, Object)
        and not (variable.type == "SINGLE_PROP" and target.data_path.startswith('["'))
    ]
    return [] if obj in pose.with_ancestors(sources) else drivers


def _derived(obj: Object) -> list[ActionConstraint]:
    return [constraint for constraint in ours(obj) if isinstance(constraint, ActionConstraint)]


def _follow_driver(obj: Object, source: FCurve) -> None:
    """One constraint carries the origin to the pivot, and one carries the shape back.

    The artist's constraints go between them, so that they turn the node about its pivot. Each has
    a copy of the driver, with an envelope that takes the pivot's reach to 0…1.
    """
    derived, axis = node_of(obj).derived, source.array_index
    ways = np.eye(3)[axis], -rotations.euler(derived.tilt)[axis]
    for mix, title, way in zip(("BEFORE_FULL", "AFTER_FULL"), ("", " Back"), ways, strict=True):
        name = f"{pose.PIVOT_CONSTRAINT} {'XYZ'[axis]}{title}"
        constraint = _add(obj, name, mix, "location", np.outer((-_REACH, _REACH), way))
        constraint.eval_time = 0.5  # At rest, for as long as the driver cannot run.
        copy = keys.copy_driver(source, obj, constraint.path_from_id("eval_time"), 0)
        envelope = cast(FModifierEnvelope, copy.modifiers.new("ENVELOPE"))
        envelope.control_points.add(0)
        for end, value in (("min", 0), ("max", 1)):  # Setting them plainly can crash Blender.
            envelope.control_points.foreach_set(end, [value])
        envelope.reference_value = derived.pivot[axis]
        envelope.default_min, envelope.default_max = -_REACH, _REACH


def _add(obj: Object, name: str, mix: str, path: str, poses: Values) -> ActionConstraint:
    """Its evaluation time goes from the first of the poses to the last."""
    constraint = cast(ActionConstraint, obj.constraints.new("ACTION"))
    constraint.name, constraint.mix_mode = name, mix  # type: ignore[assignment]
    constraint.use_eval_time, constraint.show_expanded = True, False
    constraint.frame_start, constraint.frame_end = 0, len(poses) - 1
    action = compat.new_action(f".{name}", "OBJECT")
    compat.assign_action(constraint, action)
    samples = Samples(np.arange(len(poses)), floats(poses), np.zeros(len(poses), bool))
    keys.write_samples(compat.curve_holders(action)[0], keys.channels(path, len(poses[0])), samples)
    if mix.startswith("BEFORE"):
        obj.constraints.move(len(obj.constraints) - 1, 0)
    return constraint
