"""Keeps attached empties on their points of a primitive, as children of its node."""

from collections.abc import Iterator

from bpy.types import Object

from ...core import matrices
from ...core.arrays import Array, digest
from ...properties.node import node_of
from ...read import generated, part_motion, parts, pose
from ...read.part_motion import PartMotion
from ...read.parts import Numbers, Part
from ..run import Run
from . import mirror

_RECIPE = "scene_node_anchor"  # A custom property of the empty.


def write(obj: Object, run: Run) -> None:
    for empty, index, point in _anchors(obj):
        (part,) = parts.at_rest(obj, [parts.read_part(node_of(obj).primitives[index], index)])
        motion = part_motion.fingerprint(obj, part, part_motion.TRANSFORM)
        recipe = digest(part.placement, point, motion)
        if empty.get(_RECIPE) != recipe and generated.is_shape_node(obj):
            run.late.blocks.add(obj)
            _place(empty, obj, part, point)
            empty[_RECIPE] = recipe


def clear(obj: Object) -> None:
    for empty, _, _ in _anchors(obj) if generated.is_shape_node(obj) else ():
        mirror.clear(empty)
        empty.pop(_RECIPE, None)


def _anchors(obj: Object) -> Iterator[tuple[Object, int, Numbers]]:
    for index, primitive in enumerate(node_of(obj).primitives):
        # Reading an unset collection would store an empty one.
        for anchor in primitive.anchors if primitive.is_property_set("anchors") else ():
            if anchor.empty and anchor.empty.parent == obj and not anchor.empty.library:
                yield anchor.empty, index, anchor.point[:]


def _place(empty: Object, obj: Object, part: Part, point: Numbers) -> None:
    empty.matrix_parent_inverse = pose.as_matrix(pose.into_object(obj))
    empty.location = matrices.points(parts.local_matrices([part])[0], point).tolist()
    empty.rotation_euler = part.rotation
    still, follower = PartMotion(obj, None, part), mirror.Mirror(obj, empty)

    def position(*values: Array) -> Array:
        return matrices.points(still.compose(*values), point)

    follower.follow("location", list(still.by_path), position, angle=still.turn, tolerance=1e-3)
    follower.follow("rotation_euler", [still.turn], lambda angles: angles, tolerance=1e-3)
    follower.finish()
