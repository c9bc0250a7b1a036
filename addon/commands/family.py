"""Changing a hierarchy, or where its transforms live, while nothing moves in the world."""

import numpy as np
from bpy.types import Object

from ..core import matrices
from ..core.arrays import Array
from ..core.decomposition import decompose
from ..derive.copying import assign
from ..derive.mesh import placing
from ..derive.run import Moment, Run
from ..derive.transform import origin
from ..properties.node import is_node, node_of
from ..read import animation, generated, pose
from ..read.meshes import mesh_of
from . import primitives
from .checks import (
    SceneNodeError,
    editing,
    inverse_of,
    require_editable,
    require_editable_node,
    require_object,
)

_TRANSFORM_PATHS = ("location", "rotation_", "scale", "delta_", "scene_node.pivot")


def set_parent(obj: Object, parent: Object | None) -> None:
    """Keeps the world pose. An animated child keeps its keys, which now play in the new parent."""
    require_can_hang(obj, parent)
    with editing(*pose.with_ancestors([obj, parent] if parent else [obj])):
        offset = space_of(obj)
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
    """Moves a node's scale to its primitives or its mesh, so that no child inherits it."""
    require_still_scale(obj)
    with editing(obj):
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


def fold_into_shape(obj: Object, *, with_rotation: bool, with_scale: bool = True) -> None:
    """Without the scale, that must be the same along every axis, or the rotation none."""
    node, hinge = node_of(obj), pose.rest_hinge(obj)
    turn = pose.rotation(obj) if with_rotation else np.eye(3)
    scale = pose.scale(obj) if with_scale else (1, 1, 1)
    linear = matrices.node_linear(turn, scale, hinge[:3, :3])
    if np.allclose(linear, np.eye(3), rtol=0, atol=1e-7):
        return
    change = matrices.about(node.pivot, matrices.affine(linear))
    in_object, run = matrices.rigid_inverse(hinge) @ change @ hinge, Run(Moment.EVALUATED, True)
    if cause := origin.why_fixed(obj):
        raise SceneNodeError(f"The transform of '{obj.name}' must stay as it is, because {cause}")
    if generated.is_mesh_node(obj, fresh=True):
        placing.transform_own_mesh(obj, in_object, run)
    else:
        for index in range(len(node.primitives)):
            primitives.require_movable(obj, index, change)
        if obj.type == "MESH" and mesh_of(obj).users > 1:  # The others keep their transforms.
            obj.data = mesh_of(obj).copy()
        for primitive in node.primitives:
            placing.shift(primitive, change)
    if with_scale:
        obj.scale = obj.delta_scale = (1, 1, 1)
    if with_rotation:
        set_rotation(obj, np.eye(3))
    origin.shift_children(obj, in_object, run.children)
    for child in run.children.of(obj):
        if child.parent_type == "OBJECT" and not child.library:
            _settle_in_parent(child, pose.parent_offset(child))


def is_moved_by_others(obj: Object) -> bool:
    rolls = is_node(obj) and node_of(obj).roll_on_ground
    is_decided = bool(obj.rigid_body or pose.constraints(obj))
    return rolls or is_decided or animation.is_animated(obj, *_TRANSFORM_PATHS)


def set_rotation(obj: Object, rotation: Array) -> None:
    turn = pose.as_matrix(rotation).to_quaternion()
    if obj.rotation_mode == "QUATERNION":
        obj.rotation_quaternion = turn
    elif obj.rotation_mode == "AXIS_ANGLE":
        axis, angle = turn.to_axis_angle()
        assign(obj, "rotation_axis_angle", (angle, *axis[:]))
    else:
        obj.rotation_euler = turn.to_euler(obj.rotation_mode, obj.rotation_euler)


def space_of(obj: Object) -> Array:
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
