"""Where nodes are: their properties read into arrays and composed by the core."""

from collections.abc import Sequence
from functools import lru_cache

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ..core import matrices, rotations
from ..core.arrays import Array, floats
from ..core.hierarchy import ROOT, Hierarchy
from ..properties.node import is_node, node_of
from . import animation

TILT_CONSTRAINT = "Scene Node Tilt"
HINGE_CONSTRAINT = "Scene Node Hinge"
PIVOT_CONSTRAINT = "Scene Node Pivot"


def as_matrix(values: Array) -> Matrix:
    return Matrix(values.tolist())


def rotation_path(obj: Object) -> str:
    special = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}
    return special.get(obj.rotation_mode, "rotation_euler")


def rotation(obj: Object) -> Array:
    return rotations.from_channels(obj.rotation_mode, getattr(obj, rotation_path(obj)))


def scale(obj: Object) -> Array:
    return floats(obj.scale) * obj.delta_scale


def rest_hinge(obj: Object | None) -> Array:
    """Q₀: Blender's matrix for an object is W · Q₀. The identity for anything but a node."""
    return _hinges(*_rest(obj))[0]


def into_object(obj: Object | None) -> Array:
    """Q₀⁻¹: from a node's coordinates to those of its Blender object."""
    return _hinges(*_rest(obj))[1]


def _rest(obj: Object | None) -> tuple[tuple[float, ...], tuple[float, ...]]:
    if not (obj and is_node(obj)):
        return (0, 0, 0), (0, 0, 0)
    derived = node_of(obj).derived
    return derived.pivot[:], derived.tilt[:]


@lru_cache(maxsize=256)
def _hinges(pivot: tuple[float, ...], tilt: tuple[float, ...]) -> tuple[Array, Array]:
    hinge = matrices.hinge(pivot, tilt)
    inverse = matrices.rigid_inverse(hinge)
    hinge.flags.writeable = inverse.flags.writeable = False
    return hinge, inverse


def linear(obj: Object) -> Array:
    """M, the 3×3 part of a node's local matrix."""
    tilt = rotations.euler(node_of(obj).derived.tilt)
    return matrices.node_linear(rotation(obj), scale(obj), tilt)


def local_matrix(obj: Object) -> Array:
    """L"""
    if not is_node(obj):
        return floats(obj.matrix_basis)
    node = node_of(obj)
    derived = node.derived
    # The delta is origin + p₀, with the compensation c or the artist's own keys on top.
    offset = floats(obj.delta_location) + obj.location - derived.pivot
    pivot = derived.pivot if derived.pivot_moves else node.pivot
    return matrices.node_local(offset, linear(obj), pivot)


def parent_offset(obj: Object) -> Array:
    """K"""
    return rest_hinge(obj.parent) @ floats(obj.matrix_parent_inverse) if obj.parent else np.eye(4)


def constraints(obj: Object) -> list[bpy.types.Constraint]:
    """The user's constraints that are switched on."""
    derived = (TILT_CONSTRAINT, PIVOT_CONSTRAINT)
    return [c for c in obj.constraints if c.enabled and not c.name.startswith(derived)]


def is_posed_by_blender(obj: Object) -> bool:
    has_special_parent = obj.parent and (obj.parent_type != "OBJECT" or obj.parent.type == "CURVE")
    has_keyed_tilt = obj.animation_data and animation.is_animated(obj, "delta_rotation")
    return bool(has_special_parent or obj.rigid_body or has_keyed_tilt or constraints(obj))


def with_ancestors(objects: Sequence[Object]) -> list[Object]:
    """The objects, without repeats, and then everything that they hang from."""
    found = dict.fromkeys(objects)
    for parent in (obj.parent for obj in objects):
        while parent and parent not in found:
            found[parent], parent = None, parent.parent
    return list(found)


def world_matrices(objects: Sequence[Object]) -> Array:
    """W of each object."""
    family = with_ancestors(objects)
    rows = {obj: row for row, obj in enumerate(family)}
    if any(obj.animation_data or is_posed_by_blender(obj) for obj in family):
        bpy.context.view_layer.update()  # Runs drivers and constraints.
    local = np.empty((len(family), 4, 4))
    parents = np.full(len(family), ROOT)
    for obj, row in rows.items():
        if is_posed_by_blender(obj):
            local[row] = shown_matrix(obj)
        else:
            local[row] = parent_offset(obj) @ local_matrix(obj)
            parents[row] = rows[obj.parent] if obj.parent else ROOT
    return Hierarchy(parents).world(local)[[rows[obj] for obj in objects]]


def world_matrix(obj: Object) -> Array:
    return world_matrices([obj])[0]


def shown_matrix(obj: Object) -> Array:
    """W as Blender has last evaluated it. Unlike `world_matrix`, it is safe while drawing."""
    return floats(obj.matrix_world) @ into_object(obj)
