"""What follows each object. Blender keeps no list, so `Object.children` searches the file."""

from collections import defaultdict
from functools import cached_property

import bpy
from bpy.types import ChildOfConstraint, Object

from . import lookup
from .cache import cache


class Children:
    """It holds references, so it must not outlive a command."""

    def __init__(self) -> None:
        self._questions = 0

    def of(self, parent: Object) -> list[Object]:
        return [obj for obj in self._following(parent) if obj.parent == parent]

    def constraints_on(self, target: Object) -> list[ChildOfConstraint]:
        """Child Of constraints."""
        found = (c for obj in self._following(target) for c in _child_of_constraints(obj))
        return [constraint for constraint in found if constraint.target == target]

    def _following(self, leader: Object) -> list[Object]:
        self._questions += 1
        if self._questions <= 4 and cache.children and _are_relations_settled():
            return lookup.find(bpy.data.objects, cache.children.get(leader.session_uid, ()))
        return self._by_leader.get(leader, [])

    def descendants(self, parent: Object) -> list[Object]:
        found = self.of(parent)
        for obj in found:
            found += self.of(obj)
        return found

    @cached_property
    def _by_leader(self) -> dict[Object | None, list[Object]]:
        found = defaultdict(list)
        for obj in bpy.data.objects:
            targets = [c.target for c in _child_of_constraints(obj)] if obj.constraints else []
            for leader in {obj.parent, *targets}:
                found[leader].append(obj)
        if _are_relations_settled():
            cache.children.clear()
            cache.children.update(
                (leader.session_uid if leader else 0, [obj.session_uid for obj in others])
                for leader, others in found.items()
            )
        return found


def _child_of_constraints(obj: Object) -> list[ChildOfConstraint]:
    return [c for c in obj.constraints if isinstance(c, ChildOfConstraint)]


def _are_relations_settled() -> bool:
    """A new parent or target tags the scene, until the next evaluation."""
    depsgraph = bpy.context.view_layer.depsgraph
    return depsgraph is not None and not depsgraph.id_type_updated("SCENE")
