"""Finds a derived data-block by its recipe, without searching the file each time."""

from collections.abc import Callable
from typing import Any

import bpy


class RecipeIndex:
    """Holds names, never references, and checks whatever it finds."""

    def __init__(self, collection: str, recipe_of: Callable[[Any], str]) -> None:
        self._collection = collection
        self._recipe_of = recipe_of
        self._names: dict[str, str] | None = None

    def get(self, recipe: str) -> Any:
        blocks = getattr(bpy.data, self._collection)
        if self._names is None:
            self._names = {self._recipe_of(b): b.name for b in blocks if not b.library}
        name = self._names.get(recipe)
        found = blocks.get((name, None)) if name else None
        return found if found and self._recipe_of(found) == recipe else None

    def add(self, block: Any) -> None:
        if self._names is not None:
            self._names[self._recipe_of(block)] = block.name

    def reset(self) -> None:
        self._names = None
