"""The materials that show a primitive's colour to the rest of Blender. Equal colours share one."""

import json
from collections.abc import Callable, Iterable
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Material
from mathutils import Color

from ... import compat
from ...core.arrays import digest
from ...properties.stamps import is_color_variant, variant_stamp
from ...read import materials, rna
from ...read.cache import cache
from ...read.parts import DEFAULT_GREY, WHITE, Paint
from ..animation import mirror
from ..copying import assign
from ..run import Run
from . import color_inputs, material_copy
from .builder import set_value
from .color_inputs import Place


class Animator(NamedTuple):
    """For an animated colour."""

    fingerprint: str
    changes_alpha: bool
    animate: Callable[[Material, list[Place]], None]


def recipe(paint: Paint, animator: Animator | None = None) -> str:
    source = paint.material
    timing = animator and (animator.fingerprint, source and materials.contents(source))
    return digest(source and source.name_full, paint.color, *[timing] * bool(timing))


def recipe_of(material: Material) -> str:
    return variant_stamp(material).recipe if is_color_variant(material) else ""


def material_for(
    paint: Paint, animator: Animator | None, kept: list[Material], spares: list[Material]
) -> Material | None:
    """One that is `kept` comes before any equal one. One of the `spares` may be filled again."""
    if not animator and paint.color == (WHITE if paint.material else DEFAULT_GREY):
        return paint.material
    wanted = recipe(paint, animator)
    found = next((m for m in kept if recipe_of(m) == wanted), None) or _find(wanted)
    if found and materials.as_paint(found) == paint and not _is_edited(found):
        return found
    # A new material has Blender work out every relation in the scene again.
    spare = next((m for m in spares if variant_stamp(m).source == paint.material), None)
    if spare is None or spare.library:
        return make(paint, wanted, animator)
    spares.remove(spare)
    stamp = variant_stamp(spare)
    is_alike = (stamp.color[3] < 1) == (paint.color[3] < 1) and not (animator or stamp.is_animated)
    if is_alike and stamp.blender == bpy.app.version_string:
        _paint(spare, _places(spare), paint, wanted)
    else:
        _refill(spare, paint, wanted, animator)
    return spare


def make(paint: Paint, wanted: str, animator: Animator | None = None) -> Material:
    if paint.material:
        variant = paint.material.copy()
        variant.use_fake_user = False
        variant.asset_clear()
    else:
        variant = bpy.data.materials.new("Color")
        compat.give_nodes(variant)
    _fill(variant, paint, wanted, animator)
    return variant


def follow(source: Material, run: Run) -> bool:
    """Fills a changed material's variants again. True if animated ones wait for their nodes."""
    variants = (m for m in bpy.data.materials if is_color_variant(m) and not m.library)
    own = [m for m in variants if variant_stamp(m).source == source]
    contents = materials.contents(source) if own else ""
    stale = [m for m in own if variant_stamp(m).source_contents != contents]
    release_edited(stale)
    for variant in filter(is_color_variant, stale):
        run.late.blocks.add(variant)
        if not variant_stamp(variant).is_animated:
            _refill(variant, materials.as_paint(variant), recipe_of(variant), None)
    return any(is_color_variant(m) and variant_stamp(m).is_animated for m in stale)


def release_edited(candidates: Iterable[Material | None]) -> list[Material]:
    """A variant that the artist has edited is theirs from then on."""
    variants = (m for m in candidates if m and is_color_variant(m) and not m.library)
    edited = [variant for variant in set(variants) if _is_edited(variant)]
    for variant in edited:
        variant.property_unset("scene_node_tint")
    return edited


def clear(variant: Material) -> None:
    stamp = variant_stamp(variant)
    if stamp.source and not (stamp.is_animated or materials.is_edited(variant)):
        material_copy.empty(variant)
        for name in ("settings", "source_contents", "blender"):
            stamp.property_unset(name)


def stamp_settings(variant: Material) -> None:
    variant_stamp(variant).settings = json.dumps(materials.settings(variant))


def _is_edited(variant: Material) -> bool:
    is_edited = cache.is_first_check(variant.session_uid) and materials.is_edited(variant)
    if is_edited:
        cache.checked.discard(variant.session_uid)
    return is_edited


def _refill(variant: Material, paint: Paint, wanted: str, animator: Animator | None) -> None:
    if paint.material:
        material_copy.copy_into(paint.material, variant)
    else:
        mirror.clear(variant)
        mirror.clear(materials.tree_of(variant))
    _fill(variant, paint, wanted, animator)


def _fill(variant: Material, paint: Paint, wanted: str, animator: Animator | None) -> None:
    if not paint.material:
        assign(variant, "diffuse_color", WHITE)
        variant.surface_render_method = "DITHERED"
        for socket in filter(
            None, (materials.color_input(variant), materials.alpha_input(variant))
        ):
            set_value(socket, WHITE if socket.type == "RGBA" else 1)
    with_alpha = paint.color[3] < 1 or bool(animator and animator.changes_alpha)
    places = color_inputs.prepare(variant, with_alpha=with_alpha)
    stamp = variant_stamp(variant)
    stamp.source, stamp.is_animated = paint.material, bool(animator)
    stamp.source_contents = materials.contents(paint.material) if paint.material else ""
    stamp.blender = bpy.app.version_string
    stamp.places.clear()
    for place in places:
        kept = stamp.places.add()
        kept.name, kept.is_in_tree = place.path, place.owner.id_data != variant
        kept.untinted = np.resize(place.untinted, 4)
    if animator:
        animator.animate(variant, places)
    _paint(variant, places, paint, wanted)


def _paint(variant: Material, places: list[Place], paint: Paint, wanted: str) -> None:
    stamp = variant_stamp(variant)
    if not stamp.recipe or variant.name.startswith(_name(materials.as_paint(variant))):
        variant.name = _name(paint)  # Unless the artist has named it.
    for place in places:
        setattr(place.owner, place.name, place.tinted(np.array([paint.color])).squeeze().tolist())
    stamp.recipe, stamp.color = wanted, paint.color
    stamp_settings(variant)
    if cache.color_variants is not None:
        cache.color_variants[wanted] = variant.name


def _name(paint: Paint) -> str:
    channels = Color(np.clip(paint.color[:3], 0, 1).tolist()).from_scene_linear_to_srgb()[:]
    code = bytes(round(channel * 255) for channel in channels).hex().upper()
    return f"{paint.material.name if paint.material else 'Color'} #{code}"


def _find(wanted: str) -> Material | None:
    if cache.color_variants is None:
        cache.color_variants = {recipe_of(m): m.name for m in bpy.data.materials if not m.library}
    found = bpy.data.materials.get((cache.color_variants.get(wanted, ""), None))
    return found if found and recipe_of(found) == wanted else None


def _places(variant: Material) -> list[Place]:
    found = []
    for kept in variant_stamp(variant).places:
        block = materials.tree_of(variant) if kept.is_in_tree else variant
        path, _, name = kept.name.rpartition(".")
        owner = rna.resolve(block, path)
        value = getattr(owner, name)
        untinted = kept.untinted[0] if np.isscalar(value) else kept.untinted[: len(value)]
        found.append(Place(owner, name, untinted))
    return found
