"""Writing F-curves, and carrying animation from one place to another."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import FCurve

from ... import compat
from ...core.arrays import Array
from ...read import animation
from ...read.animation import Clip
from ...read.lookup import column
from ...read.rna import copy_settings

DERIVED_GROUP = "Scene Node (Derived)"
_CONSTANT, _LINEAR = 0, 1  # Interpolations.
_GENERATED = 5  # The type of key that Blender draws small and dim.
_KEY_FIELDS = (
    *((name, 1, np.intc) for name in ("handle_left_type", "handle_right_type", "type")),
    *((name, 1, np.intc) for name in ("interpolation", "easing")),
    *((name, 2, np.float32) for name in ("co", "handle_left", "handle_right")),
    *((name, 1, np.float32) for name in ("back", "amplitude", "period")),
)


class Track(NamedTuple):
    """Samples of one property, joined by straight lines."""

    path: str
    frames: Array
    values: Array  # (frame, channel)
    jumps: Array | None = None  # True where a value holds until the next frame.


def write_track(holder: Any, track: Track, group: str = DERIVED_GROUP) -> None:
    jumps = np.zeros(len(track.frames), bool) if track.jumps is None else track.jumps
    for index, values in enumerate(track.values.T):
        curve = holder.fcurves.find(track.path, index=index)
        curve = curve or compat.new_curve(holder, track.path, index, group)
        clear(curve)
        keys = curve.keyframe_points
        keys.add(len(values))
        keys.foreach_set("co", np.column_stack([track.frames, values]).astype(np.float32).ravel())
        keys.foreach_set("interpolation", np.where(jumps, _CONSTANT, _LINEAR).astype(np.intc))
        if group == DERIVED_GROUP:
            keys.foreach_set("type", np.full(len(values), _GENERATED, np.intc))
            curve.lock = curve.hide = curve.group.lock = True
            curve.select = curve.group.select = False
        curve.update()
    holder.id_data.update_tag()


def clear(curve: FCurve) -> None:
    curve.extrapolation = "CONSTANT"
    curve.keyframe_points.clear()
    for modifier in curve.modifiers[:]:
        curve.modifiers.remove(modifier)


def copy_curve(source: FCurve, holder: Any, path: str) -> FCurve:
    group = source.group.name if source.group else "Primitives"
    target = compat.new_curve(holder, path, source.array_index, group)
    _copy_keys(source, target)
    return target


def _copy_keys(source: FCurve, target: FCurve) -> None:
    target.extrapolation, target.mute = source.extrapolation, source.mute
    target.keyframe_points.clear()
    target.keyframe_points.add(len(source.keyframe_points))
    for name, width, dtype in _KEY_FIELDS:
        values = column(source.keyframe_points, name, width, dtype)
        target.keyframe_points.foreach_set(name, values.ravel())
    for modifier in source.modifiers:
        copy_settings(modifier, target.modifiers.new(modifier.type))


def own_clip(block: Any) -> Clip:
    """The block's active action, made for it if there is none and copied if it is shared."""
    data = block.animation_data or block.animation_data_create()
    if not data.action or Clip(data).holder is None:
        compat.assign_action(data, compat.new_action(f"{block.name}Action", block.id_type))
    return made_private(Clip(data))


def made_private(clip: Clip) -> Clip:
    if clip.action.library or sharers(clip):
        compat.assign_action(clip.user, clip.action.copy(), compat.slot_of(clip.user))
    return clip


def sharers(clip: Clip) -> list[Any]:
    """The other data-blocks that play the same curves."""
    action, owner = clip.action, clip.user.id_data
    if action.users - action.use_fake_user <= 1:
        return []
    slot = compat.slot_of(clip.user)
    users = slot.users() if slot else bpy.data.user_map(subset=[action])[action]
    return [user for user in users if user != owner]


def copy_animation(source: Any, target: Any, assign: Callable[[Any, Clip], None]) -> None:
    """Gives `target` the same NLA stack. `assign(user, clip)` sets each of its actions."""
    old, new = source.animation_data, target.animation_data_create()
    for track in old.nla_tracks:
        copy = new.nla_tracks.new()
        copy_settings(track, copy)
        for strip in track.strips:
            if strip.action:
                _copy_strip(strip, copy, assign)
    for name in animation.STACK_SETTINGS:
        setattr(new, name, getattr(old, name))
    if old.action and not old.use_tweak_mode:
        assign(new, Clip(old))


