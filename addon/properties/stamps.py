"""Marks on the meshes and materials that we derive, which say what they were made from."""

from typing import Any

from bpy.props import (
    BoolProperty,
    CollectionProperty,
    FloatVectorProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Material, Mesh, PropertyGroup

from .edits import HIDDEN


class SlotStamp(PropertyGroup):
    material: PointerProperty(type=Material)


class MeshStamp(PropertyGroup):
    recipe: StringProperty(**HIDDEN)  # Equal nodes have equal recipes, and share the mesh.
    # The mesh as we left it. See `meshes.Fingerprint`.
    positions: StringProperty(**HIDDEN)
    faces: StringProperty(**HIDDEN)
    smoothing: StringProperty(**HIDDEN)
    details: StringProperty(**HIDDEN)
    has_weights: BoolProperty(**HIDDEN)
    blender: StringProperty(**HIDDEN)
    slots: CollectionProperty(type=SlotStamp)


class PlaceStamp(PropertyGroup):
    """A property that the colour multiplies. Its name is its path."""

    is_in_tree: BoolProperty(**HIDDEN)
    untinted: FloatVectorProperty(size=4, **HIDDEN)


class ColorVariantStamp(PropertyGroup):
    """On a material that stands for a primitive's colour, times `source` if there is one."""

    recipe: StringProperty(**HIDDEN)
    source: PointerProperty(type=Material)
    color: FloatVectorProperty(size=4, default=(1, 1, 1, 1), **HIDDEN)
    places: CollectionProperty(type=PlaceStamp)
    contents: StringProperty(**HIDDEN)  # The material as we left it.
    blender: StringProperty(**HIDDEN)


def mesh_stamp(mesh: Any) -> MeshStamp:
    return mesh.scene_node


def recipe_of(mesh: Mesh | None) -> str:
    """Empty for a mesh of the user's."""
    return mesh_stamp(mesh).recipe if mesh and mesh.is_property_set("scene_node") else ""


def variant_stamp(material: Any) -> ColorVariantStamp:
    return material.scene_node_tint


def is_color_variant(material: Material | None) -> bool:
    return material is not None and material.is_property_set("scene_node_tint")
