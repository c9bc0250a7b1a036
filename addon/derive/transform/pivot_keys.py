"""What happens when a pivot gains its first key, or loses its last key or its driver."""

import bpy
import numpy as np
from bpy.types import Object

from ...core.arrays import floats
from ...properties.node import node_of
from ...read import animation
from ...read.motion import PIVOT, Channels, Motion, pivot_curves
from ..copying import assign
from ..run import Run


def follow(obj: Object, _run: Run) -> None:
    node = node_of(obj)
    derived = node.derived
    still = floats(derived.pivot) + derived.still_offset
    keyed = [clip for clip in animation.clips(obj) if pivot_curves(clip)]
    drivers = Channels(obj, None, [PIVOT]).drivers if obj.animation_data else []
    if broken := [curve.array_index for curve in drivers if animation.is_broken(curve)]:
        assign(node, "pivot", np.where(np.isin(range(3), broken), still, node.pivot))
    if keyed and not derived.pivot_is_keyed:
        _start_stepping(obj, keyed[-1], still)
    elif derived.pivot_is_keyed and not keyed:
        node.pivot = still  # Not whichever keyed value happened to be played last.
    elif not (keyed or drivers) and not np.allclose(node.pivot, still, rtol=1e-6, atol=1e-9):
        remember_move(obj, still)
    derived.store(pivot_is_keyed=bool(keyed), pivot_is_driven=bool(drivers))


def still_pivot(obj: Object) -> np.ndarray:
    """The pivot as it was last set by hand. A keyed or driven value is never an edit."""
    node = node_of(obj)
    still = floats(node.derived.pivot) + node.derived.still_offset
    if node.derived.pivot_is_keyed:
        return still
    pivot = floats(node.pivot)
    for curve in Channels(obj, None, [PIVOT]).drivers if node.derived.pivot_is_driven else ():
        pivot[curve.array_index] = still[curve.array_index]
    return pivot


def remember_move(obj: Object, old: np.ndarray) -> None:
    """In case the artist goes on to key the new pivot."""
    derived = node_of(obj).derived
    frame = bpy.context.scene.frame_current_final
    if derived.moved_on_frame != frame:
        derived.moved_on_frame, derived.moved_from = frame, old
        assign(derived, "moved_origin_by", (0, 0, 0))


def _start_stepping(obj: Object, clip: animation.Clip, old: np.ndarray) -> None:
    """Keys the old pivot just before a lone key. Blender's later keys copy these two's steps."""
    derived = node_of(obj).derived
    curves = pivot_curves(clip)
    frames = animation.key_frames(curves)
    if len(frames) != 1:
        return
    turns = animation.key_frames(Motion(obj, clip).curves)
    is_just_moved = clip.is_active and abs(frames[0] - clip.frame_of(derived.moved_on_frame)) < 0.01
    keyed = animation.sample(curves, old, frames)[0]
    offset = np.zeros(3)
    if is_just_moved and len(turns) and turns[0] < frames[0] and np.allclose(keyed, old):
        old, offset = floats(derived.moved_from), -floats(derived.moved_origin_by)
    assign(derived, "keyed_offset", offset)
    for curve in curves:
        if curve.keyframe_points[0].interpolation == "BEZIER":
            curve.keyframe_points[0].interpolation = "CONSTANT"
        key = curve.keyframe_points.insert(frames[0] - 1, old[curve.array_index])
        key.interpolation = "CONSTANT"
