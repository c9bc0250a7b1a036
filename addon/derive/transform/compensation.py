"""The `delta_location` curves that keep a node from jumping while its pivot moves."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import cached_property
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core import pivoting
from ...core import sampling
from ...core.arrays import Array
from ...core.arrays import floats
from ...core.arrays import unit
from ...read import animation
from ...read import ground
from ...read import parts
from ...read.animation import Clip
from ...read.meshes import digest
from ...read.motion import GROUND, PIVOT, Channels, Motion
from ...properties.node import is_node, node_of
from ..animation import keys
from .. import progress
from . import deltas

DELTA = "delta_location"
_TOLERANCE = 2e-4  # Of the node's size.


class Path(Motion):
    """Where one clip takes the object's origin."""

    def __init__(self, obj: Object, clip: Clip | None) -> None:
        self.node = node_of(obj)
        self.rolls = self.node.roll_on_ground
        self.rest = floats(self.node.derived.pivot)
        super().__init__(obj, clip, *(("location", GROUND) if self.rolls else (PIVOT,)))

    def now(self, path: str) -> Array:
        return self.rest if path == PIVOT else super().now(path)

    def ingredients(self) -> list[Any]:
        node, obj = self.node, self.block
        shape = self.rolls and (node.ground_normal[:], node.derived.shape)
        fixed = (node.origin[:], node.derived.pivot[:], node.pivot_rotation[:], obj.delta_scale[:])
        return [*self.fingerprint(), fixed, obj.rotation_mode, shape]

    def samples(self) -> sampling.Samples:
        corners = np.vstack([self._points, self.rest])
        size = np.ptp(corners, axis=0).max() * np.abs(self.poses(self.frames())[:, -3:]).max()
        with progress.shown(sampling.HALVINGS + 1) as step:

            def deltas(frames: Array) -> Array:
                step()
                return self.deltas(frames)

            return sampling.follow(deltas, self.frames(), _TOLERANCE * (size or 1))

    def deltas(self, frames: Array) -> Array:
        poses = self.poses(frames)
        start = floats(self.node.origin) + self.rest
        if self.rolls:
            heights, rolled = self.at(GROUND, frames)[:, 0], self._rolled(poses)
            rolled -= rolled[np.searchsorted(frames, self.first_key())]
            return self._grounded(start + rolled, poses, self.at("location", frames), heights)
        linear, first = self.linear(poses), self.at(PIVOT, frames[:1])[0]
        start += first - self.rest + linear[0] @ (self.rest - first)
        between = self.at(PIVOT, (frames[1:] + frames[:-1]) / 2)
        return start + pivoting.travel(linear, between, self.rest)

    def posed(self, keyed_delta: Array, keyed_pose: Array) -> Array:
        """The delta after the user has turned or scaled the node away from its keys."""
        poses = np.vstack([keyed_pose, self.pose_now()])
        if not self.rolls:
            pivot = floats(self.node.pivot)
            return keyed_delta + pivoting.travel(self.linear(poses), pivot, self.rest)[1]
        delta = keyed_delta + self._rolled(poses)[1:]
        return self._grounded(delta, poses[1:], self.now("location"), self.now(GROUND))[0]

    @cached_property
    def _points(self) -> Array:
        points = (
            ground.hull(self.block) if self.rolls else parts.points(parts.rest_parts(self.block))
        )
        return points if len(points) else self.rest[None]

    def _rolled(self, poses: Array) -> Array:
        return pivoting.roll(
            poses, self.linear, self._points, unit(self.node.ground_normal), self.rest
        )

    def _grounded(self, deltas: Array, poses: Array, locations: Array, heights: Array) -> Array:
        up = unit(self.node.ground_normal)
        wanted = heights + pivoting.clearance(self.linear(poses), self._points, up, self.rest)
        return deltas + np.outer(wanted - (deltas + locations) @ up, up)


