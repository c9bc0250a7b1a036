"""From a matrix back to its factors, and from moved points back to a matrix."""

from typing import NamedTuple

import numpy as np

from . import matrices, rotations
from .arrays import Array, Values, floats, length, transposed, unit

SHEAR_TOLERANCE = 1e-5


class Decomposition(NamedTuple):
    location: Array
    rotation: Array
    scale: Array  # X is negative where the matrix mirrors.
    shear: Array  # Cosines between the axes YZ, XZ and XY; zero where they are square.

    @property
    def is_sheared(self) -> Array:
        return np.abs(self.shear).max(axis=-1) > SHEAR_TOLERANCE

    @property
    def is_mirrored(self) -> Array:
        return self.scale[..., 0] < 0


def decompose(matrix: Values) -> Decomposition:
    """T · R · S gives the matrix back unless it is sheared. R is always a true rotation."""
    matrix = floats(matrix)
    scale = length(transposed(matrix[..., :3, :3]))
    scale[..., 0] *= np.where(matrices.is_mirrored(matrix), -1.0, 1.0)
    axes = matrix[..., :3, :3] / np.where(scale == 0, 1.0, scale)[..., None, :]
    cosines = transposed(axes) @ axes
    # The nearest rotation, which also fills in any axis that a zero scale has lost.
    left, _, right = np.linalg.svd(axes)
    left[..., 2] *= np.sign(np.linalg.det(left @ right))[..., None]
    shear = cosines[..., (1, 0, 0), (2, 2, 1)]
    return Decomposition(matrix[..., :3, 3], left @ right, scale, shear)


def fit_affine(before: Array, after: Array) -> Array | None:
    """The one matrix that takes every point of `before` to `after`, if there is one."""
    if len(before) < 3 or before.shape != after.shape or not np.isfinite(after).all():
        return None
    before, after = floats(before), floats(after)
    source, target = before - before.mean(axis=0), after - after.mean(axis=0)
    solution, _, rank, _ = np.linalg.lstsq(source, target, rcond=1e-6)
    if rank < 2:
        return None
    linear = solution.T
    if rank == 2:
        # Flat points say nothing of their normal, so carry it along at right angles.
        u, v, _ = np.linalg.svd(source, full_matrices=False)[2]
        normal = rotations.frame(u, v)[:, 2]
        linear = linear + np.outer(unit(np.cross(linear @ u, linear @ v)), normal)
    matrix = matrices.affine(linear, after.mean(axis=0) - linear @ before.mean(axis=0))
    error = np.abs(matrices.points(matrix, before) - after).max()
    return matrix if error <= 1e-6 * np.abs(after).max() else None
