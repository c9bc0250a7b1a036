"""Placing the ground when Roll on Ground is switched on."""

import numpy as np
from bpy.types import Object

from ...core import matrices
from ...core.arrays import floats
from ...core.arrays import unit
from ...read import parts
from ...read import pose
from ...read.ground import hull, shape_key
from ...read.motion import first_motion
from ...properties.node import node_of


def settle(obj: Object) -> None:
    """Switching on puts a level ground under the first keyed pose. Switching off forgets it."""
    node = node_of(obj)
    was_rolling = bool(node.derived.shape)
    node.derived.store(shape=shape_key(parts.rest_parts(obj)) if node.roll_on_ground else "")
    if not node.roll_on_ground:
        if was_rolling:
            node.property_unset("ground_normal")
            node.property_unset("ground_height")
        return
    if not node.is_property_set("ground_normal"):
        space = pose.world_matrix(obj.parent) @ pose.parent_offset(obj) if obj.parent else np.eye(4)
        node.ground_normal = unit(space[2, :3]) if space[2, :3].any() else (0, 0, 1)
    if not node.is_property_set("ground_height") and len(points := hull(obj)):
        motion = first_motion(obj, "location")
        first = motion.first_key()
        offset = floats(node.origin) + motion.at("location", first)[0]
        local = matrices.node_local(
            offset, motion.linear(motion.poses(first)[0]), node.derived.pivot
        )
        node.ground_height = (matrices.points(local, points) @ unit(node.ground_normal)).min()
