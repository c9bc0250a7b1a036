"""What a primitive's animation does to its material: its colour, and its box mapping's size."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from bpy.types import ID, Material, Object

from ...core.arrays import Array
from ...read import animation
from ...read import part_motion
from ...read.animation import Clip
from ...read.motion import Channels
from ...read.parts import Part
from ..animation import keys
from ..animation import mirror
from . import layer_nodes
from . import color_variants
from .color_inputs import Place

_ALPHA = 3


class _Feed(NamedTuple):
    block: ID
    path: str
    source: str  # The path of the primitive's property.
    convert: Callable[[Array], Array]


def animator(obj: Object, part: Part) -> color_variants.Animator | None:
    names = ("color", "scale") if part.is_box_mapped else ("color",)
    if not (fingerprint := part_motion.fingerprint(obj, part, names)):
        return None
    fades = animation.leaves_one(obj, part_motion.paths_of(part, names)[0], _ALPHA)
    size = repr(part.scale) if part.is_box_mapped else ""
    return color_variants.Animator(fingerprint + size, fades, partial(_animate, obj, part))


def _animate(obj: Object, part: Part, material: Material, places: list[Place]) -> None:
    color, scale = part_motion.paths_of(part, ("color", "scale"))
    feeds = [_Feed(place.owner.id_data, place.path, color, place.tinted) for place in places]
    for socket, axes in layer_nodes.stretch_inputs(material):
        path = socket.path_from_id("default_value")
        feeds.append(_Feed(socket.id_data, path, scale, partial(_stretch, part, axes)))
    for block in dict.fromkeys(feed.block for feed in feeds):
        own = [feed for feed in feeds if feed.block == block]
        relay = mirror.Relay(obj, block, material)
        for feed in own:
            relay.follow(feed.path, [feed.source], feed.convert)
        if animation.is_keyed(obj, *(feed.source for feed in own)):
            keys.mirror(obj, block, partial(_tracks, obj, own))


def _stretch(part: Part, axes: list[int], scales: Array) -> Array:
    return (scales / np.array(part.box_size))[:, axes]


def _tracks(obj: Object, feeds: list[_Feed], clip: Clip) -> list[keys.Track]:
    tracks = []
    for feed in feeds:
        if (source := Channels(obj, clip, [feed.source])).curves:
            frames, values, jumps = source.follow(feed.source, 2e-3)
            tracks.append(keys.Track(feed.path, frames, feed.convert(values), jumps))
    return tracks
