"""The places on a mesh that a pivot can snap to."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .arrays import Array, length, unit

_FLAT = np.cos(np.radians(1))
_CREASE = np.cos(np.radians(20))
_WIDEST_RIM_STEP = np.radians(61)  # A hexagon is the coarsest circle.


class Feature(NamedTuple):
    kind: str  # VERTEX, EDGE, FACE or RIM.
    point: Array
    axis: Array | None = None  # Along an edge, or at right angles to a face or a rim.
    edge: Array | None = None  # Two points. Pointing near this line counts as pointing at it.


@dataclass(frozen=True)
class SnapMesh:
    positions: Array
    edges: Array  # Pairs of vertices.
    corner_vertices: Array
    corner_edges: Array
    face_starts: Array
    face_normals: Array

    def corners(self, face: int) -> slice:
        is_last = face + 1 == len(self.face_starts)
        return slice(self.face_starts[face], None if is_last else self.face_starts[face + 1])

    def features(self, face: int) -> list[Feature]:
        """The vertices, edge midpoints and centre of a face."""
        points = self.positions[self.corner_vertices[self.corners(face)]]
        found = [Feature("FACE", points.mean(axis=0), self.face_normals[face])]
        found += [Feature("VERTEX", point) for point in points]
        for ends in self.positions[self.edges[self.corner_edges[self.corners(face)]]]:
            found.append(Feature("EDGE", ends.mean(axis=0), unit(ends[1] - ends[0]), ends))
        return found

    def bend(self, edge: int) -> float:
        """The cosine of the angle between an edge's faces, or −1 on a border."""
        corners = np.flatnonzero(self.corner_edges == edge)
        normals = self.face_normals[np.searchsorted(self.face_starts, corners, "right") - 1]
        return float(normals[0] @ normals[1]) if len(normals) == 2 else -1.0

    def is_flat(self, edge: int) -> bool:
        return self.bend(edge) > _FLAT

    def rim(self, edge: int) -> Feature | None:
        """The centre of the whole circle of vertices that a creased edge is part of."""
        if self.bend(edge) > _CREASE:
            return None
        ends = self.positions[self.edges[edge]]
        # Imported meshes are often split along creases, so go by place and not by index.
        touches = length(self.positions - ends[1]) <= 1e-4 * length(ends[1] - ends[0])
        for third in self.positions[self.edges[touches[self.edges].any(axis=1)].ravel()]:
            circle = _circle(ends[0], ends[1], third)
            if circle and self._goes_round(*circle, ends[0]):
                return Feature("RIM", *circle, ends)
        return None

    def _goes_round(self, centre: Array, axis: Array, start: Array) -> bool:
        spokes, first = self.positions - centre, start - centre
        radius = length(first)
        off = np.hypot(length(spokes) - radius, spokes @ axis)
        spokes = spokes[off < 0.01 * radius]
        angles = np.sort(np.arctan2(spokes @ np.cross(axis, first), spokes @ first))
        return bool(np.diff(angles, append=angles[0] + 2 * np.pi).max() < _WIDEST_RIM_STEP)


def _circle(a: Array, b: Array, c: Array) -> tuple[Array, Array] | None:
    """The centre and axis of the circle through three points that turn gently at `b`."""
    u, v = a - b, c - b
    normal = np.cross(u, v)
    if length(normal) <= 1e-4 * length(u) * length(v) or unit(u) @ unit(v) > -np.cos(
        _WIDEST_RIM_STEP
    ):
        return None
    return b + np.cross((u @ u) * v - (v @ v) * u, normal) / (2 * normal @ normal), unit(normal)
