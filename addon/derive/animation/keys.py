"""Writing F-curves, and carrying animation from one place to another."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple, cast

import bpy
import numpy as np
from bpy.types import ID, Action, AnimData, FCurve, NlaStrip, NlaTrack, Object

from ... import compat
from ...core.arrays import Array
from ...core.sampling import Samples
from ...read import animation
from ...read.animation import DERIVED_GROUP, Clip
from ...read.lookup import column
from ..copying import copy_settings

if TYPE_CHECKING:
    from bpy.types import ActionChannelbag

Assign = Callable[[AnimData | NlaStrip, Clip], None]
_CONSTANT, _LINEAR = 0, 1  # Interpolations.
_GENERATED = 5  # The type of key that Blender draws small and dim.
_KEY_FIELDS = (
    *((name, 1, np.intc) for name in ("handle_left_type", "handle_right_type", "type")),
    *((name, 1, np.intc) for name in ("interpolation", "easing")),
    *((name, 2, np.float32) for name in ("co", "handle_left", "handle_right")),
    *((name, 1, np.float32) for name in ("back", "amplitude", "period")),
)


class Channel(NamedTuple):
    path: str
    array_index: int


def channels(path: str, count: int) -> list[Channel]:
    return [Channel(path, index) for index in range(count)]


def write_samples(
    holder: "ActionChannelbag", targets: list[Channel], samples: Samples, group: str = DERIVED_GROUP
) -> None:
    """A column for each channel, joined by straight lines. We derive over no curve but our own."""
    frames, values, jumps = samples
    for (path, index), each in zip(targets, values.T, strict=True):
        curve = holder.fcurves.find(path, index=index)
        curve = curve or compat.new_curve(holder, path, index, group)
        if group == DERIVED_GROUP and not animation.is_derived(curve):
            continue
        clear(curve)
        keys = curve.keyframe_points
        keys.add(len(each))
        keys.foreach_set("co", np.column_stack([frames, each]).astype(np.float32).ravel())
        keys.foreach_set("interpolation", np.where(jumps, _CONSTANT, _LINEAR).astype(np.intc))
        if group == DERIVED_GROUP and curve.group:
            keys.foreach_set("type", np.full(len(each), _GENERATED, np.intc))
            curve.lock = curve.hide = curve.group.lock = True
            curve.select = curve.group.select = False
        curve.update()
    holder.id_data.update_tag()


def remove_derived(clip: Clip, *prefixes: str) -> None:
    for curve in filter(animation.is_derived, clip.curves(*prefixes)):
        clip.holder.fcurves.remove(curve)


def clear(curve: FCurve) -> None:
    curve.extrapolation = "CONSTANT"
    curve.keyframe_points.clear()
    for modifier in curve.modifiers[:]:
        curve.modifiers.remove(modifier)


def copy_curve(source: FCurve, holder: "ActionChannelbag", path: str) -> None:
    """Unless the channel has a curve already."""
    if not holder.fcurves.find(path, index=source.array_index):
        group = source.group.name if source.group else "Primitives"
        _copy_keys(source, compat.new_curve(holder, path, source.array_index, group))


def copy_driver(source: FCurve, block: ID, path: str, index: int | None = None) -> FCurve:
    copy = data_for(block).drivers.from_existing(src_driver=source)
    copy.data_path, copy.array_index = path, source.array_index if index is None else index
    return copy


def data_for(block: ID) -> AnimData:
    return animation.data_of(block) or cast(AnimData, block.animation_data_create())


def own_clip(block: ID) -> Clip:
    """The block's active action, made for it if there is none and copied if it is shared."""
    data = data_for(block)
    if not compat.curve_holder(data):
        compat.assign_action(data, compat.new_action(f"{block.name}Action", block.id_type))
    return made_private(Clip(data))


def made_private(clip: Clip) -> Clip:
    if clip.action.library or sharers(clip):
        swap_action(clip.user.id_data, clip.action, clip.action.copy())
    return clip


