"""A node's rotation, scale and pivot through one clip of its animation."""

from math import ceil, floor

import bpy
import numpy as np
from bpy.types import ID, FCurve, Object

from ..core import matrices, rotations, sampling
from ..core.arrays import Array, floats
from ..properties.node import node_of
from . import animation, pose
from .animation import Clip

PIVOT = "scene_node.pivot"
GROUND = "scene_node.ground_height"
DELTA = "delta_location"


class Channels:
    """Some properties of a data-block as functions of a clip's time."""

    def __init__(self, block: ID, clip: Clip | None, paths: list[str]) -> None:
        self.block, self.clip = block, clip
        self.by_path: dict[str, list[FCurve]] = {path: [] for path in paths}
        self.drivers = [
            curve
            for curve in animation.drivers(block, *paths)
            if curve.data_path in self.by_path and not curve.mute
        ]
        overridden = {(curve.data_path, curve.array_index) for curve in self.drivers}
        for curve in clip.playing(*paths) if clip else ():
            path = curve.data_path
            if path in self.by_path and (path, curve.array_index) not in overridden:
                self.by_path[curve.data_path].append(curve)
        self.curves = [curve for curves in self.by_path.values() for curve in curves]

    def now(self, path: str) -> Array:
        """The property as it stands, keyed or not."""
        return np.atleast_1d(floats(self.block.path_resolve(path)))

    def at(self, path: str, frames: Array) -> Array:
        return animation.sample(self.by_path[path], self.now(path), frames)

    def frames(self) -> Array:
        """Where to start sampling. Curves that run on past their keys cover the scene's range."""
        keys = animation.key_frames(self.curves)
        limits = [*keys, *self._scene_range()]
        return sampling.starting_frames(keys, min(limits), max(limits))

    def first_key(self) -> Array:
        """An array of one frame. Without keys, any frame is as good as another."""
        return animation.key_frames(self.curves)[:1] if self.curves else np.zeros(1)

    def fingerprint(self, *, with_driven_values: bool = True) -> list[object]:
        curves = self.curves if with_driven_values else self.curves + self.drivers
        keyed = {(curve.data_path, curve.array_index) for curve in curves}
        still = [
            value
            for path in self.by_path
            for index, value in enumerate(self.now(path).tolist())
            if (path, index) not in keyed
        ]
        return [animation.fingerprint(self.curves + self.drivers), still, self._scene_range()]

    def is_posed(self) -> bool:
        """Whether a keyed value has been changed by hand, and not yet keyed."""
        frame = self.clip.current_frame() if self.clip else None
        return frame is not None and any(
            abs(self.now(c.data_path)[c.array_index] - (value := c.evaluate(frame)))
            > 1e-5 * max(1, abs(value))
            for c in self.curves
        )

    def _scene_range(self) -> tuple[int, ...]:
        runs_on = any(curve.modifiers or curve.extrapolation != "CONSTANT" for curve in self.curves)
        return frame_range() if runs_on else ()


class Motion(Channels):
    def __init__(self, obj: Object, clip: Clip | None, *others: str) -> None:
        self.obj = obj
        self.turn = pose.rotation_path(obj)
        super().__init__(obj, clip, [self.turn, "scale", *others])

    def poses(self, frames: Array) -> Array:
        """Rows of the rotation's channels, then the scale's."""
        return np.hstack([self.at(self.turn, frames), self.at("scale", frames)])

    def pose_now(self) -> Array:
        return np.concatenate([self.now(self.turn), self.now("scale")])

    def linear(self, poses: Array) -> Array:
        """M for each row of `poses`."""
        obj = self.obj
        rotation = rotations.from_channels(obj.rotation_mode, poses[..., :-3])
        tilt = rotations.euler(node_of(obj).derived.tilt)
        return matrices.node_linear(rotation, poses[..., -3:] * obj.delta_scale, tilt)


def frame_range() -> tuple[int, int]:
    """That of all scenes, with a frame to spare for motion blur."""
    ends = [
        frame * scene.render.frame_map_old / scene.render.frame_map_new  # Time Stretching.
        for scene in bpy.data.scenes
        for frame in (scene.frame_start - 1, scene.frame_end + 1)
    ]
    return floor(min(ends)), ceil(max(ends))


def first_motion(obj: Object, *others: str) -> Motion:
    """That of the first clip with any keys for it, else the node standing still."""
    motions = (Motion(obj, clip, *others) for clip in animation.clips(obj))
    return next((motion for motion in motions if motion.curves), None) or Motion(obj, None, *others)


def pivot_curves(clip: Clip) -> list[FCurve]:
    return [curve for curve in clip.playing(PIVOT) if curve.data_path == PIVOT]


def artists_deltas(obj: Object, path: str = DELTA) -> list[FCurve]:
    """The keys and drivers on a delta that are not ours."""
    keyed = [curve for clip in animation.distinct_clips(obj) for curve in clip.curves(path)]
    return [c for c in keyed if not animation.is_derived(c)] + animation.drivers(obj, path)
