"""Placing the ground when Roll on Ground is switched on."""

import numpy as np
from bpy.types import Object

from ...core import matrices
from ...core.arrays import floats, unit
from ...properties.node import node_of
from ...read import pose, seen_shape
from ...read.motion import first_motion
from ..run import Moment, Run


def place_ground(obj: Object, run: Run) -> None:
    """Switching on puts a level ground under the first keyed pose. Switching off forgets it."""
    node = node_of(obj)
    if not node.roll_on_ground:
        if node.derived.shape:
            node.derived.shape = ""
            node.property_unset("ground_normal")
            node.property_unset("ground_height")
        return
    if run.moment is Moment.MID_EDIT and seen_shape.needs_evaluation(obj):
        return
    node.derived.store(shape=seen_shape.find_hull(obj))
    if not node.is_property_set("ground_normal"):
        space = pose.world_matrix(obj.parent) @ pose.parent_offset(obj) if obj.parent else np.eye(4)
        node.ground_normal = unit(space[2, :3]) if space[2, :3].any() else (0, 0, 1)
    if not len(points := seen_shape.hull(obj)):
        run.problem = "Roll on Ground needs a shape to roll on"
    elif not node.is_property_set("ground_height"):
        motion = first_motion(obj, "location")
        first = motion.first_key()
        offset = floats(node.origin) + motion.at("location", first)[0]
        linear = motion.linear(motion.poses(first)[0])
        local = matrices.node_local(offset, linear, node.pivot)
        node.ground_height = (matrices.points(local, points) @ unit(node.ground_normal)).min()
