"""How far an object's origin travels while the node turns about some other, moving point.

The origin sits at the rest pivot p₀, at d = origin + c + p + M·(p₀ − p). With dc = −(I − M)·dp
the terms in dp cancel, and what is left is dd = dM·(p₀ − p). So steps and slides are one sum.
"""

from collections.abc import Callable

import numpy as np

from . import matrices
from .arrays import Array, Values, floats, length, transposed

_LARGEST_ROLL_STEP = 0.006  # Radians. The error in distance is of the order of its square.
_MOST_ROLL_STEPS = 2_000_000
_CHUNK = 100_000  # Heights at a time, so that they stay in the cache.


def travel(linear: Array, pivots: Array, rest_pivot: Values) -> Array:
    """d at each pose less d at the first. `pivots` has one row for each gap between poses."""
    moves = matrices.apply(np.diff(linear, axis=0), floats(rest_pivot) - pivots)
    return np.vstack([np.zeros(3), np.cumsum(moves, axis=0)])


def contacts(linear: Array, points: Array, up: Array) -> Array:
    """The lowest point of a shape in each pose: the middle of them, where several are level."""
    ups = np.nan_to_num(matrices.apply(transposed(linear), up))
    level = 1e-6 * np.ptp(points, axis=0).max() * length(ups)
    found = np.empty((len(ups), 3))
    step = max(1, _CHUNK // len(points))
    for rows in (slice(start, start + step) for start in range(0, len(ups), step)):
        heights = ups[rows] @ points.T
        poses, lowest = np.nonzero(heights <= (heights.min(axis=1) + level[rows])[:, None])
        counts = np.bincount(poses)
        found[rows] = np.add.reduceat(points[lowest], np.cumsum(counts) - counts) / counts[:, None]
    return found


def clearance(linear: Array, points: Array, up: Array, rest_pivot: Values) -> Array:
    """How far the rest pivot is above the shape's lowest point."""
    return matrices.apply(linear, floats(rest_pivot) - contacts(linear, points, up)) @ up


def roll(
    channels: Array,
    to_linear: Callable[[Array], Array],
    points: Array,
    up: Array,
    rest_pivot: Values,
) -> Array:
    """`travel` along the ground, about the contact. Each row of `channels` describes a pose."""
    wanted = np.abs(np.diff(channels, axis=0)).max(axis=1, initial=0) / _LARGEST_ROLL_STEP
    counts = np.ceil(wanted * min(1, _MOST_ROLL_STEPS / max(wanted.sum(), 1))).astype(int).clip(1)
    marks = np.append(0, np.cumsum(counts))
    steps = np.arange(marks[-1] + 1)
    linear = to_linear(np.column_stack([np.interp(steps, marks, values) for values in channels.T]))
    moved = travel(linear, contacts((linear[1:] + linear[:-1]) / 2, points, up), rest_pivot)[marks]
    return moved - np.outer(moved @ up, up)
