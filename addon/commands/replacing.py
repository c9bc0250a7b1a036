"""An object cannot change between an empty and a mesh, so it is swapped for a new one."""

import bpy
from bpy.types import Object

from ..read import rna
from ..properties.edits import journal
from ..properties.node import node_of
from ..derive.animation import keys
from ..derive.mesh import generate
from ..derive import progress

_NOT_COPIED = (
    *("name", "data", "active_material", "dimensions", "empty_display_type", "use_extra_user"),
    *("matrix_world", "matrix_local", "matrix_basis"),
)


def swap_for_mesh_object(empty: Object) -> Object:
    obj = generate.new_object(empty.name)
    recipe = node_of(obj).derived.recipe
    with journal.held():
        rna.fill_group(node_of(obj), rna.group_values(node_of(empty)))
    node_of(obj).derived.recipe = recipe
    replace({empty: obj})
    return obj


def replace(successors: dict[Object, Object]) -> None:
    """Hands over names, places, animation, constraints and everything that points at the old."""
    layers = [layer for scene in bpy.data.scenes for layer in scene.view_layers]
    selections = [(layer, layer.objects.selected[:], layer.objects.active) for layer in layers]
    selections = [
        (layer, [successors[old] for old in selected if old in successors], successors.get(active))
        for layer, selected, active in selections
    ]
    names = {obj: old.name for old, obj in successors.items()}
    with progress.shown(len(successors)) as step:
        for old, obj in successors.items():
            _copy(old, obj)
            old.user_remap(obj)
            step()
    bpy.data.batch_remove(list(successors))
    for obj, name in names.items():
        obj.name = name
    for layer, selected, active in selections:
        for obj in selected:
            obj.select_set(True, view_layer=layer)
        if active:
            layer.objects.active = active


def _copy(old: Object, obj: Object) -> None:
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
