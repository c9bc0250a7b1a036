"""Array types and the few helpers that every core module needs."""

import hashlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Values = Any  # Anything that np.asarray takes, Blender's vectors and matrices included.


def floats(values: Values) -> Array:
    return np.asarray(values, dtype=np.float64)


def reals(values: Values) -> Array:
    """An array in Blender's own single precision stays in it. Anything else is doubled."""
    is_single = isinstance(values, np.ndarray) and values.dtype == np.float32
    return values if is_single else floats(values)


def stack_of(shape: tuple[int, ...], size: int, dtype: Any = np.float64) -> Array:
    """Matrices of zeros, stored entry by entry, so that NumPy's loops run along the stack."""
    rank = len(shape)
    return np.zeros((size, size, *shape), dtype).transpose(*range(2, rank + 2), 0, 1)


def identity(shape: tuple[int, ...] = (), size: int = 4) -> Array:
    return np.broadcast_to(np.eye(size), (*shape, size, size)).copy()


def length(vectors: Values) -> Array:
    return np.linalg.norm(vectors, axis=-1)


def unit(vectors: Values) -> Array:
    """Unit vectors. A zero vector stays zero."""
    vectors = floats(vectors)
    size = length(vectors)[..., None]
    return vectors / np.where(size > 0, size, 1.0)


def perpendicular(vectors: Values) -> Array:
    """Some unit vector at right angles to each vector."""
    least_aligned = np.eye(3)[np.argmin(np.abs(vectors), axis=-1)]
    return unit(np.cross(vectors, least_aligned))


def transposed(matrices: Array) -> Array:
    return np.swapaxes(matrices, -1, -2)


def digest(*parts: object) -> str:
    """A short hash of arrays, and of anything else that has a stable repr."""
    hasher = hashlib.sha1(usedforsecurity=False)
    for part in parts:
        hasher.update(
            np.ascontiguousarray(part).data if isinstance(part, np.ndarray) else repr(part).encode()
        )
    return hasher.hexdigest()[:16]
