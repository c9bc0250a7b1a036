"""Sorts what Blender reports after an evaluation."""

from collections.abc import Iterator
from typing import cast

from bpy.types import ID, Action, Depsgraph, DepsgraphUpdate, Key, Material, Mesh, NodeTree, Object

from ..read.lookup import Block

# Whatever uses one of these is reported with it.
_ONLY_PARTS = (Action, Key, Mesh, NodeTree)


class Updates:
    """It holds references, so it must not outlive the handler."""

    def __init__(self, depsgraph: Depsgraph, *, trust_nothing: bool) -> None:
        self.objects: list[Object] = []  # Originals that may have changed in any way.
        self._blocks: list[ID] = []  # Likewise, all that are not objects.
        self.reshaped: list[Object] = []  # Objects with another mesh, or whose mesh has changed.
        self._moved: list[DepsgraphUpdate] = []  # There may be thousands, seldom read.
        # Objects with no sign of a change. They have a changed material, or a new driver or action,
        # or are only here because new relations have Blender report everything.
        self.others: list[Object] = []
        self.may_show_others = False
        self.has_new_relations = depsgraph.id_type_updated("SCENE")
        for change in depsgraph.updates:
            is_reshaped = change.is_updated_geometry or trust_nothing
            is_moved = change.is_updated_transform or trust_nothing
            if is_moved and not (is_reshaped or change.is_updated_shading):
                self._moved.append(change)
                continue
            block = change.id.original
            has_changed = is_reshaped or is_moved
            if isinstance(block, Object):
                kind = self.objects if is_moved else self.reshaped if is_reshaped else self.others
                kind.append(block)
            elif isinstance(block, Material):
                self._blocks.append(block)
            else:
                is_only_shaded = isinstance(block, Mesh) and not (
                    has_changed or self.has_new_relations
                )
                self._blocks += [] if is_only_shaded else [block]
                self.may_show_others |= not isinstance(block, _ONLY_PARTS)
        self.moved_count = len(self._moved)

    @property
    def moved(self) -> Iterator[Object]:
        return (cast(Object, change.id.original) for change in self._moved)

    def of_kind(self, kind: type[Block]) -> list[Block]:
        return [block for block in self._blocks if isinstance(block, kind)]
