"""Handing an object's place in the scene over to others, and finding what depends on it.

An object cannot change between an empty and a mesh, so it is replaced by a new one.
"""

from collections.abc import Iterable
from functools import cache

import bpy
from bpy.types import ID, Collection, Object, Scene

from ..derive.animation import data_paths, keys
from ..derive.copying import copy_custom_properties, copy_settings, fill_group
from ..derive.mesh import generate
from ..properties.node import node_of
from ..read import rna
from ..read.children import Children

# The settings that decide where and how an object's shape shows, as the starts of their names.
VISIBILITY = ("hide_", "visible_", "is_holdout", "is_shadow_catcher", "pass_index", "color")
DISPLAY = (*VISIBILITY, "display_", "show_", "lightgroup")
_NOT_COPIED = (
    *("name", "data", "active_material", "dimensions", "empty_display_type", "use_extra_user"),
    *("matrix_world", "matrix_local", "matrix_basis", "parent"),
)


def swap_for_mesh_object(empty: Object) -> Object:
    obj = generate.give_mesh(None, empty.name)
    recipe = node_of(obj).derived.recipe
    fill_group(node_of(obj), rna.group_values(node_of(empty)))
    node_of(obj).derived.recipe = recipe
    replace({empty: obj}, remap=True)
    return obj


def replace(successors: dict[Object, Object], *, remap: bool) -> None:
    """Without `remap`, only children and collections follow, which is far quicker for many."""
    children, names = Children(), {obj: old.name for old, obj in successors.items()}
    families = {obj: children.of(old) for old, obj in successors.items()}
    for old, obj in successors.items():
        obj.parent = old.parent and successors.get(old.parent, old.parent)
        copy_settings(old, obj, skip=_NOT_COPIED)
        obj.matrix_parent_inverse = old.matrix_parent_inverse
        copy_custom_properties(old, obj)
        for constraint in old.constraints:
            obj.constraints.copy(constraint)
        keys.copy_animation(old, obj)
    for obj, family in families.items():
        for child in (child for child in family if child not in successors):
            inverse, child.parent = child.matrix_parent_inverse.copy(), obj
            child.matrix_parent_inverse = inverse
    take_places(successors.items())
    for layer in _view_layers():
        for old in (old for old in layer.objects.selected[:] if old in successors):
            successors[old].select_set(True, view_layer=layer)
        if layer.objects.active in successors:
            layer.objects.active = successors[layer.objects.active]
    for old, obj in successors.items() if remap else ():
        for collection in old.users_collection:
            collection.objects.unlink(old)
        old.user_remap(obj)
    bpy.data.batch_remove(list(successors))
    for obj, name in names.items():
        obj.name = name


def take_places(pairs: Iterable[tuple[Object, Object]]) -> None:
    """Puts the second of each pair in the first one's collections, and hides it where that is."""
    pairs = list(pairs)
    homes = collections_of_objects()
    hidden = [
        (layer, obj)
        for layer in _view_layers()
        for present in [set(layer.objects)]
        for old, obj in pairs
        if old in present and old.hide_get(view_layer=layer)
    ]
    for old, obj in pairs:
        for collection in set(homes.get(old, ())).difference(homes.get(obj, ())):
            collection.objects.link(obj)
    for layer in _view_layers():
        layer.objects.keys()  # This has Blender bring the layer up to date.
    for layer, obj in hidden:
        obj.hide_set(True, view_layer=layer)


def copy_display(source: Object, target: Object) -> None:
    for name in settings_named(DISPLAY):
        if getattr(target, name) != getattr(source, name):
            setattr(target, name, getattr(source, name))


@cache
def settings_named(prefixes: tuple[str, ...]) -> list[str]:
    found = (prop for prop in rna.properties(Object) if not prop.is_readonly)
    return [prop.identifier for prop in found if prop.identifier.startswith(prefixes)]


def collections_of_objects() -> dict[Object, list[Collection]]:
    """The local ones. `Object.users_collection` searches them all each time."""
    found: dict[Object, list[Collection]] = {}
    for collection in (*bpy.data.collections, *(scene.collection for scene in bpy.data.scenes)):
        for obj in () if collection.library or collection.override_library else collection.objects:
            found.setdefault(obj, []).append(collection)
    return found


def dependents(objects: list[Object], ignored_path: str | None = None) -> dict[ID, ID]:
    """One user of each object that is more than its collection or its child.

    A driver that reads a path which starts with `ignored_path` does not count.
    """
    found: dict[ID, ID] = {}
    for target in data_paths.readers_of([*objects]):
        if target.id and not (ignored_path and target.data_path.startswith(ignored_path)):
            found[target.id] = target.id_data
    for obj, users in bpy.data.user_map(subset=objects).items():
        for user in (user for user in users if not isinstance(user, Collection | Scene)):
            if _points_at(user, obj):
                found[obj] = user
    return found


def _points_at(user: ID, obj: ID) -> bool:
    """Other than by a driver, or as its parent."""
    if not isinstance(user, Object):
        return not any(
            t.id_data in (user, getattr(user, "node_tree", None))
            for t in data_paths.readers_of([obj])
        )
    if user.parent == obj and user.parent_type != "OBJECT":
        return True
    bones = user.pose.bones[:] if user.pose else []
    stack = [*user.modifiers, *user.constraints, *(c for bone in bones for c in bone.constraints)]
    pointers = ((item, p.identifier) for item in stack for p in rna.properties(item))
    has_nodes = any(modifier.type == "NODES" for modifier in user.modifiers)
    is_explained = user.parent == obj or user.animation_data
    return has_nodes or not is_explained or any(getattr(*found) == obj for found in pointers)


def _view_layers() -> list[bpy.types.ViewLayer]:
    return [layer for scene in bpy.data.scenes for layer in scene.view_layers]
