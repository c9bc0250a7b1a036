"""Adding, removing, copying and moving the primitives of a node."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import cast

import numpy as np
from bpy.types import AnimData, Material, NlaStrip, Object

from .. import compat
from ..core.arrays import Array
from ..derive.animation import data_paths, keys
from ..derive.animation.data_paths import Rename, primitive_path
from ..derive.copying import fill_group
from ..derive.mesh import placing
from ..derive.run import Moment
from ..properties.node import node_of
from ..properties.primitive import NodePrimitive
from ..read import animation, generated, pose, rna
from ..read.animation import Clip
from ..read.meshes import mesh_of
from ..read.parts import WHITE
from ..sync import refresh
from ..sync.state import state
from . import ownership, replacing
from .checks import SceneNodeError, editing, inverse_of, require_editable_node, require_node
from .fields import checked_fields

PrimitiveKey = int | str | NodePrimitive


def add_primitive(obj: Object, shape: str = "CUBE", **fields: object) -> NodePrimitive:
    """Takes any `NodePrimitive` field. The node is the result's `id_data`."""
    require_editable_node(obj)
    values = checked_fields(NodePrimitive, {"shape": shape} | fields)
    if (shape == "MESH") != bool(mesh := values.get("mesh")):
        raise SceneNodeError("A mesh goes with the shape 'MESH', and that shape needs one")
    size = {"size": values.pop("size")} if "size" in values else {}  # It depends on the rest.
    # Nodes that share the mesh must get the primitive before Blender takes an undo step.
    with editing(obj) if obj.data and obj.data.users > 1 else refresh.deferring():
        if obj.session_uid not in state.dirty:
            refresh.update([obj], Moment.MID_EDIT)
        ownership.require_primitives(obj)
        return append(obj, {"name": getattr(mesh, "name", shape.title())} | values | size)


def remove_primitive(obj: Object, primitive: PrimitiveKey) -> None:
    """Its keys and drivers go with it."""
    index, node = find_removable(obj, primitive), node_of(obj)
    with editing(obj), _keeping_object_materials(obj):
        data_paths.remove(node.primitives, index)
        node.active_index = max(0, min(node.active_index, len(node.primitives) - 1))


def duplicate_primitive(obj: Object, primitive: PrimitiveKey) -> NodePrimitive:
    index = find_editable(obj, primitive)[1]
    with editing(obj):
        return copy_primitive(obj, index, obj)


def reorder_primitive(obj: Object, primitive: PrimitiveKey, position: int) -> None:
    index, node = find_editable(obj, primitive)[1], node_of(obj)
    if position not in range(len(node.primitives)):
        raise SceneNodeError(f"'{obj.name}' has no position {position!r} to move a primitive to")
    find_removable(obj, min(index, position))
    with editing(obj), _keeping_object_materials(obj):
        data_paths.move(node.primitives, index, position)
        node.active_index = position


def move_primitive(obj: Object, primitive: PrimitiveKey, target: Object) -> NodePrimitive:
    """Hands a primitive to another node. It stays where it is in the world."""
    index = find_removable(obj, primitive)
    if require_editable_node(target) == obj:
        name = node_of(obj).primitives[index].name
        raise SceneNodeError(f"'{name}' is already a primitive of '{obj.name}'")
    with editing(obj, target):
        change = change_of_space(obj, target)
        require_movable(obj, index, change)
        ownership.require_primitives(target)
        copy = copy_primitive(obj, index, target, is_leaving=True)
        placing.shift(copy, change)
        if obj.data == owner(copy).data:  # Or each would get the other's change.
            obj.data = mesh_of(obj).copy()
        remove_primitive(obj, index)
    return copy


def find_primitive(obj: Object, key: PrimitiveKey) -> tuple[NodePrimitive, int]:
    """By index, by name, or the primitive itself."""
    primitives = node_of(require_node(obj)).primitives
    for index, primitive in enumerate(primitives):
        if key in (index, index - len(primitives), primitive.name, primitive):
            return primitive, index
    raise SceneNodeError(f"'{obj.name}' has no primitive {getattr(key, 'name', key)!r}")


def is_own_mesh(obj: Object, key: PrimitiveKey | None) -> bool:
    """A mesh node's mesh stands for its primitive 0."""
    return key in (0, -1) and generated.is_mesh_node(obj)


def find_editable(obj: Object, key: PrimitiveKey) -> tuple[NodePrimitive, int]:
    """For a command that changes the primitive."""
    refresh.freshen([require_editable_node(obj)])
    if generated.is_mesh_node(obj) and node_of(obj).primitives:
        raise SceneNodeError(f"The mesh of '{obj.name}' has been edited, so its primitives are off")
    if is_own_mesh(obj, key):
        ownership.require_primitives(obj)
    return find_primitive(obj, key)


def find_removable(obj: Object, key: PrimitiveKey) -> int:
    found, index = find_editable(obj, key)
    linked = obj.override_library.reference if obj.override_library else None
    if isinstance(linked, Object) and index < len(node_of(linked).primitives):
        raise SceneNodeError(f"'{found.name}' comes from a library. Change the list there")
    return index


def append(obj: Object, values: Mapping[str, object]) -> NodePrimitive:
    if obj.type == "EMPTY":
        obj = replacing.swap_for_mesh_object(obj)
    node, name = node_of(obj), _unused_name(obj, str(values.get("name", "")))
    primitive: NodePrimitive = node.primitives.add()
    fill_group(primitive, {**values, "name": name})
    node.active_index = len(node.primitives) - 1
    refresh.on_edit(obj)
    return primitive


