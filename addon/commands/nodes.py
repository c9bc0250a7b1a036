"""Making nodes, and asking where they are."""

import bpy
from bpy.types import Collection, Object
from mathutils import Matrix, Vector

from ..core.arrays import Values
from ..derive.copying import assign
from ..derive.mesh import generate
from ..derive.run import Moment, Run
from ..derive.transform import deltas
from ..properties.node import node_of
from ..read import pose, seen_shape
from ..read.parts import local_matrices, points, read_part
from ..sync import refresh
from .checks import (
    SceneNodeError,
    require_no_render,
    require_node,
    require_numbers,
    require_object,
)
from .primitives import PrimitiveKey, find_primitive, is_own_mesh


def add_node(
    name: str = "Node",
    *,
    parent: Object | None = None,
    origin: Values = (0, 0, 0),
    pivot: Values = (0, 0, 0),
    pivot_rotation: Values = (0, 0, 0),
    location: Values = (0, 0, 0),
    rotation: Values = (0, 0, 0),
    scale: Values = (1, 1, 1),
    collection: Collection | None = None,
    empty: bool = False,
) -> Object:
    """Adds a node to `collection`, else to its parent's, else to the active one.

    It is a mesh object, so that the reference stays good when it gains primitives. With
    `empty` it is an Empty, which is replaced by a mesh object if it ever gains one.
    """
    require_no_render()
    if not isinstance(name, str):
        raise SceneNodeError(f"name needs text, not {name!r}")
    given = {"origin": origin, "pivot": pivot, "pivot_rotation": pivot_rotation}
    given |= {"location": location, "rotation": rotation, "scale": scale}
    values = {key: require_numbers(key, value) for key, value in given.items()}
    collection = collection or _home(None if parent is None else require_object(parent))
    if collection.library or collection.override_library:
        raise SceneNodeError(f"The collection '{collection.name}' is linked from another file")
    obj = bpy.data.objects.new(name, None) if empty else generate.give_mesh(None, name)
    collection.objects.link(obj)
    obj.location, obj.rotation_euler = values["location"], values["rotation"]
    obj.scale = values["scale"]
    if parent:
        obj.parent = parent
        obj.matrix_parent_inverse = pose.as_matrix(pose.into_object(parent))
    node = node_of(obj)
    with refresh.deferring():
        node.enabled = True
        for name in ("origin", "pivot", "pivot_rotation"):
            assign(node, name, values[name])
        assign(node.derived, "pivot", values["pivot"])
        assign(node.derived, "tilt", values["pivot_rotation"])
        deltas.write(obj, Run(Moment.MID_EDIT, True))
    return obj


def add_node_above(obj: Object, name: str, origin: Values) -> Object:
    """An empty node that takes over the object's parent, and becomes its parent."""
    node = add_node(name, origin=origin, collection=_home(obj), empty=True)
    if obj.parent:
        for field in ("parent", "parent_type", "parent_bone", "parent_vertices"):
            setattr(node, field, getattr(obj, field))
        node.matrix_parent_inverse = obj.matrix_parent_inverse
    obj.parent_type, obj.parent = "OBJECT", node
    return node


def world_matrix(obj: Object, primitive: PrimitiveKey | None = None) -> Matrix:
    """W at the current frame, or MyXformMat for one of the node's primitives."""
    refresh.freshen(pose.with_ancestors([require_object(obj)]))
    world = pose.world_matrix(obj)
    if primitive is not None and not is_own_mesh(obj, primitive):
        world = world @ local_matrices([read_part(find_primitive(obj, primitive)[0])])[0]
    return pose.as_matrix(world)


def world_point(obj: Object, point: Values, primitive: PrimitiveKey | None = None) -> Vector:
    """Where a point of the node, or of one primitive's unscaled shape, is in the world."""
    return world_matrix(obj, primitive) @ Vector(require_numbers("point", point))


def bounds(obj: Object, primitive: PrimitiveKey | None = None) -> tuple[Vector, Vector] | None:
    """The lowest and highest corner of a node, or of one unscaled shape, if it has any vertex.

    A node with no shape takes the bounds of what rides on it.
    """
    if primitive is None or is_own_mesh(obj, primitive):
        refresh.freshen([require_node(obj)])
        positions = seen_shape.points(obj)
    else:
        part = read_part(find_primitive(obj, primitive)[0])
        positions = part.positions if part.shape != "MESH" or part.mesh else points([])
    return (Vector(positions.min(0)), Vector(positions.max(0))) if len(positions) else None


def _home(parent: Object | None) -> Collection:
    active = bpy.context.collection or bpy.context.scene.collection
    if parent is None or len(bpy.data.collections) + len(bpy.data.scenes) == 1:
        return active
    own = [c for c in parent.users_collection if not (c.library or c.override_library)]
    return active if active in own or not own else own[0]
