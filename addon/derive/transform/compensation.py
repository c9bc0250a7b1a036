"""The `delta_location` curves that keep a node from jumping while its pivot moves."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import cached_property

import bpy
import numpy as np
from bpy.types import ID, Action, Object

from ...core import pivoting, sampling
from ...core.arrays import Array, digest, floats, unit
from ...properties.node import is_node, node_of
from ...read import animation, rna, seen_shape
from ...read.animation import Clip
from ...read.motion import DELTA, GROUND, PIVOT, Channels, Motion
from .. import progress
from ..animation import keys
from ..copying import assign
from ..run import Moment, Run

_TOLERANCE = 2e-4  # Of the node's size.


class Path(Motion):
    """Where one clip takes the object's origin."""

    def __init__(self, obj: Object, clip: Clip | None) -> None:
        self.node = node_of(obj)
        derived = self.node.derived
        self.rolls, self.rest = self.node.roll_on_ground, floats(derived.pivot)
        self.start = floats(derived.delta_location)
        if derived.pivot_is_keyed and not self.rolls:
            self.start = self.start + derived.keyed_offset
        super().__init__(obj, clip, *(("location", GROUND) if self.rolls else (PIVOT,)))

    def now(self, path: str) -> Array:
        derived = self.node.derived
        # A keyed pivot holds whichever value was played last.
        is_still = path == PIVOT and not derived.pivot_is_driven
        return self.rest + derived.still_offset if is_still else super().now(path)

    def ingredients(self) -> str:
        """Empty if the clip needs no curves."""
        node, obj = self.node, self.obj
        if not (self.clip and self.curves and node.derived.pivot_moves):
            return ""
        shape = self.rolls and (node.ground_normal[:], node.derived.shape)
        fixed = (self.start, self.rest, node.derived.tilt[:], obj.delta_scale[:], obj.rotation_mode)
        return digest(*self.fingerprint(), *fixed, shape, self.clip.is_additive)

    def samples(self) -> sampling.Samples:
        corners = np.vstack([self._points, self.rest if self.rolls else (0, 0, 0)])
        size = np.ptp(corners, axis=0).max() * np.abs(self.poses(self.frames())[:, -3:]).max()
        with progress.shown(sampling.HALVINGS + 1) as step:

            def deltas(frames: Array) -> Array:
                step()
                return self.deltas(frames)

            return sampling.follow(deltas, self.frames(), _TOLERANCE * (size or 1))

    def deltas(self, frames: Array) -> Array:
        poses = self.poses(frames)
        if self.rolls:
            heights, rolled = self.at(GROUND, frames)[:, 0], self._rolled(poses)
            rolled -= rolled[np.searchsorted(frames, self.first_key())]
            return self._grounded(self.start + rolled, poses, self.at("location", frames), heights)
        linear, first = self.linear(poses), self.at(PIVOT, frames[:1])[0]
        start = self.start + first - self.rest + linear[0] @ (self.rest - first)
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
        # Otherwise they only give the tolerance a scale, and the bounding box will do.
        points = seen_shape.hull(self.obj) if self.rolls else floats(self.obj.bound_box)
        return points if len(points) else self.rest[None]

    def _rolled(self, poses: Array) -> Array:
        return pivoting.roll(
            poses, self.linear, self._points, unit(self.node.ground_normal), self.rest
        )

    def _grounded(self, deltas: Array, poses: Array, locations: Array, heights: Array) -> Array:
        up = unit(self.node.ground_normal)
        wanted = heights + pivoting.clearance(self.linear(poses), self._points, up, self.rest)
        return deltas + np.outer(wanted - (deltas + locations) @ up, up)


def write(obj: Object, run: Run) -> None:
    derived = node_of(obj).derived
    if run.moment is Moment.MID_EDIT or not (derived.pivot_moves or obj.animation_data):
        return
    if _fingerprint(obj) != derived.curves:
        with _pose_kept(obj) if run.moment is Moment.EVALUATED else nullcontext():
            _bake(obj, run)
        derived.curves = _fingerprint(obj)
        if not derived.pivot_moves and not animation.is_animated(obj, DELTA):
            assign(obj, DELTA, derived.delta_location)
    if derived.pivot_moves:
        _write_value(obj)


def _fingerprint(obj: Object) -> str:
    """Of what the curves are made from, and of the curves themselves."""
    clips, moves = animation.clips(obj), node_of(obj).derived.pivot_moves
    written = [c for clip in clips for c in clip.curves(DELTA) if animation.is_derived(c)]
    wanted = [Path(obj, clip).ingredients() for clip in clips if moves]
    return digest(wanted, animation.fingerprint(written)) if written or any(wanted) else ""


def _bake(obj: Object, run: Run) -> None:
    is_lowest = True
    for clip in animation.distinct_clips(obj):
        ingredients = Path(obj, clip).ingredients()
        if not (ingredients or any(map(animation.is_derived, clip.curves(DELTA)))):
            continue
        _unshare_action(obj, clip, ingredients, run)
        if clip.holder not in run.baked and ingredients:
            path = Path(obj, clip)
            samples = path.samples()
            if clip.is_additive and not is_lowest:  # A lower clip supplies the start.
                samples = samples._replace(values=samples.values - path.start)
            keys.write_samples(clip.holder, keys.channels(DELTA, 3), samples)
        elif not ingredients:
            keys.remove_derived(clip, DELTA)
        if clip.action.users > 1:
            run.baked.add(clip.holder)
        is_lowest &= not ingredients


def _unshare_action(obj: Object, clip: Clip, ingredients: str, run: Run) -> None:
    """Those that need the same curves share an action. The most of them keep the one they have."""
    action = clip.action
    if action.users - action.use_fake_user <= 1 and not action.library:
        return
    if clip.holder not in run.actions:
        others = [_needs(other, action) for other in keys.sharers(clip, lambda: run.users)]
        needs = Counter([*others, ingredients])
        is_theirs = None in needs or action.library
        run.actions[clip.holder] = {None if is_theirs else needs.most_common(1)[0][0]: action}
    by_needs = run.actions[clip.holder]
    if ingredients not in by_needs:
        by_needs[ingredients] = action.copy()
    if by_needs[ingredients] != action:
        keys.swap_action(obj, action, by_needs[ingredients])


def _needs(user: ID, action: Action) -> str | None:
    """None for a user that is not ours to change."""
    if not (isinstance(user, Object) and is_node(user)) or user.library:
        return None
    clips = (clip for clip in animation.clips(user)[::-1] if clip.action == action)
    return next((Path(user, clip).ingredients() for clip in clips), None)


def _write_value(obj: Object) -> None:
    """Makes the pivot live while the artist poses. Writing a curve would discard their pose."""
    paths = (Path(obj, clip) for clip in reversed(animation.clips(obj)))
    path = next((path for path in paths if path.curves), None) or Path(obj, None)
    if not path.clip:
        delta = path.deltas(np.zeros(1))[0]
    elif (frame := path.clip.current_frame()) is not None and not path.clip.is_additive:
        frames = np.array([frame])
        keyed = animation.sample(path.clip.curves(DELTA), obj.delta_location, frames)[0]
        delta = path.posed(keyed, path.poses(frames)[0]) if path.is_posed() else keyed
    else:
        return
    assign(obj, DELTA, delta)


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
            assign(rna.resolve(obj, owner), name, values)


def _is_vector(obj: Object, path: str) -> bool:
    try:
        return np.ndim(rna.resolve(obj, path)) == 1 and not path.endswith("]")
    except ValueError:
        return False
