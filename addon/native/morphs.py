"""Keyed primitives as Blender's own animation: shape keys for their matrices, keys for colours.

A vertex is linear in the entries of its primitive's matrix. So one shape key for each entry that
changes is exact, and it goes through every exporter that knows shape keys.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from bpy.types import Object

from ..core import matrices, rotations, sampling
from ..core.arrays import Array
from ..model import animation, meshes, pose
from ..model.animation import Clip
from ..model.motion import Channels
from ..model.parts import PRIMITIVES, Part, local_matrices
from . import keys, shader_tree, tints

TRANSFORM = ("location", "rotation", "scale", "pivot")
_TOLERANCE = 5e-4


def channels(obj: Object, clip: Clip, part: Part, names: tuple[str, ...]) -> Channels:
    return Channels(obj, clip, [f"{PRIMITIVES}{part.index}].{name}" for name in names])


def fingerprint(obj: Object, part: Part, names: tuple[str, ...]) -> str:
    """Empty if none of these properties is keyed."""
    found = [channels(obj, clip, part, names) for clip in animation.clips(obj)]
    if not any(each.curves for each in found):
        return ""
    return meshes.digest([each.fingerprint() for each in found], animation.layering(obj))


def is_posed(obj: Object, shown: list[Part]) -> bool:
    clip = animation.clips(obj)[-1]
    return any(channels(obj, clip, part, (*TRANSFORM, "color")).is_posed() for part in shown)


def drop_pose_that_is_keyed(obj: Object) -> None:
    """A script that keys other frames leaves its last value behind. That is not a pose."""
    clip = animation.clips(obj)[-1]
    if (frame := clip.current_frame()) is not None:
        for curve in (curve for curve in clip.playing(PRIMITIVES) if curve.is_valid):
            values: Any = obj.path_resolve(curve.data_path)
            if any(key.co.y == values[curve.array_index] for key in curve.keyframe_points):
                values[curve.array_index] = curve.evaluate(frame)


def add_shape_keys(obj: Object, shown: list[Part], moving: list[Part]) -> None:
    """For a freshly built mesh, which has `shown` in their rest poses."""
    sizes = [len(part.positions) for part in shown]
    starts = dict(zip((p.index for p in shown), np.cumsum([0, *sizes]).tolist(), strict=False))
    basis = meshes.positions(meshes.mesh_of(obj))
    if not meshes.mesh_of(obj).shape_keys:
        obj.shape_key_add(name="Basis", from_mix=False)
    clips = animation.clips(obj)
    tracks: dict[Clip, list[keys.Track]] = {clip: [] for clip in clips}
    for part in moving:
        played = {clip: samples for clip in clips if (samples := _changes(obj, clip, part))}
        everything = np.vstack([samples.values for samples in played.values()])
        homogeneous = np.column_stack([part.positions, np.ones(len(part.positions))])
        for entry, reach in _reaches(everything):
            row, column = divmod(entry, 4)
            positions = basis.copy()
            positions[starts[part.index] :][: len(homogeneous), row] += (
                reach * homogeneous[:, column]
            )
            name = f"Primitive {part.index} {'XYZ'[row]}{'xyzw'[column]}{'+' if reach > 0 else '-'}"
            block = obj.shape_key_add(name=name, from_mix=False)
            block.value = 0
            block.data.foreach_set("co", positions.ravel())
            for clip, (frames, values, jumps) in played.items():
                weights = (values[:, entry, None] / reach).clip(0, 1)
                tracks[clip].append(keys.Track(block.path_from_id("value"), frames, weights, jumps))
    keys.mirror(obj, meshes.mesh_of(obj).shape_keys, tracks.__getitem__)


def color_animator(obj: Object, part: Part) -> tints.Animator | None:
    def animate(places: list[shader_tree.Place]) -> None:
        for block in dict.fromkeys(place.owner.id_data for place in places):
            own = [place for place in places if place.owner.id_data == block]
            keys.mirror(obj, block, partial(_color_tracks, obj, part, own))

    if not (found := fingerprint(obj, part, ("color",))):
        return None
    sources = (channels(obj, clip, part, ("color",)) for clip in animation.clips(obj))
    alphas = (curve for source in sources for curve in source.curves if curve.array_index == 3)
    fades = any(key.co.y < 1 for curve in alphas for key in curve.keyframe_points)
    return tints.Animator(found, fades, animate)


def _color_tracks(
    obj: Object, part: Part, places: list[shader_tree.Place], clip: Clip
) -> list[keys.Track]:
    source = channels(obj, clip, part, ("color",))
    if not source.curves:
        return []
    (path,) = source.by_path
    frames, colors, jumps = sampling.follow(lambda at: source.at(path, at), source.frames(), 2e-3)
    return [keys.Track(place.path, frames, place.tinted(colors), jumps) for place in places]


def local_matrices_at(source: Channels, part: Part, frames: Array) -> Array:
    """`source` has the part's TRANSFORM channels."""
    location, angles, scale, pivot = (source.at(path, frames) for path in source.by_path)
    return matrices.compose(location, rotations.euler(angles), scale, pivot=pivot, order=part.order)


def _changes(obj: Object, clip: Clip, part: Part) -> sampling.Samples | None:
    """The twelve entries of the part's matrix in the object's space, less their rest values."""
    source = channels(obj, clip, part, TRANSFORM)
    if not source.curves:
        return None
    to_object = pose.into_object(obj)
    rest = local_matrices([part])[0]

    def evaluate(frames: Array) -> Array:
        local = local_matrices_at(source, part, frames)
        return (to_object @ (local - rest))[:, :3].reshape(-1, 12)

    return sampling.follow(
        evaluate, source.frames(), _TOLERANCE * (np.abs(rest[:3, :3]).max() or 1)
    )


def _reaches(values: Array) -> Iterator[tuple[int, float]]:
    """Exporters keep weights within 0…1, so an entry has a key for each way that it goes."""
    for extremes in (values.max(axis=0).clip(0), values.min(axis=0).clip(None, 0)):
        yield from ((entry, reach) for entry, reach in enumerate(extremes) if abs(reach) > 1e-7)
