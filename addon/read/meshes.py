"""Reading Blender meshes as arrays, and telling when one has changed."""

from typing import Any, NamedTuple, cast

import numpy as np
from bpy.types import Mesh, Object
from numpy.typing import DTypeLike

from .. import compat
from ..core.arrays import Array, digest
from . import animation
from .cache import cache
from .lookup import column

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
    "FLOAT4X4": ("value", 16, np.float32),
    "QUATERNION": ("value", 4, np.float32),
    "INT32_2D": ("value", 2, np.intc),
    "INT16_2D": ("value", 2, np.intc),
}
# These have fields of their own in the fingerprint, or follow from those that do.
_NOT_DETAILS = ("position", "sharp_face", "custom_normal", ".corner_", ".edge_verts")
# What is selected or hidden is not work.
_EDITOR_STATE = (".select_", ".hide_", ".uv_select_", ".vs.", ".es.")
# Blender adds and drops these as it likes while they are all zeros.
_OPTIONAL = ("material_index", "sharp_edge", "uv_seam", "pn.", "freestyle_", "sculpt_mask")


class Fingerprint(NamedTuple):
    """All that refilling a mesh would overwrite. It is the same in every version of Blender."""

    positions: str
    faces: str
    smoothing: str
    details: str  # Every other attribute, the vertex groups and the shape keys.
    normals: tuple[float, ...]  # Sums of any custom ones, which versions round differently.


def mesh_of(obj: Object) -> Mesh:
    """For an object that is known to be a mesh object."""
    return cast(Mesh, obj.data)


def attribute(mesh: Mesh, name: str) -> Array | None:
    found: Any = mesh.attributes.get(name)
    if found is None or found.data_type not in _LAYOUTS:
        return None
    return column(found.data, *_LAYOUTS[found.data_type])


def required(mesh: Mesh, name: str) -> Array:
    """An attribute that the mesh is known to have."""
    return cast(Array, attribute(mesh, name))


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


def face_values(mesh: Mesh, name: str, dtype: DTypeLike) -> Array:
    """Blender leaves out an attribute such as `sharp_face` while it is all zeros."""
    values = attribute(mesh, name)
    return np.zeros(len(mesh.polygons), dtype) if values is None else values


def face_slots(mesh: Mesh, slot_count: int) -> Array:
    return face_values(mesh, "material_index", np.intc).clip(0, slot_count - 1)


def default_uv_map(mesh: Mesh) -> str:
    return next((layer.name for layer in mesh.uv_layers if layer.active_render), "")


def triangle_count(mesh: Mesh) -> int:
    return len(mesh.loops) - 2 * len(mesh.polygons)


def fingerprint(obj: Object, *, fresh: bool = False) -> Fingerprint:
    """Of an object's mesh. It is kept until Blender reports a change, which it does not always."""
    mesh = mesh_of(obj)
    if fresh or mesh.session_uid not in cache.fingerprints:
        cache.fingerprints[mesh.session_uid] = read_fingerprint(mesh, obj.vertex_groups.keys())
    return cache.fingerprints[mesh.session_uid]


def read_fingerprint(mesh: Mesh, vertex_groups: list[str]) -> Fingerprint:
    details: list[object] = [len(mesh.edges), default_uv_map(mesh), len(mesh.skin_vertices)]
    for name, values in sorted(other_attributes(mesh).items()):
        details += [name, values]
    if mesh.shape_keys:
        details.append(animation.contents(mesh.shape_keys))
        for key in mesh.shape_keys.key_blocks:
            details += [key.name, key.mute, key.vertex_group, column(key.data, "co", 3)]
    if vertex_groups:
        details += vertex_groups
        details.append([(v.index, g.group, g.weight) for v in mesh.vertices for g in v.groups])
    normals = corner_normals(mesh) if mesh.has_custom_normals else np.zeros((0, 3))
    return Fingerprint(
        digest(positions(mesh)),
        digest(corner_vertices(mesh), face_sizes(mesh)),
        digest(face_values(mesh, "sharp_face", np.bool_)),
        digest(*details),
        tuple((np.sin(np.arange(len(normals)) + 1.0) @ normals).tolist()),
    )


def other_attributes(mesh: Mesh) -> dict[str, Array | None]:
    """Names have no leading dot, since some have lost it from one version to the next."""
    found: dict[str, Array | None] = {**compat.freestyle_marks(mesh)}
    for name in mesh.attributes.keys():  # noqa: SIM118
        if not name.startswith(_NOT_DETAILS + _EDITOR_STATE):
            found[name.lstrip(".")] = attribute(mesh, name)
    return {n: v for n, v in found.items() if not n.startswith(_OPTIONAL) or np.any(v)}


def contents(mesh: Mesh) -> str:
    """A name for everything in an artist's mesh but its materials. It is kept as above."""
    mesh = mesh.original
    if mesh.session_uid not in cache.mesh_contents:
        # The weights cannot be read, so the name stands in for them.
        cache.mesh_contents[mesh.session_uid] = digest(mesh.name_full, read_fingerprint(mesh, []))
    return cache.mesh_contents[mesh.session_uid]


def forget(mesh: Mesh) -> bool:
    """The mesh may have changed. True if a primitive or a picture was made from it."""
    cache.fingerprints.pop(mesh.session_uid, None)
    return cache.mesh_contents.pop(mesh.session_uid, None) is not None
