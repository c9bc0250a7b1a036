"""What each object contributes to a picture. Equal objects are read once."""

from dataclasses import dataclass
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import numpy as np
from bpy.types import Object

from ..core.arrays import Array
from ..read import animation
from ..read import meshes
from ..read import pose
from ..read.materials import as_paint
from ..read.meshes import mesh_of
from ..properties.node import FORMAT_VERSION, is_node, node_of
from ..read.parts import PRIMITIVES, WHITE, Numbers, Paint, has_mesh_in_edit_mode, local_matrices, read_parts
from ..properties.stamps import recipe_of
from .drawable import Drawable


class Style(NamedTuple):
    """What the instances of one draw call have in common."""

    drawable: Drawable
    slot: int
    slot_count: int
    material: int  # A session UID, or 0.
    is_translucent: bool


@dataclass(eq=False)
class Contents:
    """One row for each material slot of each primitive."""

    styles: list[Style]
    matrices: Array  # Into the object's coordinates.
    extras: list[tuple[Numbers, Numbers]]  # MyColor, and the size that box mapping follows.


def shows_primitives(obj: Object) -> bool:
    """Whether the primitives are the whole story. If not, the evaluated mesh is drawn."""
    return (
        is_node(obj)
        and node_of(obj).derived.version <= FORMAT_VERSION
        and not obj.modifiers
        and not has_mesh_in_edit_mode(obj)
        and not (mesh_of(obj.original).is_editmode or _has_own_shape_keys(obj))
        and obj.mode == "OBJECT"
        and recipe_of(mesh_of(obj.original)) == node_of(obj).derived.recipe != ""
        and all(slot.link == "DATA" for slot in obj.material_slots)
    )


class Library:
    """Keyed by content, so nothing in it goes stale. It keeps what some picture still uses."""

    def __init__(self) -> None:
        self._drawables: WeakValueDictionary[Any, Drawable] = WeakValueDictionary()
        self._nodes: WeakValueDictionary[Any, Contents] = WeakValueDictionary()

    def contents(self, obj: Object) -> Contents:
        return self._of_primitives(obj) if shows_primitives(obj) else self._of_mesh(obj)

    def still_contents(self, obj: Object) -> Contents | None:
        """None for an object that may appearance different on any frame."""
        if not shows_primitives(obj):
            return None if _is_deformed(obj) else self._of_mesh(obj)
        if animation.is_animated(obj, PRIMITIVES):
            return None
        mesh = mesh_of(obj.original)
        key = (recipe_of(mesh), *(m and m.session_uid for m in mesh.materials))
        found = self._nodes.get(key)
        if found is None:
            found = self._nodes[key] = self._of_primitives(obj)
        return found

    def _of_primitives(self, obj: Object) -> Contents:
        parts = read_parts(obj)[0]
        to_object = pose.into_object(obj) @ local_matrices(parts)
        styles, rows, extras = [], [], []
        for row, part in enumerate(parts):
            key = part.geometry_key
            drawable = self._drawables.get(key)
            if drawable is None:
                drawable = self._drawables[key] = Drawable.of_part(part)
            paints = part.paints
            styles += _styles(drawable, paints)
            rows += [row] * len(paints)
            extras += [(paint.color, (*map(abs, part.scale), 0)) for paint in paints]
        return Contents(styles, to_object[rows], extras)

    def _of_mesh(self, obj: Object) -> Contents:
        is_edited = obj.original.type == "MESH" and mesh_of(obj.original).is_editmode
        mesh = obj.to_mesh() if is_edited else mesh_of(obj)
        key = (
            meshes.fresh_contents(mesh) if is_edited or _is_deformed(obj) else meshes.contents(mesh)
        )
        drawable = self._drawables.get(key)
        if drawable is None:
            drawable = self._drawables[key] = Drawable.of_mesh(mesh)
        if is_edited:
            obj.to_mesh_clear()
        paints = [as_paint(slot.material) for slot in obj.material_slots] or [as_paint(None)]
        unmoved = np.tile(np.eye(4), (len(paints), 1, 1))
        return Contents(
            _styles(drawable, paints), unmoved, [(paint.color, WHITE) for paint in paints]
        )


def _is_deformed(obj: Object) -> bool:
    original = obj.original
    if original.type != "MESH" or original.modifiers or original.mode != "OBJECT":
        return True
    return mesh_of(original).shape_keys is not None or original.parent_type in (
        "ARMATURE",
        "LATTICE",
    )


def _has_own_shape_keys(obj: Object) -> bool:
    return bool(mesh_of(obj.original).shape_keys) and not animation.is_animated(obj, PRIMITIVES)


def _styles(drawable: Drawable, paints: list[Paint]) -> list[Style]:
    return [
        Style(drawable, slot, len(paints), m.original.session_uid if m else 0, color[3] < 1)
        for slot, (m, color) in enumerate(paints)
    ]
