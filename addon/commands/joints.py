"""Hinge axes, and joints made from Blender's own locks and constraints."""

from typing import Any

import numpy as np
from bpy.types import Object

from ..core import matrices, rotations
from ..core.arrays import Array, Values, floats, length, unit
from ..derive.transform import origin
from ..properties.node import is_node, node_of
from ..read import animation, generated, pose
from .checks import SceneNodeError, editing, inverse_of, require_editable_node, require_numbers
from .family import fold_into_shape
from .nodes import add_node_above
from .pivots import pivot_point

PISTON_CONSTRAINT = "Scene Node Piston"
# For each axis, the Euler order that turns about it first.
_ORDERS = ("XYZ", "YZX", "ZXY")


def align_hinge(obj: Object, direction: Values) -> str:
    """Tilts the nearest of the hinge's axes onto a direction given in the node's coordinates.

    Returns that axis, such as "X" or "-Z". Nothing moves: a rotation or scale that is not
    animated goes into the primitives, so that the one channel starts from zero.
    """
    require_editable_node(obj)
    direction = floats(require_numbers("direction", direction))
    if not direction.any():
        raise SceneNodeError("A hinge's direction cannot be zero")
    inverse_of(matrices.affine(pose.linear(obj)), obj)
    node, with_scale = node_of(obj), _must_fold_scale(obj, direction)
    is_tilted = any(node.pivot_rotation) or np.count_nonzero(np.abs(unit(direction)) > 1e-6) > 1
    if cause := is_tilted and (origin.why_fixed(obj) or origin.why_untiltable(obj)):
        raise SceneNodeError(f"The hinge of '{obj.name}' cannot be tilted, because {cause}")
    if with_scale and obj.modifiers and generated.is_mesh_node(obj):
        raise SceneNodeError(f"'{obj.name}' has modifiers and an uneven scale. Give it a carrier")
    with editing(obj):
        turns = animation.is_animated(obj, pose.rotation_path(obj))
        if not animation.is_animated(obj, "scale") and not node.derived.pivot_moves:
            before = pose.linear(obj)
            fold_into_shape(obj, with_rotation=not turns, with_scale=with_scale)
            direction = np.linalg.solve(pose.linear(obj), before @ direction)
        axis = int(np.abs(direction).argmax())
        sign = np.sign(direction[axis])
        tilt = pose.as_matrix(rotations.between(np.eye(3)[axis], direction * sign))
        order: Any = _ORDERS[axis]
        angles = tilt.to_euler(order)
        angles[axis] = 0  # With no twist of its own, limits read the same as the channel.
        node.pivot_rotation = angles.to_matrix().to_euler()
    return "-" * int(sign < 0) + "XYZ"[axis]


def needs_carrier(obj: Object) -> bool:
    """Whether a hinge on the object itself might change how it looks."""
    is_uneven = np.ptp(pose.scale(obj)) > 1e-6 and not generated.is_shape_node(obj)
    return bool(origin.why_fixed(obj) or (obj.modifiers and is_uneven))


def _must_fold_scale(obj: Object, direction: Array) -> bool:
    """An artist's mesh keeps its scale wherever the hinge's axes can do without it."""
    if not generated.is_mesh_node(obj):
        return True
    is_square = np.allclose(pose.rotation(obj) @ pose.rest_hinge(obj)[:3, :3], np.eye(3), atol=1e-6)
    is_along_axis = np.count_nonzero(np.abs(unit(direction)) > 1e-6) == 1
    return bool(np.ptp(pose.scale(obj)) > 1e-6 and not (is_square and is_along_axis))


