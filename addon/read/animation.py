"""Reading the curves that animate a data-block, whether from its action or its NLA strips."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple, cast

import bpy
import numpy as np
from bpy.types import ID, Action, AnimData, Driver, FCurve, NlaStrip

from .. import compat
from ..core.arrays import Array, Values, digest
from .lookup import column
from .rna import settings

if TYPE_CHECKING:
    from bpy.types import ActionChannelbag

DERIVED_GROUP = "Scene Node (Derived)"  # Every curve that we make is in it.
STACK_SETTINGS = ("action_blend_type", "action_extrapolation", "action_influence", "use_nla")
# In an order that they can be set in.
STRIP_SETTINGS = (
    *("action_frame_start", "action_frame_end", "scale", "repeat", "frame_start_ui"),
    *("blend_type", "extrapolation", "blend_in", "blend_out", "use_reverse", "mute"),
    *("use_animated_influence", "use_animated_time"),
)
_LAST_PLAIN_INTERPOLATION = 2  # Bézier. The ones after it have settings of their own.


class Clip(NamedTuple):
    """One action, as one data-block uses it."""

    user: AnimData | NlaStrip

    @property
    def action(self) -> Action:
        return cast(Action, self.user.action)

    @property
    def holder(self) -> "ActionChannelbag":
        """For a clip that is known to have curves."""
        return cast("ActionChannelbag", compat.curve_holder(self.user))

    @property
    def is_active(self) -> bool:
        return isinstance(self.user, AnimData)

    @property
    def is_additive(self) -> bool:
        user = self.user
        blend = user.action_blend_type if isinstance(user, AnimData) else user.blend_type
        return blend != "REPLACE"

    def frame_of(self, scene_frame: float) -> float:
        """For the active action. The two differ while it is a strip that is being tweaked."""
        return cast(AnimData, self.user).nla_tweak_strip_time_to_scene(scene_frame, invert=True)

    def current_frame(self) -> float | None:
        """None for a strip, whose time only Blender knows."""
        return self.frame_of(bpy.context.scene.frame_current_final) if self.is_active else None

    def curves(self, *prefixes: str) -> list[FCurve]:
        """Those whose path starts with one of the prefixes, or all of them."""
        holder = compat.curve_holder(self.user)
        found = holder.fcurves if holder else ()
        return [curve for curve in found if curve.data_path.startswith(prefixes or "")]

    def playing(self, *prefixes: str) -> list[FCurve]:
        return [curve for curve in self.curves(*prefixes) if is_playing(curve)]


def is_derived(curve: FCurve) -> bool:
    return curve.group is not None and curve.group.name == DERIVED_GROUP


def is_playing(curve: FCurve) -> bool:
    return not (curve.mute or curve.is_empty or (curve.group and curve.group.mute))


def data_of(block: ID) -> AnimData | None:
    return getattr(block, "animation_data", None)


def strips(data: AnimData) -> Iterator[NlaStrip]:
    waiting = [strip for track in data.nla_tracks for strip in track.strips]
    for strip in waiting:
        waiting.extend(strip.strips)  # Those inside a meta strip.
        yield strip


def clips(block: ID) -> list[Clip]:
    """From the bottom of the stack up, so the active action is last."""
    data = data_of(block)
    users: list[AnimData | NlaStrip] = [*strips(data), data] if data else []
    return [Clip(user) for user in users if user.action]


def distinct_clips(block: ID) -> list[Clip]:
    """One for each set of curves, since an action can be both active and in strips."""
    return list({clip.holder: clip for clip in clips(block)}.values())


def layering(block: ID) -> list[object]:
    """How the clips are laid out in time and blended."""
    if not (data := data_of(block)):
        return []
    found: list[object] = [[getattr(data, name) for name in STACK_SETTINGS], data.use_tweak_mode]
    found += [(track.mute, track.is_solo) for track in data.nla_tracks]
    for strip in strips(data):
        found += [[getattr(strip, name) for name in STRIP_SETTINGS], fingerprint(strip.fcurves[:])]
    return found


def drivers(block: ID, *prefixes: str) -> list[FCurve]:
    data = data_of(block)
    return [c for c in data.drivers if c.data_path.startswith(prefixes or "")] if data else []


def driver_of(curve: FCurve) -> Driver:
    return cast(Driver, curve.driver)


def targets(curve: FCurve) -> "list[bpy.types.DriverTarget]":
    """What a driver reads."""
    return [target for variable in driver_of(curve).variables for target in variable.targets]


def is_broken(curve: FCurve) -> bool:
    """For a driver. One that is still being made has no target yet."""
    variables = (v for v in driver_of(curve).variables if v.type != "CONTEXT_PROP")
    return not driver_of(curve).is_valid or not all(t.id for v in variables for t in v.targets)


def contents(block: ID) -> str:
    """A hash of a block's keys and drivers that is the same after the file is opened again."""
    parts: list[object] = [(c.data_path, driver_of(c).expression) for c in drivers(block)]
    for curve in (curve for clip in clips(block) for curve in clip.curves()):
        parts += [curve.data_path, curve.mute, len(curve.modifiers)]
        parts.append(column(curve.keyframe_points, "co", 2))
    return digest(*parts)


