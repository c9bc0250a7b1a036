"""Keeps attached empties on their points of a primitive, as children of its node."""

from functools import partial

from bpy.types import Object

from ..core import matrices, sampling
from ..core.arrays import Array
from ..model import parts, pose
from ..model.animation import Clip
from ..model.meshes import digest
from ..model.node import node_of
from . import keys, morphs


def write(obj: Object) -> None:
    for index, primitive in enumerate(node_of(obj).primitives):
        for anchor in primitive.anchors:
            empty = anchor.empty
            if not empty or empty.parent != obj or empty.library:
                continue
            (part,) = parts.at_rest(obj, [parts.read_part(primitive, index)])
            motion = morphs.fingerprint(obj, part, morphs.TRANSFORM)
            recipe = digest(part.placed_geometry[1:], anchor.point[:], motion, empty.name)
            if anchor.recipe != recipe:
                anchor.recipe = recipe
                with keys.discarding_actions(empty):
                    empty.animation_data_clear()
                empty.matrix_parent_inverse = pose.as_matrix(pose.into_object(obj))
                empty.location = matrices.points(
                    parts.local_matrices([part])[0], anchor.point
                ).tolist()
                empty.rotation_euler = part.rotation
                if motion:
                    keys.mirror(obj, empty, partial(_tracks, obj, part, anchor.point[:]))


def _tracks(obj: Object, part: parts.Part, point: parts.Numbers, clip: Clip) -> list[keys.Track]:
    source = morphs.channels(obj, clip, part, morphs.TRANSFORM)
    if not source.curves:
        return []

    def position(frames: Array) -> Array:
        return matrices.points(morphs.local_matrices_at(source, part, frames), point)

    turn = partial(source.at, list(source.by_path)[1])
    return [
        keys.Track(path, *sampling.follow(evaluate, source.frames(), 1e-3))
        for path, evaluate in (("location", position), ("rotation_euler", turn))
    ]
