"""Reading the curves that animate a data-block, whether from its action or its NLA strips."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from bpy.types import ID, Action, FCurve

from .. import compat
from ..core.arrays import Array
from .lookup import column
from .meshes import digest
from .rna import settings


class Clip(NamedTuple):
    """One action, as one data-block uses it."""

    user: Any  # The animation data, or an NLA strip.

    @property
    def action(self) -> Action:
        return self.user.action

    @property
    def holder(self) -> Any:
        return compat.curve_holder(self.user.action, compat.slot_of(self.user))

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
    data = block.animation_data
    return [Clip(user) for user in (data, *strips(data)) if user.action] if data else []


def drivers(block: Any, *prefixes: str) -> list[FCurve]:
    data = block.animation_data
    return [c for c in data.drivers if c.data_path.startswith(prefixes or "")] if data else []


def is_keyed(block: ID, *prefixes: str) -> bool:
    return any(clip.playing(*prefixes) for clip in clips(block))


def is_animated(block: ID, *prefixes: str) -> bool:
    return is_keyed(block, *prefixes) or bool(drivers(block, *prefixes))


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
        parts += [column(keys, name, dtype=np.int32) for name in ("interpolation", "easing")]
        parts += [column(keys, name) for name in ("back", "amplitude", "period")]
        parts += [column(curve.sampled_points, "co", 2), *map(settings, curve.modifiers)]
    return digest(*parts)