def write(obj: Object, *, keep_pose: bool) -> None:
    """With `keep_pose`, what the user has posed and not keyed stays as it is."""
    derived = node_of(obj).derived
    paths = [Path(obj, clip) for clip in animation.clips(obj)] if derived.pivot_moves else []
    if _fingerprint(paths) != derived.curves:
        with _pose_kept(obj) if keep_pose else nullcontext():
            _bake(obj, paths)
        paths = [Path(obj, path.clip) for path in paths]  # A shared action may have been copied.
        derived.curves = _fingerprint(paths)
    if derived.pivot_moves:
        _write_value(obj, paths)


def _fingerprint(paths: list[Path]) -> str:
    if not paths:
        return ""
    written = [[len(c.keyframe_points) for c in path.clip.curves(DELTA)] for path in paths]
    return digest([(path.ingredients(), path.clip.is_additive) for path in paths], written)


def _bake(obj: Object, paths: list[Path]) -> None:
    for clip in animation.clips(obj):
        is_wanted = any(path.clip == clip and path.curves for path in paths)
        if not is_wanted and _own_curves(clip):
            for curve in _own_curves(keys.made_private(clip)):
                clip.holder.fcurves.remove(curve)
    for number, path in enumerate(path for path in paths if path.curves):
        frames, values, jumps = path.samples()
        if number and path.clip.is_additive:
            values = values - path.node.origin - path.rest  # A lower clip supplies these.
        _part_from_those_who_disagree(path)
        keys.write_track(path.clip.holder, keys.Track(DELTA, frames, values, jumps))


def _own_curves(clip: Clip) -> list[Any]:
    return [c for c in clip.curves(DELTA) if c.group and c.group.name == keys.DERIVED_GROUP]


def _part_from_those_who_disagree(path: Path) -> None:
    sharers, shared = keys.sharers(path.clip), path.clip.action
    allies = [other for other in sharers if not other.library and not _disagrees(other, path)]
    if len(allies) < len(sharers):
        keys.made_private(path.clip)
        for clip in [c for ally in allies for c in animation.clips(ally) if c.action == shared]:
            keys.share_action(clip.user, path.clip)


def _disagrees(other: Any, path: Path) -> bool:
    """Whether another user of the action needs different curves in it."""
    if not (isinstance(other, Object) and is_node(other)):
        return True
    return Path(other, path.clip).ingredients() != path.ingredients()


def _write_value(obj: Object, paths: list[Path]) -> None:
    """Makes the pivot live while the user poses. Writing a curve would discard their pose."""
    moving = [path for path in paths if path.curves]
    if not moving:
        path = Path(obj, None)
        delta = path.posed(floats(path.node.origin) + path.rest, path.pose_now())
    elif (frame := moving[-1].clip.current_frame()) is not None and not moving[-1].clip.is_additive:
        path, frames = moving[-1], np.array([frame])
        keyed = animation.sample(path.clip.curves(DELTA), obj.delta_location, frames)[0]
        delta = path.posed(keyed, path.poses(frames)[0]) if path.is_posed() else keyed
    else:
        return
    deltas.assign(obj, DELTA, delta)


@contextmanager
def _pose_kept(obj: Object) -> Iterator[None]:
    """Changing a curve makes Blender play the whole action again, over any unkeyed pose."""
    clips = animation.clips(obj)
    if not clips or clips[-1].current_frame() is None:
        yield
        return
    paths = {curve.data_path for curve in clips[-1].playing() if curve.is_valid} - {DELTA}
    channels = Channels(obj, clips[-1], [path for path in paths if _is_vector(obj, path)])
    posed = {path: channels.now(path) for path in channels.by_path} if channels.is_posed() else {}
    yield
    if posed:
        bpy.context.view_layer.update()
        for path, values in posed.items():
            owner, _, name = path.rpartition(".")
            deltas.assign(obj.path_resolve(owner) if owner else obj, name, values)


def _is_vector(obj: Any, path: str) -> bool:
    try:
        return np.ndim(obj.path_resolve(path)) == 1 and not path.endswith("]")
    except ValueError:
        return False
