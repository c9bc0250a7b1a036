"""Reading and copying the properties of any Blender struct."""

from collections.abc import Container, Iterator
from contextlib import suppress
from typing import Any

from bpy.types import PropertyGroup


def _writable(struct: Any, skip: Container[str]) -> Iterator[Any]:
    for prop in struct.bl_rna.properties:
        if not prop.is_readonly and prop.identifier not in skip:
            yield prop


def plain(value: Any) -> Any:
    """Blender's arrays and sets as values with a stable repr."""
    if isinstance(value, set):
        return sorted(value)
    return value[:] if hasattr(value, "__len__") else value


def settings(struct: Any, skip: Container[str] = ("active", "show_expanded")) -> list[Any]:
    props = (prop for prop in _writable(struct, skip) if prop.type != "POINTER")
    return [plain(getattr(struct, prop.identifier)) for prop in props]


def copy_settings(source: Any, target: Any, skip: Container[str] = ()) -> None:
    for prop in _writable(source, skip):
        name = prop.identifier
        # Some properties are refused by the kind or state of the target, which then needs none.
        with suppress(AttributeError, TypeError, ValueError, RuntimeError):
            if getattr(target, name) != getattr(source, name):
                setattr(target, name, getattr(source, name))


def group_values(group: PropertyGroup) -> dict[str, Any]:
    """Everything that is set in a property group, as values that outlive it."""
    values: dict[str, Any] = {}
    for prop in group.bl_rna.properties:
        name = prop.identifier
        if name != "rna_type" and not prop.is_skip_save and group.is_property_set(name):
            value = getattr(group, name)
            if prop.type == "COLLECTION":
                value = [group_values(item) for item in value]
            elif isinstance(value, PropertyGroup):
                value = group_values(value)
            elif getattr(prop, "is_array", False):
                value = tuple(value)
            values[name] = value
    return values


def fill_group(group: PropertyGroup, values: dict[str, Any]) -> None:
    for name, value in values.items():
        if isinstance(value, list):
            for item in value:
                fill_group(getattr(group, name).add(), item)
        elif isinstance(value, dict):
            fill_group(getattr(group, name), value)
        else:
            setattr(group, name, value)
