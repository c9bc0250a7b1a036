"""Moves the object's origin to the pivot, and undoes that for its mesh and for all that follows it.

Where the origin must stay, the pivot still works: `compensation` treats it as a keyed one.
"""

import numpy as np
from bpy.types import Modifier, Object

from ...core.arrays import Array, floats
from ...properties.node import node_of
from ...read import animation, generated, pose
from ...read.children import Children
from ...read.meshes import mesh_of
from ...read.motion import artists_deltas
from ..copying import assign
from ..mesh import placing
from ..run import Run
from . import constraints, pivot_keys

# Those whose result is the same wherever the origin is.
_INDIFFERENT_MODIFIERS = {
    *("BEVEL", "SOLIDIFY", "SUBSURF", "MULTIRES", "BOOLEAN", "TRIANGULATE", "WEIGHTED_NORMAL"),
    *("EDGE_SPLIT", "WELD", "MASK", "COLLISION"),
}


def move_to_pivot(obj: Object, run: Run) -> None:
    node = node_of(obj)
    derived = node.derived
    still = pivot_keys.still_pivot(obj)
    pivot, tilt = tuple(still.astype(np.float32).tolist()), node.pivot_rotation[:]
    if (pivot, tilt) != (derived.pivot[:], derived.tilt[:]):
        obstacle = why_fixed(obj) if run.is_in_undo_step else "it was changed during a render"
        if tilt != derived.tilt[:] and (cause := obstacle or why_untiltable(obj)):
            tilt = node.pivot_rotation = derived.tilt[:]
            run.problem = f"Hinge Tilt was put back, because {cause}"
        if not obstacle:
            _move(obj, pivot, tilt, run)
    assign(derived, "still_offset", floats(pivot) - derived.pivot)
    is_followed = derived.pivot_is_driven and not constraints.pivot_drivers(obj)
    is_away = derived.pivot_is_keyed or node.roll_on_ground or any(derived.still_offset)
    moves = bool(is_away or is_followed)
    if moves and artists_deltas(obj):
        moves, run.problem = False, "Delta Location is animated, so the pivot cannot move or roll"
    derived.store(pivot_moves=moves)


def why_fixed(obj: Object) -> str:
    """Why moving the object's origin would change how it looks, or ""."""
    for modifier in obj.modifiers:
        if not _is_indifferent(modifier):
            return f"the modifier '{modifier.name}' depends on its origin"
    if obj.instance_type != "NONE" or (obj.field and obj.field.type != "NONE"):
        return "its instances or its force field depend on its origin"
    if obj.type not in ("MESH", "EMPTY") or obj.mode != "OBJECT":
        return "it is not a mesh in Object Mode"
    if obj.type == "MESH" and mesh_of(obj).library and not generated.has_generated_mesh(obj):
        return "its mesh is linked from another file"
    if obj.type == "MESH" and mesh_of(obj).is_editmode:
        return "its mesh is in Edit Mode"
    return ""


def why_untiltable(obj: Object) -> str:
    return "its Delta Rotation is animated" * animation.is_animated(obj, "delta_rotation")


def shift_children(obj: Object, shift: Array, children: Children) -> None:
    for child in children.of(obj):
        if child.parent_type == "OBJECT" and not child.library:
            inverse = shift @ floats(child.matrix_parent_inverse)
            child.matrix_parent_inverse = pose.as_matrix(inverse)
    for constraint in children.constraints_on(obj):
        constraint.inverse_matrix = pose.as_matrix(shift @ floats(constraint.inverse_matrix))


def _move(obj: Object, pivot: tuple[float, ...], tilt: tuple[float, ...], run: Run) -> None:
    derived, before = node_of(obj).derived, pose.rest_hinge(obj)
    is_mesh_node = generated.is_mesh_node(obj, fresh=True)
    derived.pivot, derived.tilt = pivot, tilt
    shift = pose.into_object(obj) @ before
    if not np.array_equal(shift, np.eye(4)):
        shift_children(obj, shift, run.children)
        if is_mesh_node:
            placing.transform_own_mesh(obj, shift, run)
        elif obj.data and obj.data.users > 1 and obj.data in run.artists_meshes:
            obj.data = mesh_of(obj).copy()  # A plain object has it too, and must not move.


def _is_indifferent(modifier: Modifier) -> bool:
    group = getattr(modifier, "node_group", None)
    is_auto_smooth = bool(group and group.name.startswith("Smooth by Angle"))
    return is_auto_smooth or modifier.type in _INDIFFERENT_MODIFIERS
