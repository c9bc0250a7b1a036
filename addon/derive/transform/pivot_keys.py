"""What happens when a pivot gains its first key, or loses its last."""

import bpy
import numpy as np
from bpy.types import Object

from ...read import animation
from ...read.motion import Motion, pivot_curves
from ...properties.node import NEVER, node_of
from ...read.parts import Numbers


def rest_pivot(obj: Object) -> Numbers:
    """Where the object's origin belongs: at the pivot, or where that was when it got its keys."""
    node = node_of(obj)
    derived = node.derived
    keyed = [clip for clip in animation.clips(obj) if pivot_curves(clip)]
    rest = derived.pivot[:]
    if keyed and not derived.pivot_is_keyed:
        rest = _start_stepping(obj, keyed[-1])
    elif derived.pivot_is_keyed and not keyed:
        node.pivot = rest  # Not whichever keyed value happened to be played last.
    elif not keyed and node.pivot[:] != rest:
        _remember_move(obj)
        rest = node.pivot[:]
    derived.store(pivot_is_keyed=bool(keyed), pivot_moves=bool(keyed) or node.roll_on_ground)
    return rest


def _remember_move(obj: Object) -> None:
    """In case the user goes on to key the new pivot."""
    derived = node_of(obj).derived
    frame = bpy.context.scene.frame_current_final
    if derived.moved_on_frame != frame:
        derived.moved_on_frame, derived.moved_from = frame, derived.pivot
        derived.moved_from_origin = np.subtract(derived.delta_location, derived.pivot)


def _start_stepping(obj: Object, clip: animation.Clip) -> Numbers:
    """Keys the old pivot just before a lone key. Blender's later keys copy these two's steps."""
    node = node_of(obj)
    curves = pivot_curves(clip)
    frames = animation.key_frames(curves)
    old = node.derived.pivot[:]
    if len(frames) != 1:
        return old
    turns = animation.key_frames(Motion(obj, clip).curves)
    is_just_moved = (
        clip.is_active and abs(frames[0] - clip.frame_of(node.derived.moved_on_frame)) < 0.01
    )
    keyed = animation.sample(curves, node.derived.pivot, frames)[0]
    if is_just_moved and len(turns) and turns[0] < frames[0] and np.allclose(keyed, old):
        old = node.derived.moved_from[:]
        node.origin = node.derived.moved_from_origin
    for curve in curves:
        if curve.keyframe_points[0].interpolation == "BEZIER":
            curve.keyframe_points[0].interpolation = "CONSTANT"
        key = curve.keyframe_points.insert(frames[0] - 1, old[curve.array_index])
        key.interpolation = "CONSTANT"
    node.derived.moved_on_frame = NEVER
    return old