def make_hinge(obj: Object, axis: str | Values = "Z", limits: Values = None) -> str:
    """Leaves a node one way to move: turning about one of its hinge's axes, or about a direction.

    `limits` are the least and greatest angle. Returns the rotation channel: "X", "Y" or "Z".
    """
    node = node_of(require_editable_node(obj))
    if isinstance(axis, str):
        if axis not in ("X", "Y", "Z"):
            raise SceneNodeError(f"axis needs 'X', 'Y', 'Z' or a direction, not {axis!r}")
        axis = rotations.euler(node.pivot_rotation)[:, "XYZ".index(axis)]
    require_hingeable(obj, limits)
    with editing(obj):
        named = align_hinge(obj, axis)
        index = "XYZ".index(named[-1])
        if pose.rotation_path(obj) != "rotation_euler":
            obj.rotation_mode = "XYZ"
        _lock(obj, free_axis=index)
        for old in [c for c in obj.constraints if c.name == pose.HINGE_CONSTRAINT]:
            obj.constraints.remove(old)
        if limits is not None:
            low, high = limits
            _limit(obj, index, *((-high, -low) if named[0] == "-" else (low, high)))
    return named[-1]


def require_hingeable(obj: Object, limits: Values) -> None:
    inverse_of(pose.world_matrix(obj), obj)
    turn = pose.rotation_path(obj)
    if turn != "rotation_euler" and animation.is_animated(obj, turn):
        raise SceneNodeError(
            f"The rotation of '{obj.name}' is not keyed as Euler angles, as a hinge's is"
        )
    if limits is None:
        return
    low, high = require_numbers("limits", limits, 2)
    if not -np.pi < low <= high < np.pi:
        raise SceneNodeError("A hinge's limits must be in order, and within half a turn each way")
    if is_node(obj) and node_of(obj).derived.pivot_moves:
        raise SceneNodeError(f"The pivot of '{obj.name}' moves, so its rotation cannot be limited")


def make_piston(first: Object, second: Object) -> None:
    """Keeps two nodes aiming at each other's pivots, which are the pins."""
    pair = [require_editable_node(first), require_editable_node(second)]
    if first == second:
        raise SceneNodeError("A piston needs two different nodes")
    for part, other in (pair, pair[::-1]):
        if other in pose.with_ancestors([part]):
            raise SceneNodeError(f"'{part.name}' hangs from '{other.name}', which would be a cycle")
        if pose.constraints(part) or animation.is_animated(part, "rotation_", "location", "scale"):
            raise SceneNodeError(f"'{part.name}' is already animated or constrained")
    span = floats(pivot_point(second) - pivot_point(first))
    if length(span) < 1e-6:
        raise SceneNodeError("The pivots are in the same place. Put each one at its own pin")
    aims = [
        matrices.directions(inverse_of(pose.world_matrix(part), part), way)
        for part, way in zip(pair, (span, -span), strict=True)
    ]
    with editing(*pair):
        # Each part aims at a pin that depends only on the other's parent, so there is no cycle.
        for part, aim, pin in zip(pair, aims, (_pin(second), _pin(first)), strict=True):
            axis = align_hinge(part, unit(aim))
            track: Any = part.constraints.new("DAMPED_TRACK")
            track.name, track.target = PISTON_CONSTRAINT, pin
            track.track_axis = f"TRACK_{axis.replace('-', 'NEGATIVE_')}"
            _lock(part, free_axis=None)


def _pin(part: Object) -> Object:
    """The part hangs from it, so moving the pin moves that end of the piston."""
    position: Array = matrices.points(pose.local_matrix(part), node_of(part).pivot)
    pin = add_node_above(part, f"{part.name} Pin", position)
    pin.empty_display_type, pin.empty_display_size = "SPHERE", 0.05
    node_of(part).origin = floats(node_of(part).origin) - position
    return pin


def _lock(obj: Object, free_axis: int | None) -> None:
    for name, free in (("location", None), ("scale", None), ("rotation", free_axis)):
        setattr(obj, f"lock_{name}", [axis != free for axis in range(3)])


def _limit(obj: Object, index: int, low: float, high: float) -> None:
    limit: Any = obj.constraints.new("LIMIT_ROTATION")
    limit.name, limit.euler_order = pose.HINGE_CONSTRAINT, _ORDERS[index]
    limit.use_transform_limit = True
    letter = "xyz"[index]
    for name, value in (("use_limit", True), ("min", low), ("max", high)):
        setattr(limit, f"{name}_{letter}", value)