def swap_action(block: ID, old: ID, new: Action) -> bool:
    """For an action and its copy. False if the block does not play the old one."""
    users = [clip.user for clip in animation.clips(block) if clip.action == old]
    for user in users:
        compat.assign_action(user, new, compat.slot_of(user))
    return bool(users)


def sharers(clip: Clip, users: Callable[[], dict[ID, set[ID]]] | None = None) -> list[ID]:
    """The other data-blocks that play the same curves. `users` gives a ready `user_map`."""
    action, owner = clip.action, clip.user.id_data
    if action.users - action.use_fake_user <= 1:
        return []
    if slot := compat.slot_of(clip.user):
        return [user for user in slot.users() if user != owner]
    found = users() if users else bpy.data.user_map(subset=[action])
    return [user for user in found.get(action, ()) if user != owner]


def share_action(user: AnimData | NlaStrip, clip: Clip) -> None:
    compat.assign_action(user, clip.action, compat.slot_of(clip.user))


def copy_stack(source: ID, target: ID, assign: Assign = share_action) -> None:
    """Gives `target` the same NLA stack. `assign(user, clip)` sets each of its actions."""
    old, new = data_for(source), data_for(target)
    copy_tracks(source, target, assign)
    for name in animation.STACK_SETTINGS:
        setattr(new, name, getattr(old, name))
    if old.action and not old.use_tweak_mode:
        assign(new, Clip(old))


def copy_tracks(source: ID, target: ID, assign: Assign) -> None:
    for track in data_for(source).nla_tracks:
        copy = data_for(target).nla_tracks.new()
        copy_settings(track, copy)
        for strip in (strip for strip in track.strips if strip.action):
            _copy_strip(strip, copy, assign)


def copy_animation(source: ID, target: ID) -> None:
    """The same actions, and copies of the drivers. Those that read the source read the target."""
    if animation.data_of(source):
        copy_stack(source, target)
    for driver in animation.drivers(source):
        for read in animation.targets(copy_driver(driver, target, driver.data_path)):
            read.id = target if read.id == source else read.id


def replay(*blocks: ID | None) -> None:
    """Blender does not bring a block up to the current frame when it comes back into use."""
    for data in (animation.data_of(block) for block in blocks if block and not block.library):
        if data:
            data.action_influence = data.action_influence


def shift_keys(obj: Object, path: str, offset: Array) -> None:
    """Adds to a property's keys, in every clip that does not itself only add."""
    for clip in animation.distinct_clips(obj):
        if clip.curves(path) and not clip.is_additive:
            for curve in made_private(clip).curves(path):
                for name in ("co", "handle_left", "handle_right"):
                    values = column(curve.keyframe_points, name, 2)
                    values[:, 1] += offset[curve.array_index]
                    curve.keyframe_points.foreach_set(name, values.ravel())
            clip.action.update_tag()


def _copy_keys(source: FCurve, target: FCurve) -> None:
    target.extrapolation, target.mute = source.extrapolation, source.mute
    target.keyframe_points.clear()
    target.keyframe_points.add(len(source.keyframe_points))
    for name, width, dtype in _KEY_FIELDS:
        values = column(source.keyframe_points, name, width, dtype)
        target.keyframe_points.foreach_set(name, values.ravel())
    for modifier in source.modifiers:
        copy_settings(modifier, target.modifiers.new(modifier.type))


def _copy_strip(strip: NlaStrip, track: NlaTrack, assign: Assign) -> None:
    placeholder = compat.new_action("Placeholder", track.id_data.id_type)
    copy = track.strips.new(strip.name, int(np.ceil(strip.frame_start)), placeholder)
    assign(copy, Clip(strip))
    bpy.data.actions.remove(placeholder, do_unlink=False)
    copy.use_sync_length = False
    copy.action_frame_end = strip.action_frame_end  # First, since the start may not pass it.
    for name in animation.STRIP_SETTINGS:
        setattr(copy, name, getattr(strip, name))
    for curve in strip.fcurves:
        if twin := copy.fcurves.find(curve.data_path):
            _copy_keys(curve, twin)
