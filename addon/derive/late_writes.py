"""What we have written since Blender's last undo step, so that it can be taken back before an undo.

A key on a primitive needs shape keys and an action, and Blender tells us of the key only after it
has taken the step. An undo keeps every data-block that is the same in both steps, and frees those
that are in neither. A kept mesh would then point at freed shape keys.
"""

from dataclasses import dataclass, field

from bpy.types import ID, Object

from ..properties.node import node_of
from ..read import rna


@dataclass
class LateWrites:
    """It is emptied before any undo, so it may hold references."""

    blocks: set[ID] = field(default_factory=set)  # Nodes and materials with new derived data.
    copies: list[tuple[Object, ID, ID]] = field(default_factory=list)  # User, original, its copy.
    values: dict[Object, dict[str, object]] = field(default_factory=dict)  # Before `keep_values`.

    def keep_values(self, obj: Object) -> None:
        """For a node whose own properties are about to follow an edit of its mesh."""
        self.values.setdefault(obj, rna.group_values(node_of(obj)))

    def clear(self) -> None:
        self.blocks, self.copies, self.values = set(), [], {}
