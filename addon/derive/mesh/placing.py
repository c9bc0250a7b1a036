"""Changing a primitive, or a mesh node's mesh, so that it lands on a given matrix."""

from typing import cast

import bpy
import numpy as np
from bpy.types import Mesh, Object

from ...core import matrices
from ...core.arrays import Array, digest, floats
from ...core.decomposition import decompose
from ...properties.primitive import NodePrimitive
from ...read import meshes, pose
from ...read.meshes import mesh_of
from ...read.parts import local_matrices, read_part
from ..animation import keys
from ..run import Run
from . import assemble
from .attributes import Piece


def transform_own_mesh(obj: Object, matrix: Array, run: Run) -> None:
    """Others that share the mesh keep it as it is. Those that change alike share the new one."""
    old = mesh_of(obj)
    change = old, digest(matrix.round(9) + 0.0)
    if change in run.meshes:
        obj.data = run.meshes[change]
        run.unused.add(old)
        return
    if old.users - old.use_fake_user > 1 or old.library:
        obj.data = run.meshes[change] = old.copy()
    mesh_of(obj).property_unset("scene_node")  # If we made it, it is the artist's for good now.
    assemble.transform(mesh_of(obj), matrix)
    meshes.forget(mesh_of(obj))


def shift(primitive: NodePrimitive, change: Array) -> None:
    """Multiplies the primitive's matrix by `change`, on the left."""
    matrix = change @ local_matrices([read_part(primitive)])[0]
    if _is_slide(change):
        slide_to(primitive, matrix[:3, 3])
    else:
        place(primitive, matrix)


def _is_slide(change: Array) -> bool:
    return np.allclose(change[:3, :3], np.eye(3), rtol=0, atol=1e-6)


def slide_to(primitive: NodePrimitive, position: Array) -> None:
    """Changes the location, and its keys, so that the shape's own origin lands on `position`."""
    part = read_part(primitive)
    probes = [part._replace(location=tuple(np.add(part.location, step))) for step in np.eye(3)]
    here, *stepped = local_matrices([part, *probes])[:, :3, 3]
    offset = np.linalg.lstsq((np.array(stepped) - here).T, position - here, rcond=None)[0]
    primitive.location = offset + part.location
    keys.shift_keys(cast(Object, primitive.id_data), primitive.path_from_id("location"), offset)


def place(primitive: NodePrimitive, matrix: Array) -> None:
    """Shear cannot be written as T·R·S, so a sheared shape becomes a mesh that holds it."""
    if decompose(matrix).is_sheared and (primitive.shape != "MESH" or primitive.mesh):
        linear = matrices.affine(matrix[:3, :3])
        turn_into_mesh(primitive, linear)
        primitive.pivot = matrices.points(linear, primitive.pivot)
        matrix = matrices.translation(matrix[:3, 3])
    location, rotation, scale, _ = decompose(matrices.about(-floats(primitive.pivot), matrix))
    primitive.order = "TRS"
    primitive.location, primitive.scale = location, scale
    primitive.rotation = pose.as_matrix(rotation).to_euler("XYZ", primitive.rotation)


def turn_into_mesh(primitive: NodePrimitive, baked: Array) -> Mesh:
    """Gives the primitive a mesh of its own: its shape, transformed by `baked`."""
    part = read_part(primitive)._replace(material=None)
    materials = part.mesh.materials[:] if part.mesh else []
    mesh = bpy.data.meshes.new(primitive.name or "Mesh")
    assemble.assemble(mesh, [Piece(part, baked, list(range(len(materials) or 1)))], materials)
    primitive.shape, primitive.mesh = "MESH", mesh
    return mesh