def mirror(source: Any, target: Any, tracks_of: Callable[[Clip], list[Track]]) -> None:
    """Animates `target` in step with `source`, with a derived action for each of its clips."""
    if animation.clips(target):  # Its own stack stays, so only one clip can be followed.
        tracks = next(filter(None, map(tracks_of, animation.clips(source)[::-1])), [])
        for track in tracks:
            write_track(own_clip(target).holder, track)
        return

    def assign(user: Any, clip: Clip) -> None:
        compat.assign_action(
            user, compat.new_action(f"{clip.action.name} (Derived)", target.id_type)
        )
        for track in tracks_of(clip):
            write_track(Clip(user).holder, track)

    copy_animation(source, target, assign)


def replay(*blocks: Any) -> None:
    """Blender does not bring a block up to the current frame when it comes back into use."""
    for data in (block.animation_data for block in blocks if block and not block.library):
        if data:
            data.action_influence = data.action_influence


def clear_mirror(block: Any) -> None:
    """Removes the animation that `mirror` made, unless the user has added to it."""
    clips = animation.clips(block)
    if clips and not animation.drivers(block) and not any(clip.curves() for clip in clips):
        with discarding_actions(block):
            block.animation_data_clear()


@contextmanager
def discarding_actions(*blocks: Any) -> Iterator[None]:
    """Removes the derived actions that the body leaves unused."""
    actions = {clip.action for block in blocks if block for clip in animation.clips(block)}
    yield
    for action in actions:
        if not action.users and "(Derived)" in action.name:
            bpy.data.actions.remove(action)


def map_keys(block: Any, path: str, factor: Array, offset: Array) -> None:
    for holder in {made_private(c).holder for c in animation.clips(block) if c.curves(path)}:
        for curve in (c for c in holder.fcurves if c.data_path == path):
            for name in ("co", "handle_left", "handle_right"):
                values = column(curve.keyframe_points, name, 2)
                values[:, 1] *= factor[curve.array_index]
                values[:, 1] += offset[curve.array_index]
                curve.keyframe_points.foreach_set(name, values.ravel())
        holder.id_data.update_tag()


def share_action(user: Any, clip: Clip) -> None:
    compat.assign_action(user, clip.action, compat.slot_of(clip.user))


def move_paths(block: Any, rename: Callable[[str], str | None]) -> None:
    """Gives each curve and driver the path that `rename` returns, or deletes it for None."""
    for curve in animation.drivers(block):
        _move_path(block.animation_data.drivers, curve, rename)
    done = []
    for clip in animation.clips(block):
        if clip.holder not in done and any(
            rename(c.data_path) != c.data_path for c in clip.curves()
        ):
            done.append(made_private(clip).holder)
            for curve in clip.curves():
                _move_path(clip.holder.fcurves, curve, rename)
            clip.action.update_tag()


def merge_repeated_curves(clip: Clip, prefix: str) -> None:
    """Where a channel has several curves, the later ones' keys go into the first."""
    kept: dict[tuple[str, int], FCurve] = {}
    for curve in clip.curves(prefix):
        first = kept.setdefault((curve.data_path, curve.array_index), curve)
        if first != curve:
            for key in curve.keyframe_points:
                copy_settings(key, first.keyframe_points.insert(key.co.x, key.co.y))
            first.update()
            clip.holder.fcurves.remove(curve)


def _move_path(curves: Any, curve: FCurve, rename: Callable[[str], str | None]) -> None:
    path = rename(curve.data_path)
    if path is None:
        curves.remove(curve)
    elif path != curve.data_path:
        curve.data_path = path


def _copy_strip(strip: Any, track: Any, assign: Callable[[Any, Clip], None]) -> None:
    placeholder = compat.new_action("Placeholder", track.id_data.id_type)
    copy = track.strips.new(strip.name, int(np.ceil(strip.frame_start)), placeholder)
    assign(copy, Clip(strip))
    bpy.data.actions.remove(placeholder)
    copy.use_sync_length = False
    copy.action_frame_end = strip.action_frame_end  # First, since the start may not pass it.
    for name in animation.STRIP_SETTINGS:
        setattr(copy, name, getattr(strip, name))
    for curve in strip.fcurves:
        _copy_keys(curve, copy.fcurves.find(curve.data_path))
