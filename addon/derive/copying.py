"""Writing the properties of any Blender struct."""

from collections.abc import Container, Mapping
from contextlib import suppress

import numpy as np
from bpy.types import ID, PropertyGroup, bpy_struct

from ..core.arrays import Values
from ..read import lookup, rna


def assign(owner: bpy_struct, name: str, values: Values) -> None:
    """Writes only a real change, since each write has Blender evaluate the object again."""
    if getattr(owner, name)[:] != tuple(np.asarray(values, np.float32).tolist()):
        setattr(owner, name, values)


def copy_settings(source: bpy_struct, target: bpy_struct, skip: Container[str] = ()) -> None:
    for name in (prop.identifier for prop in rna.properties(source, skip) if not prop.is_readonly):
        # Some properties are refused by the kind or state of the target, which then needs none.
        with suppress(AttributeError, TypeError, ValueError, RuntimeError):
            if getattr(target, name) != getattr(source, name):
                setattr(target, name, getattr(source, name))


def copy_custom_properties(source: bpy_struct, target: bpy_struct) -> None:
    """Those that the target lacks."""
    for name, value in source.items():
        if name not in target and not name.startswith("scene_node"):  # type: ignore[operator]
            target[name] = value
            with suppress(TypeError):  # A group has no range or tooltip.
                target.id_properties_ui(name).update_from(source.id_properties_ui(name))


def fill_group(group: PropertyGroup, values: Mapping[str, object]) -> None:
    """With what `rna.group_values` gave, less any data-block that has been deleted since."""
    for name, value in values.items():
        if isinstance(value, list):
            for item in value:
                fill_group(getattr(group, name).add(), item)
        elif isinstance(value, dict):
            fill_group(getattr(group, name), value)
        elif not isinstance(value, ID) or lookup.exists(value):
            setattr(group, name, value)
