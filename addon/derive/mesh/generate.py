"""Gives a node the real mesh that its primitives make. Equal nodes share one."""

import bpy
from bpy.types import Material, Mesh, Object

from ...read import animation
from ...read import meshes
from ...read import part_motion
from ...properties.edits import Moment
from ...read.meshes import mesh_of
from ...properties.node import node_of
from ...read.part_motion import COLOR, TRANSFORM
from ...read.parts import PRIMITIVES, read_parts
from ...properties.stamps import is_color_variant, mesh_stamp, recipe_of
from . import assemble
from ..animation import keys
from . import plan
from . import shape_keys
from ..material import color_variants
from ...read.generated import Inspections, index
from .plan import NOTHING, Plan, Recipe

_EMPTY_NAME = "No Primitives"


def write(obj: Object, inspections: Inspections, moment: Moment) -> None:
    """The caller has made sure that the present mesh holds no work of the user's."""
    derived = node_of(obj).derived
    is_keyed = _note_keys(obj, moment)
    shown, problem = read_parts(obj)
    may_be_posed = shown if is_keyed and moment is not Moment.NEW_FRAME else []
    recolored = [part for part in may_be_posed if part_motion.is_posed(obj, part, COLOR)]
    is_moved = any(part_motion.is_posed(obj, part, TRANSFORM) for part in may_be_posed)
    is_posed = is_moved or bool(recolored)
    derived.store(problem=problem, link_count=node_of(obj).count_links(), is_posed=is_posed)
    if is_posed and moment is Moment.MID_EDIT:
        return  # It may be about to be keyed.
    plan = plan.plan(obj, shown, recolored, _own_tints(obj, inspections), with_pose=is_moved)
    derived.recipe = plan.recipe
    if not _fits(mesh_of(obj), obj, plan, inspections):
        old_materials = mesh_of(obj).materials[:]
        if _fits(shared := index.get(plan.recipe), obj, plan, inspections):
            _swap(obj, shared)
        elif not _adjust(obj, plan, inspections):
            _build(obj, plan, inspections)
        added = [m for m in plan.materials if is_color_variant(m) and m not in old_materials]
        keys.replay(mesh_of(obj).shape_keys, *added, *(m.node_tree for m in added))
        color_variants.discard_unused(old_materials)
    if is_moved and shape_keys.Morphs(obj, plan.parts).show_pose(shown):
        inspections.stamp(obj, plan.recipe)


def new_object(name: str) -> Object:
    """A mesh object that is ready to be a node with no primitives."""
    shared = index.get(NOTHING)
    is_new = shared is None or len(shared.vertices) > 0
    obj = bpy.data.objects.new(name, bpy.data.meshes.new(_EMPTY_NAME) if is_new else shared)
    if is_new:
        Inspections().stamp(obj, NOTHING)
    node_of(obj).derived.recipe = NOTHING
    return obj


def unshare(obj: Object) -> bool:
    is_shared = has_derived_mesh(obj) and mesh_of(obj).users > 1
    if is_shared:
        obj.data = mesh_of(obj).copy()
    return is_shared


def share_again(obj: Object) -> None:
    if not has_derived_mesh(obj):
        return
    own, inspections = mesh_of(obj), Inspections()
    shared = index.get(recipe_of(own))
    is_equal = shared and shared.materials[:] == own.materials[:]
    if is_equal and not (inspections.edits(own, obj) or inspections.edits(shared, obj)):
        _swap(obj, shared)


def _note_keys(obj: Object, moment: Moment) -> bool:
    """Whether the primitives have any."""
    derived = node_of(obj).derived
    curves = [curve for clip in animation.clips(obj) for curve in clip.playing(PRIMITIVES)]
    keyed_as = animation.fingerprint(curves) if curves else ""
    if moment is not Moment.MID_EDIT and keyed_as != derived.primitive_keys:
        if curves and moment is Moment.EVALUATED:
            part_motion.drop_pose_that_is_keyed(obj)
        derived.store(primitive_keys=keyed_as)
    return bool(curves)


def _fits(mesh: Mesh | None, obj: Object, plan: Plan, inspections: Inspections) -> bool:
    is_right = recipe_of(mesh) == plan.recipe and mesh.materials[:] == plan.materials
    return is_right and not inspections.edits(mesh, obj)


def _adjust(obj: Object, plan: Plan, inspections: Inspections) -> bool:
    """Moves and repaints the present mesh, if that is all that it needs."""
    mesh = mesh_of(obj)
    old, new = Recipe.read(recipe_of(mesh)), Recipe.read(plan.recipe)
    is_alike = old.structure == new.structure and len(mesh.materials) == len(plan.materials)
    if not (is_alike and _is_spare(mesh)) or inspections.edits(mesh, obj):
        return False
    if old.placement != new.placement:
        if mesh.has_custom_normals or mesh.shape_keys or any(part.needs for part in plan.parts):
            return False
        mesh_stamp(mesh).positions = meshes.digest(assemble.move(mesh, plan.pieces(obj)))
    assemble.set_materials(mesh, plan.materials)
    inspections.restamp(mesh, plan.recipe)
    return True


def _build(obj: Object, plan: Plan, inspections: Inspections) -> None:
    old = mesh_of(obj)
    can_refill = _is_spare(old) and not (old.shape_keys or obj.vertex_groups)
    mesh = assemble.assemble(plan.pieces(obj), plan.materials, old if can_refill else None)
    _swap(obj, mesh)
    if plan.moving:
        shape_keys.Morphs(obj, plan.parts).add(plan.moving, with_pose=plan.with_pose)
    mesh.name = obj.name if plan.parts else _EMPTY_NAME
    inspections.stamp(obj, plan.recipe)


def _swap(obj: Object, mesh: Mesh) -> None:
    old = mesh_of(obj)
    if old != mesh:  # Even the same mesh would have Blender work out all relations again.
        obj.data = mesh
    if recipe_of(old) and not old.users:
        with keys.discarding_actions(old.shape_keys):
            bpy.data.meshes.remove(old, do_unlink=bool(old.shape_keys))


def _own_tints(obj: Object, inspections: Inspections) -> list[Material]:
    mesh = mesh_of(obj)
    if not _is_spare(mesh) or inspections.edits(mesh, obj):
        return []
    return [m for m in mesh.materials if is_color_variant(m) and m.users == 2]  # Its slot, and its stamp.


def _is_spare(mesh: Mesh) -> bool:
    return mesh.users == 1 and bool(recipe_of(mesh)) and not mesh.library


def has_derived_mesh(obj: Object) -> bool:
    return obj.type == "MESH" and obj.mode == "OBJECT" and bool(recipe_of(mesh_of(obj)))
