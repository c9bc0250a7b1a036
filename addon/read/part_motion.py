"""The keys and drivers of one primitive."""

from bpy.types import Object

from ..core import matrices, rotations
from ..core.arrays import Array, digest
from . import animation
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
    clips: list[Clip | None] = [*animation.clips(obj)]
    found = [Channels(obj, clip, paths_of(part, names)) for clip in clips or [None]]
    if not any(each.curves or each.drivers for each in found):
        return ""
    return digest([each.fingerprint() for each in found], animation.layering(obj))


def is_posed(obj: Object, part: Part, names: tuple[str, ...]) -> bool:
    return Channels(obj, animation.clips(obj)[-1], paths_of(part, names)).is_posed()
