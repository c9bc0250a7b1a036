"""Changing a hierarchy, or where its transforms live, while nothing moves in the world."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ..sync import refresh
from ..core import matrices
from ..core import rotations
from ..core.arrays import Array
from ..core.decomposition import decompose
from ..read import animation
from ..read import pose
from .checks import SceneNodeError, require_editable, require_editable_node, require_object
from ..read.children import Children
from ..properties.node import is_node, node_of
from ..derive.animation import keys
from ..derive.mesh import placing
from ..derive.transform import deltas
from . import adoption
from . import primitives
from .nodes import add_node
from .primitives import PrimitiveKey, find_primitive, inverse_of

_TRANSFORM_PATHS = ("location", "rotation_", "scale", "delta_", "scene_node.pivot")


def set_parent(obj: Object, parent: Object | None) -> None:
    """Keeps the world pose. An animated child keeps its keys, which now play in the new parent."""
    require_can_hang(obj, parent)
    with refresh.editing(*pose.with_ancestors([obj, parent] if parent else [obj])):
        offset = _space_of(obj)
        if parent:
            offset = inverse_of(pose.world_matrix(parent), parent) @ offset
        elif not (np.allclose(offset, np.eye(4), atol=1e-6) or _can_take(obj, offset)):
            raise SceneNodeError(
                f"'{obj.name}' is animated, constrained or sheared, so it needs a parent"
            )
        obj.parent_type, obj.parent = "OBJECT", parent
        _settle_in_parent(obj, offset)


def require_can_hang(obj: Object, parent: Object | None) -> None:
    require_editable(obj)
    if parent is not None and obj in pose.with_ancestors([require_object(parent)]):
        raise SceneNodeError(
            f"'{obj.name}' cannot hang from '{parent.name}': that would be a cycle"
        )


def scale_into_shape(obj: Object) -> None:
    """Moves a node's scale to its primitives, so that its children stop inheriting it."""
    require_still_scale(obj)
    with refresh.editing(obj):
        fold_into_shape(obj, with_rotation=False)


def require_still_scale(obj: Object) -> None:
    require_editable_node(obj)
    if animation.is_animated(obj, "scale") or node_of(obj).derived.pivot_is_keyed:
        raise SceneNodeError(
            f"The scale or pivot of '{obj.name}' is animated, so the scale must stay"
        )
    if not pose.scale(obj).all():
        raise SceneNodeError(
            f"'{obj.name}' has a zero scale, which would flatten its shapes for good"
        )


def fold_into_shape(obj: Object, *, with_rotation: bool) -> None:
    node = node_of(obj)
    turn = pose.rotation(obj) if with_rotation else np.eye(3)
    linear = matrices.node_linear(turn, pose.scale(obj), rotations.euler(node.pivot_rotation))
    if np.allclose(linear, np.eye(3), rtol=0, atol=1e-7):
        return
    change = matrices.about(node.pivot, matrices.affine(linear))
    for index in range(len(node.primitives)):
        primitives.require_movable(obj, index, change)
    for primitive in node.primitives:
        placing.shift(primitive, change)
    obj.scale = obj.delta_scale = (1, 1, 1)
    if with_rotation:
        set_rotation(obj, np.eye(3))
    hinge, children = pose.rest_hinge(obj), Children()
    deltas.shift_children(obj, matrices.rigid_inverse(hinge) @ change @ hinge, children)
    for child in children.of(obj):
        if child.parent_type == "OBJECT" and not child.library:
            _settle_in_parent(child, pose.parent_offset(child))


def promote_primitive(obj: Object, primitive: PrimitiveKey) -> Object:
    """Turns a primitive into a child node. The scale stays with the shape."""
    index = find_primitive(require_editable_node(obj), primitive)[1]
    with refresh.editing(obj):
        child = child_for_primitive(obj, index, with_scale=False)
        primitives.remove_primitive(obj, index)
    return child


def child_for_primitive(obj: Object, index: int, *, with_scale: bool) -> Object:
    """A child node with a copy of a primitive. Where it can, the node takes over the transform."""
    found = node_of(obj).primitives[index]
    child = add_node(found.name, parent=obj, pivot=found.pivot)
    copy = primitives.copy_primitive(obj, index, child)
    path = copy.path_from_id()
    if copy.order != "TRS" or animation.is_animated(child, f"{path}.pivot"):
        return child
    moved = {f"{path}.location": "location", f"{path}.rotation": "rotation_euler"}
    if animation.is_animated(child, f"{path}.location"):
        child.location = copy.location
    else:
        node_of(child).origin = copy.location
    child.rotation_euler = copy.rotation
    copy.location = copy.rotation = (0, 0, 0)
    if with_scale:
        moved[f"{path}.scale"] = "scale"
        child.scale, copy.scale = copy.scale, (1, 1, 1)
    keys.move_paths(child, lambda old: moved.get(old, old))
    return child


