"""The error that users see, and the checks that several commands share."""

from math import isfinite
from numbers import Real
from typing import Any

from bpy.types import Object

from ..sync import jobs
from ..properties.node import FORMAT_VERSION, is_node, node_of


class SceneNodeError(ValueError):
    """Bad input. The message names the cause, and nothing has been changed."""


def require_object(obj: Any) -> Object:
    if not isinstance(obj, Object):
        raise SceneNodeError(f"Expected an object, not {obj!r}")
    return obj


def require_node(obj: Any) -> Object:
    if not is_node(require_object(obj)):
        raise SceneNodeError(f"'{obj.name}' is not a node. Adopt it first")
    return obj


def why_locked(obj: Object) -> str:
    """Why nothing may be written to an object, or ""."""
    if obj.library:
        return f"'{obj.name}' is linked from another file. Make it local or override it first"
    if obj.is_property_set("scene_node") and node_of(obj).derived.version > FORMAT_VERSION:
        return f"'{obj.name}' was saved by a newer Scene Node. Update the add-on to edit it"
    return ""


def require_editable(obj: Any) -> Object:
    if reason := why_locked(require_object(obj)):
        raise SceneNodeError(reason)
    return obj


def require_editable_node(obj: Any) -> Object:
    return require_editable(require_node(obj))


def require_numbers(name: str, values: Any, size: int = 3) -> tuple[float, ...]:
    try:
        numbers = tuple(values)
        # Blender stores single precision, where anything larger is infinite.
        if len(numbers) == size and all(abs(n) < 3.4e38 for n in numbers):
            return numbers
    except TypeError:
        pass
    raise SceneNodeError(f"{name} needs {size} finite numbers, not {values!r}")


def require_number(name: str, value: Any) -> Any:
    if not isinstance(value, Real) or not isfinite(value):
        raise SceneNodeError(f"{name} needs a finite number, not {value!r}")
    return value


def require_no_render() -> None:
    """A command needs fresh meshes, and none may be written while a render reads them."""
    if jobs.is_rendering():
        raise SceneNodeError("A render is running. Wait for it to end, or stop it with Esc")
