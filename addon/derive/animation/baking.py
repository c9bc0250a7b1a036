"""Bake Action puts a node's whole motion into plain keys, so we must not add to it again.

It takes no account of a tilted hinge or of a parent inverse, so its keys are checked too.
"""

import json

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ... import compat
from ...core import matrices, rotations
from ...core.arrays import Array, floats
from ...core.sampling import Samples
from ...properties.node import node_of
from ...read import animation, pose
from ...read.animation import Clip
from ...read.cache import cache
from ...read.motion import DELTA, PIVOT, Channels
from ...read.parts import PRIMITIVES
from ...workarounds import callers
from ..run import Run
from . import keys


def note_frame(obj: Object, bake: callers.Bake) -> None:
    """For each frame that a running bake visits. The mark is stored, so that a redo has it too."""
    derived = node_of(obj).derived
    if not derived.before_bake:
        derived.before_bake = json.dumps([*_action_of(obj), bake.is_visual])
        cache.baked_poses[obj.session_uid] = {}
    local = floats(obj.matrix_world if bake.is_visual else obj.matrix_basis)
    if bake.is_visual and obj.parent and not bake.clears_parents:
        local = np.linalg.pinv(floats(obj.parent.matrix_world @ obj.matrix_parent_inverse)) @ local
    if bake.is_visual or not bake.clears_parents:
        cache.baked_poses[obj.session_uid][bpy.context.scene.frame_current] = local


def follow(obj: Object, _run: Run) -> None:
    node = node_of(obj)
    derived = node.derived
    if not derived.before_bake or callers.running_bake():
        return
    action, slot, is_visual = json.loads(derived.before_bake)
    derived.property_unset("before_bake")
    if not _action_of(obj)[0]:
        return
    clip = animation.clips(obj)[-1]
    if _action_of(obj) != (action, slot) and action in bpy.data.actions:
        for holder in compat.curve_holders(bpy.data.actions[action]):
            for curve in holder.fcurves if getattr(holder, "slot_handle", 0) == slot else ():
                if curve.data_path.startswith(PRIMITIVES):  # It bakes no property of ours.
                    keys.copy_curve(curve, clip.holder, curve.data_path)
    if derived.pivot_moves or (derived.pivot_is_driven and is_visual):
        for curve in (*clip.curves(PIVOT), *animation.drivers(obj, PIVOT)):
            curve.mute = True
        keys.remove_derived(clip, DELTA)
        # The new keys count on the delta staying as it is.
        node.origin, derived.delta_location = (
            floats(obj.delta_location) - derived.pivot,
            obj.delta_location,
        )
        node.pivot, node.roll_on_ground = derived.pivot, False
        derived.store(pivot_is_keyed=False, pivot_moves=False, still_offset=(0, 0, 0))
    _correct_keys(obj, clip, cache.baked_poses.get(obj.session_uid, {}), is_visual=is_visual)


def _correct_keys(obj: Object, clip: Clip, poses: dict[int, Array], *, is_visual: bool) -> None:
    turn = pose.rotation_path(obj)
    baked = Channels(obj, clip, ["location", turn, "scale"])
    keyed = animation.key_frames(baked.curves)
    frames = floats([f for f in sorted(poses) if len(keyed) and keyed[0] <= f <= keyed[-1]])
    # In axis-angle mode the tilt is a constraint, which only visual keying sees.
    has_tilt = is_visual or turn != "rotation_axis_angle"
    untilt = pose.into_object(obj)[:3, :3] if has_tilt else np.eye(3)
    rows, latest = [], obj.rotation_euler
    for local in (poses[frame] for frame in frames.tolist()):
        bare = matrices.affine(untilt @ local[:3, :3], local[:3, 3] - obj.delta_location)
        location, rotation, scale = Matrix(bare.tolist()).decompose()
        if turn == "rotation_euler":
            rotation = latest = rotation.to_euler(obj.rotation_mode, latest)  # type: ignore[assignment, arg-type]
        elif turn == "rotation_axis_angle":
            rotation = [rotation.angle, *rotation.axis[:]]  # type: ignore[assignment]
        rows.append((location[:], rotation[:], floats(scale) / obj.delta_scale))
    for path, values in zip(baked.by_path, map(floats, zip(*rows, strict=True)), strict=False):
        if baked.by_path[path] and not _is_same(obj, path, values, baked.at(path, frames)):
            samples = Samples(frames, values, np.zeros(len(frames), bool))
            keys.write_samples(clip.holder, keys.channels(path, len(values[0])), samples, "Baked")


def _is_same(obj: Object, path: str, ours: Array, theirs: Array) -> bool:
    if path.startswith("rotation"):  # Other numbers can give the same rotation.
        ours, theirs = (rotations.from_channels(obj.rotation_mode, v) for v in (ours, theirs))
    return np.allclose(ours, theirs, atol=1e-4)


def _action_of(obj: Object) -> tuple[str, int]:
    data = obj.animation_data
    slot = data and compat.slot_of(data)
    return data.action.name if data and data.action else "", slot.handle if slot else 0
