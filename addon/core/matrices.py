"""4×4 transforms of space and 3×3 transforms of UVs. Leading axes broadcast."""

from functools import reduce

import numpy as np

from . import rotations
from .arrays import Array, Values, floats, reals, stack_of, transposed, unit

ORDERS = ("TRS", "TSR", "RTS", "RST", "STR", "SRT")


def affine(linear: Values, offset: Values = 0.0) -> Array:
    """The homogeneous matrix of x → linear · x + offset, in two or three dimensions."""
    linear, offset = reals(linear), reals(offset)
    size, shape = linear.shape[-1], linear.shape[:-2]
    if offset.ndim > 1 and offset.shape[:-1] != shape:
        shape = np.broadcast_shapes(shape, offset.shape[:-1])
    result = stack_of(shape, size + 1, np.promote_types(linear.dtype, offset.dtype))
    result[..., size, size] = 1
    result[..., :size, :size] = linear
    result[..., :size, size] = offset
    return result


def translation(offset: Values) -> Array:
    return affine(np.eye(np.shape(offset)[-1]), offset)


def scaling(factors: Values) -> Array:
    factors = floats(factors)
    return affine(np.eye(factors.shape[-1]) * factors[..., None, :])


def apply(linear: Array, vectors: Values) -> Array:
    """Each matrix times its own vector."""
    return np.einsum("...ij,...j->...i", linear, reals(vectors))


def points(matrix: Array, positions: Values) -> Array:
    return directions(matrix, positions) + matrix[..., :-1, -1]


def directions(matrix: Array, vectors: Values) -> Array:
    return apply(matrix[..., :-1, :-1], vectors)


def about(pivot: Values, matrix: Array) -> Array:
    """P · matrix · P⁻¹"""
    return affine(matrix[..., :-1, :-1], points(matrix, -floats(pivot)) + floats(pivot))


def factors(location: Values, rotation: Array, scale: Values) -> dict[str, Array]:
    return {"T": translation(location), "R": affine(rotation), "S": scaling(scale)}


def compose(
    location: Values, rotation: Array, scale: Values, *, pivot: Values = 0.0, order: str = "TRS"
) -> Array:
    """P · (T · R · S) · P⁻¹, with the middle factors multiplied as `order` spells them."""
    named = factors(location, rotation, scale)
    product = reduce(np.matmul, (named[letter] for letter in order))
    return about(floats(pivot) + np.zeros(rotation.shape[-1]), product)


def compose_inverse(
    location: Values, rotation: Array, scale: Values, *, pivot: Values = 0.0, order: str = "TRS"
) -> Array:
    """The inverse of `compose`: each factor undone, last first. A zero scale stays zero."""
    scale = floats(scale)
    reciprocal = np.divide(1.0, scale, out=np.zeros_like(scale), where=scale != 0)
    return compose(
        -floats(location), transposed(rotation), reciprocal, pivot=pivot, order=order[::-1]
    )


def hinge(pivot: Values, tilt: Values) -> Array:
    """Q = T(pivot) · R(tilt), for Euler XYZ angles."""
    return affine(rotations.euler(tilt), pivot)


def rigid_inverse(matrix: Array) -> Array:
    linear = transposed(matrix[..., :3, :3])
    return affine(linear, -apply(linear, matrix[..., :3, 3]))


def node_linear(rotation: Array, scale: Values, tilt: Array) -> Array:
    """M, the 3×3 part of a node's local matrix: R · S along the hinge's axes."""
    return tilt @ (rotation * floats(scale)[..., None, :]) @ transposed(tilt)


def node_local(offset: Values, linear: Array, pivot: Values) -> Array:
    """L = T(offset) · Q · R · S · Q⁻¹, given M from `node_linear`."""
    pivot = np.asfortranarray(reals(pivot))
    return affine(linear, pivot - apply(linear, pivot) + reals(offset))


def normal_matrix(matrix: Array) -> Array:
    """The inverse transpose times |det|: the same directions, and finite at zero scale."""
    tiled = matrix[..., [1, 2, 0, 1], :][..., [1, 2, 0, 1]]  # From the next row and column on.
    cofactors = tiled[..., :3, :3] * tiled[..., 1:, 1:] - tiled[..., :3, 1:] * tiled[..., 1:, :3]
    return cofactors * np.where(is_mirrored(matrix), -1.0, 1.0)[..., None, None]


def normals(matrix: Array, vectors: Values) -> Array:
    return unit(apply(normal_matrix(matrix), vectors))


def is_mirrored(matrix: Array) -> Array:
    (a, b, c), (d, e, f), (g, h, i) = matrix[..., :3, :3].T
    return (a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g) < 0).T


def uv_transform(offset: Values, angle: Values, scale: Values, pivot: Values) -> Array:
    """T · P · R · S · P⁻¹ as a 3×3 matrix. Positive angles turn anticlockwise."""
    turn = rotations.axis_angle((0, 0, 1), angle)[..., :2, :2]
    return compose(offset, turn, scale, pivot=pivot)
