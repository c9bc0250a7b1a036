"""Works out which mesh a node should have, and makes its materials."""

from itertools import compress
from math import prod
from typing import NamedTuple

from bpy.types import Material, Object

from ...read import animation
from ...read import part_motion
from ...read import pose
from ...read.materials import as_paint
from ...read.meshes import digest
from ...properties.node import node_of
from ...read.parts import PRIMITIVES, Part, at_rest, local_matrices
from ..material import color_animation
from ..material import color_variants
from .attributes import Piece

NOTHING = "nothing"  # The recipe of a node with no primitives.


class Recipe(NamedTuple):
    """It is stored as words. A mesh that differs only in the last two need not be made again."""

    structure: str
    placement: str = ""
    paints: str = ""

    @classmethod
    def read(cls, text: str) -> "Recipe":
        return cls(*text.split(" "))


class Plan(NamedTuple):
    recipe: str
    parts: list[Part]  # At rest.
    moving: list[Part]
    with_pose: bool
    materials: list[Material | None]
    slots: list[list[int]]  # For each paint of each part.

    def pieces(self, obj: Object) -> list[Piece]:
        to_object = pose.into_object(obj) @ local_matrices(self.parts)
        return list(map(Piece, self.parts, to_object, self.slots))


def plan(
    obj: Object, shown: list[Part], recolored: list[Part], own: list[Material], *, with_pose: bool
) -> Plan:
    """`recolored` have unkeyed colours. `own` are derived materials that no other mesh has."""
    parts, motions = shown, []
    animators: list[color_variants.Animator | None] = [None] * len(parts)
    if animation.is_animated(obj, PRIMITIVES):
        posed = {part.index: part.color for part in recolored}
        parts = [p._replace(color=posed.get(p.index, p.color)) for p in at_rest(obj, shown)]
        motions = [part_motion.fingerprint(obj, part, part_motion.TRANSFORM) for part in parts]
        animators = [None if p.index in posed else color_animation.animator(obj, p) for p in parts]
    wanted = {paint for part in parts for paint in part.paints} if own else set()
    spares = [material for material in own if as_paint(material) not in wanted]
    materials, slots = _material_slots(parts, animators, spares)
    timing = motions + [animator.fingerprint for animator in animators if animator]
    timing += [obj.name_full] * with_pose  # A pose is never shared.
    recipe = " ".join(_recipe(obj, parts, slots, timing)) if parts else NOTHING
    return Plan(recipe, parts, list(compress(parts, motions)), with_pose, materials, slots)


def _recipe(obj: Object, parts: list[Part], slots: list[list[int]], timing: list[str]) -> Recipe:
    derived = node_of(obj).derived
    shapes = [(part.geometry_key, part.needs, _handedness(part)) for part in parts]
    places = [part.placement for part in parts]
    paints = [(m and m.name_full, color) for part in parts for m, color in part.paints]
    placement = digest(places, derived.pivot[:], derived.tilt[:])
    return Recipe(digest(shapes, slots, timing), placement, digest(paints))


def _handedness(part: Part) -> int:
    volume = prod(part.scale)
    return (volume > 0) - (volume < 0)


def _material_slots(
    parts: list[Part], animators: list[color_variants.Animator | None], spares: list[Material]
) -> tuple[list[Material | None], list[list[int]]]:
    """The materials of the merged mesh, and which of them each part's paints use."""
    wanted = [
        [color_variants.material_for(paint, animator, spares) for paint in part.paints]
        for part, animator in zip(parts, animators, strict=True)
    ]
    if len(parts) == 1 and parts[0].mesh and len(wanted[0]) > 1:
        # Modifiers and the object's own slots count on a mesh keeping its slot numbers.
        return wanted[0], [list(range(len(wanted[0])))]
    numbers = {m: n for n, m in enumerate(dict.fromkeys(m for row in wanted for m in row))}
    slots = [[numbers[material] for material in row] for row in wanted]
    return list(numbers) if any(numbers) else [], slots
