"""The materials that show a primitive's colour to the rest of Blender."""

from collections.abc import Callable
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Material
from mathutils import Color

from ... import compat
from ...read import materials
from ...read.meshes import digest
from ...read.parts import DEFAULT_GREY, WHITE, Paint
from ...properties.stamps import is_color_variant, variant_stamp
from ..animation import keys
from . import color_inputs
from ...native.index import RecipeIndex
from .color_inputs import Place

_KEYED = " keyed "
index = RecipeIndex("materials", lambda m: variant_stamp(m).recipe if is_color_variant(m) else "")


class Animator(NamedTuple):
    """For an animated colour."""

    fingerprint: str
    changes_alpha: bool
    animate: Callable[[Material, list[Place]], None]


def material_for(
    paint: Paint, animator: Animator | None = None, spares: list[Material] | None = None
) -> Material | None:
    """Equal paints share one material. One of the `spares` may be taken and given this colour."""
    if not animator and paint.color == (WHITE if paint.material else DEFAULT_GREY):
        return paint.material
    recipe = digest(paint.material and paint.material.name_full, paint.color)
    recipe += f"{_KEYED}{animator.fingerprint}" if animator else ""
    found = index.get(recipe)
    if found and materials.as_paint(found) == paint and not is_edited(found):
        return found
    # A new material has Blender work out every relation in the scene again.
    for spare in spares if spares and not animator else ():
        if _can_take(spare, paint):
            spares.remove(spare)
            return _paint(spare, _places(spare), paint, recipe)
    return _make(paint, recipe, animator)


def is_edited(tint: Material) -> bool:
    stamp = variant_stamp(tint)
    contents = materials.contents(tint)
    if stamp.blender != bpy.app.version_string:  # Each version has other sockets.
        stamp.contents, stamp.blender = contents, bpy.app.version_string
        stamp.places.clear()
    return stamp.contents != contents


def follow(source: Material) -> bool:
    """Makes a changed material's tinted copies again. True if keyed ones wait for their nodes."""
    copies = [m for m in bpy.data.materials if is_color_variant(m) and variant_stamp(m).source == source]
    keyed = [m for m in copies if _KEYED in variant_stamp(m).recipe]
    for old in keyed:
        variant_stamp(old).recipe = f"outdated{_KEYED}"
    for old in set(copies) - set(keyed):
        if not old.library and not is_edited(old):
            name = old.name
            new = _make(materials.as_paint(old), variant_stamp(old).recipe)
            old.user_remap(new)
            bpy.data.materials.remove(old)
            new.name = name
            index.add(new)
    return bool(keyed)


def discard_unused(candidates: list[Material | None]) -> None:
    for material in set(candidates):
        if is_color_variant(material) and not material.users and not is_edited(material):
            with keys.discarding_actions(material, material.node_tree):
                bpy.data.materials.remove(material, do_unlink=False)


def _make(paint: Paint, recipe: str, animator: Animator | None = None) -> Material:
    if paint.material:
        tint: Any = paint.material.copy()
        tint.use_fake_user = False
        tint.asset_clear()
    else:
        tint = bpy.data.materials.new("Color")
        compat.give_nodes(tint)
        tint.diffuse_color = materials.color_input(tint).default_value = WHITE
    with_alpha = paint.color[3] < 1 or bool(animator and animator.changes_alpha)
    places = color_inputs.prepare_for_tint(tint, with_alpha=with_alpha)
    stamp = variant_stamp(tint)
    stamp.places.clear()
    for place in places:
        kept = stamp.places.add()
        kept.name, kept.is_in_tree = place.path, place.owner.id_data != tint
        kept.untinted = np.resize(place.untinted, 4)
    if animator:
        animator.animate(tint, places)
    return _paint(tint, places, paint, recipe)


def _paint(tint: Material, places: list[Place], paint: Paint, recipe: str) -> Material:
    channels = Color(np.clip(paint.color[:3], 0, 1).tolist()).from_scene_linear_to_srgb()[:]
    code = bytes(round(channel * 255) for channel in channels).hex().upper()
    tint.name = f"{paint.material.name if paint.material else 'Color'} #{code}"
    for place in places:
        setattr(place.owner, place.name, place.tinted(np.array([paint.color])).squeeze().tolist())
    stamp = variant_stamp(tint)
    stamp.recipe, stamp.color = recipe, paint.color
    if stamp.source != paint.material:
        stamp.source = paint.material
    stamp.contents, stamp.blender = materials.contents(tint), bpy.app.version_string
    index.add(tint)
    return tint


def _can_take(spare: Material, paint: Paint) -> bool:
    stamp = variant_stamp(spare)
    is_alike = stamp.source == paint.material and (stamp.color[3] < 1) == (paint.color[3] < 1)
    is_still = _KEYED not in stamp.recipe and not spare.library
    return is_alike and is_still and not is_edited(spare) and bool(stamp.places)


def _places(tint: Material) -> list[Place]:
    found = []
    for kept in variant_stamp(tint).places:
        block: Any = tint.node_tree if kept.is_in_tree else tint
        path, _, name = kept.name.rpartition(".")
        owner = block.path_resolve(path) if path else block
        value = getattr(owner, name)
        untinted = kept.untinted[0] if np.isscalar(value) else kept.untinted[: len(value)]
        found.append(Place(owner, name, untinted))
    return found
