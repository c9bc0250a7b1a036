"""Polygon meshes as arrays: welding patches together, transforming and merging."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import NamedTuple

import numpy as np

from . import matrices
from .arrays import Array, Values, unit


@dataclass(frozen=True)
class Geometry:
    """Faces are runs of corners, anticlockwise seen from outside."""

    positions: Array  # Per vertex.
    corners: Array  # The vertex of each corner.
    normals: Array  # Per corner.
    uvs: Array  # Per corner.
    face_sizes: Array
    smooth: Array  # Per face.
    custom_normals: bool = False  # Averaging the faces would not give these normals.

    @property
    def face_starts(self) -> Array:
        return _starts(self.face_sizes)

    @property
    def triangle_count(self) -> int:
        return len(self.corners) - 2 * len(self.face_sizes)

    def triangles(self) -> Array:
        """Corner indices of a fan from each face's first corner."""
        counts = self.face_sizes - 2
        first = np.repeat(self.face_starts, counts)
        second = first + 1 + _places(counts)
        return np.stack([first, second, second + 1], axis=-1)

    def face_normals(self) -> Array:
        """One for each corner."""
        points = self.positions[self.corners]
        areas = np.add.reduceat(np.cross(points, points[self.following()]), self.face_starts)
        return np.repeat(unit(areas), self.face_sizes, axis=0)

    def following(self) -> Array:
        """The next corner round each face."""
        result = np.arange(1, len(self.corners) + 1)
        result[self.face_starts + self.face_sizes - 1] = self.face_starts
        return result

    def is_closed(self) -> bool:
        starts, ends, count = self.corners, self.corners[self.following()], len(self.positions)
        return np.array_equal(np.sort(starts * count + ends), np.sort(ends * count + starts))

    def scale_to_hold(self, points: Array) -> float | None:
        """The least scale about the origin that takes in the points. None unless it is convex."""
        normals = self.face_normals()[self.face_starts]
        distances = (normals * self.positions[self.corners[self.face_starts]]).sum(axis=1)
        if not self.is_closed() or distances.min() < 1e-3:
            return None
        planes = (normals / distances[:, None]).T
        if (self.positions @ planes).max() > 1 + 1e-6:
            return None
        return max(float((points @ plane).max()) for plane in planes.T)

    def smoothed(self) -> "Geometry":
        """One normal for each vertex: that of its faces, weighted by their angles there."""
        points, following = self.positions[self.corners], self.following()
        onward = unit(points[following] - points)
        cosines = np.empty(len(points))
        cosines[following] = -(onward * onward[following]).sum(axis=1)
        sums = np.zeros_like(self.positions)
        np.add.at(sums, self.corners, self.face_normals() * np.arccos(cosines.clip(-1, 1))[:, None])
        normals, smooth = unit(sums)[self.corners], np.ones_like(self.smooth)
        return replace(self, normals=normals, smooth=smooth, custom_normals=True)

    def transformed(self, matrix: Array) -> "Geometry":
        """A mirroring matrix also reverses the faces, so that they still face outward."""
        order = reversed_corners(self.face_sizes) if matrices.is_mirrored(matrix) else slice(None)
        return replace(
            self,
            positions=self.positions @ matrix[:3, :3].T + matrix[:3, 3],
            corners=self.corners[order],
            normals=unit(self.normals[order] @ matrices.normal_matrix(matrix).T),
            uvs=self.uvs[order],
        )


class Faces(NamedTuple):
    """Loose faces with equal numbers of corners: arrays of (face, corner, component)."""

    positions: Array
    uvs: Array
    normals: Array | None = None  # None shades them flat.


def grid(positions: Array, uvs: Array, normals: Array | None = None) -> Faces:
    """Quads over arrays of (row, column, component). Columns run right and rows run up."""

    def quads(values: Array) -> Array:
        corners = (values[:-1, :-1], values[:-1, 1:], values[1:, 1:], values[1:, :-1])
        return np.stack(corners, axis=2).reshape(-1, 4, values.shape[-1])

    return Faces(quads(positions), quads(uvs), None if normals is None else quads(normals))


