"""Carries three edits of a generated mesh over to its primitives: Apply Transform or Set Origin,
Shade Smooth or Flat, and another material. After any other, the mesh is the artist's.
"""

import numpy as np
from bpy.types import Object

from ...core import matrices
from ...core.arrays import Array
from ...core.decomposition import decompose, fit_affine
from ...properties.node import node_of
from ...properties.stamps import is_color_variant
from ...read import animation, generated, meshes, part_motion, parts, pose
from ...read.cache import cache
from ...read.materials import as_paint
from ...read.meshes import mesh_of
from ..material import color_variants
from ..run import Run
from ..transform import deltas
from . import placing, plan, stamping
from .plan import Ingredients


def take_over(obj: Object, run: Run) -> None:
    is_ours = generated.has_generated_mesh(obj) and obj.mode == "OBJECT"
    if is_ours and not mesh_of(obj).is_editmode:
        color_variants.release_edited(mesh_of(obj).materials)
        edits = generated.edits(obj, fresh=cache.is_first_check(mesh_of(obj).session_uid))
    else:
        is_ours, edits = False, set()
    if not (edits or deltas.changed_by_others(obj)):
        return
    hinge = pose.rest_hinge(obj)
    if is_ours:
        run.late.keep_values(obj)
        is_ours = not edits or _follow_mesh(obj, edits)
    deltas.take_over(obj, run.children)
    # The object's axes may have turned under the mesh.
    turn = pose.rest_hinge(obj) @ matrices.rigid_inverse(hinge)
    is_turned = np.abs(turn - np.eye(4)).max() > 1e-7
    if is_ours and is_turned and not _shift_primitives(obj, turn):
        node_of(obj).derived.recipe = ""
    elif is_ours and (edits or is_turned):
        _accept(obj)


def _accept(obj: Object) -> None:
    """The record goes on the node. The mesh stays as it was edited, as it is in the undo step."""
    wanted = plan.plan(obj, parts.read_parts(obj)[0])
    stamp = node_of(obj).derived.accepted
    stamping.stamp_geometry(obj, stamp)
    stamping.stamp_slots(obj, stamp, wanted)
    # A surface may need more attributes than the mesh has. Then the next stage refills it.
    is_complete = not any(part.needs for part in wanted.parts)
    stamp.made_from = str(wanted.ingredients) if is_complete else ""


def _follow_mesh(obj: Object, edits: set[str]) -> bool:
    """False if the primitives cannot be made to give this mesh."""
    if edits == {"materials"}:
        return _follow_materials(obj)
    if edits == {"smoothing"} or edits == {"smoothing", "normals"}:
        return _follow_smoothing(obj)
    shown = parts.read_parts(obj)[0]
    made_from = Ingredients.read(generated.stamp_for(obj).made_from)
    if "positions" not in edits or made_from[:2] != plan.plan(obj, shown).ingredients[:2]:
        return False
    after = matrices.points(pose.rest_hinge(obj), meshes.positions(mesh_of(obj)))
    if (change := fit_affine(parts.points(shown), after)) is None:
        return False
    # Applying a negative scale also turns every face over.
    expected = {"positions", "normals", *(["faces", "details"] * int(matrices.is_mirrored(change)))}
    return edits <= expected and _shift_primitives(obj, change)


def _shift_primitives(obj: Object, change: Array) -> bool:
    shown = parts.read_parts(obj)[0]
    is_sheared = shown and decompose(change @ parts.local_matrices(shown)).is_sheared.any()
    if is_sheared or any(part_motion.fingerprint(obj, p, part_motion.TRANSFORM) for p in shown):
        return False
    for primitive in node_of(obj).primitives:
        placing.shift(primitive, change)
    return True


def _follow_materials(obj: Object) -> bool:
    shown, slots = parts.read_parts(obj)[0], generated.stamp_for(obj).slots
    everything = " ".join(str(part.index) for part in shown)
    before = [(s.material, s.is_color_variant, s.primitives) for s in slots]
    before = before or [(None, False, everything)]
    after = mesh_of(obj).materials[:] or [None] * len(before)
    # Appending is how scripts give a bare mesh its material. The + button makes its slot active.
    is_appended = len(before) == 1 and len(after) == 2 and not obj.active_material_index
    if is_appended and after[0] == before[0][0] and after[1] and not as_paint(after[0]).material:
        after = after[1:]
    if len(before) != len(after):
        return False
    chosen = {
        int(index): new
        for (old, was_variant, users), new in zip(before, after, strict=True)
        for index in users.split()
        if (old, was_variant) != (new, is_color_variant(new))
    }
    changed = [part for part in shown if part.index in chosen]
    colors = [part_motion.paths_of(part, part_motion.COLOR)[0] for part in changed]
    if not changed or animation.is_animated(obj, *colors):
        return False
    if any(len(part.paints) > 1 or (part.mesh and not chosen[part.index]) for part in changed):
        return False
    for part in changed:
        primitive = node_of(obj).primitives[part.index]
        primitive.material, primitive.color = as_paint(chosen[part.index])
    return True


def _follow_smoothing(obj: Object) -> bool:
    flat = meshes.face_values(mesh_of(obj), "sharp_face", np.bool_)
    primitives = node_of(obj).primitives
    if flat.any() != flat.all() or any(primitive.shape == "MESH" for primitive in primitives):
        return False
    for primitive in primitives:
        # The first Shade Smooth undoes a Shade Flat. After that, only the edges are left.
        primitive.smooth_edges = primitive.smooth and not flat.any()
        primitive.smooth = not flat.any()
    return True
