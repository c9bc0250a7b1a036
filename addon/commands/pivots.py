"""Moving and keying pivots."""

from collections.abc import Sequence

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Vector

from .. import compat
from ..sync import refresh
from ..core import matrices
from ..core import sampling
from ..core.arrays import Array
from ..core.arrays import Values
from ..core.arrays import floats
from ..read import animation
from ..read import ground
from ..read import parts
from ..read import pose
from ..properties.edits import Moment, journal
from .checks import SceneNodeError, require_editable_node, require_number, require_numbers
from ..read.motion import PIVOT, Motion, first_motion, pivot_curves
from ..properties.node import NEVER, node_of
from ..derive.animation import keys
from ..derive.mesh import placing
from .nodes import bounds, world_matrix
from .primitives import PrimitiveKey, find_primitive, inverse_of

_LEAVE_ROTATION_ALONE = {"COPY_LOCATION", "LIMIT_LOCATION", "LIMIT_DISTANCE", "FLOOR"}


def set_pivot(
    obj: Object, point: Values, *, primitive: PrimitiveKey | None = None, keep_motion: bool = False
) -> None:
    """Moves the pivot of a node, or of one of its primitives, and nothing moves on screen.

    With `keep_motion`, a node's location is keyed so that every other frame stays as it is too.
    """
    require_editable_node(obj)
    point = floats(require_numbers("point", point))
    if primitive is not None:
        found = find_primitive(obj, primitive)[0]
        with refresh.editing(obj):
            position = parts.local_matrices([parts.read_part(found)])[0, :3, 3]
            found.pivot = point
            placing.slide_to(found, position)
        return
    if animation.drivers(obj, PIVOT):
        raise SceneNodeError(f"The pivot of '{obj.name}' is driven. Remove the driver to move it")
    keep_motion = keep_motion and animation.is_animated(obj, pose.rotation_path(obj), "scale")
    if keep_motion and animation.drivers(obj, pose.rotation_path(obj), "scale", "location"):
        raise SceneNodeError(f"'{obj.name}' has drivers, so its motion cannot be kept as keys")
    node = node_of(obj)
    with refresh.editing(obj):
        # A keyed pivot is changed like any keyed property, and its compensation holds the node.
        if not node.derived.pivot_is_keyed:
            step = floats(node.pivot) - point
            linear = _first_linear(obj) if node.roll_on_ground else pose.linear(obj)
            node.origin = floats(node.origin) + step - linear @ step
            if keep_motion and not node.roll_on_ground:
                _rewrite_location(obj, step)
        node.pivot = point
    if keep_motion:
        node.derived.moved_on_frame = NEVER


def pivot_point(obj: Object, primitive: PrimitiveKey | None = None) -> Vector:
    """Where the pivot is in the world. That of a rolling node is its contact with the ground."""
    world = world_matrix(obj, primitive)
    return world @ Vector(
        ground.local_pivot(obj) if primitive is None else find_primitive(obj, primitive)[0].pivot
    )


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
        if active_primitive and not primitive:
            raise SceneNodeError(f"'{obj.name}' has no primitives")
        if side is None:
            point = to_local(obj, require_numbers("world", world), primitive)
        elif corners := bounds(obj, primitive):
            low, high = floats(corners)
            point = low + (high - low) * (floats(require_numbers("side", side)) + 1) / 2
        else:
            raise SceneNodeError(f"'{obj.name}' has no shape, so it has no sides")
        targets.append((obj, primitive, point))
    with refresh.editing(*objects):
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
    refresh.update([obj], Moment.MID_EDIT)
    with journal.held():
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
    elif obj.rigid_body and not obj.rigid_body.kinematic:
        cause = "physics decides its rotation"
    elif node_of(obj).roll_on_ground:
        cause = "Roll on Ground decides its pivot"
    elif clips and not clips[-1].is_active:
        cause = "its rotation is keyed in an NLA strip. Start tweaking that strip"
    else:
        return
    raise SceneNodeError(f"The pivot of '{obj.name}' cannot be keyed, because {cause}")


def _first_linear(obj: Object) -> Array:
    """Rolling starts from the first keyed pose, so that is the one to hold in place."""
    motion = first_motion(obj)
    return motion.linear(motion.poses(motion.first_key()))[0]


def _rewrite_location(obj: Object, step: Array) -> None:
    """The origin has made up for the pivot's step at this frame. This does so at the others."""
    now = pose.linear(obj)
    for clip in animation.clips(obj):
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
        keys.write_track(clip.holder, keys.Track("location", *samples), "Object Transforms")
