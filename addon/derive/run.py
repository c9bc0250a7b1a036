"""What the stages of one run of the pipeline share."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property

import bpy
from bpy.types import ID, Action, Mesh, Object

from ..read.children import Children
from ..read.generated import has_generated_mesh
from .late_writes import LateWrites


class Moment(Enum):
    # More values may be on their way to being keyed. Evaluating now would play over them, so
    # the derived curves wait.
    MID_EDIT = auto()
    EVALUATED = auto()  # What differs from its keys is the artist's pose, and must stay.
    NEW_FRAME = auto()  # Blender is about to play the animation over any pose.


@dataclass
class Run:
    """It holds references, so it must not outlive the call."""

    moment: Moment
    # False in a handler, which runs after Blender has taken the undo step. Nothing of the
    # artist's may be moved then, and `late` keeps a list of what is written.
    is_in_undo_step: bool
    late: LateWrites = field(default_factory=LateWrites)
    children: Children = field(default_factory=Children)
    waiting: list[Object] = field(default_factory=list)  # A stage may add nodes to it.
    problem: str = ""  # For the present node's panel.
    # For nodes that shared a block: the one that they have now, by the old one and their needs.
    meshes: dict[tuple[Mesh, object], Mesh] = field(default_factory=dict)
    actions: dict[object, dict[object, Action]] = field(default_factory=dict)
    baked: set[object] = field(default_factory=set)  # Sets of curves that are up to date.
    unused: set[ID] = field(default_factory=set)  # To be removed at the end, if they still are.

    def sharers(self, obj: Object) -> Iterator[Object]:
        """The other objects that have its mesh. The last come first: they are the last to leave."""
        mesh = obj.data
        found = self.objects_with.get(mesh, []) if mesh and mesh.users > 1 else []
        return (other for other in reversed(found) if other.data == mesh and other != obj)

    @cached_property
    def artists_meshes(self) -> set[ID | None]:
        """Those that some object has as its own, even if we also fill them for a shape node."""
        return {obj.data for obj in bpy.data.objects if not has_generated_mesh(obj)}

    @cached_property
    def objects_with(self) -> dict[ID | None, list[Object]]:
        """By their data, as it was when this was first asked for."""
        found: dict[ID | None, list[Object]] = {}
        for obj in bpy.data.objects:
            found.setdefault(obj.data, []).append(obj)
        return found

    @cached_property
    def users(self) -> dict[ID, set[ID]]:
        """Of every action. Blender searches the whole file for them, so ask once."""
        return bpy.data.user_map(key_types={"ACTION"})