def merge_nodes(objects: Sequence[Object], target: Object) -> None:
    """Turns nodes and plain meshes into primitives of `target`, which takes their children."""
    require_editable_node(target)
    sources = [require_editable(obj) for obj in dict.fromkeys(objects) if obj != target]
    if not sources:
        raise SceneNodeError(f"Select the nodes to merge into '{target.name}' as well")
    above = pose.with_ancestors([target])
    with refresh.editing(*pose.with_ancestors([target, *sources])):
        changes = [primitives.change_of_space(source, target) for source in sources]
        for source, change in zip(sources, changes, strict=True):
            require_mergeable(source, target, above)
            for index in range(len(node_of(source).primitives) if is_node(source) else 0):
                primitives.require_movable(source, index, change)
        refresh.update(map(adoption.convert, sources))
        changes = [primitives.change_of_space(source, target) for source in sources]
        children = Children()
        for child in [c for source in sources for c in children.of(source) if c not in sources]:
            set_parent(child, target)
        for source, change in zip(sources, changes, strict=True):
            for index in range(len(node_of(source).primitives)):
                copy = primitives.copy_primitive(source, index, target)
                placing.shift(copy, change)
                target = primitives.owner(copy)
        bpy.data.batch_remove(sources)


def require_mergeable(source: Object, target: Object, above_target: list[Object]) -> None:
    if source in above_target:
        raise SceneNodeError(f"'{target.name}' hangs from '{source.name}', so it cannot take it in")
    if source.modifiers or not adoption.can_convert(source):
        raise SceneNodeError(f"'{source.name}' is not a plain mesh, so it cannot be a primitive")
    for moving in pose.with_ancestors([source]):
        if moving not in above_target and is_moved_by_others(moving):
            raise SceneNodeError(
                f"'{moving.name}' is animated or constrained, and merging would lose that"
            )


def is_moved_by_others(obj: Object) -> bool:
    rolls = is_node(obj) and node_of(obj).roll_on_ground
    is_decided = bool(obj.rigid_body or pose.constraints(obj))
    return rolls or is_decided or animation.is_animated(obj, *_TRANSFORM_PATHS)


def set_rotation(obj: Any, rotation: Array) -> None:
    turn = pose.as_matrix(rotation).to_quaternion()
    if obj.rotation_mode == "QUATERNION":
        obj.rotation_quaternion = turn
    elif obj.rotation_mode == "AXIS_ANGLE":
        axis, angle = turn.to_axis_angle()
        obj.rotation_axis_angle = (angle, *axis[:])
    else:
        obj.rotation_euler = turn.to_euler(obj.rotation_mode, obj.rotation_euler)


def _space_of(obj: Object) -> Array:
    """W_parent · K"""
    if not obj.parent:
        return np.eye(4)
    if obj.parent_type == "OBJECT" and obj.parent.type != "CURVE":
        return pose.world_matrix(obj.parent) @ pose.parent_offset(obj)
    return pose.world_matrix(obj) @ inverse_of(pose.local_matrix(obj), obj)


def _along_hinge(obj: Object, offset: Array) -> Array:
    """The local matrix that makes K unnecessary, with its 3×3 part in the hinge's axes."""
    tilt = matrices.affine(pose.rest_hinge(obj)[:3, :3])
    return tilt.T @ offset @ pose.local_matrix(obj) @ tilt


def _can_take(obj: Object, offset: Array) -> bool:
    found = decompose(_along_hinge(obj, offset))
    return not (is_moved_by_others(obj) or found.is_sheared or not found.scale.all())


def _settle_in_parent(obj: Object, offset: Array) -> None:
    """Folds K into the object's own transform where it can, else into its parent inverse."""
    if _can_take(obj, offset):
        local = offset @ pose.local_matrix(obj)
        if is_node(obj):
            node = node_of(obj)
            _, rotation, scale, _ = decompose(_along_hinge(obj, offset))
            set_rotation(obj, rotation)
            obj.scale = scale / obj.delta_scale
            node.origin = matrices.points(local, node.pivot) - node.pivot - obj.location
        else:
            obj.matrix_basis = pose.as_matrix(local)
        offset = np.eye(4)
    obj.matrix_parent_inverse = pose.as_matrix(pose.into_object(obj.parent) @ offset)
