"""Changing a primitive so that it lands on a given matrix."""

import numpy as np
from bpy.types import Mesh

from ...core import matrices
from ...core.arrays import Array
from ...core.arrays import floats
from ...core.decomposition import decompose
from ...read import pose
from ...read.parts import local_matrices, read_part
from ...properties.primitive import NodePrimitive
from ..animation import keys
from ...native import rekeying
from .assemble import assemble
from .attributes import Piece


def shift(primitive: NodePrimitive, change: Array) -> None:
    """Multiplies the primitive's matrix by `change`, on the left."""
    matrix = change @ local_matrices([read_part(primitive)])[0]
    if _is_slide(change):
        slide_to(primitive, matrix[:3, 3])
    elif (motions := rekeying.motions(primitive)) and rekeying.is_possible(motions, change):
        rekeying.shift(motions[0], change)
    else:
        place(primitive, matrix)


def keeps_motion(primitive: NodePrimitive, change: Array) -> bool:
    """Whether `shift` is right on every frame, and not only on this one."""
    motions = rekeying.motions(primitive)
    if motions and _is_slide(change):
        return primitive.order[0] == "T" and not any(
            m.drivers or m.clip.is_additive for m in motions
        )
    return not motions or rekeying.is_possible(motions, change)


def _is_slide(change: Array) -> bool:
    return np.allclose(change[:3, :3], np.eye(3), rtol=0, atol=1e-6)


def slide_to(primitive: NodePrimitive, position: Array) -> None:
    """Changes the location, and its keys, so that the shape's own origin lands on `position`."""
    part = read_part(primitive)
    probes = [part._replace(location=tuple(np.add(part.location, step))) for step in np.eye(3)]
    here, *stepped = local_matrices([part, *probes])[:, :3, 3]
    offset = np.linalg.lstsq((np.array(stepped) - here).T, position - here, rcond=None)[0]
    primitive.location = offset + part.location
    keys.map_keys(primitive.id_data, primitive.path_from_id("location"), np.ones(3), offset)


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
    mesh = assemble([Piece(part, baked, list(range(len(materials) or 1)))], materials)
    mesh.property_unset("scene_node")
    mesh.name = primitive.name or "Mesh"
    primitive.shape, primitive.mesh = "MESH", mesh
    return mesh