def weld(patches: Sequence[Faces], *, smooth: bool, custom_normals: bool = False) -> Geometry:
    """One mesh with shared vertices. A quad with a collapsed edge becomes a triangle."""
    loose = merge([_loose(patch, smooth=smooth) for patch in patches])
    positions, corners = unique_rows(np.round(loose.positions, 9) + 0.0)
    face_of = np.repeat(np.arange(len(loose.face_sizes)), loose.face_sizes)
    keep = corners != corners[loose.following()]
    sizes = np.bincount(face_of[keep], minlength=len(loose.face_sizes))
    has_area = sizes >= 3
    keep &= has_area[face_of]
    used, corners = np.unique(corners[keep], return_inverse=True)
    return Geometry(
        positions[used],
        corners,
        loose.normals[keep],
        loose.uvs[keep],
        sizes[has_area],
        loose.smooth[has_area],
        custom_normals and smooth,
    )


def merge(parts: Sequence[Geometry]) -> Geometry:
    offsets = _starts(np.array([len(part.positions) for part in parts]))
    parts = [replace(p, corners=p.corners + at) for p, at in zip(parts, offsets, strict=True)]
    names = [field.name for field in fields(Geometry) if field.name != "custom_normals"]
    arrays = {name: np.concatenate([getattr(part, name) for part in parts]) for name in names}
    return Geometry(**arrays, custom_normals=any(part.custom_normals for part in parts))


def reversed_corners(face_sizes: Array) -> Array:
    """The order of corners after every face is flipped about its first corner."""
    starts, sizes = np.repeat(_starts(face_sizes), face_sizes), np.repeat(face_sizes, face_sizes)
    return starts + -_places(face_sizes) % sizes


def _loose(faces: Faces, *, smooth: bool) -> Geometry:
    count, size, _ = faces.positions.shape
    normals = faces.normals if smooth else None
    is_smooth = np.full(count, normals is not None)
    if normals is None:
        areas = np.cross(faces.positions, np.roll(faces.positions, -1, axis=1)).sum(axis=1)
        normals = np.repeat(unit(areas), size, axis=0)
    return Geometry(
        faces.positions.reshape(-1, 3),
        np.arange(count * size),
        normals.reshape(-1, 3),
        faces.uvs.reshape(-1, 2),
        np.full(count, size),
        is_smooth,
    )


def unique_rows(rows: Array) -> tuple[Array, Array]:
    """np.unique(axis=0) with its inverse, at a fifth of the cost."""
    order = np.lexsort(rows.T)
    ordered = rows[order]
    is_new = np.append(True, (ordered[1:] != ordered[:-1]).any(axis=1))
    inverse = np.empty(len(rows), dtype=np.intp)
    inverse[order] = np.cumsum(is_new) - 1
    return ordered[is_new], inverse


def _starts(sizes: Array) -> Array:
    return np.cumsum(sizes) - sizes


def _places(sizes: Array) -> Array:
    """0, 1, 2… within each run."""
    return np.arange(sizes.sum()) - np.repeat(_starts(sizes), sizes)


def box_coordinates(positions: Array, face_normals: Array) -> Array:
    """Each corner's position on the side of a box that its face looks towards.

    Rows are (u, v, the axis of u, the axis of v), so that a shape's scale can be applied later.
    """
    facing = np.abs(face_normals * (1, 1.001, 1.002)).argmax(axis=1)  # The weights settle ties.
    rows = np.arange(len(positions))
    u_axis, v_axis = np.array([1, 0, 0])[facing], np.array([2, 2, 1])[facing]
    reading_way = np.sign(face_normals[rows, facing]) * np.array([1, -1, 1])[facing]
    return np.column_stack(
        [positions[rows, u_axis] * reading_way, positions[rows, v_axis], u_axis, v_axis]
    )


def box_uvs(coordinates: Array, scale: Values) -> Array:
    return coordinates[:, :2] * np.abs(scale)[coordinates[:, 2:].astype(int)]
