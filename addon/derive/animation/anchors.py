"""Keeps attached empties on their points of a primitive, as children of its node."""

from bpy.types import Object

from ...core import matrices
from ...core import sampling
from ...core.arrays import Array
from ...read import animation
from ...read import part_motion
from ...read import parts
from ...read import pose
from ...read.animation import Clip
from ...read.meshes import digest
from ...properties.node import node_of
from ...read.part_motion import PartMotion
from . import keys
from . import mirror


def write(obj: Object) -> None:
    for index, primitive in enumerate(node_of(obj).primitives):
        # Reading an unset collection would store an empty one.
        for anchor in primitive.anchors if primitive.is_property_set("anchors") else ():
            empty = anchor.empty
            if not empty or empty.parent != obj or empty.library:
                continue
            (part,) = parts.at_rest(obj, [parts.read_part(primitive, index)])
            motion = part_motion.fingerprint(obj, part, part_motion.TRANSFORM)
            recipe = digest(part.placement, anchor.point[:], motion, empty.name)
            if anchor.recipe != recipe:
                anchor.recipe = recipe
                _place(empty, obj, part, anchor.point[:])


def _place(empty: Object, obj: Object, part: parts.Part, point: parts.Numbers) -> None:
    with keys.discarding_actions(empty):
        empty.animation_data_clear()
    mirror.clear(empty)
    empty.matrix_parent_inverse = pose.as_matrix(pose.into_object(obj))
    empty.location = matrices.points(parts.local_matrices([part])[0], point).tolist()
    empty.rotation_euler = part.rotation
    still, relay = PartMotion(obj, None, part), mirror.Relay(obj, empty)
    paths = list(still.by_path)
    relay.follow(
        "location", paths, lambda *v: matrices.points(still.compose(*v), point), still.turn
    )
    relay.follow("rotation_euler", [still.turn], lambda angles: angles)
    if animation.is_keyed(obj, *paths):
        keys.mirror(obj, empty, lambda clip: _tracks(obj, part, point, clip) + relay.tracks(clip))


def _tracks(obj: Object, part: parts.Part, point: parts.Numbers, clip: Clip) -> list[keys.Track]:
    motion = PartMotion(obj, clip, part)
    if not motion.curves:
        return []

    def position(frames: Array) -> Array:
        return matrices.points(motion.matrices(frames), point)

    return [
        keys.Track("location", *sampling.follow(position, motion.frames(), 1e-3)),
        keys.Track("rotation_euler", *motion.follow(motion.turn, 1e-3)),
    ]
