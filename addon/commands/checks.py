"""The error that users see, and the checks that several commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import isfinite
from numbers import Real

import numpy as np
from bpy.types import Object

from ..core.arrays import Array, Values
from ..properties.node import is_node, why_locked
from ..sync import jobs, refresh


class SceneNodeError(ValueError):
    """Bad input. The message names the cause, and nothing has been changed."""


def require_object(obj: object) -> Object:
    if not isinstance(obj, Object):
        raise SceneNodeError(f"Expected an object, not {obj!r}")
    return obj


def require_node(obj: Object) -> Object:
    if not is_node(require_object(obj)):
        raise SceneNodeError(f"'{obj.name}' is not a node. Adopt it first")
    return obj


def require_editable(obj: Object) -> Object:
    if reason := why_locked(require_object(obj)):
        raise SceneNodeError(reason)
    return obj


def require_editable_node(obj: Object) -> Object:
    return require_editable(require_node(obj))


def require_numbers(name: str, values: Values, size: int = 3) -> tuple[float, ...]:
    try:
        numbers = tuple(values)
        # Blender stores single precision, where anything larger is infinite.
        if len(numbers) == size and all(abs(n) < 3.4e38 for n in numbers):
            return numbers
    except TypeError:
        pass
    raise SceneNodeError(f"{name} needs {size} finite numbers, not {values!r}")


def require_number(name: str, value: object) -> float:
    if not isinstance(value, Real) or not isfinite(value):
        raise SceneNodeError(f"{name} needs a finite number, not {value!r}")
    return float(value)


def require_no_render() -> None:
    """A command needs fresh meshes, and none may be written while a render reads them."""
    if jobs.is_running():
        raise SceneNodeError("A render is running. Wait for it to end, or stop it with Esc")


@contextmanager
def editing(*objects: Object) -> Iterator[None]:
    """Every command's changes go inside this. See `refresh.editing`."""
    require_no_render()
    with refresh.editing(*objects):
        yield


def inverse_of(world: Array, obj: Object) -> Array:
    if not np.isfinite(world).all() or np.linalg.matrix_rank(world[:3, :3]) < 3:
        raise SceneNodeError(f"'{obj.name}' has a zero scale, so nothing can keep its place in it")
    return np.linalg.inv(world)
