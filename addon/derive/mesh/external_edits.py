"""Takes in what others write to a node's mesh, so that no rebuild throws it away.

Transforming the whole mesh, smoothing it and changing its materials are carried over to the
primitives. After any other write, the mesh becomes the node's single mesh primitive.
"""

import numpy as np
from bpy.types import Material, Mesh, Object

from ...core import matrices
from ...core.decomposition import fit_affine
from ...read import animation
from ...read import meshes
from ...read import parts
from ...read import pose
from ...read.materials import as_paint
from ...read.meshes import mesh_of
from ...properties.node import node_of
from ...read.parts import DEFAULT_GREY, WHITE, Paint
from ...properties.stamps import mesh_stamp, recipe_of
from ...properties.surface import EXPORT_UV_MAP
from ..animation import keys
from . import placing


def absorb_edits(obj: Object, edits: set[str]) -> None:
    mesh = mesh_of(obj)
    if edits == {"materials"}:
        understood = _absorb_materials(obj, mesh)
    elif edits == {"smoothing"}:
        understood = _absorb_smoothing(obj, mesh)
    else:
        understood = "positions" in edits and _absorb_transform(obj, mesh, edits)
    if not understood:
        take_mesh(obj)


def take_mesh(obj: Object) -> None:
    """Makes the object's present mesh its single primitive."""
    mesh = mesh_of(obj)
    if recipe_of(mesh):
        mesh = mesh.copy()
        mesh.property_unset("scene_node")
        if EXPORT_UV_MAP in mesh.uv_layers:  # It is made anew, so it must not be the one to edit.
            mesh.uv_layers.active = mesh.uv_layers[meshes.default_uv_map(mesh)]
    primitives = node_of(obj).primitives
    keys.move_paths(obj, lambda path: None if path.startswith(parts.PRIMITIVES) else path)
    name = primitives[0].name if len(primitives) == 1 else obj.data.name
    primitives.clear()
    primitive = primitives.add()
    primitive.name, primitive.shape, primitive.mesh = name, "MESH", mesh
    primitive.color = WHITE if any(mesh.materials) else DEFAULT_GREY
    primitive.location = node_of(obj).derived.pivot
    primitive.rotation = node_of(obj).derived.tilt


def repaint(obj: Object, changes: dict[Paint, Material | None]) -> bool:
    """Gives new materials to the primitives with these paints, if each has just the one."""
    chosen = [part for part in parts.read_parts(obj)[0] if changes.keys() & part.paints]
    if any(len(part.paints) > 1 or (part.mesh and None in changes.values()) for part in chosen):
        return False
    for part in chosen:
        primitive = node_of(obj).primitives[part.index]
        primitive.material, primitive.color = as_paint(changes[part.paints[0]])
    return True


def _absorb_materials(obj: Object, mesh: Mesh) -> bool:
    before = [as_paint(slot.material) for slot in mesh_stamp(mesh).slots] or [as_paint(None)]
    after = mesh.materials[:] or [None] * len(before)
    if len(before) == 1 and len(after) == 2 and not before[0].material:
        after = after[1:]  # Appending is how scripts give a bare mesh its material.
    if len(before) != len(after):
        return False
    pairs = zip(before, after, strict=True)
    return repaint(obj, {old: new for old, new in pairs if old != as_paint(new)})


def _absorb_smoothing(obj: Object, mesh: Mesh) -> bool:
    flat = meshes.face_values(mesh, "sharp_face", np.bool_)
    primitives = node_of(obj).primitives
    if flat.any() != flat.all() or any(primitive.shape == "MESH" for primitive in primitives):
        return False
    for primitive in primitives:
        # The first Shade Smooth undoes a Shade Flat. After that, only the edges are left.
        primitive.smooth_edges = primitive.smooth and not flat.any()
        primitive.smooth = not flat.any()
    return True


def _absorb_transform(obj: Object, mesh: Mesh, edits: set[str]) -> bool:
    after = matrices.points(pose.rest_hinge(obj), meshes.positions(mesh))
    change = fit_affine(parts.points(parts.rest_parts(obj)), after)
    if change is None:
        return False
    expected = {"positions"}
    if matrices.is_mirrored(change):  # Applying a negative scale also turns every face over.
        expected |= {"faces", "details"}
    if animation.is_animated(obj, parts.PRIMITIVES):  # Our shape keys are transformed too.
        expected.add("details")
    primitives = node_of(obj).primitives
    if edits - expected or not all(placing.keeps_motion(p, change) for p in primitives):
        return False
    for primitive in primitives:
        placing.shift(primitive, change)
    return True
