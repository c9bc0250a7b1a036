"""An object cannot change between an empty and a mesh, so it is swapped for a new one."""

import bpy
from bpy.types import Object

from ..model import rna
from ..model.changes import journal
from ..model.node import node_of
from . import keys, mesh

_NOT_COPIED = (
    *("name", "data", "active_material", "dimensions", "empty_display_type", "use_extra_user"),
    *("matrix_world", "matrix_local", "matrix_basis"),
)


def swap_for_mesh_object(empty: Object) -> Object:
    obj = mesh.new_object(empty.name)
    recipe = node_of(obj).derived.recipe
    with journal.held():
        rna.fill_group(node_of(obj), rna.group_values(node_of(empty)))
    node_of(obj).derived.recipe = recipe
    return replace(empty, obj)


def replace(old: Object, obj: Object) -> Object:
    """Hands over a name, a place, animation, constraints and everything that points at the old."""
    rna.copy_settings(old, obj, skip=_NOT_COPIED)
    rna.copy_settings(old, obj, skip=_NOT_COPIED)  # Setting the parent reset its inverse.
    for name, value in old.items():
        if name != "scene_node":
            obj[name] = value
    for constraint in old.constraints:
        obj.constraints.copy(constraint)
    if old.animation_data:
        keys.copy_animation(old, obj, keys.share_action)
        for driver in old.animation_data.drivers:
            obj.animation_data.drivers.from_existing(src_driver=driver)
    layers = [layer for scene in old.users_scene for layer in scene.view_layers]
    states = [
        (layer, old.select_get(view_layer=layer), layer.objects.active == old)
        for layer in layers
        if old.name in layer.objects
    ]
    name = old.name
    old.user_remap(obj)
    bpy.data.objects.remove(old)
    obj.name = name
    for layer, is_selected, is_active in states:
        obj.select_set(is_selected, view_layer=layer)
        if is_active:
            layer.objects.active = obj
    return obj
