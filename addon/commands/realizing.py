"""Make Real: nodes become plain objects, with no trace of the add-on."""

import re
from collections.abc import Iterable

import bpy
from bpy.types import ID, Material, Mesh, Object

from ..derive.animation import data_paths, keys
from ..derive.animation.keys import Channel
from ..derive.run import Moment
from ..properties.stamps import is_color_variant
from ..properties.surface import has_surface
from ..read import animation, generated, rna
from ..read.cache import cache
from ..read.meshes import mesh_of
from ..read.parts import read_parts
from ..sync import refresh
from . import replacing
from .checks import SceneNodeError, editing, require_editable_node
from .promoting import child_for_primitive


def make_real(nodes: Object | Iterable[Object]) -> list[Object]:
    """Returns an object for each node, in order, and then a mesh object for each primitive.

    A shape node becomes an empty, unless it has modifiers or physics or something else uses it.
    Any other node stays the object that it is.
    """
    nodes = [nodes] if isinstance(nodes, Object) else list(dict.fromkeys(nodes))
    if not nodes:
        raise SceneNodeError("No node is selected")
    for obj in nodes:
        if require_editable_node(obj).mode != "OBJECT" or obj.override_library:
            raise SceneNodeError(f"'{obj.name}' must be local and in Object Mode")
    with editing(*nodes):
        shapes, used = list(filter(generated.is_shape_node, nodes)), replacing.dependents(nodes)
        to_split = [obj for obj in shapes if not (obj.modifiers or obj.rigid_body or obj in used)]
        homes = replacing.collections_of_objects()
        pairs = [
            (obj, child_for_primitive(obj, part.index, homes, with_scale=not part.is_box_mapped))
            for obj in to_split
            for part in read_parts(obj)[0]
        ]
        pieces = [piece for _, piece in pairs]
        replacing.take_places(pairs)
        refresh.update(pieces, Moment.NEW_FRAME)
        meshes = {obj: mesh_of(obj) for obj in (*shapes, *pieces)}
        for target in data_paths.readers_of([*nodes]) if used else ():
            _keep_for_driver(target)
        swapped = {obj: bpy.data.objects.new(obj.name, None) for obj in to_split}
        made = [*(swapped.get(obj, obj) for obj in nodes), *pieces]
        leftovers = {meshes.pop(obj) for obj in to_split}
        replacing.replace(swapped, remap=False)
        for obj in made:
            _strip_object(obj)
        _strip_meshes(meshes, leftovers)
    return made


def _keep_for_driver(target: bpy.types.DriverTarget) -> None:
    """A property of ours that a driver reads lives on as a custom one, with its keys."""
    obj, path = target.id, target.data_path
    match = re.fullmatch(r"scene_node\.(.+?)(?:\[(\d+)\]|\.([xyz]))?", path)
    if not (obj and match):
        return
    try:
        value = float(rna.resolve(obj, path))
    except (TypeError, ValueError):  # It was broken already.
        return
    old = Channel(f"scene_node.{match[1]}", int(match[2] or "xyz".index(match[3] or "x")))
    name = " ".join(re.findall(r"\w+", path)[1:])
    obj[name], target.data_path = value, f'["{name}"]'
    for clip in animation.distinct_clips(obj):
        for curve in keys.made_private(clip).curves(old.path):
            if (curve.data_path, curve.array_index) == old:
                curve.data_path, curve.array_index = target.data_path, 0
    for curve in animation.drivers(obj, old.path):
        if (curve.data_path, curve.array_index) == old:
            curve.data_path, curve.array_index = target.data_path, 0


def _strip_object(obj: Object) -> None:
    _strip(obj)
    cache.nodes.discard(obj.session_uid)
    for clip in animation.clips(obj):
        if any(map(animation.is_derived, clip.curves())):
            group = keys.made_private(clip).holder.groups[animation.DERIVED_GROUP]
            group.name, group.lock = "Pivot", False
            for curve in group.channels:
                curve.lock = curve.hide = False
    for constraint in obj.constraints:
        constraint.name = constraint.name.removeprefix("Scene Node ")


def _strip_meshes(meshes: dict[Object, Mesh], leftovers: set[Mesh]) -> None:
    """What other nodes still use is left to them, and copied."""
    originals = {m for mesh in (*meshes.values(), *leftovers) for m in mesh.materials if m}
    plain: dict[Material, Material] = {}
    for obj, mesh in meshes.items():
        if mesh.users > 1:
            obj.data = mesh = mesh.copy()
        _strip(mesh)
        for number, material in enumerate(mesh.materials):
            if material and (is_color_variant(material) or has_surface(material)):
                if material not in plain:
                    plain[material] = material.copy()
                    _strip(plain[material])
                mesh.materials[number] = plain[material]
    bpy.data.batch_remove([mesh for mesh in leftovers if not mesh.users])
    names = {copy: original.name for original, copy in plain.items()}
    bpy.data.batch_remove([m for m in originals if is_color_variant(m) and not m.users])
    for copy, name in names.items():
        copy.name = copy.name if bpy.data.materials.get(name) else name


def _strip(block: ID) -> None:
    data_paths.move_paths(block, lambda path: None if path.startswith("scene_node.") else path)
    block.property_unset("scene_node")
    if isinstance(block, Material):
        block.property_unset("scene_node_tint")
