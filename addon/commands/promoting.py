"""Turning primitives into nodes, and nodes into primitives, while nothing moves in the world."""

from collections.abc import Sequence

import bpy
from bpy.types import Collection, Object

from ..derive.copying import copy_custom_properties
from ..derive.mesh import placing
from ..properties.node import is_node, node_of
from ..read import animation, generated, pose, rna
from ..read.children import Children
from ..read.meshes import mesh_of
from ..read.parts import PRIMITIVES
from ..sync import refresh
from . import adoption, family, ownership, primitives, replacing
from .checks import SceneNodeError, editing, require_editable, require_editable_node
from .nodes import add_node
from .primitives import PrimitiveKey


def promote_primitive(obj: Object, primitive: PrimitiveKey) -> Object:
    """Turns a primitive into a child node. The scale stays with the shape."""
    index = primitives.find_removable(obj, primitive)
    with editing(obj):
        homes = replacing.collections_of_objects()
        child = child_for_primitive(obj, index, homes, with_scale=False, is_leaving=True)
        replacing.take_places([(obj, child)])
        primitives.remove_primitive(obj, index)
    return child


def start_editing(obj: Object, primitive: PrimitiveKey = 0) -> Object:
    """Enters Edit Mode on a primitive, and returns the object that has it.

    One of several is promoted first, so that the others stay primitives.
    """
    require_editable_node(obj)
    with editing(obj):
        if not generated.is_mesh_node(obj):
            primitives.find_primitive(obj, primitive)
            obj = promote_primitive(obj, primitive) if len(node_of(obj).primitives) > 1 else obj
    if mesh_of(obj).library:
        raise SceneNodeError(f"The mesh of '{obj.name}' is linked from another file")
    bpy.context.view_layer.update()
    for other in bpy.context.view_layer.objects.selected[:]:
        other.select_set(False)
    obj.select_set(True)
    bpy.context.view_layer.objects.active = obj
    bpy.ops.object.mode_set(mode="EDIT")
    return obj


def child_for_primitive(
    obj: Object,
    index: int,
    homes: dict[Object, list[Collection]],
    *,
    with_scale: bool,
    is_leaving: bool = False,
) -> Object:
    """A child node with a copy of a primitive. Where it can, the node takes over the transform."""
    found = node_of(obj).primitives[index]
    home = next(iter(homes.get(obj, ())), None)
    child = add_node(found.name, parent=obj, pivot=found.pivot, collection=home)
    replacing.copy_display(obj, child)
    moved = {}
    if found.order == "TRS" and not animation.is_animated(obj, f"{PRIMITIVES}{index}].pivot"):
        is_travelling = animation.is_animated(obj, f"{PRIMITIVES}{index}].location")
        moved["location"] = "location" if is_travelling else "scene_node.origin"
        moved |= {"rotation": "rotation_euler"} | ({"scale": "scale"} if with_scale else {})
    copy = primitives.copy_primitive(
        obj, index, child, moved, is_leaving=is_leaving, with_display=True
    )
    for field, path in moved.items():
        rna.resolve(child, path)[:] = getattr(copy, field)
        copy.property_unset(field)
    return child


def merge_nodes(objects: Sequence[Object], target: Object) -> None:
    """Turns nodes and plain meshes into primitives of `target`, which takes their children."""
    require_editable_node(target)
    sources = [require_editable(obj) for obj in dict.fromkeys(objects) if obj != target]
    if not sources:
        raise SceneNodeError(f"Select the nodes to merge into '{target.name}' as well")
    with editing(*pose.with_ancestors([target, *sources])):
        for source, user in replacing.dependents(sources, PRIMITIVES).items():
            raise SceneNodeError(f"'{user.name}' uses '{source.name}', and merging would lose that")
        above = pose.with_ancestors([target])
        changes = [primitives.change_of_space(source, target) for source in sources]
        for source, change in zip(sources, changes, strict=True):
            _require_mergeable(source, target, above)
            for index in range(len(node_of(source).primitives) if is_node(source) else 0):
                primitives.require_movable(source, index, change)
        ownership.require_primitives(target)
        children = Children()
        for child in [c for source in sources for c in children.of(source) if c not in sources]:
            family.set_parent(child, target)
        for source, change in zip(sources, changes, strict=True):
            target = _take_in(source, target, change)
        meshes = {mesh_of(source) for source in sources if generated.is_shape_node(source)}
        bpy.data.batch_remove(sources)
        bpy.data.batch_remove([mesh for mesh in meshes if not mesh.users])
        refresh.update([target])


def _take_in(source: Object, target: Object, change: primitives.Array) -> Object:
    """Returns the target, which is a new object if it was an Empty."""
    copy_custom_properties(source, target)
    if source.type == "MESH" and not generated.is_shape_node(source):
        copy = primitives.append(target, ownership.as_primitive(source, with_object_materials=True))
        placing.shift(copy, change)
        return primitives.owner(copy)
    for index in range(len(node_of(source).primitives) if is_node(source) else 0):
        copy = primitives.copy_primitive(source, index, target, is_leaving=True)
        placing.shift(copy, change)
        target = primitives.owner(copy)
    return target


def _require_mergeable(source: Object, target: Object, above_target: list[Object]) -> None:
    if source in above_target:
        raise SceneNodeError(f"'{target.name}' hangs from '{source.name}', so it cannot take it in")
    if source.modifiers or source.override_library or not adoption.can_convert(source):
        raise SceneNodeError(f"'{source.name}' is not a plain mesh, so it cannot be a primitive")
    ownership.require_can_be_primitive(source)
    for moving in (obj for obj in pose.with_ancestors([source]) if obj not in above_target):
        if family.is_moved_by_others(moving) or animation.is_animated(
            moving, *replacing.VISIBILITY
        ):
            raise SceneNodeError(
                f"'{moving.name}' is animated or constrained, and merging would lose that"
            )
    for name in replacing.settings_named(replacing.VISIBILITY) if source.type == "MESH" else ():
        if rna.plain(getattr(source, name)) != rna.plain(getattr(target, name)):
            label = source.bl_rna.properties[name].name
            raise SceneNodeError(f"'{source.name}' and '{target.name}' differ in {label}")
