"""Moving and keying pivots."""

from collections.abc import Sequence

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Vector

from .. import compat
from ..core import matrices, sampling
from ..core.arrays import Array, Values, floats
from ..derive.animation import keys
from ..derive.mesh import placing
from ..derive.run import Moment
from ..derive.transform import deltas, origin, pivot_keys
from ..properties.node import NEVER, node_of
from ..read import animation, generated, parts, pose, seen_shape
from ..read.motion import PIVOT, Motion, artists_deltas, first_motion, pivot_curves
from ..sync import refresh
from .checks import (
    SceneNodeError,
    editing,
    inverse_of,
    require_editable_node,
    require_no_render,
    require_number,
    require_numbers,
)
from .family import space_of
from .nodes import bounds, world_matrix
from .primitives import PrimitiveKey, find_editable, find_primitive, is_own_mesh

_LEAVE_ROTATION_ALONE = {"COPY_LOCATION", "LIMIT_LOCATION", "LIMIT_DISTANCE", "FLOOR"}
_ACT_AS_PARENTS = {"CHILD_OF", "ARMATURE", "FOLLOW_PATH"}


def set_pivot(
    obj: Object, point: Values, *, primitive: PrimitiveKey | None = None, keep_motion: bool = False
) -> None:
    """Moves the pivot of a node, or of one of its primitives, and nothing moves on screen.

    With `keep_motion`, a node's location is keyed so that every other frame stays as it is too.
    """
    require_editable_node(obj)
    point = floats(np.array(require_numbers("point", point), np.float32))  # As it will be stored.
    if primitive is not None:
        found = find_editable(obj, primitive)[0]
        with editing(obj):
            position = parts.local_matrices([parts.read_part(found)])[0, :3, 3]
            found.pivot = point
            placing.slide_to(found, position)
        return
    if animation.drivers(obj, PIVOT):
        raise SceneNodeError(f"The pivot of '{obj.name}' is driven. Remove the driver to move it")
    keep_motion = keep_motion and animation.is_animated(obj, pose.rotation_path(obj), "scale")
    if keep_motion and animation.drivers(obj, pose.rotation_path(obj), "scale", "location"):
        raise SceneNodeError(f"'{obj.name}' has drivers, so its motion cannot be kept as keys")
    node, obstacle = node_of(obj), origin.why_fixed(obj)
    is_turned_by_others = pose.constraints(obj) or animation.drivers(obj, "rotation_", "scale")
    if obstacle and (is_turned_by_others or obj.rigid_body or artists_deltas(obj)):
        raise SceneNodeError(f"The pivot of '{obj.name}' cannot move, because {obstacle}")
    if animation.drivers(obj, "delta_location"):
        raise SceneNodeError(
            f"The Delta Location of '{obj.name}' is driven, so its pivot must stay"
        )
    with editing(obj):
        # A keyed pivot is changed like any keyed property, and its compensation holds the node.
        if not node.derived.pivot_is_keyed:
            step = floats(node.pivot) - point
            linear = _first_linear(obj) if node.roll_on_ground else _shown_linear(obj)
            _add_to_origin(obj, step - linear @ step, node.derived.pivot if obstacle else point)
            if keep_motion and not node.roll_on_ground:
                _rewrite_location(obj, step)
        node.pivot = point
    if keep_motion:
        node.derived.moved_on_frame = NEVER


def _add_to_origin(obj: Object, shift: Array, rest_pivot: Values) -> None:
    """It works from the delta, which is more exact than `origin` for a shape far from its own."""
    node = node_of(obj)
    pivot_keys.remember_move(obj, floats(node.pivot))
    node.derived.moved_origin_by = shift + node.derived.moved_origin_by
    node.origin = exact = floats(node.derived.delta_location) - node.derived.pivot + shift
    deltas.move_to(obj, exact + rest_pivot)


def pivot_point(obj: Object, primitive: PrimitiveKey | None = None) -> Vector:
    """Where the pivot is in the world. That of a rolling node is its contact with the ground."""
    world = world_matrix(obj, primitive)
    if primitive is None or is_own_mesh(obj, primitive):
        return world @ Vector(seen_shape.local_pivot(obj))
    return world @ Vector(find_primitive(obj, primitive)[0].pivot)


