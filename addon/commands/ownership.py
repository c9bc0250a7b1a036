"""Changing who makes a node's mesh, and which nodes share one."""

from collections.abc import Iterable

import bpy
from bpy.types import Mesh, Object

from ..derive.animation import data_paths
from ..derive.copying import fill_group
from ..derive.mesh import generate, plan
from ..properties.node import node_of
from ..properties.stamps import mesh_stamp
from ..read import animation, generated, meshes, pose
from ..read.meshes import mesh_of
from ..read.parts import DEFAULT_GREY, PRIMITIVES, WHITE, read_parts
from ..sync import refresh
from .checks import SceneNodeError, editing, require_editable_node, require_no_render


def is_mesh_node(obj: Object) -> bool:
    """It reads the mesh again, since Blender does not report every change."""
    return generated.is_mesh_node(obj, fresh=True)


def use_primitives(obj: Object) -> None:
    """Makes a mesh node a shape node.

    If it has primitives that are switched off it goes back to them, and its edited mesh stays in
    the file. If not, its mesh becomes its one primitive.
    """
    if require_editable_node(obj).mode != "OBJECT":
        raise SceneNodeError(f"'{obj.name}' is being edited. Switch it to Object Mode first")
    with editing(obj):
        if not (generated.is_mesh_node(obj, fresh=True) and node_of(obj).primitives):
            require_primitives(obj)
            return
        _require_no_multires(obj)
        mesh = mesh_of(obj)
        generate.give_mesh(obj, obj.name)
        if not mesh.users:
            mesh.use_fake_user = True
            mesh.property_unset("scene_node")


def require_primitives(obj: Object) -> None:
    """For a command on primitives. A mesh node's mesh becomes its one primitive."""
    if not generated.is_mesh_node(obj):
        return
    require_can_be_primitive(obj)
    with editing(obj):
        values = as_primitive(obj, with_object_materials=False)
        data_paths.move_paths(obj, lambda path: None if path.startswith(PRIMITIVES) else path)
        node_of(obj).primitives.clear()
        fill_group(node_of(obj).primitives.add(), values)
        linked = [(slot.link, slot.material) for slot in obj.material_slots]
        generate.give_mesh(obj, obj.name)
        for number, (link, material) in enumerate(linked):
            mesh_of(obj).materials.append(None)
            if link == "OBJECT":
                obj.material_slots[number].link = link
                obj.material_slots[number].material = material


def require_can_be_primitive(obj: Object) -> None:
    if obj.type == "MESH" and not generated.is_shape_node(obj):
        _require_no_multires(obj)
        if obj.mode != "OBJECT" or mesh_of(obj).shape_keys:
            cause = "is being edited" if obj.mode != "OBJECT" else "has shape keys"
            raise SceneNodeError(f"'{obj.name}' {cause}, so its mesh cannot be a primitive")


def as_primitive(obj: Object, *, with_object_materials: bool) -> dict[str, object]:
    """The fields of a primitive that shows an object's own mesh where it is."""
    mesh = mesh_of(obj)
    shown = [slot.material for slot in obj.material_slots]
    if with_object_materials and shown != mesh.materials[:]:
        mesh = mesh.copy()
        for number, material in enumerate(shown):
            mesh.materials[number] = material
    if mesh.users <= 1 and not mesh.library:
        mesh.property_unset("scene_node")
    hinge = pose.as_matrix(pose.rest_hinge(obj))
    place = {"location": hinge.translation[:], "rotation": hinge.to_euler()[:]}
    color = WHITE if any(mesh.materials) else DEFAULT_GREY
    return {"name": mesh.name, "shape": "MESH", "mesh": mesh, "color": color, **place}


def share_meshes(nodes: Iterable[Object]) -> int:
    """Gives equal nodes one mesh. Returns how many meshes that saves."""
    nodes = [obj for obj in map(require_editable_node, nodes) if obj.type == "MESH"]
    require_no_render()
    first: dict[object, Object] = {}
    dropped: set[Mesh] = set()
    with refresh.deferring():  # Those that lose their mesh need never fill it.
        for obj in (obj for obj in nodes if obj.mode == "OBJECT"):
            other = first.setdefault(_likeness(obj), obj)
            if other.data != obj.data:
                dropped.add(mesh_of(obj))
                node_of(obj).derived.recipe = node_of(other).derived.recipe
                obj.data = other.data
    dropped = {mesh for mesh in dropped if not mesh.users}
    bpy.data.batch_remove(dropped)
    with editing(*first.values()):
        return len(dropped)


def _likeness(obj: Object) -> object:
    """Equal for nodes that can have one mesh and lose nothing."""
    mesh = mesh_of(obj)
    is_special = set(mesh.keys()) - {"scene_node"} or mesh.asset_data or animation.data_of(mesh)
    if is_special or _has_multires(obj) or node_of(obj).derived.has_accepted:
        return mesh
    if generated.is_shape_node(obj, fresh=True):
        names = tuple(node_of(obj).primitives.keys())
        return names, plan.plan(obj, read_parts(obj)[0]).ingredients, mesh_stamp(mesh).is_too_large
    return meshes.fingerprint(obj, fresh=True), tuple(mesh.materials), mesh.shape_keys


def _has_multires(obj: Object) -> bool:
    return any(modifier.type == "MULTIRES" for modifier in obj.modifiers)


def _require_no_multires(obj: Object) -> None:
    if _has_multires(obj):
        raise SceneNodeError(f"'{obj.name}' has a Multires modifier, whose sculpt would be lost")
