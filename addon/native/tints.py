"""The materials that show a primitive's colour to the rest of Blender."""

from collections.abc import Callable
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Material
from mathutils import Color

from .. import compat
from ..model import materials
from ..model.looks import read_look
from ..model.meshes import digest
from ..model.parts import DEFAULT_GREY, WHITE, Paint
from ..model.stamps import is_tint, tint_stamp
from . import export_nodes, keys, shader_tree, shading_nodes
from .index import RecipeIndex

_KEYED = " keyed "
index = RecipeIndex("materials", lambda m: tint_stamp(m).recipe if is_tint(m) else "")


class Animator(NamedTuple):
    """For an animated colour."""

    fingerprint: str
    changes_alpha: bool
    animate: Callable[[Material, list[shader_tree.Place]], None]


def material_for(paint: Paint, animator: Animator | None = None) -> Material | None:
    """Equal paints share one material."""
    if not animator and paint.color == (WHITE if paint.material else DEFAULT_GREY):
        return paint.material
    recipe = digest(paint.material and paint.material.name_full, paint.color)
    recipe += f"{_KEYED}{animator.fingerprint}" if animator else ""
    found = index.get(recipe)
    if found and materials.as_paint(found) == paint and not is_edited(found):
        return found
    return _make(paint, recipe, animator)


def is_edited(tint: Material) -> bool:
    stamp = tint_stamp(tint)
    contents = materials.contents(tint)
    if stamp.blender != bpy.app.version_string:  # Each version has other sockets.
        stamp.contents, stamp.blender = contents, bpy.app.version_string
    return stamp.contents != contents


def follow(source: Material) -> bool:
    """Makes a changed material's tinted copies again. True if keyed ones wait for their nodes."""
    copies = [m for m in bpy.data.materials if is_tint(m) and tint_stamp(m).source == source]
    keyed = [m for m in copies if _KEYED in tint_stamp(m).recipe]
    for old in keyed:
        tint_stamp(old).recipe = f"outdated{_KEYED}"
    for old in set(copies) - set(keyed):
        if not old.library and not is_edited(old):
            name = old.name
            new = _make(materials.as_paint(old), tint_stamp(old).recipe)
            old.user_remap(new)
            bpy.data.materials.remove(old)
            new.name = name
            index.add(new)
    return bool(keyed)


def discard_unused(candidates: list[Material | None]) -> None:
    for material in set(candidates):
        if is_tint(material) and not material.users and not is_edited(material):
            with keys.discarding_actions(material, material.node_tree):
                bpy.data.materials.remove(material, do_unlink=False)


def _make(paint: Paint, recipe: str, animator: Animator | None = None) -> Material:
    channels = Color(np.clip(paint.color[:3], 0, 1).tolist()).from_scene_linear_to_srgb()[:]
    code = bytes(round(channel * 255) for channel in channels).hex().upper()
    if paint.material:
        tint: Any = paint.material.copy()
        tint.name = f"{paint.material.name} #{code}"
        tint.use_fake_user = False
        tint.asset_clear()
    else:
        tint = bpy.data.materials.new(f"Color #{code}")
        compat.give_nodes(tint)
        tint.diffuse_color = materials.color_input(tint).default_value = WHITE
    with_alpha = paint.color[3] < 1 or bool(animator and animator.changes_alpha)
    is_flat = shading_nodes.is_needed(tint) and compat.has_nodes(tint)
    if is_flat:
        shading_nodes.clear(tint)
    places = shader_tree.prepare_for_tint(tint, with_alpha=with_alpha, is_shared=is_flat)
    for place in places:
        setattr(place.owner, place.name, place.tinted(np.array([paint.color])).squeeze().tolist())
    if is_flat:
        shading_nodes.write(tint)
    if compat.has_nodes(tint) and (socket := materials.color_input(tint)) and socket.is_linked:
        export_nodes.write(tint, tuple(np.multiply(read_look(paint.material).factor, paint.color)))
    if animator:
        animator.animate(tint, places)
    stamp = tint_stamp(tint)
    stamp.recipe, stamp.source, stamp.color = recipe, paint.material, paint.color
    stamp.contents, stamp.blender = materials.contents(tint), bpy.app.version_string
    index.add(tint)
    return tint
