"""Curves and drivers find a primitive by its index, so they must follow when that changes."""

import re
from collections.abc import Callable

import bpy
from bpy.types import Object

from ..model import animation
from ..model.node import node_of
from ..model.parts import PRIMITIVES
from . import keys

_PATH = re.compile(r'scene_node\.primitives\[(\d+|".*")\]')


def path_of(index: int) -> str:
    return f"{PRIMITIVES}{index}]"


def renumber(obj: Object, new_index: Callable[[int], int | None]) -> None:
    """Keeps curves and drivers with their primitives. None deletes them."""
    primitives = node_of(obj).primitives

    def rename(path: str) -> str | None:
        match = _PATH.match(path)
        if not match:
            return path
        key = match[1]
        old = (
            int(key) if key.isdigit() else primitives.find(bpy.utils.unescape_identifier(key[1:-1]))
        )
        if old < 0:
            return path
        new = new_index(old)
        return None if new is None else path_of(new) + path[match.end() :]

    keys.move_paths(obj, rename)


def use_indices(obj: Object) -> None:
    """A script may key a primitive by its name. Everything else here looks for indices."""
    if animation.is_animated(obj, f'{PRIMITIVES}"'):
        renumber(obj, lambda index: index)
