"""Animated primitives as Blender's own shape keys.

A vertex is linear in the entries of its primitive's matrix. So one shape key for each entry that
changes is exact, and it goes through every exporter that knows shape keys.
"""

from collections.abc import Iterator

import bpy
import numpy as np
from bpy.types import Key, Object, ShapeKey

from ...core import sampling
from ...core.arrays import Array
from ...core.polynomials import Term
from ...read import animation, lookup, meshes, pose
from ...read.animation import Clip
from ...read.part_motion import PartMotion
from ...read.parts import Part, local_matrices
from ..animation import mirror
from ..animation.keys import Channel

POSE = "Unkeyed Pose"
MOST_POINTS = 5_000_000  # Shape keys times vertices. That is 60 MB.
_TOLERANCE = 5e-4
# Nobody knows how far a driver will go. A weight of 1 is this far, and Blender allows 10.
_DRIVEN_REACH, _MOST_WEIGHT = 100, 10


class TooLargeError(Exception):
    """The shape keys would have more than `MOST_POINTS`."""


def clear(obj: Object) -> None:
    if key := meshes.mesh_of(obj).shape_keys:
        mirror.clear(key)
        obj.shape_key_clear()


def size(obj: Object) -> int:
    mesh = meshes.mesh_of(obj)
    return len(mesh.shape_keys.key_blocks) * len(mesh.vertices) if mesh.shape_keys else 0


