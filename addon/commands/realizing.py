"""Make Real: nodes become plain objects, with no trace of the add-on."""

from collections.abc import Iterable
from typing import Any

import bpy
from bpy.types import ID, Material, Mesh, Object

from ..sync import refresh
from ..read import animation
from ..properties.edits import Moment, journal
from .checks import SceneNodeError, require_editable_node
from ..read.meshes import mesh_of
from ..read.parts import read_parts
from ..properties.stamps import is_color_variant
from ..properties.surface import has_surface
from . import replacing
from ..derive.animation import keys
from ..derive.material import color_variants
from .family import child_for_primitive


def make_real(nodes: Object | Iterable[Object]) -> list[Object]:
    """Returns an empty for each node, in order, and then a mesh object for each primitive.

    A node with modifiers or physics stays one mesh object, since those work on the whole.
    """
    nodes = [nodes] if isinstance(nodes, Object) else list(dict.fromkeys(nodes))
    if not nodes:
        raise SceneNodeError("No node is selected")
    for obj in nodes:
        if require_editable_node(obj).mode != "OBJECT" or obj.override_library:
            raise SceneNodeError(f"'{obj.name}' must be local and in Object Mode")
    with refresh.editing(*nodes):
        to_split = [
            obj for obj in nodes if obj.type == "MESH" and not (obj.modifiers or obj.rigid_body)
        ]
        pieces = [
            child_for_primitive(obj, part.index, with_scale=not part.is_box_mapped)
            for obj in to_split
            for part in read_parts(obj)[0]
        ]
        refresh.update([*nodes, *pieces], Moment.NEW_FRAME)
        derived = {mesh_of(obj) for obj in (*nodes, *pieces) if obj.type == "MESH"}
        swapped = {obj: bpy.data.objects.new(obj.name, None) for obj in to_split}
        made = [*(swapped.get(obj, obj) for obj in nodes), *pieces]
        replacing.replace(swapped)
        plain: dict[ID, Any] = {}
        for obj in made:
            _strip_object(obj, plain)
    _discard(derived, plain)
    return made


def _strip_object(obj: Object, plain: dict[ID, Any]) -> None:
    _strip(obj)
    journal.nodes.discard(obj.session_uid)
    for clip in animation.clips(obj):
        if clip.holder and keys.DERIVED_GROUP in clip.holder.groups:
            group = keys.made_private(clip).holder.groups[keys.DERIVED_GROUP]
            group.name, group.lock = "Pivot", False
            for curve in group.channels:
                curve.lock = curve.hide = False
    for constraint in obj.constraints:
        constraint.name = constraint.name.removeprefix("Scene Node ")
    if obj.type == "MESH":
        mesh = mesh_of(obj)
        if mesh not in plain:
            plain[mesh] = _plain_mesh(mesh, plain)
        obj.data = plain[mesh]


def _plain_mesh(derived: Mesh, plain: dict[ID, Any]) -> Mesh:
    mesh = _strip(derived.copy())
    for number, material in enumerate(mesh.materials):
        if is_color_variant(material) or has_surface(material):
            if material not in plain:
                plain[material] = _strip(material.copy())
            mesh.materials[number] = plain[material]
    return mesh


def _strip(block: Any) -> Any:
    if hasattr(block, "animation_data"):
        keys.move_paths(block, lambda path: None if path.startswith("scene_node.") else path)
    block.property_unset("scene_node")
    if isinstance(block, Material):
        block.property_unset("scene_node_tint")
    return block


def _discard(meshes: set[Mesh], plain: dict[ID, Any]) -> None:
    """What no node uses any more gives its name to its plain copy."""
    names = {copy: original.name for original, copy in plain.items()}
    materials = [material for mesh in meshes for material in mesh.materials]
    bpy.data.batch_remove([mesh for mesh in meshes if not mesh.users])
    color_variants.discard_unused(materials)
    for copy, name in names.items():
        if name not in (bpy.data.meshes if isinstance(copy, Mesh) else bpy.data.materials):
            copy.name = name
