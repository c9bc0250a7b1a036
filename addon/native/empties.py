"""An empty cannot be given a mesh, so one that gains a primitive is swapped for a mesh object."""

import bpy
from bpy.types import Object

from ..model import rna
from ..model.node import node_of
from . import keys, mesh

_NOT_COPIED = (
    *("name", "data", "active_material", "dimensions", "empty_display_type", "use_extra_user"),
    *("matrix_world", "matrix_local", "matrix_basis"),
)


def swap_for_mesh_object(empty: Object) -> Object:
    """Keeps its name, place, animation, constraints and everything that points at it."""
    obj = mesh.new_object(empty.name)
    recipe = node_of(obj).derived.recipe
    rna.copy_settings(empty, obj, skip=_NOT_COPIED)
    rna.copy_settings(empty, obj, skip=_NOT_COPIED)  # Setting the parent reset its inverse.
    rna.fill_group(node_of(obj), rna.group_values(node_of(empty)))
    node_of(obj).derived.recipe = recipe
    for name, value in empty.items():
        if name != "scene_node":
            obj[name] = value
    for constraint in empty.constraints:
        obj.constraints.copy(constraint)
    if empty.animation_data:
        keys.copy_animation(empty, obj, keys.share_action)
        for driver in empty.animation_data.drivers:
            obj.animation_data.drivers.from_existing(src_driver=driver)
    layers = [layer for scene in empty.users_scene for layer in scene.view_layers]
    states = [
        (layer, empty.select_get(view_layer=layer), layer.objects.active == empty)
        for layer in layers
        if empty.name in layer.objects
    ]
    name = empty.name
    empty.user_remap(obj)
    bpy.data.objects.remove(empty)
    obj.name = name
    for layer, is_selected, is_active in states:
        obj.select_set(is_selected, view_layer=layer)
        if is_active:
            layer.objects.active = obj
    return obj
