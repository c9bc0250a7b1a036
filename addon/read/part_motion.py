"""The keys and drivers of one primitive."""

from typing import Any

from bpy.types import Object

from ..core import matrices
from ..core import rotations
from ..core.arrays import Array
from . import animation
from . import meshes
from .animation import Clip
from .motion import Channels
from .parts import PRIMITIVES, Part

TRANSFORM = ("location", "rotation", "scale", "pivot")
COLOR = ("color",)


class PartMotion(Channels):
    """A primitive's matrix as a function of a clip's time."""

    def __init__(self, obj: Object, clip: Clip | None, part: Part) -> None:
        super().__init__(obj, clip, paths_of(part, TRANSFORM))
        self.order = part.order
        self.turn = list(self.by_path)[1]

    def compose(self, location: Array, angles: Array, scale: Array, pivot: Array) -> Array:
        turn = rotations.euler(angles)
        return matrices.compose(location, turn, scale, pivot=pivot, order=self.order)

    def matrices(self, frames: Array) -> Array:
        return self.compose(*(self.at(path, frames) for path in self.by_path))


def paths_of(part: Part, names: tuple[str, ...]) -> list[str]:
    return [f"{PRIMITIVES}{part.index}].{name}" for name in names]


def fingerprint(obj: Object, part: Part, names: tuple[str, ...]) -> str:
    """Empty if none of these properties is animated."""
    clips = animation.clips(obj)
    found = [Channels(obj, clip, paths_of(part, names)) for clip in clips or [None]]
    if not any(each.curves or each.drivers for each in found):
        return ""
    return meshes.digest([each.fingerprint() for each in found], animation.layering(obj))


def is_posed(obj: Object, part: Part, names: tuple[str, ...]) -> bool:
    return Channels(obj, animation.clips(obj)[-1], paths_of(part, names)).is_posed()


def drop_pose_that_is_keyed(obj: Object) -> None:
    """A script that keys other frames leaves its last value behind. That is not a pose."""
    clip = animation.clips(obj)[-1]
    if (frame := clip.current_frame()) is not None:
        for curve in (curve for curve in clip.playing(PRIMITIVES) if curve.is_valid):
            values: Any = obj.path_resolve(curve.data_path)
            if any(key.co.y == values[curve.array_index] for key in curve.keyframe_points):
                values[curve.array_index] = curve.evaluate(frame)