def copy_primitive(
    obj: Object,
    index: int,
    target: Object,
    moved: Mapping[str, str] = {},
    *,
    is_leaving: bool = False,
    with_display: bool = False,
) -> NodePrimitive:
    """Appends a copy, with its keys and drivers.

    `moved` gives the target's own path for some of its fields. If it `is_leaving`, its attached
    empties, its stored actions and the drivers that read it go along too.
    """
    values = rna.group_values(node_of(obj).primitives[index])
    values.pop("anchors", None)
    if target != obj and (material := _object_materials(obj).get(values.get("name"))):
        values |= {"material": material, "color": WHITE}
    copy = append(target, values)
    target, old, new = owner(copy), primitive_path(index), copy.path_from_id()

    def rename(path: str) -> str | None:
        if match := re.fullmatch(re.escape(old) + r"\.(\w+)(.*)", path):
            return moved.get(match[1], f"{new}.{match[1]}") + match[2]
        return path if with_display and path.startswith(replacing.VISIBILITY) else None

    _copy_animation(obj, target, rename)
    if is_leaving:
        for action in data_paths.stored_actions(obj):
            data_paths.store_part(action, target, rename)
        for read in data_paths.readers_of([obj]):
            if read.data_path.startswith(old):
                read.id, read.data_path = target, rename(read.data_path) or new
    return copy


def owner(primitive: NodePrimitive) -> Object:
    return cast(Object, primitive.id_data)


def change_of_space(source: Object, target: Object) -> Array:
    """From one node's coordinates to another's, at this frame."""
    source_world, target_world = pose.world_matrices([source, target])
    return inverse_of(target_world, target) @ source_world


def require_movable(obj: Object, index: int, change: Array) -> None:
    path, name = primitive_path(index), node_of(obj).primitives[index].name
    paths = [f"{path}.{field}" for field in ("location", "rotation", "scale", "pivot")]
    if animation.is_animated(obj, *paths) and not np.allclose(change, np.eye(4), atol=1e-6):
        raise SceneNodeError(
            f"'{name}' is animated in '{obj.name}', so it would jump. Clear its keys"
        )


def _copy_animation(source: Object, target: Object, rename: Rename) -> None:
    def copy_curves(clip: Clip, into: Clip) -> None:
        for curve in clip.curves():
            if path := rename(curve.data_path):
                keys.copy_curve(curve, into.holder, path)

    def assign(user: AnimData | NlaStrip, clip: Clip) -> None:
        name = f"{target.name}Action" if clip.is_active else f"{target.name}: {clip.action.name}"
        compat.assign_action(user, compat.new_action(name, "OBJECT"))
        copy_curves(clip, Clip(user))

    for driver in animation.drivers(source):
        if path := rename(driver.data_path):
            keys.copy_driver(driver, target, path)
    keyed = [c for c in animation.clips(source) if any(rename(f.data_path) for f in c.curves())]
    if target == source:
        for clip in keyed:
            copy_curves(clip, keys.made_private(clip))
    elif keyed and not animation.clips(target):
        keys.copy_stack(source, target, assign)
    else:  # Strips get tracks of their own, so that their timing stays.
        if any(not clip.is_active for clip in keyed):
            keys.copy_tracks(source, target, assign)
        for clip in (clip for clip in keyed if clip.is_active):
            copy_curves(clip, keys.own_clip(target))


def _object_materials(obj: Object) -> dict[object, Material]:
    """Those that are linked to the object and not to its mesh, by the name of the primitive."""
    slots, primitives = obj.material_slots, node_of(obj).primitives
    linked = [(n, s.material) for n, s in enumerate(slots) if s.link == "OBJECT" and s.material]
    users = [slot.primitives for slot in generated.stamp_for(obj).slots] if linked else []
    users = users if any(users) else [" ".join(map(str, range(len(primitives))))]
    return {
        primitives[int(i)].name: m for n, m in linked for i in "".join(users[n : n + 1]).split()
    }


@contextmanager
def _keeping_object_materials(obj: Object) -> Iterator[None]:
    """The slots come in the order of the primitives."""
    before = _object_materials(obj)
    yield
    if before:
        refresh.update([obj])
        primitives, stamps = node_of(obj).primitives, generated.stamp_for(obj).slots
        for slot, stamp in zip(obj.material_slots, stamps, strict=False):
            found = [before.get(primitives[int(i)].name) for i in stamp.primitives.split()]
            slot.link = "OBJECT" if any(found) else "DATA"
            if any(found):
                slot.material = next(filter(None, found))


def _unused_name(obj: Object, name: str) -> str:
    """The names are kept from one call to the next, since reading thousands each time is slow."""
    primitives = node_of(obj).primitives
    key, taken = state.primitive_names
    if key != (obj.session_uid, len(primitives)) or len(primitives) < 100:
        taken = dict.fromkeys(primitives.keys(), 0)
    base = re.sub(r"\.\d{3,}$", "", name)
    while name in taken:
        taken[base] = taken.get(base, 0) + 1  # The last number that was tried.
        name = f"{base}.{taken[base]:03}"
    taken[name] = 0
    state.primitive_names = (obj.session_uid, len(primitives) + 1), taken
    return name
