"""3×3 rotations, with Blender's Euler orders and wxyz quaternions."""

import numpy as np

from .arrays import (
    Array,
    Values,
    floats,
    identity,
    length,
    perpendicular,
    reals,
    stack_of,
    transposed,
    unit,
)


def euler(angles: Values, order: str = "XYZ") -> Array:
    """Angles about (X, Y, Z). The first axis of `order` turns first."""
    angles = np.asfortranarray(reals(angles))
    i, j, k = ("XYZ".index(axis) for axis in order)
    # Every order is XYZ with the axes renamed; an odd renaming reverses the angles.
    sin, cos = np.sin(angles if (j - i) % 3 == 1 else -angles), np.cos(angles)
    si, sj, sk = sin[..., i], sin[..., j], sin[..., k]
    ci, cj, ck = cos[..., i], cos[..., j], cos[..., k]
    result = stack_of(angles.shape[:-1], 3, angles.dtype)
    result[..., i, i] = cj * ck
    result[..., i, j] = si * sj * ck - ci * sk
    result[..., i, k] = ci * sj * ck + si * sk
    result[..., j, i] = cj * sk
    result[..., j, j] = si * sj * sk + ci * ck
    result[..., j, k] = ci * sj * sk - si * ck
    result[..., k, i] = -sj
    result[..., k, j] = si * cj
    result[..., k, k] = ci * cj
    return result


def quaternion(wxyz: Values) -> Array:
    """As in Blender, any length is normalised, and all zeros is a half turn about X."""
    wxyz = unit(wxyz)
    wxyz[..., 1] += ~wxyz.any(axis=-1)
    cross = _cross_matrix(wxyz[..., 1:])
    return np.eye(3) + 2 * (wxyz[..., 0, None, None] * cross + cross @ cross)


def axis_angle(axis: Values, angle: Values) -> Array:
    """A zero axis gives no rotation."""
    cross = _cross_matrix(unit(axis))
    angle = floats(angle)[..., None, None]
    return np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * (cross @ cross)


def from_channels(mode: str, values: Values) -> Array:
    """From the channels of one of Blender's rotation modes. Axis-angle has the angle first."""
    values = floats(values)
    if mode == "QUATERNION":
        return quaternion(values)
    if mode == "AXIS_ANGLE":
        return axis_angle(values[..., 1:], values[..., 0])
    return euler(values, mode)


def between(source: Values, target: Values) -> Array:
    """The shortest turn that points `source` along `target`."""
    source, target = np.broadcast_arrays(unit(source), unit(target))
    axis = np.cross(source, target)
    sine = length(axis)
    axis = np.where(sine[..., None] > 1e-9, axis, perpendicular(source))
    return axis_angle(axis, np.arctan2(sine, np.sum(source * target, axis=-1)))


def between_pairs(source: Values, source_up: Values, target: Values, target_up: Values) -> Array:
    """Points `source` along `target`, then rolls the up vectors as close as they come."""
    return frame(target, target_up) @ transposed(frame(source, source_up))


def frame(x_axis: Values, towards_y: Values) -> Array:
    """The rotation whose first column is `x_axis`. A parallel `towards_y` leaves the roll free."""
    x, hint = np.broadcast_arrays(unit(x_axis), unit(towards_y))
    z = np.cross(x, hint)
    z = np.where(length(z)[..., None] > 1e-9, unit(z), perpendicular(x))
    return np.stack([x, np.cross(z, x), z], axis=-1)


def _cross_matrix(vectors: Array) -> Array:
    return np.cross(identity(vectors.shape[:-1], 3), vectors[..., None, :])
