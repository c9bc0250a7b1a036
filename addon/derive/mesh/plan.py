"""Works out which mesh a shape node should have, and makes its materials."""

from itertools import compress
from math import prod
from typing import NamedTuple

from bpy.types import Material, Object

from ...core.arrays import digest
from ...properties.node import node_of
from ...read import animation, part_motion, pose
from ...read.parts import PRIMITIVES, Part, at_rest, local_matrices
from ..material import color_animation, color_variants
from ..material.color_variants import Animator
from .attributes import Piece

STILL = "still"  # The motion of primitives with no keys or drivers.


class Ingredients(NamedTuple):
    """Hashes of all that a mesh is made from. The later ones take less work to change."""

    structure: str = ""
    placement: str = ""
    motion: str = ""
    colors: str = ""

    @classmethod
    def read(cls, text: str) -> "Ingredients":
        return cls(*text.split())

    def __str__(self) -> str:
        return " ".join(self)


class Plan(NamedTuple):
    ingredients: Ingredients
    parts: list[Part]  # At rest.
    moving: list[Part]
    animators: list[Animator | None]
    slots: list[list[int]]  # For each paint of each part.

    def pieces(self, obj: Object) -> list[Piece]:
        to_object = pose.into_object(obj) @ local_matrices(self.parts)
        return list(map(Piece, self.parts, to_object, self.slots))

    def materials(self, present: list[Material], *, may_refill: bool) -> list[Material | None]:
        """One for each slot. The mesh's `present` colour variants are used again if they can be."""
        wanted = {
            slot: (paint, animator)
            for part, animator, slots in zip(self.parts, self.animators, self.slots, strict=True)
            for slot, paint in zip(slots, part.paints, strict=True)
        }
        recipes = {color_variants.recipe(*found) for found in wanted.values()} if present else ()
        kept = [m for m in present if color_variants.recipe_of(m) in recipes]
        # Two users are this mesh's slot and its stamp.
        spares = [m for m in present if may_refill and m.users == 2 and m not in kept]
        found = [color_variants.material_for(*wanted[n], kept, spares) for n in range(len(wanted))]
        return found if any(found) else []


def plan(
    obj: Object, shown: list[Part], recolored: list[Part] | None = None, *, with_pose: bool = False
) -> Plan:
    """`recolored` have keyed colours that have been set by hand. It only reads."""
    parts, motions = shown, []
    animators: list[Animator | None] = [None] * len(parts)
    if animation.is_animated(obj, PRIMITIVES):
        posed = {part.index: part.color for part in recolored or ()}
        parts = [p._replace(color=posed.get(p.index, p.color)) for p in at_rest(obj, shown)]
        motions = [part_motion.fingerprint(obj, part, part_motion.TRANSFORM) for part in parts]
        animators = [None if p.index in posed else color_animation.animator(obj, p) for p in parts]
    recipes = [
        [color_variants.recipe(paint, animator) for paint in part.paints]
        for part, animator in zip(parts, animators, strict=True)
    ]
    slots, derived = _slots(recipes), node_of(obj).derived
    timing = [*filter(None, motions), *(each.fingerprint for each in animators if each)]
    ingredients = Ingredients(
        digest([(part.geometry_key, part.needs, _handedness(part)) for part in parts], slots),
        digest([part.placement for part in parts], derived.pivot[:], derived.tilt[:]),
        digest(motions, timing, with_pose) if timing else STILL,
        digest(recipes),
    )
    return Plan(ingredients, parts, list(compress(parts, motions)), animators, slots)


def _handedness(part: Part) -> int:
    volume = prod(part.scale)
    return (volume > 0) - (volume < 0)


def _slots(recipes: list[list[str]]) -> list[list[int]]:
    """Equal paints share a slot."""
    if len(recipes) == 1:  # Modifiers and the object's own slots count on a mesh's slot numbers.
        return [list(range(len(recipes[0])))]
    numbers = {r: n for n, r in enumerate(dict.fromkeys(r for row in recipes for r in row))}
    return [[numbers[recipe] for recipe in row] for row in recipes]
