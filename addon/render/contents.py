"""What there is to draw in one object. Equal objects are read once."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, TypeVar
from weakref import WeakValueDictionary

from bpy.types import Object

from ..core.arrays import Array, digest, identity
from ..properties.node import FORMAT_VERSION, node_of
from ..read import animation, generated, meshes, parts, pose
from ..read.materials import as_paint
from ..read.meshes import mesh_of
from .drawable import Drawable

Value = TypeVar("Value")


class Submesh(NamedTuple):
    """The faces of one material slot: what the instances of a draw call have in common."""

    drawable: Drawable
    slot: int
    slot_count: int
    material: int  # A session UID, or 0.
    is_translucent: bool


@dataclass(eq=False)
class Contents:
    """One row for each material slot of each primitive."""

    submeshes: list[Submesh]
    matrices: Array  # Into the object's coordinates.
    extras: Sequence[tuple[parts.Numbers, parts.Numbers]]  # MyColor, and the size for box mapping.


class ContentCache:
    """Keyed by content, so nothing in it goes stale. It keeps only what is still in use."""

    def __init__(self) -> None:
        self._drawables = WeakValueDictionary[Hashable, Drawable]()
        self._nodes = WeakValueDictionary[Hashable, Contents]()

    def contents(self, obj: Object) -> Contents:
        return self._of_primitives(obj) if _shows_primitives(obj) else self._of_mesh(obj)

    def static_contents(self, obj: Object) -> Contents | None:
        """None for an object that may look different on any frame."""
        if not _shows_primitives(obj):
            return None if _is_deformed(obj.original) else self._of_mesh(obj)
        if animation.is_animated(obj, parts.PRIMITIVES):
            return None
        stamp, materials = generated.stamp_for(obj.original), mesh_of(obj.original).materials
        key = (stamp.made_from or stamp.recipe, *(m and m.session_uid for m in materials))
        return _cached(self._nodes, key, partial(self._of_primitives, obj))

    def _of_primitives(self, obj: Object) -> Contents:
        shown = parts.read_parts(obj)[0]
        submeshes, rows, extras = [], [], []
        for row, part in enumerate(shown):
            drawable = _cached(self._drawables, part.geometry_key, partial(Drawable.of_part, part))
            paints = part.paints
            submeshes += _submeshes(drawable, paints)
            rows += [row] * len(paints)
            extras += [(paint.color, (*map(abs, part.scale), 0)) for paint in paints]
        to_object = pose.into_object(obj) @ parts.local_matrices(shown)
        return Contents(submeshes, to_object[rows], extras)

    def _of_mesh(self, obj: Object) -> Contents:
        is_edited = obj.original.type == "MESH" and mesh_of(obj.original).is_editmode
        mesh = (is_edited and obj.to_mesh()) or mesh_of(obj)
        may_differ = is_edited or _is_deformed(obj.original)
        key = digest(meshes.read_fingerprint(mesh, [])) if may_differ else meshes.contents(mesh)
        drawable = _cached(self._drawables, key, partial(Drawable.of_mesh, mesh))
        if is_edited:
            obj.to_mesh_clear()
        paints = [as_paint(slot.material) for slot in obj.material_slots] or [as_paint(None)]
        extras = [(paint.color, parts.WHITE) for paint in paints]
        return Contents(_submeshes(drawable, paints), identity((len(paints),)), extras)


def _shows_primitives(obj: Object) -> bool:
    """Whether the primitives are all there is to it. If not, the evaluated mesh is drawn."""
    if obj.modifiers or obj.mode != "OBJECT" or not generated.is_shape_node(obj.original):
        return False
    stamp = generated.stamp_for(obj.original)
    return bool(
        stamp.faces
        and node_of(obj).derived.version <= FORMAT_VERSION
        and not (stamp.is_too_large or parts.has_mesh_in_edit_mode(obj))
        and all(slot.link == "DATA" for slot in obj.material_slots)
    )


def _is_deformed(obj: Object) -> bool:
    if obj.type != "MESH" or obj.modifiers or obj.mode != "OBJECT":
        return True
    return mesh_of(obj).shape_keys is not None or obj.parent_type in ("ARMATURE", "LATTICE")


def _submeshes(drawable: Drawable, paints: list[parts.Paint]) -> list[Submesh]:
    return [
        Submesh(drawable, slot, len(paints), m.original.session_uid if m else 0, color[3] < 1)
        for slot, (m, color) in enumerate(paints)
    ]


def _cached(
    known: WeakValueDictionary[Hashable, Value], key: Hashable, make: Callable[[], Value]
) -> Value:
    return known.get(key) or known.setdefault(key, make())
