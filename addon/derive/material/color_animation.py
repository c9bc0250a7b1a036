"""What a primitive's animation does to its material: its colour, and its box mapping's size."""

from functools import partial

import numpy as np
from bpy.types import Material, Object

from ...core.arrays import Array
from ...read import animation, part_motion
from ...read.parts import Part
from ..animation.mirror import Mirror
from . import layer_nodes
from .color_inputs import Place
from .color_variants import Animator

_ALPHA = 3
_TOLERANCE = 2e-3


def animator(obj: Object, part: Part) -> Animator | None:
    names = ("color", "scale") if part.is_box_mapped else ("color",)
    if not (fingerprint := part_motion.fingerprint(obj, part, names)):
        return None
    fades = animation.leaves_one(obj, part_motion.paths_of(part, names)[0], _ALPHA)
    size = repr(part.scale) if part.is_box_mapped else ""
    return Animator(fingerprint + size, fades, partial(_animate, obj, part))


def _animate(obj: Object, part: Part, material: Material, places: list[Place]) -> None:
    color, scale = part_motion.paths_of(part, ("color", "scale"))
    feeds = [(place.owner.id_data, place.path, color, place.tinted) for place in places]
    for socket, axes in layer_nodes.stretch_inputs(material):
        path = socket.path_from_id("default_value")
        feeds.append((socket.id_data, path, scale, partial(_stretch, part, axes)))
    for block in dict.fromkeys(feed[0] for feed in feeds):
        # The copy already follows its source's surface, and must go on doing so.
        follower = Mirror(obj, block, material, replaces=False)
        for _, path, source, convert in (feed for feed in feeds if feed[0] == block):
            follower.follow(path, [source], convert, tolerance=_TOLERANCE)
        follower.finish()


def _stretch(part: Part, axes: list[int], scales: Array) -> Array:
    return (scales / np.array(part.box_size))[:, axes]
