"""Sorts what Blender reports after an evaluation."""

from typing import Any

from bpy.types import Action, Depsgraph, Key, Material, Mesh, NodeTree, Object

# Whatever uses one of these is reported with it.
_ONLY_PARTS = (Action, Key, Mesh, NodeTree)


class Updates:
    """It holds references, so it must not outlive the handler."""

    def __init__(self, depsgraph: Depsgraph, *, trust_nothing: bool) -> None:
        self.objects: list[Any] = []  # Originals that may have changed in any way.
        self.blocks: list[Any] = []  # Likewise, all that are not objects.
        self.redrawn: list[Any] = []  # The objects and materials that may look different.
        # These two are Blender's own records, since there may be thousands, seldom read.
        self.moved: list[Any] = []
        self.shaded: list[Any] = []  # Objects whose material has changed.
        self.may_show_others = False
        has_new_relations = depsgraph.id_type_updated("SCENE")
        for change in depsgraph.updates:
            is_reshaped = change.is_updated_geometry or trust_nothing
            is_moved = change.is_updated_transform
            if is_moved and not (is_reshaped or change.is_updated_shading):
                self.moved.append(change)
                continue
            block = change.id.original
            may_differ = is_reshaped or is_moved or has_new_relations
            if isinstance(block, Object):
                (self.objects if may_differ else self.shaded).append(
                    block if may_differ else change
                )
                self.redrawn += [block] * (is_reshaped or is_moved)
            elif isinstance(block, Material):
                self.blocks.append(block)
                self.redrawn.append(block)
            else:
                self.blocks += [block] * (may_differ or not isinstance(block, Mesh))
                self.may_show_others |= not isinstance(block, _ONLY_PARTS)
