"""Adding, removing, copying and moving the primitives of a node."""

import re
from typing import Any, cast

import bpy
import numpy as np
from bpy.types import Object

from ..sync import refresh
from ..read import animation
from ..read import pose
from ..read import rna
from ..properties.edits import Moment, journal
from .checks import SceneNodeError, require_editable_node, require_node
from ..properties.node import node_of
from ..properties.primitive import NodePrimitive
from ..native import editing
from . import replacing
from ..derive.animation import keys
from ..derive.animation import data_paths
from ..derive.mesh import generate
from ..derive.mesh import placing
from ..read.generated import Inspections
from ..derive.animation.data_paths import primitive_path
from .fields import checked_fields

PrimitiveKey = int | str | NodePrimitive


def add_primitive(obj: Object, shape: str = "CUBE", **fields: Any) -> NodePrimitive:
    """Takes any `NodePrimitive` field. The node is the result's `id_data`."""
    require_editable_node(obj)
    fields = checked_fields(NodePrimitive, {"shape": shape} | fields)
    if (shape == "MESH") != bool(fields.get("mesh")):
        raise SceneNodeError("A mesh goes with the shape 'MESH', and that shape needs one")
    if obj.session_uid not in journal.dirty:
        refresh.update([obj], Moment.MID_EDIT)
    with journal.held():
        default_name = fields["mesh"].name if shape == "MESH" else shape.title()
        size = fields.pop("size", None)
        primitive = append(obj, {"name": default_name} | fields)
        if size is not None:
            primitive.size = size
    return primitive


def remove_primitive(obj: Object, primitive: PrimitiveKey) -> None:
    """Its keys and drivers go with it."""
    index = find_primitive(require_editable_node(obj), primitive)[1]
    with refresh.editing(obj):
        node = node_of(obj)
        data_paths.remove(node.primitives, index)
        node.active_index = max(0, min(node.active_index, len(node.primitives) - 1))


def duplicate_primitive(obj: Object, primitive: PrimitiveKey) -> NodePrimitive:
    index = find_primitive(require_editable_node(obj), primitive)[1]
    with refresh.editing(obj):
        return copy_primitive(obj, index, obj)


def reorder_primitive(obj: Object, primitive: PrimitiveKey, position: int) -> None:
    index = find_primitive(require_editable_node(obj), primitive)[1]
    node = node_of(obj)
    if position not in range(len(node.primitives)):
        raise SceneNodeError(f"'{obj.name}' has no position {position!r} to move a primitive to")
    with refresh.editing(obj):
        data_paths.move(node.primitives, index, position)
        node.active_index = position


def move_primitive(obj: Object, primitive: PrimitiveKey, target: Object) -> NodePrimitive:
    """Hands a primitive to another node. It stays where it is in the world."""
    found, index = find_primitive(require_editable_node(obj), primitive)
    if require_editable_node(target) == obj:
        raise SceneNodeError(f"'{found.name}' is already a primitive of '{obj.name}'")
    with refresh.editing(obj, target):
        change = change_of_space(obj, target)
        require_movable(obj, index, change)
        copy = copy_primitive(obj, index, target)
        placing.shift(copy, change)
        remove_primitive(obj, index)
    return copy


def start_editing(obj: Object, primitive: PrimitiveKey) -> Object:
    """Enters Edit Mode on a primitive's own mesh. Returns the stand-in object that holds it."""
    found, index = find_primitive(require_editable_node(obj), primitive)
    if found.shape == "MESH" and (not found.mesh or found.mesh.library):
        raise SceneNodeError(f"'{found.name}' has no mesh of this file to edit")
    with refresh.editing(obj):
        if found.shape != "MESH":
            placing.turn_into_mesh(found, np.eye(4))
        stand_in = editing.start(obj, index)
        generate.write(obj, Inspections(), Moment.EVALUATED)
        bpy.context.view_layer.update()
        for other in bpy.context.selected_objects:
            other.select_set(False)
        stand_in.select_set(True)
        bpy.context.view_layer.objects.active = stand_in
        bpy.ops.object.mode_set(mode="EDIT")
    return stand_in


def find_primitive(obj: Object, key: PrimitiveKey) -> tuple[NodePrimitive, int]:
    """By index, by name, or the primitive itself."""
    primitives = node_of(require_node(obj)).primitives
    for index, primitive in enumerate(primitives):
        if key in (index, index - len(primitives), primitive.name, primitive):
            return primitive, index
    raise SceneNodeError(f"'{obj.name}' has no primitive {getattr(key, 'name', key)!r}")


def append(obj: Object, values: dict[str, Any]) -> NodePrimitive:
    if obj.type == "EMPTY":
        obj = replacing.swap_for_mesh_object(obj)
    node = node_of(obj)
    name = values.get("name", "")
    base, number = re.sub(r"\.\d{3,}$", "", name), 0
    taken = set(node.primitives.keys())
    while name in taken:
        number += 1
        name = f"{base}.{number:03}"
    primitive = node.primitives.add()
    rna.fill_group(primitive, values | {"name": name})
    node.active_index = len(node.primitives) - 1
    journal.record(obj)
    return primitive


def copy_primitive(obj: Object, index: int, target: Object) -> NodePrimitive:
    """Appends a copy, with its keys and drivers."""
    copy = append(target, rna.group_values(node_of(obj).primitives[index]) | {"anchors": []})
    target = owner(copy)
    old, new = primitive_path(index), copy.path_from_id()
    for clip in animation.clips(obj):
        for curve in clip.curves(old):
            is_same_node = target == obj
            holder = (keys.made_private(clip) if is_same_node else keys.own_clip(target)).holder
            path = curve.data_path.replace(old, new)
            if not holder.fcurves.find(path, index=curve.array_index):
                keys.copy_curve(curve, holder, path)
    for driver in animation.drivers(obj, old):
        data = target.animation_data or target.animation_data_create()
        data.drivers.from_existing(src_driver=driver).data_path = driver.data_path.replace(old, new)
    return copy


def owner(primitive: NodePrimitive) -> Object:
    return cast(Object, primitive.id_data)


def change_of_space(source: Object, target: Object) -> Any:
    """From one node's coordinates to another's, at this frame."""
    source_world, target_world = pose.world_matrices([source, target])
    return inverse_of(target_world, target) @ source_world


def inverse_of(world: Any, obj: Object) -> Any:
    if not np.isfinite(world).all() or np.linalg.matrix_rank(world[:3, :3]) < 3:
        raise SceneNodeError(f"'{obj.name}' has a zero scale, so nothing can keep its place in it")
    return np.linalg.inv(world)


def require_movable(obj: Object, index: int, change: Any) -> None:
    paths = [
        f"{primitive_path(index)}.{name}" for name in ("location", "rotation", "scale", "pivot")
    ]
    if animation.is_animated(obj, *paths) and not np.allclose(change, np.eye(4), atol=1e-6):
        name = node_of(obj).primitives[index].name
        raise SceneNodeError(
            f"'{name}' is animated in '{obj.name}', so it would jump. Clear its keys"
        )
