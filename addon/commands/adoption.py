"""Turning existing objects into nodes."""

from collections.abc import Iterable

from bpy.types import Object

from ..sync import refresh
from ..core import matrices
from ..core.arrays import floats
from ..read import animation
from ..read import pose
from .checks import SceneNodeError, require_editable, why_locked
from ..read.children import Children
from ..read.meshes import mesh_of
from ..properties.node import is_node, node_of
from .nodes import add_node_above


def adopt(objects: Object | Iterable[Object]) -> list[Object]:
    """Returns a node for each object, in order, and then those made of their descendants.

    Meshes and empties are converted in place. Anything else is left as it is, and rides on a
    new node. No vertex moves, on any frame.
    """
    chosen = list(map(require_editable, [objects] if isinstance(objects, Object) else objects))
    if not chosen:
        raise SceneNodeError("Nothing is selected to adopt")
    children = Children()
    family = dict.fromkeys(chosen)
    for obj in (waiting := list(family)):
        found = [child for child in children.of(obj) if child not in family]
        waiting += found
        family |= dict.fromkeys(found)
    for obj in family:
        if obj.mode != "OBJECT":
            raise SceneNodeError(f"'{obj.name}' is being edited. Switch it to Object Mode first")
    with refresh.editing():
        nodes = {obj: _node_for(obj, children) for obj in dict.fromkeys(chosen)}
        others = [o for o in family if o not in nodes and not why_locked(o) and can_convert(o)]
        converted = [convert(obj) for obj in others]
    return [nodes[obj] for obj in chosen] + converted


def can_convert(obj: Object) -> bool:
    if is_node(obj):
        return True
    if (
        obj.instance_type != "NONE"
        or animation.is_animated(obj, "delta_")
        or _is_deformed_by_parent(obj)
    ):
        return False
    if obj.type == "EMPTY":
        return obj.empty_display_type != "IMAGE" and not (obj.field and obj.field.type != "NONE")
    return obj.type == "MESH" and not obj.modifiers and not mesh_of(obj).shape_keys


def _node_for(obj: Object, children: Children) -> Object:
    if can_convert(obj):
        return convert(obj)
    if _is_deformed_by_parent(obj):
        return _node_for(require_editable(obj.parent), children)
    parent = obj.parent
    has_one = (
        is_node(parent) and not node_of(parent).primitives and children.of(parent) in ([obj], [])
    )
    return parent if has_one else _carrier(obj)


def _is_deformed_by_parent(obj: Object) -> bool:
    """Such an object must stay its rig's child, so the rig is what gets a node."""
    is_skinned = obj.parent is not None and obj.parent == obj.find_armature()
    return is_skinned or (obj.parent is not None and obj.parent_type in ("ARMATURE", "LATTICE"))


def convert(obj: Object) -> Object:
    """The refresh takes in its mesh and its deltas, as it would anybody's writes to a node."""
    if not is_node(obj):
        obj.property_unset("scene_node")
        if not animation.is_animated(obj, "scale"):
            obj.scale, obj.delta_scale = pose.scale(obj).tolist(), (1, 1, 1)
        node_of(obj).enabled = True
    return obj


def _carrier(obj: Object) -> Object:
    """A node between the object and its parent, with its pivot at the object's origin."""
    origin = floats(obj.matrix_basis)[:3, 3]
    node = add_node_above(obj, f"{obj.name} Node", origin)
    obj.matrix_parent_inverse = pose.as_matrix(matrices.translation(-origin))
    return node
