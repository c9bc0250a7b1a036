"""A primitive's animated colour, as the animation of its material."""

from functools import partial

from bpy.types import Material, Object

from ..core import sampling
from ..model import animation, part_motion
from ..model.animation import Clip
from ..model.motion import Channels
from ..model.part_motion import COLOR
from ..model.parts import Part
from . import keys, relays, tints
from .shader_tree import Place

_ALPHA = 3


def animator(obj: Object, part: Part) -> tints.Animator | None:
    if not (fingerprint := part_motion.fingerprint(obj, part, COLOR)):
        return None
    (path,) = part_motion.paths_of(part, COLOR)
    fades = animation.leaves_one(obj, path, _ALPHA)
    return tints.Animator(fingerprint, fades, partial(_animate, obj, path))


def _animate(obj: Object, path: str, material: Material, places: list[Place]) -> None:
    for block in dict.fromkeys(place.owner.id_data for place in places):
        own = [place for place in places if place.owner.id_data == block]
        relay = relays.Relay(obj, block, material)
        for place in own:
            relay.follow(place.path, [path], place.tinted)
        if animation.is_keyed(obj, path):
            keys.mirror(obj, block, partial(_tracks, obj, path, own))


def _tracks(obj: Object, path: str, places: list[Place], clip: Clip) -> list[keys.Track]:
    source = Channels(obj, clip, [path])
    if not source.curves:
        return []
    frames, colors, jumps = sampling.follow(partial(source.at, path), source.frames(), 2e-3)
    return [keys.Track(place.path, frames, place.tinted(colors), jumps) for place in places]
