"""Reading the properties of any Blender struct."""

from collections.abc import Container, Iterator
from typing import Any

from bpy.types import ID, Property, PropertyGroup, bpy_struct


def properties(
    struct: bpy_struct | type[bpy_struct], skip: Container[str] = ()
) -> Iterator[Property]:
    found = struct.bl_rna.properties
    return (prop for prop in found if prop.identifier not in skip and prop.identifier != "rna_type")


def resolve(owner: bpy_struct, path: str) -> Any:
    """What a data path leads to. An empty one leads to the owner."""
    return owner.path_resolve(path) if path else owner


def plain(value: Any) -> Any:
    """Blender's arrays, sets and data-blocks as values with a stable repr."""
    if isinstance(value, ID):
        return value.name_full
    if isinstance(value, set):
        return sorted(value)
    return value[:] if hasattr(value, "__len__") else value


def settings(
    struct: bpy_struct, skip: Container[str] = ("active", "show_expanded")
) -> list[object]:
    found = (p for p in properties(struct, skip) if not p.is_readonly and p.type != "POINTER")
    return [plain(getattr(struct, prop.identifier)) for prop in found]


def group_values(group: PropertyGroup) -> dict[str, Any]:
    """Everything that is set in a property group, as values that outlive it."""
    values = {}
    for prop in properties(group):
        name = prop.identifier
        if not prop.is_skip_save and group.is_property_set(name):
            value = getattr(group, name)
            if prop.type == "COLLECTION":
                value = [group_values(item) for item in value]
            elif isinstance(value, PropertyGroup):
                value = group_values(value)
            elif getattr(prop, "is_array", False):
                value = tuple(value)
            values[name] = value
    return values
