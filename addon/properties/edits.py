"""How our properties announce an edit. `sync` listens."""

from collections.abc import Callable
from typing import Any

from bpy.types import ID, Context, PropertyGroup

listeners: list[Callable[[ID], None]] = []


def _edited(group: PropertyGroup, _context: Context) -> None:
    for listener in listeners:
        listener(group.id_data)


# Keywords for a property that the artist edits, for one that cannot be keyed, and for our records.
KEYABLE: dict[str, Any] = {"update": _edited, "override": {"LIBRARY_OVERRIDABLE"}}
STATIC: dict[str, Any] = KEYABLE | {"options": set()}
HIDDEN: dict[str, Any] = {"options": {"HIDDEN"}, "override": {"LIBRARY_OVERRIDABLE"}}
