"""Records on the meshes and materials that we generate: what they were made from, and how we left
them. Anything that differs from its record has been edited by the artist.
"""

from typing import cast

from bpy.props import (
    BoolProperty,
    CollectionProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Material, Mesh, PropertyGroup, bpy_struct

from .edits import HIDDEN

FORMAT_VERSION = 3


class SlotStamp(PropertyGroup):
    material: PointerProperty(type=Material, **HIDDEN)
    is_color_variant: BoolProperty(**HIDDEN)
    primitives: StringProperty(**HIDDEN)  # The indices of those that use the slot, as words.


class MeshStamp(PropertyGroup):
    version: IntProperty(**HIDDEN)
    recipe: StringProperty(**HIDDEN)  # The node that owns the mesh has the same.
    made_from: StringProperty(**HIDDEN)  # See `plan.Ingredients`.
    is_too_large: BoolProperty(**HIDDEN)  # For shape keys, so its primitives stay at rest.
    # See `meshes.Fingerprint`.
    positions: StringProperty(**HIDDEN)
    faces: StringProperty(**HIDDEN)
    smoothing: StringProperty(**HIDDEN)
    details: StringProperty(**HIDDEN)
    normals: FloatVectorProperty(**HIDDEN)
    slots: CollectionProperty(type=SlotStamp, override={"LIBRARY_OVERRIDABLE", "USE_INSERTION"})


class PlaceStamp(PropertyGroup):
    """A property that the colour multiplies. Its name is its path."""

    is_in_tree: BoolProperty(**HIDDEN)
    untinted: FloatVectorProperty(size=4, **HIDDEN)


class ColorVariantStamp(PropertyGroup):
    """On a material that stands for a primitive's colour, times `source` if there is one."""

    recipe: StringProperty(**HIDDEN)
    source: PointerProperty(type=Material)
    source_contents: StringProperty(**HIDDEN)  # A hash of the source, when it was last copied.
    color: FloatVectorProperty(size=4, default=(1, 1, 1, 1), **HIDDEN)
    is_animated: BoolProperty(**HIDDEN)
    places: CollectionProperty(type=PlaceStamp)
    settings: StringProperty(**HIDDEN)  # See `materials.settings`. It is JSON.
    blender: StringProperty(**HIDDEN)  # The version whose socket numbers `places` has.


def stored(owner: bpy_struct, name: str = "scene_node") -> object:
    """One of our property groups, which Blender's own types know nothing about."""
    return getattr(owner, name)


def mesh_stamp(mesh: Mesh) -> MeshStamp:
    return cast(MeshStamp, stored(mesh))


def recipe_of(mesh: Mesh) -> str:
    """Empty for a mesh that we did not generate."""
    return mesh_stamp(mesh).recipe if mesh.is_property_set("scene_node") else ""


def variant_stamp(material: Material) -> ColorVariantStamp:
    return cast(ColorVariantStamp, stored(material, "scene_node_tint"))


def is_color_variant(material: Material | None) -> bool:
    is_stamped = material and material.is_property_set("scene_node_tint")
    return bool(material and is_stamped and variant_stamp(material).recipe)
