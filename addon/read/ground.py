"""Roll on Ground: the shape that touches the ground, and where it does."""

from typing import Any

import bmesh
from bpy.types import Object

from ..core import pivoting
from ..core.arrays import Array
from ..core.arrays import floats
from ..core.arrays import unit
from . import parts
from . import pose
from .meshes import digest
from ..properties.node import node_of

_FEW_POINTS = 200
_hulls: dict[str, Array] = {}


def hull(obj: Object) -> Array:
    """The vertices that can touch a plane, in the node's coordinates."""
    shown = parts.rest_parts(obj)
    key = shape_key(shown)
    if key not in _hulls:
        if len(_hulls) > 256:
            _hulls.clear()
        points = parts.points(shown)
        _hulls[key] = points if len(points) <= _FEW_POINTS else _convex(points)
    return _hulls[key]


def shape_key(shown: list[parts.Part]) -> str:
    return digest([part.placed_geometry for part in shown])


def local_pivot(obj: Object) -> list[float]:
    """What a node turns about now, in its own coordinates."""
    node = node_of(obj)
    if not node.roll_on_ground or not len(points := hull(obj)):
        return list(node.pivot)
    return pivoting.contacts(pose.linear(obj)[None], points, unit(node.ground_normal))[0].tolist()


def _convex(points: Array) -> Array:
    cloud = bmesh.new()
    vertices: list[Any] = [cloud.verts.new(point) for point in points.tolist()]
    found = bmesh.ops.convex_hull(cloud, input=vertices)["geom"]
    outer = floats([item.co for item in found if isinstance(item, bmesh.types.BMVert)])
    cloud.free()
    return outer if len(outer) else points
