"""Changes the keys of a primitive so that its whole motion is multiplied by a matrix.

A channel that only needs scaling and offsetting keeps its keys and handles. One that comes to
depend on other channels is keyed anew from samples.
"""

from functools import partial
from typing import Any

import numpy as np
from mathutils import Euler

from ..core import matrices, rotations, sampling
from ..core.arrays import Array
from ..core.decomposition import decompose
from ..model import animation, pose
from ..model.node import node_of
from ..model.part_motion import PartMotion
from ..model.parts import read_part
from ..model.primitive import NodePrimitive
from . import keys

_TOLERANCE = 1e-3  # Units or radians. A finer one makes more keys than anybody could edit.
_EXACT = 1e-5


def motions(primitive: NodePrimitive) -> list[PartMotion]:
    """Those with any keys or drivers."""
    obj: Any = primitive.id_data
    if not obj.animation_data:
        return []
    part = read_part(primitive, node_of(obj).primitives[:].index(primitive))
    found = (PartMotion(obj, clip, part) for clip in animation.clips(obj) or [None])
    return [motion for motion in found if motion.curves or motion.drivers]


def is_possible(found: list[PartMotion], change: Array) -> bool:
    """For the `motions` of an animated primitive."""
    motion = found[0]
    has_plain_keys = all(
        curve.keyframe_points and all(m.type == "CYCLES" for m in curve.modifiers)
        for curve in motion.curves
    )
    if len(found) > 1 or motion.drivers or motion.order != "TRS" or not has_plain_keys:
        return False
    turned = decompose(_turned(motion, change, motion.frames()))
    return not (motion.clip.is_additive or turned.is_sheared.any())


def shift(motion: PartMotion, change: Array) -> None:
    frames, values, jumps = sampling.follow(
        partial(_channels, motion, change), motion.frames(), _TOLERANCE
    )
    paths = list(motion.by_path)[:3]
    olds = [motion.at(path, frames) for path in paths]
    clip = keys.made_private(motion.clip)
    now = np.array([frames[0] if clip.current_frame() is None else clip.current_frame()])
    for path, old, new in zip(paths, olds, np.hsplit(values, 3), strict=True):
        lines = np.array(list(map(_line_through, old.T, new.T)))
        if np.isfinite(lines).all():
            keys.map_keys(motion.block, path, *lines.T)
        else:
            keys.write_track(clip.holder, keys.Track(path, frames, new, jumps), "Primitives")
        motion.block.path_resolve(path)[:] = animation.sample(clip.playing(path), new[0], now)[0]


def _turned(motion: PartMotion, change: Array, frames: Array) -> Array:
    return matrices.affine(change[:3, :3] @ rotations.euler(motion.at(motion.turn, frames)))


def _channels(motion: PartMotion, change: Array, frames: Array) -> Array:
    """Rows of the new location, rotation and scale. The pivot stays as it is."""
    location, angles, scale, pivot = (motion.at(path, frames) for path in motion.by_path)
    _, turns, stretch, _ = decompose(_turned(motion, change, frames))
    eulers = [Euler(angles[0])]
    for turn in turns:
        eulers.append(pose.as_matrix(turn).to_euler("XYZ", eulers[-1]))
    moved = matrices.points(change, location + pivot) - pivot
    return np.hstack([moved, np.array(eulers[1:]), scale * stretch])


def _line_through(old: Array, new: Array) -> tuple[float, float]:
    """The factor and offset that take every old value to its new one, or NaN."""
    factor = np.polyfit(old, new, 1)[0] if np.ptp(old) > _EXACT else 1.0
    offsets = new - factor * old
    return factor, offsets.mean() if np.ptp(offsets) < _EXACT * max(1, *np.abs(new)) else np.nan
