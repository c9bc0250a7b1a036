"""The shape that a node is seen to have: for its bounds, and for rolling on the ground."""

import bmesh
import bpy
import numpy as np
from bpy.types import Object

from ..core import matrices, pivoting
from ..core.arrays import Array, digest, floats, unit
from ..properties.node import node_of
from . import generated, meshes, parts, pose
from .cache import cache
from .children import Children
from .meshes import mesh_of

_FEW_POINTS = 200
_WITH_GEOMETRY = ("MESH", "CURVE", "SURFACE", "FONT", "META")


def points(obj: Object, *, at_rest: bool = False) -> Array:
    """Every vertex, in the node's coordinates. A node with none takes those of what rides on it."""
    if _shows_primitives(obj):
        return parts.points(parts.rest_parts(obj) if at_rest else parts.read_parts(obj)[0])
    found = [_vertices(obj, at_rest=at_rest)]
    riders = [] if len(found[0]) else Children().descendants(obj)
    found += [matrices.points(_placement(r, obj), _vertices(r, at_rest=at_rest)) for r in riders]
    return matrices.points(pose.rest_hinge(obj), np.concatenate(found))


def needs_evaluation(obj: Object) -> bool:
    """Whether `points` may have Blender evaluate the scene, even at rest."""
    is_plain_mesh = obj.type == "MESH" and mesh_of(obj).vertices and not obj.modifiers
    return not (is_plain_mesh or _shows_primitives(obj))


def find_hull(obj: Object) -> str:
    """Finds the vertices that can touch a plane, for `hull`. Returns a hash of the shape."""
    found = points(obj, at_rest=True)
    key = digest(found.astype(np.float32))
    if cache.hulls.get(obj.session_uid, ("",))[0] != key:
        cache.hulls[obj.session_uid] = key, found if len(found) <= _FEW_POINTS else _convex(found)
    return key


def hull(obj: Object) -> Array:
    if obj.session_uid not in cache.hulls:
        find_hull(obj)
    return cache.hulls[obj.session_uid][1]


def local_pivot(obj: Object) -> list[float]:
    """What a node turns about now, in its own coordinates."""
    node = node_of(obj)
    if not node.roll_on_ground or not len(found := hull(obj)):
        return list(node.pivot)
    return pivoting.contacts(pose.linear(obj)[None], found, unit(node.ground_normal))[0].tolist()


def _shows_primitives(obj: Object) -> bool:
    return bool(node_of(obj).primitives and not obj.modifiers) and generated.is_shape_node(obj)


def _vertices(obj: Object, *, at_rest: bool) -> Array:
    if obj.type not in _WITH_GEOMETRY:
        return np.empty((0, 3))
    if obj.type == "MESH" and not obj.modifiers and (at_rest or not mesh_of(obj).shape_keys):
        return meshes.positions(mesh_of(obj))
    evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    mesh = evaluated.to_mesh()
    found = meshes.positions(mesh) if mesh else np.empty((0, 3))
    evaluated.to_mesh_clear()
    return found


def _placement(rider: Object, carrier: Object) -> Array:
    """From local matrices where it can be, since those stay the same while the carrier moves."""
    if pose.is_posed_by_blender(rider) or rider.parent is None:
        return np.linalg.pinv(floats(carrier.matrix_world)) @ floats(rider.matrix_world)
    local = floats(rider.matrix_parent_inverse) @ floats(rider.matrix_basis)
    return local if rider.parent == carrier else _placement(rider.parent, carrier) @ local


def _convex(cloud_points: Array) -> Array:
    cloud = bmesh.new()
    vertices = [cloud.verts.new(point) for point in cloud_points.tolist()]
    found = bmesh.ops.convex_hull(cloud, input=vertices)["geom"]  # type: ignore[arg-type]
    outer = floats([item.co for item in found if isinstance(item, bmesh.types.BMVert)])
    cloud.free()
    return outer if len(outer) else cloud_points
