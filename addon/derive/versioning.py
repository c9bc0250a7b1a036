"""Every migration. Formats 1 and 2 differ only in what 2 added, so both go straight to 3.

It is here, and not with the properties, because it must read and make meshes and materials.
"""

from itertools import chain

import bpy
from bpy.types import Material, Mesh, Object

from ..core.arrays import digest
from ..properties.node import is_node, node_of, why_locked
from ..properties.stamps import (
    FORMAT_VERSION,
    is_color_variant,
    mesh_stamp,
    recipe_of,
    variant_stamp,
)
from ..read import animation, generated, materials, meshes, parts
from ..read.lookup import column
from ..read.meshes import mesh_of
from .material import color_variants
from .mesh import plan, stamping
from .run import Run

_STAND_IN_MARK = "scene_node_stand_in"


def upgrade_node(obj: Object, run: Run) -> None:
    derived = node_of(obj).derived
    if derived.edited_index >= 0:
        _remove_stand_ins(obj, run)
    if not generated.has_generated_mesh(obj) or mesh_of(obj).library:
        return
    mesh = mesh_of(obj)
    if mesh_stamp(mesh).version >= FORMAT_VERSION:
        return
    for material in filter(None, mesh.materials):
        upgrade_color_variant(material)
    is_artists = not _is_as_written(obj, mesh) or _plays_shape_keys(obj)
    if not is_artists and all(_is_adopted(user, run) for user in chain([obj], run.sharers(obj))):
        is_artists = True  # It was stored twice: as a primitive, and as the copy that stays.
        for user in (obj, *run.sharers(obj)):
            node_of(user).primitives.clear()
    elif mesh.users > 1:  # Equal nodes used to share a mesh without being asked to.
        obj.data = mesh = mesh.copy()
    if is_artists:
        mesh.property_unset("scene_node")
    else:
        stamping.stamp_geometry(obj, mesh_stamp(mesh))
        stamping.stamp_slots(obj, mesh_stamp(mesh), plan.plan(obj, parts.read_parts(obj)[0]))


def upgrade_color_variants() -> None:
    """It compares them with their sources, so it must come before those change."""
    for material in bpy.data.materials[:]:
        upgrade_color_variant(material)


def upgrade_color_variant(material: Material) -> None:
    """The old hash depended on Blender's version, so this compares it with a new one instead."""
    if not is_color_variant(material) or material.library or variant_stamp(material).settings:
        return
    stamp = variant_stamp(material)
    stamp.is_animated = " keyed " in stamp.recipe
    twin = color_variants.make(materials.as_paint(material), "")
    theirs, ours = _socket_values(material), _socket_values(twin)
    bpy.data.materials.remove(twin)
    if all(ours.get(name) == value for name, value in theirs.items()) or stamp.is_animated:
        stamp.blender = ""
        color_variants.stamp_settings(material)
    else:
        material.property_unset("scene_node_tint")


def _socket_values(material: Material) -> dict[str, object]:
    """Those of the shader that count, and which other nodes there are."""
    shader, tree = materials.shader_node(material), material.node_tree
    found: dict[str, object] = dict.fromkeys(tree.nodes.keys() if tree else (), True)
    for socket in shader.inputs if shader else ():
        if not socket.name.startswith("Subsurface") or socket.name.endswith("Weight"):
            found[socket.identifier] = socket.is_linked or materials.value_of(socket)
    return found


def _remove_stand_ins(obj: Object, run: Run) -> None:
    """A file saved in Edit Mode had the primitive's mesh on an object of its own."""
    node_of(obj).derived.property_unset("edited_index")
    for child in obj.children:
        if child.pop(_STAND_IN_MARK, None) and not child.modifiers:
            run.waiting[:] = [other for other in run.waiting if other != child]
            bpy.data.objects.remove(child)


def _is_as_written(obj: Object, mesh: Mesh) -> bool:
    """By the old fingerprint. It left hidden attributes out, so those count as edits."""
    attributes = meshes.other_attributes(mesh)
    details: list[object] = [len(mesh.edges)]
    for name, values in sorted(attributes.items()):
        details += [name, values]
    for key in mesh.shape_keys.key_blocks if mesh.shape_keys else ():
        details += [key.name, column(key.data, "co", 3)]
    if obj.vertex_groups:
        details.append([(v.index, g.group, g.weight) for v in mesh.vertices for g in v.groups])
    stamp, now = mesh_stamp(mesh), meshes.fingerprint(obj, fresh=True)
    has_same_slots = mesh.materials[:] == [slot.material for slot in stamp.slots]
    return (
        has_same_slots
        and not mesh.skin_vertices
        and (
            (stamp.positions, stamp.faces, stamp.smoothing, stamp.details)
            == (now.positions, now.faces, now.smoothing, digest(*details))
        )
    )


def _plays_shape_keys(obj: Object) -> bool:
    """Those of a primitive's mesh. Only a mesh node does that now."""
    return any(part.mesh and part.mesh.shape_keys for part in parts.read_parts(obj)[0])


def _is_adopted(obj: Object, run: Run) -> bool:
    """Whether the node shows one mesh as it is, and no plain object has that mesh."""
    shown = parts.read_parts(obj)[0] if is_node(obj) and not why_locked(obj) else []
    if len(shown) != 1 or len(node_of(obj).primitives) != 1 or not (source := shown[0].mesh):
        return False
    primitive = node_of(obj).primitives[0]
    return not (
        shown[0].needs
        or primitive.anchors
        or primitive.unplaced.material
        or animation.is_animated(obj, parts.PRIMITIVES)
        or any(map(is_color_variant, mesh_of(obj).materials))
        or source.library
        or recipe_of(source)
        or source in run.objects_with
    )
