"""Reading Blender meshes as arrays, and telling when one has changed."""

import hashlib
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Mesh

from ..core.arrays import Array
from .lookup import column
from ..properties.stamps import recipe_of

UV_MAP = "UVMap"  # That of the built-in shapes.
# Attribute type → the property that holds its values, their number and their type.
_LAYOUTS = {
    "FLOAT": ("value", 1, np.float32),
    "INT": ("value", 1, np.intc),
    "INT8": ("value", 1, np.intc),
    "BOOLEAN": ("value", 1, np.bool_),
    "FLOAT2": ("vector", 2, np.float32),
    "FLOAT_VECTOR": ("vector", 3, np.float32),
    "FLOAT_COLOR": ("color", 4, np.float32),
    "BYTE_COLOR": ("color", 4, np.float32),
    "QUATERNION": ("value", 4, np.float32),
    "INT32_2D": ("value", 2, np.intc),
    "INT16_2D": ("value", 2, np.intc),
}
# These have a part of the fingerprint to themselves, or follow from those that do.
_NOT_DETAILS = {"position", "sharp_face", "custom_normal"}


class Fingerprint(NamedTuple):
    positions: str
    faces: str
    smoothing: str
    details: str  # Every other attribute. Blender's versions store these differently.


def digest(*parts: Any) -> str:
    """A short hash of arrays, and of anything else that has a stable repr."""
    hasher = hashlib.sha1(usedforsecurity=False)
    for part in parts:
        hasher.update(
            np.ascontiguousarray(part).data if isinstance(part, np.ndarray) else repr(part).encode()
        )
    return hasher.hexdigest()[:16]


def mesh_of(obj: Any) -> Mesh:
    """For an object that is known to be a mesh object."""
    return obj.data


def attribute(mesh: Mesh, name: str) -> Array | None:
    found: Any = mesh.attributes.get(name)
    if found is None or found.data_type not in _LAYOUTS:
        return None
    return column(found.data, *_LAYOUTS[found.data_type])


def positions(mesh: Mesh) -> Array:
    values = attribute(mesh, "position")
    return np.empty((0, 3), np.float32) if values is None else values


def corner_vertices(mesh: Mesh) -> Array:
    values = attribute(mesh, ".corner_vert")
    return np.empty(0, np.intc) if values is None else values


def face_sizes(mesh: Mesh) -> Array:
    starts = column(mesh.polygons, "loop_start", dtype=np.intc)
    return np.diff(starts, append=np.intc(len(mesh.loops)))


def corner_normals(mesh: Mesh) -> Array:
    return column(mesh.corner_normals, "vector", 3)


def corner_face_normals(mesh: Mesh) -> Array:
    return np.repeat(column(mesh.polygon_normals, "vector", 3), face_sizes(mesh), axis=0)


def face_values(mesh: Mesh, name: str, dtype: Any) -> Array:
    """Blender leaves out an attribute such as `sharp_face` while it is all zeros."""
    values = attribute(mesh, name)
    return np.zeros(len(mesh.polygons), dtype) if values is None else values


def face_slots(mesh: Mesh, slot_count: int) -> Array:
    return face_values(mesh, "material_index", np.intc).clip(0, slot_count - 1)


def default_uv_map(mesh: Mesh) -> str:
    return next((layer.name for layer in mesh.uv_layers if layer.active_render), "")


def triangle_count(mesh: Mesh) -> int:
    return len(mesh.loops) - 2 * len(mesh.polygons)


def fingerprint(mesh: Mesh, *, has_weights: bool = False) -> Fingerprint:
    """Selecting and hiding do not count. Weights are slow to read, so ask only if there are any."""
    details: list[Any] = [len(mesh.edges)]
    for name in sorted(set(mesh.attributes.keys()) - _NOT_DETAILS):
        if not name.startswith("."):
            values = attribute(mesh, name)
            is_default = name in ("material_index", "sharp_edge") and not values.any()
            details += [] if is_default else [name, values]
    if mesh.shape_keys:
        for key in mesh.shape_keys.key_blocks:
            details += [key.name, column(key.data, "co", 3)]
    if has_weights:
        details.append([(v.index, g.group, g.weight) for v in mesh.vertices for g in v.groups])
    return Fingerprint(
        digest(positions(mesh)),
        digest(corner_vertices(mesh), face_sizes(mesh)),
        digest(face_values(mesh, "sharp_face", np.bool_)),
        digest(*details),
    )


_contents: dict[int, str] = {}


def contents(mesh: Mesh) -> str:
    """A name for everything in a mesh of the user's but its materials, kept until `forget`."""
    original = mesh.original
    if original.session_uid not in _contents:
        # Only an object can say whether there are weights, so the name stands in for them.
        _contents[original.session_uid] = digest(original.name_full, fresh_contents(original))
    return _contents[original.session_uid]


def fresh_contents(mesh: Mesh) -> str:
    return digest(fingerprint(mesh), corner_normals(mesh) if mesh.has_custom_normals else None)


def forget(mesh: Mesh) -> bool:
    """The mesh may have changed. False if it is one that we derived and nobody has read."""
    was_read = _contents.pop(mesh.session_uid, None) is not None
    return was_read or not recipe_of(mesh)


def forget_all() -> None:
    _contents.clear()
