"""Curves and drivers find a primitive or a layer by its index, so they must follow a change."""

import re
from collections.abc import Callable
from typing import Any

import bpy
from bpy.types import Object

from ...read import animation
from ...properties.node import node_of
from ...read.parts import PRIMITIVES
from . import keys


def primitive_path(index: int) -> str:
    return f"{PRIMITIVES}{index}]"


def renumber(items: Any, new_index: Callable[[int], int | None]) -> None:
    """Keeps curves and drivers with the items of a collection. None deletes them."""
    prefix = items.path_from_id()
    pattern = re.compile(re.escape(prefix) + r'\[(\d+|".*")\]')

    def rename(path: str) -> str | None:
        if not (match := pattern.match(path)):
            return path
        key = match[1]
        old = int(key) if key.isdigit() else items.find(bpy.utils.unescape_identifier(key[1:-1]))
        if not 0 <= old < len(items):
            return path
        new = new_index(old)
        return None if new is None else f"{prefix}[{new}]{path[match.end() :]}"

    keys.move_paths(items.id_data, rename)


def remove(items: Any, index: int) -> None:
    renumber(items, lambda other: None if other == index else other - (other > index))
    items.remove(index)


def move(items: Any, index: int, position: int) -> None:
    order = list(range(len(items)))
    order.insert(position, order.pop(index))
    renumber(items, order.index)
    items.move(index, position)


def use_indices(obj: Object) -> None:
    """A script may key a primitive by its name. Everything else here looks for indices."""
    if animation.is_animated(obj, f'{PRIMITIVES}"'):
        renumber(node_of(obj).primitives, lambda index: index)
        for clip in animation.clips(obj):
            keys.merge_repeated_curves(clip, PRIMITIVES)
