"""Checks keyword arguments against the properties that they will be written to."""

from collections.abc import Callable
from functools import cache
from typing import Any

import bpy
import numpy as np

from .checks import SceneNodeError, require_number, require_numbers


def checked_fields(group: type, fields: dict[str, Any]) -> dict[str, Any]:
    rules = _rules(group)
    for name in fields.keys() - rules.keys():
        raise SceneNodeError(f"{group.__name__} has no field '{name}'. It has {', '.join(rules)}")
    return {name: rules[name](value) for name, value in fields.items()}


@cache
def _rules(group: Any) -> dict[str, Callable[[Any], Any]]:
    properties = group.bl_rna.properties.items()
    return {name: _rule(prop) for name, prop in properties if not prop.is_readonly}


def _rule(prop: Any) -> Callable[[Any], Any]:
    """Refuses what Blender would clamp or choke on, before anything is added."""
    name, kind = prop.identifier, prop.type
    if kind == "FLOAT" and prop.array_length:
        size = prop.array_length
        opaque = (1,) if size == 4 else ()
        return lambda value: require_numbers(
            name, (*value, *opaque) if np.shape(value) == (3,) else value, size
        )
    accepts: Callable[[Any], bool]
    if kind in ("FLOAT", "INT"):
        least, most = prop.hard_min, prop.hard_max
        wanted = f"a {'whole ' * (kind == 'INT')}number from {least:g} to {most:g}"

        def accepts(value: Any) -> bool:
            is_whole = kind == "FLOAT" or isinstance(value, int | np.integer)
            return least - 1e-6 <= require_number(name, value) <= most + 1e-6 and is_whole
    elif kind == "ENUM":
        choices = prop.enum_items.keys()
        wanted, accepts = f"one of {', '.join(choices)}", choices.__contains__
    else:
        plain = {"BOOLEAN": (bool, int), "STRING": (str,)}.get(kind)
        types = plain or (getattr(bpy.types, prop.fixed_type.identifier), type(None))
        wanted, accepts = f"a {types[0].__name__}", lambda value: isinstance(value, types)

    def check(value: Any) -> Any:
        if not accepts(value):
            raise SceneNodeError(f"{name} needs {wanted}, not {value!r}")
        return value

    return check