def snap_pivots(
    objects: Sequence[Object],
    *,
    side: Values = None,
    world: Values = None,
    active_primitive: bool = False,
    keep_motion: bool = False,
) -> None:
    """Moves several pivots, to a point of the `world` or to a `side` of each bounding box.

    A side runs from −1 to 1 along each axis: (0, 0, −1) is the bottom and (1, 1, 1) a corner.
    """
    if not objects:
        raise SceneNodeError("No node is selected")
    if (side is None) == (world is None):
        raise SceneNodeError("Give either a side or a point of the world")
    targets = []
    for obj in map(require_editable_node, objects):
        primitive = node_of(obj).active_primitive if active_primitive else None
        if active_primitive and not (primitive and generated.is_shape_node(obj)):
            raise SceneNodeError(f"'{obj.name}' has no primitives")
        if side is None:
            point = to_local(obj, require_numbers("world", world), primitive)
        elif corners := bounds(obj, primitive):
            low, high = floats(corners)
            point = low + (high - low) * (floats(require_numbers("side", side)) + 1) / 2
        else:
            raise SceneNodeError(f"'{obj.name}' has no shape, so it has no sides")
        targets.append((obj, primitive, point))
    with editing(*objects):
        for obj, primitive, point in targets:
            set_pivot(obj, point, primitive=primitive, keep_motion=keep_motion)


def to_local(obj: Object, point: Values, primitive: PrimitiveKey | None = None) -> Array:
    return matrices.points(inverse_of(floats(world_matrix(obj, primitive)), obj), point)


def key_pivot(
    obj: Object, point: Values = None, frame: float | None = None, *, slide: bool = False
) -> None:
    """Keys the pivot, as a step or as a `slide` from the key before. The node does not jump."""
    require_keyable(obj)
    point = None if point is None else require_numbers("point", point)
    frame = (
        bpy.context.scene.frame_current_final if frame is None else require_number("frame", frame)
    )
    # Nothing is evaluated here, so that a script's many keys cost one bake between them.
    require_no_render()
    with refresh.deferring():
        refresh.update([obj], Moment.MID_EDIT)
        point = point or node_of(obj).pivot[:]
        clip = keys.own_clip(obj)
        frame = clip.frame_of(frame)
        for index, value in enumerate(point):
            curve = clip.holder.fcurves.find(PIVOT, index=index)
            curve = curve or compat.new_curve(clip.holder, PIVOT, index, "Pivot")
            keyed = curve.keyframe_points
            is_new = all(abs(key.co.x - frame) > 0.01 for key in keyed)
            key = keyed.insert(frame, value)
            if is_new:
                key.interpolation = "CONSTANT"
        refresh.update([obj], Moment.MID_EDIT)  # A first key gains the old pivot before it.
        for curve in pivot_curves(clip) if slide else ():
            for key in [key for key in curve.keyframe_points if key.co.x < frame - 0.01][-1:]:
                key.interpolation = "LINEAR"


def require_keyable(obj: Object) -> None:
    """The compensation comes from the curves, so they must be all that turns the node."""
    turn = pose.rotation_path(require_editable_node(obj))
    constraints = [c for c in pose.constraints(obj) if c.type not in _LEAVE_ROTATION_ALONE]
    clips = [clip for clip in animation.clips(obj) if clip.playing(turn)]
    if constraints:
        cause = f"the constraint '{constraints[0].name}' decides its rotation"
    elif animation.drivers(obj, turn, "scale", PIVOT):
        cause = "a driver decides its rotation, scale or pivot"
    elif artists_deltas(obj):
        cause = "its Delta Location is animated"
    elif obj.rigid_body and not obj.rigid_body.kinematic:
        cause = "physics decides its rotation"
    elif node_of(obj).roll_on_ground:
        cause = "Roll on Ground decides its pivot"
    elif clips and not clips[-1].is_active:
        cause = "its rotation is keyed in an NLA strip. Start tweaking that strip"
    else:
        return
    raise SceneNodeError(f"The pivot of '{obj.name}' cannot be keyed, because {cause}")


def _shown_linear(obj: Object) -> Array:
    """M, after any constraints or keyed deltas that turn the node about its origin."""
    kinds = {constraint.type for constraint in pose.constraints(obj)}
    is_turned = kinds - _LEAVE_ROTATION_ALONE or animation.is_animated(obj, "delta_rotation")
    if not is_turned or kinds & _ACT_AS_PARENTS:
        return pose.linear(obj)
    return (np.linalg.pinv(space_of(obj)) @ pose.world_matrix(obj))[:3, :3]


def _first_linear(obj: Object) -> Array:
    """Rolling starts from the first keyed pose, so that is the one to hold in place."""
    motion = first_motion(obj)
    return motion.linear(motion.poses(motion.first_key()))[0]


def _rewrite_location(obj: Object, step: Array) -> None:
    """The origin has made up for the pivot's step at this frame. This does so at the others."""
    now = pose.linear(obj)
    for clip in animation.distinct_clips(obj):
        if not Motion(obj, clip).curves:
            continue
        motion = Motion(obj, keys.made_private(clip), "location")

        def location(frames: Array, motion: Motion = motion) -> Array:
            return (
                motion.at("location", frames) + (now - motion.linear(motion.poses(frames))) @ step
            )

        samples = sampling.follow(
            location, motion.frames(), 2e-4 * float(np.linalg.norm(step)) or 1
        )
        keys.write_samples(clip.holder, keys.channels("location", 3), samples, "Object Transforms")