class ShapeKeys:
    """Those of a node's mesh, which has the `rest` parts in their rest poses."""

    def __init__(self, obj: Object, rest: list[Part]) -> None:
        self._obj, self._mesh, self._limit = obj, meshes.mesh_of(obj), MOST_POINTS
        self._basis = meshes.positions(self._mesh)
        starts = np.cumsum([0, *(len(part.positions) for part in rest)]).tolist()
        self._starts = dict(zip((part.index for part in rest), starts, strict=False))

    @property
    def _key(self) -> Key:
        if not self._mesh.shape_keys:
            self._obj.shape_key_add(name="Basis", from_mix=False)
        return self._mesh.shape_keys  # type: ignore[return-value]

    def write(self, moving: list[Part], *, with_pose: bool, size_before: int) -> None:
        """Fills the same Key again. A file that was saved past the limit keeps its size."""
        self._limit = max(MOST_POINTS, size_before)
        follower = mirror.Mirror(self._obj, self._key)
        for block in reversed(self._key.key_blocks[1:]):
            self._obj.shape_key_remove(block)
        self._key.key_blocks[0].data.foreach_set("co", self._basis.ravel())
        try:
            for part in moving:
                self._add_keyed(part, follower)
                self._add_driven(part, follower)
            if with_pose:  # Keyed at zero, so that playing drops it, as it does any unkeyed pose.
                zero = sampling.Samples(np.zeros(1), np.zeros((1, 1)), np.zeros(1, bool))
                follower.key([_weight(self._add_key(POSE, self._basis))], lambda _clip: zero)
        finally:
            follower.finish()

    def show_pose(self, shown: list[Part]) -> bool:
        """Adds what the user has posed to what the keys give. True if the mesh has changed."""
        clip = animation.clips(self._obj)[-1]
        frames, positions = np.array([clip.current_frame()]), self._basis
        for part, posed in zip(shown, local_matrices(shown), strict=True):
            keyed = PartMotion(self._obj, clip, part).matrices(frames)[0]
            positions = self._moved(positions, part, pose.into_object(self._obj) @ (posed - keyed))
        block = self._key.key_blocks[POSE]
        has_changed = not np.array_equal(positions, lookup.column(block.data, "co", 3))
        if has_changed:
            block.data.foreach_set("co", positions.ravel())
        if block.value != 1:
            bpy.context.view_layer.update()  # A new action is played once, over any value.
        if has_changed or block.value != 1:
            block.value = 1
        return has_changed

    def _add_keyed(self, part: Part, follower: mirror.Mirror) -> None:
        clips = animation.clips(self._obj)
        played = {clip: samples for clip in clips if (samples := self._changes(clip, part))}
        everything = np.vstack([np.zeros((1, 12)), *(found.values for found in played.values())])
        if reaches := list(_reaches(everything)):
            targets = [_weight(self._add_entry(part, *found)) for found in reaches]
            entries, sizes = map(list, zip(*reaches, strict=True))
            weights = {
                clip: found._replace(values=(found.values[:, entries] / sizes).clip(0, 1))
                for clip, found in played.items()
            }
            follower.key(targets, weights.get)

    def _add_driven(self, part: Part, follower: mirror.Mirror) -> None:
        """What the drivers add to the keyed motion, which takes their values as they stand."""
        motion = PartMotion(self._obj, None, part)

        def change(*values: Array) -> Array:
            held = dict(zip(motion.by_path, map(np.copy, values), strict=True))
            for curve in motion.drivers:
                path, index = curve.data_path, curve.array_index
                held[path][:, index] = motion.now(path)[index]
            return self._entries(motion.compose(*values) - motion.compose(*held.values()))

        for entry, terms in follower.formulas(list(motion.by_path), change, motion.turn).items():
            size = sum(abs(term.coefficient) * _bound(term) for term in terms)
            for reach in (size, -size):
                block = self._add_entry(part, entry, reach, " Driven")
                block.slider_max = _MOST_WEIGHT
                weight = [Term(coefficient / reach, factors) for coefficient, factors in terms]
                follower.drive(_weight(block), weight)

    def _changes(self, clip: Clip, part: Part) -> sampling.Samples | None:
        motion = PartMotion(self._obj, clip, part)
        if not motion.curves:
            return None
        rest = local_matrices([part])[0]
        return sampling.follow(
            lambda frames: self._entries(motion.matrices(frames) - rest),
            motion.frames(),
            _TOLERANCE * (np.abs(rest[:3, :3]).max() or 1),
        )

    def _entries(self, changes: Array) -> Array:
        """The twelve of each change of a part's matrix, in the object's space."""
        return (pose.into_object(self._obj) @ changes)[:, :3].reshape(-1, 12)

    def _add_entry(self, part: Part, entry: int, reach: float, suffix: str = "") -> ShapeKey:
        row, column = divmod(entry, 4)
        change = np.zeros((3, 4))
        change[row, column] = reach
        name = f"{'XYZ'[row]}{'xyzw'[column]}{'+' if reach > 0 else '-'}{suffix}"
        return self._add_key(
            f"Primitive {part.index} {name}", self._moved(self._basis, part, change)
        )

    def _add_key(self, name: str, positions: Array) -> ShapeKey:
        if size(self._obj) + len(positions) > self._limit:
            raise TooLargeError
        block = self._obj.shape_key_add(name=name, from_mix=False)
        block.value = 0
        block.data.foreach_set("co", positions.ravel())
        return block

    def _moved(self, positions: Array, part: Part, change: Array) -> Array:
        offsets = part.positions @ change[:3, :3].T + change[:3, 3]
        moved = positions.copy()
        moved[self._starts[part.index] :][: len(offsets)] += offsets
        return moved


def _weight(block: ShapeKey) -> Channel:
    return Channel(block.path_from_id("value"), 0)


def _bound(term: Term) -> float:
    is_bounded = all(function for function, _ in term.factors)
    return 1 if is_bounded else _DRIVEN_REACH


def _reaches(values: Array) -> Iterator[tuple[int, float]]:
    """Exporters keep weights within 0…1, so an entry has a key for each way that it goes."""
    for extremes in (values.max(axis=0).clip(0), values.min(axis=0).clip(None, 0)):
        yield from ((entry, reach) for entry, reach in enumerate(extremes) if abs(reach) > 1e-7)
