"""Turning existing objects into nodes."""

from collections.abc import Iterable

from bpy.types import Object

from ..core import matrices
from ..core.arrays import floats
from ..derive.transform import origin
from ..properties.node import is_node, node_of, why_locked
from ..read import animation, pose
from ..read.children import Children
from ..read.meshes import mesh_of
from .checks import SceneNodeError, editing, require_editable
from .nodes import add_node_above


def adopt(objects: Object | Iterable[Object], *, carrier: bool = False) -> list[Object]:
    """Returns a node for each object, in order, and then those made of their descendants.

    Meshes and empties become nodes in place, and keep their data. Anything that a change of origin
    would alter is left as it is, and rides on a new node, as the given objects all do with
    `carrier`. No vertex moves, on any frame.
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
    with editing():
        nodes = {obj: _node_for(obj, children, carrier) for obj in dict.fromkeys(chosen)}
        others = [o for o in family if o not in nodes and not why_locked(o) and can_convert(o)]
        converted = [convert(obj) for obj in others]
    return [nodes[obj] for obj in chosen] + converted


def can_convert(obj: Object) -> bool:
    if is_node(obj):
        return True
    is_picture = obj.type == "EMPTY" and obj.empty_display_type == "IMAGE"
    is_tied = animation.is_animated(obj, "delta_") or _is_deformed_by_parent(obj)
    return not (is_picture or is_tied or origin.why_fixed(obj))


def _node_for(obj: Object, children: Children, carrier: bool) -> Object:
    if can_convert(obj) and not carrier:
        return convert(obj)
    parent = obj.parent
    if parent and _is_deformed_by_parent(obj):
        return _node_for(require_editable(parent), children, carrier)
    is_bare = parent and is_node(parent) and not (parent.data and mesh_of(parent).vertices)
    return parent if parent and is_bare and children.of(parent) in ([obj], []) else _carrier(obj)


def _is_deformed_by_parent(obj: Object) -> bool:
    """Such an object must stay its rig's child, so the rig is what gets a node."""
    is_skinned = obj.parent is not None and obj.parent == obj.find_armature()
    return is_skinned or (obj.parent is not None and obj.parent_type in ("ARMATURE", "LATTICE"))


def convert(obj: Object) -> Object:
    """The refresh takes over its deltas, as it would anybody's writes to a node."""
    if not is_node(obj):
        obj.property_unset("scene_node")
        node_of(obj).enabled = True
    return obj


def _carrier(obj: Object) -> Object:
    """A node between the object and its parent, with its pivot at the object's origin."""
    place = floats(obj.matrix_basis)[:3, 3]
    node = add_node_above(obj, f"{obj.name} Node", place)
    obj.matrix_parent_inverse = pose.as_matrix(matrices.translation(-place))
    return node