def is_keyed(block: ID, *prefixes: str) -> bool:
    return any(clip.playing(*prefixes) for clip in clips(block))


def is_animated(block: ID, *prefixes: str) -> bool:
    return is_keyed(block, *prefixes) or bool(drivers(block, *prefixes))


def leaves_one(block: ID, path: str, index: int) -> bool:
    """Whether a channel's keys or driver may take it away from 1."""
    curves = (curve for clip in clips(block) for curve in clip.playing(path))
    keys = (key for curve in curves if curve.array_index == index for key in curve.keyframe_points)
    is_driven = any(curve.array_index == index for curve in drivers(block, path))
    return is_driven or any(key.co.y != 1 for key in keys)


def key_frames(curves: list[FCurve]) -> Array:
    frames = [column(c.keyframe_points, "co", 2)[:, 0] for c in curves]
    frames += [column(c.sampled_points, "co", 2)[:, 0] for c in curves if not c.keyframe_points]
    return np.unique(np.concatenate([np.empty(0), *frames]))


def sample(curves: list[FCurve], still: Values, frames: Array) -> Array:
    """(frame, channel) values of one property. Channels with no curve keep their `still` value."""
    values = np.tile(np.asarray(still, dtype=np.float64), (len(frames), 1))
    for curve in curves:
        values[:, curve.array_index] = list(map(curve.evaluate, frames.tolist()))
    return values


def fingerprint(curves: list[FCurve]) -> str:
    parts: list[object] = []
    for curve in curves:
        keys = curve.keyframe_points
        parts += [curve.data_path, curve.array_index, curve.extrapolation]
        parts += [column(keys, name, 2) for name in ("co", "handle_left", "handle_right")]
        kinds = column(keys, "interpolation", dtype=np.intc)
        parts += [kinds, *map(settings, curve.modifiers[:])]
        if curve.driver:
            parts.append(_driver_settings(curve.driver))
        if not keys:
            parts.append(column(curve.sampled_points, "co", 2))
        elif kinds.max() > _LAST_PLAIN_INTERPOLATION:
            parts += [(key.easing, key.back, key.amplitude, key.period) for key in keys]
    return digest(*parts)


def _driver_settings(driver: Driver) -> list[object]:
    """Targets go by UID, since a new object can take the name of a deleted one."""
    own = driver.use_self and driver.id_data.session_uid
    found: list[object] = [driver.type, driver.expression, own]
    for variable in driver.variables:
        found += [variable.name, variable.type]
        found += [(t.id and t.id.session_uid, settings(t)) for t in variable.targets]
    return found
