"""Makes one material a copy of another, in place, which Blender has no call for."""

from contextlib import suppress
from typing import Any

import bpy
from bpy.types import Material, NodeSocket, NodeTree, bpy_struct

from ... import compat
from ...properties.surface import has_surface, surface_of
from ...read import animation, materials, rna
from ..animation import keys, mirror
from ..copying import copy_custom_properties, fill_group
from .builder import set_value


def copy_into(source: Material, target: Material) -> None:
    empty(target)
    _copy_struct(source, target)
    keys.copy_animation(source, target)
    if has_surface(source):
        fill_group(surface_of(target), rna.group_values(surface_of(source)))
        copy_custom_properties(surface_of(source).uniforms, surface_of(target).uniforms)
    if compat.has_nodes(source):
        compat.give_nodes(target)
        _copy_tree(materials.tree_of(source), materials.tree_of(target))


def empty(material: Material) -> None:
    material.property_unset("scene_node")
    for block in filter(None, (material, material.node_tree)):
        actions = {clip.action for clip in animation.clips(block) if mirror.is_our_clip(clip)}
        block.animation_data_clear()
        for action in (action for action in actions if not action.users):
            bpy.data.actions.remove(action, do_unlink=False)
    if material.node_tree:
        material.node_tree.nodes.clear()


def _copy_tree(source: NodeTree, target: NodeTree) -> None:
    target.nodes.clear()
    copies = {node: target.nodes.new(node.bl_idname) for node in source.nodes}
    for node, copy in copies.items():
        if output := getattr(node, "paired_output", None):  # The two ends of a zone.
            copy.pair_with_output(copies[output])  # type: ignore[attr-defined]
        copy.parent = copies[node.parent] if node.parent else None
        copy.name, copy.location, copy.select = f"Copy of {node.name}", node.location, False
        copy_custom_properties(node, copy)
        _copy_struct(node, copy)
    sockets: dict[NodeSocket, NodeSocket] = {}
    for node, copy in copies.items():
        copy.name = node.name
        for old, new in ((node.inputs, copy.inputs), (node.outputs, copy.outputs)):
            sockets |= dict(zip(old, new, strict=False))
    for socket, twin in sockets.items():
        if materials.value_of(socket) != materials.value_of(twin) and socket.type == twin.type:
            set_value(twin, rna.resolve(socket, "default_value"))
    for link in source.links:
        twin_link = target.links.new(sockets[link.from_socket], sockets[link.to_socket])
        twin_link.is_muted = link.is_muted
    copy_custom_properties(source, target)
    keys.copy_animation(source, target)


def _copy_struct(source: bpy_struct, target: bpy_struct) -> None:
    values, parts = materials.setting_names(source)
    for name in parts:
        old, new = getattr(source, name), getattr(target, name)
        if isinstance(old, bpy_struct):
            _copy_struct(old, new)
        elif old is not None:
            _match_items(old, new)
            for pair in zip(old, new, strict=False):
                _copy_struct(*pair)
    for name in values:
        with suppress(AttributeError, TypeError):  # It does not apply to this kind of node.
            if getattr(target, name) != getattr(source, name):
                setattr(target, name, getattr(source, name))


def _match_items(old: Any, new: Any) -> None:
    """The stops of a ramp, the points of a curve, or the sockets of a zone."""
    if len(old) and hasattr(old[0], "socket_type"):
        new.clear()
    while len(new) > len(old):
        new.remove(new[-1])
    for item in old[len(new) :]:
        if hasattr(item, "socket_type"):
            new.new(item.socket_type, item.name)
        else:  # At the end, so that setting the others' places does not reorder them.
            new.new(*([1.0] if hasattr(item, "position") else [1.0, 1.0]))
