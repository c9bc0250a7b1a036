"""Refills a shape node's mesh from its primitives, in place."""

import bpy
from bpy.types import Object

from ...core.arrays import digest
from ...properties.node import node_of
from ...properties.stamps import FORMAT_VERSION, is_color_variant, mesh_stamp
from ...read import animation, generated, part_motion, rna
from ...read.cache import cache
from ...read.meshes import mesh_of
from ...read.part_motion import COLOR, TRANSFORM
from ...read.parts import PRIMITIVES, has_mesh_in_edit_mode, read_parts
from ..animation import keys
from ..run import Moment, Run
from . import assemble, plan, shape_keys, sharing, stamping
from .plan import Ingredients, Plan

TOO_LARGE = "Too many primitives are animated for one mesh, so they stay at rest. Promote some"


def give_mesh(obj: Object | None, name: str) -> Object:
    """Gives a node an empty mesh for us to fill. For None it makes the object too."""
    mesh = bpy.data.meshes.new(name)
    obj = obj or bpy.data.objects.new(name, mesh)
    obj.data, stamp, derived = mesh, mesh_stamp(mesh), node_of(obj).derived
    stamp.recipe, stamp.version = "new", FORMAT_VERSION
    derived.recipe = stamp.recipe
    derived.property_unset("accepted")
    return obj


def write(obj: Object, run: Run) -> None:
    node = node_of(obj)
    if obj.type == "EMPTY" and node.primitives:
        run.problem = "An Empty cannot show primitives. Add one with the + button"
    is_edited = obj.mode != "OBJECT" or has_mesh_in_edit_mode(obj)
    if is_edited or not generated.is_shape_node(obj):
        node.derived.store(is_posed=False)
        return
    is_keyed = _note_keys(obj, run.moment)
    shown, problem = read_parts(obj)
    may_be_posed = shown if is_keyed and run.moment is not Moment.NEW_FRAME else []
    recolored = [part for part in may_be_posed if part_motion.is_posed(obj, part, COLOR)]
    is_moved = any(part_motion.is_posed(obj, part, TRANSFORM) for part in may_be_posed)
    node.derived.store(is_posed=is_moved or bool(recolored))
    if node.derived.is_posed and run.moment is Moment.MID_EDIT:
        return  # It may be about to be keyed.
    wanted = plan.plan(obj, shown, recolored, with_pose=is_moved)
    if generated.stamp_for(obj).made_from != str(wanted.ingredients):
        _refill(obj, wanted, run, with_pose=is_moved)
    if mesh_stamp(mesh_of(obj)).is_too_large:
        problem = TOO_LARGE
    elif is_moved and shape_keys.ShapeKeys(obj, wanted.parts).show_pose(shown):
        stamping.stamp_geometry(obj, generated.stamp_for(obj))
        run.late.blocks.add(obj)
    run.problem = run.problem or problem


def clear(obj: Object) -> None:
    """Leaves a mesh of ours that points at no other data-block, waiting to be filled."""
    if generated.is_shape_node(obj, fresh=True) and obj.mode == "OBJECT":
        mesh = mesh_of(obj)
        shape_keys.clear(obj)
        mesh.clear_geometry()
        assemble.set_materials(mesh, [None] * len(mesh.materials))
        for name in ("made_from", "faces", "slots"):
            mesh_stamp(mesh).property_unset(name)
        node_of(obj).derived.property_unset("accepted")
        mesh.update()


def _refill(obj: Object, wanted: Plan, run: Run, *, with_pose: bool) -> None:
    # After edits that the primitives have taken over, the slots may be in another order.
    is_edited = node_of(obj).derived.has_accepted
    old = Ingredients.read("" if is_edited else mesh_stamp(mesh_of(obj)).made_from)
    new = wanted.ingredients
    followers = sharing.followers(obj, new, run)
    if followers is None:
        obj.data = mesh_of(obj).copy()
    mesh, derived = mesh_of(obj), node_of(obj).derived
    stamp, size_before = mesh_stamp(mesh), shape_keys.size(obj)
    old_variants = [m for m in mesh.materials if m and is_color_variant(m)]
    # Refilled after the undo step, a material would keep its new actions through an undo.
    found = wanted.materials(old_variants, may_refill=run.is_in_undo_step)
    own_slots = [n + 1 for n, slot in enumerate(obj.material_slots) if slot.link == "OBJECT"]
    found += [None] * (max(own_slots, default=0) - len(found))
    is_simple = not (mesh.has_custom_normals or any(part.needs for part in wanted.parts))
    run.late.blocks.add(obj)
    try:
        if old.structure != new.structure or (old.placement != new.placement and not is_simple):
            shape_keys.clear(obj)
            assemble.assemble(mesh, wanted.pieces(obj), found)
        elif old.placement != new.placement:
            assemble.move(mesh, wanted.pieces(obj))
        assemble.set_materials(mesh, found)
        if old[:3] != new[:3]:
            _write_shape_keys(obj, wanted, with_pose=with_pose, size_before=size_before)
    finally:  # Even half a refill is ours, and must not pass for the artist's work.
        stamp.made_from = ""
        derived.property_unset("accepted")
        stamping.stamp_geometry(obj, stamp)
        stamping.stamp_slots(obj, stamp, wanted)
    stamp.made_from = str(new)
    if run.is_in_undo_step:  # Otherwise an undo might bring back one of the two, and not both.
        stamp.recipe = derived.recipe = digest(new)
    sharing.pass_on(obj, followers or [], run)
    added = [m for m in found if m and is_color_variant(m) and m not in old_variants]
    keys.replay(mesh.shape_keys, *added, *(material.node_tree for material in added))
    run.unused.update(old_variants)
    cache.touch(other.session_uid for other in followers or ())
    cache.mesh_contents.pop(mesh.session_uid, None)


def _write_shape_keys(obj: Object, wanted: Plan, *, with_pose: bool, size_before: int) -> None:
    stamp = mesh_stamp(mesh_of(obj))
    stamp.property_unset("is_too_large")
    try:
        if wanted.moving:
            written = shape_keys.ShapeKeys(obj, wanted.parts)
            written.write(wanted.moving, with_pose=with_pose, size_before=size_before)
            return
    except shape_keys.TooLargeError:
        stamp.is_too_large = True
    shape_keys.clear(obj)


def _note_keys(obj: Object, moment: Moment) -> bool:
    """Whether the primitives have any."""
    derived = node_of(obj).derived
    curves = [curve for clip in animation.clips(obj) for curve in clip.playing(PRIMITIVES)]
    keyed_as = animation.fingerprint(curves) if curves else ""
    if moment is not Moment.MID_EDIT and keyed_as != derived.primitive_keys:
        if curves and moment is Moment.EVALUATED:
            _drop_pose_that_is_keyed(obj)
        derived.primitive_keys = keyed_as
    return bool(curves)


def _drop_pose_that_is_keyed(obj: Object) -> None:
    """A script that keys other frames leaves its last value behind. That is not a pose."""
    clip = animation.clips(obj)[-1]
    if (frame := clip.current_frame()) is not None:
        for curve in (curve for curve in clip.playing(PRIMITIVES) if curve.is_valid):
            values = rna.resolve(obj, curve.data_path)
            if any(key.co.y == values[curve.array_index] for key in curve.keyframe_points):
                values[curve.array_index] = curve.evaluate(frame)
