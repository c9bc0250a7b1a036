"""Reading the curves that animate a data-block, whether from its action or its NLA strips."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import ID, Action, AnimData, FCurve

from .. import compat
from ..core.arrays import Array
from .lookup import column
from .meshes import digest
from .rna import settings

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

    user: Any  # The animation data, or an NLA strip.

    @property
    def action(self) -> Action:
        return self.user.action

    @property
    def holder(self) -> Any:
        return compat.curve_holder(self.user.action, compat.slot_of(self.user))

    @property
    def is_active(self) -> bool:
        return isinstance(self.user, AnimData)

    @property
    def is_additive(self) -> bool:
        blend = self.user.action_blend_type if self.is_active else self.user.blend_type
        return blend != "REPLACE"

    def frame_of(self, scene_frame: float) -> float:
        """For the active action. The two differ while it is a strip that is being tweaked."""
        return self.user.nla_tweak_strip_time_to_scene(scene_frame, invert=True)

    def current_frame(self) -> float | None:
        """None for a strip, whose time only Blender knows."""
        return self.frame_of(bpy.context.scene.frame_current_final) if self.is_active else None

    def curves(self, *prefixes: str) -> list[FCurve]:
        """Those whose path starts with one of the prefixes, or all of them."""
        holder = self.holder
        return (
            [c for c in holder.fcurves if c.data_path.startswith(prefixes or "")] if holder else []
        )

    def playing(self, *prefixes: str) -> list[FCurve]:
        return [curve for curve in self.curves(*prefixes) if is_playing(curve)]


def is_playing(curve: FCurve) -> bool:
    return not (curve.mute or curve.is_empty or (curve.group and curve.group.mute))


def strips(data: Any) -> Iterator[Any]:
    waiting = [strip for track in data.nla_tracks for strip in track.strips]
    for strip in waiting:
        waiting.extend(strip.strips)  # Those inside a meta strip.
        yield strip


def clips(block: Any) -> list[Clip]:
    """From the bottom of the stack up, so the active action is last."""
    data = block.animation_data
    return [Clip(user) for user in (*strips(data), data) if user.action] if data else []


def layering(block: Any) -> list[Any]:
    """How the clips are laid out in time and blended."""
    data = block.animation_data
    found = [[getattr(data, name) for name in STACK_SETTINGS], data.use_tweak_mode]
    found += [(track.mute, track.is_solo) for track in data.nla_tracks]
    for strip in strips(data):
        found += [[getattr(strip, name) for name in STRIP_SETTINGS], fingerprint(strip.fcurves[:])]
    return found


def drivers(block: Any, *prefixes: str) -> list[FCurve]:
    data = block.animation_data
    return [c for c in data.drivers if c.data_path.startswith(prefixes or "")] if data else []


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
    frames = [column(c.keyframe_points or c.sampled_points, "co", 2)[:, 0] for c in curves]
    return np.unique(np.concatenate([np.empty(0), *frames]))


def sample(curves: list[FCurve], still: Any, frames: Array) -> Array:
    """(frame, channel) values of one property. Channels with no curve keep their `still` value."""
    values = np.tile(np.asarray(still, dtype=np.float64), (len(frames), 1))
    for curve in curves:
        values[:, curve.array_index] = list(map(curve.evaluate, frames.tolist()))
    return values


def fingerprint(curves: list[FCurve]) -> str:
    parts: list[Any] = []
    for curve in curves:
        keys = curve.keyframe_points
        parts += [curve.data_path, curve.array_index, curve.extrapolation]
        parts += [column(keys, name, 2) for name in ("co", "handle_left", "handle_right")]
        kinds = column(keys, "interpolation", dtype=np.intc)
        parts += [kinds, *map(settings, curve.modifiers)]
        if curve.driver:
            parts.append(_driver_settings(curve.driver))
        if not keys:
            parts.append(column(curve.sampled_points, "co", 2))
        elif kinds.max() > _LAST_PLAIN_INTERPOLATION:
            parts += [(key.easing, key.back, key.amplitude, key.period) for key in keys]
    return digest(*parts)


def _driver_settings(driver: Any) -> list[Any]:
    """Targets go by UID, since a new object can take the name of a deleted one."""
    found = [driver.type, driver.expression, driver.use_self and driver.id_data.session_uid]
    for variable in driver.variables:
        found += [variable.name, variable.type]
        found += [(t.id and t.id.session_uid, settings(t)) for t in variable.targets]
    return found
