"""Gives a node the real mesh that its primitives make. Equal nodes share one."""

from itertools import compress
from typing import NamedTuple

import bpy
from bpy.types import Material, Mesh, Object

from ..model import animation, meshes, part_motion, pose
from ..model.changes import Moment, journal
from ..model.meshes import mesh_of
from ..model.node import node_of
from ..model.part_motion import COLOR, TRANSFORM
from ..model.parts import PRIMITIVES, Part, at_rest, local_matrices, read_parts
from ..model.stamps import mesh_stamp, recipe_of
from . import keys, morphs, paint_motion, tints
from .assemble import assemble
from .attributes import Piece
from .index import RecipeIndex

index = RecipeIndex("meshes", recipe_of)
_NOTHING = "nothing"


def recipe(obj: Object, parts: list[Part], motions: list[str]) -> str:
    derived = node_of(obj).derived
    ingredients = [
        (
            part.placed_geometry,
            part.needs,
            [(m and m.name_full, color) for m, color in part.paints],
        )
        for part in parts
    ]
    hinge = (derived.pivot[:], derived.tilt[:])
    return meshes.digest(ingredients, hinge, motions) if parts else _NOTHING


class Inspections:
    """What others have done to derived meshes. Each is looked at once, however many share it."""

    def __init__(self) -> None:
        self._edits: dict[int, set[str]] = {}

    def edits(self, mesh: Mesh, user: Object) -> set[str]:
        """The fields of `Fingerprint` that are not as we left them, and "materials"."""
        if mesh.session_uid not in self._edits:
            mark = mesh_stamp(mesh)
            has_weights = mark.has_weights or (user.data == mesh and bool(user.vertex_groups))
            now = meshes.fingerprint(mesh, has_weights=has_weights)._asdict()
            if mark.blender != bpy.app.version_string:
                # Versions store these differently, so start again from how this one has read them.
                mark.details, mark.blender = now["details"], bpy.app.version_string
            changed = {name for name, value in now.items() if value != getattr(mark, name)}
            if mesh.materials[:] != [slot.material for slot in mark.slots]:
                changed.add("materials")
            self._edits[mesh.session_uid] = changed
        return self._edits[mesh.session_uid]

    def stamp(self, obj: Object, wanted: str) -> None:
        """Marks the object's mesh, as it stands, as the result of a recipe."""
        mesh = mesh_of(obj)
        mark = mesh_stamp(mesh)
        mark.recipe, mark.blender = wanted, bpy.app.version_string
        mark.has_weights = bool(obj.vertex_groups)
        fingerprint = meshes.fingerprint(mesh, has_weights=mark.has_weights)
        mark.positions, mark.faces, mark.smoothing, mark.details = fingerprint
        mark.slots.clear()
        for material in mesh.materials:
            mark.slots.add().material = material
        index.add(mesh)
        self._edits[mesh.session_uid] = set()


def write(obj: Object, inspections: Inspections, moment: Moment) -> None:
    """The caller has made sure that the present mesh holds no work of the user's."""
    derived = node_of(obj).derived
    is_keyed = _note_keys(obj, moment)
    shown, derived.problem = read_parts(obj)
    derived.link_count = node_of(obj).count_links()
    may_be_posed = shown if is_keyed and moment is not Moment.NEW_FRAME else []
    recolored = [part for part in may_be_posed if part_motion.is_posed(obj, part, COLOR)]
    is_moved = any(part_motion.is_posed(obj, part, TRANSFORM) for part in may_be_posed)
    derived.is_posed = is_moved or bool(recolored)
    if derived.is_posed and moment is Moment.MID_EDIT:
        return  # It may be about to be keyed.
    plan = _plan(obj, shown, recolored, with_pose=is_moved)
    derived.recipe = plan.recipe
    if not _fits(mesh_of(obj), obj, plan, inspections):
        _replace(obj, plan, inspections)
    if is_moved and morphs.Morphs(obj, plan.parts).show_pose(shown):
        inspections.stamp(obj, plan.recipe)


class _Plan(NamedTuple):
    recipe: str
    parts: list[Part]  # At rest.
    moving: list[Part]
    with_pose: bool
    materials: list[Material | None]
    slots: list[list[int]]  # For each paint of each part.


def _note_keys(obj: Object, moment: Moment) -> bool:
    """Whether the primitives have any."""
    derived = node_of(obj).derived
    curves = [curve for clip in animation.clips(obj) for curve in clip.playing(PRIMITIVES)]
    keyed_as = animation.fingerprint(curves) if curves else ""
    if moment is not Moment.MID_EDIT and keyed_as != derived.primitive_keys:
        if curves and moment is Moment.EVALUATED:
            part_motion.drop_pose_that_is_keyed(obj)
        derived.primitive_keys = keyed_as
    return bool(curves)


def _plan(obj: Object, shown: list[Part], recolored: list[Part], *, with_pose: bool) -> _Plan:
    parts, motions = shown, []
    animators: list[tints.Animator | None] = [None] * len(parts)
    if animation.is_animated(obj, PRIMITIVES):
        posed = {part.index: part.color for part in recolored}
        parts = [p._replace(color=posed.get(p.index, p.color)) for p in at_rest(obj, shown)]
        motions = [part_motion.fingerprint(obj, part, TRANSFORM) for part in parts]
        animators = [None if p.index in posed else paint_motion.animator(obj, p) for p in parts]
    timing = motions + [animator.fingerprint for animator in animators if animator]
    wanted = recipe(obj, parts, timing + [obj.name_full] * with_pose)  # A pose is not for sharing.
    moving = list(compress(parts, motions))
    return _Plan(wanted, parts, moving, with_pose, *_material_slots(parts, animators))


def _fits(mesh: Mesh | None, obj: Object, plan: _Plan, inspections: Inspections) -> bool:
    is_right = recipe_of(mesh) == plan.recipe and mesh.materials[:] == plan.materials
    return is_right and not inspections.edits(mesh, obj)


def _replace(obj: Object, plan: _Plan, inspections: Inspections) -> None:
    journal.revision += 1
    old = mesh_of(obj)
    old_materials = old.materials[:]
    mesh = index.get(plan.recipe)
    is_new = not _fits(mesh, obj, plan, inspections)
    if is_new:
        is_spare = recipe_of(old) and old.users == 1 and not (old.library or old.shape_keys)
        to_object = pose.into_object(obj) @ local_matrices(plan.parts)
        pieces = list(map(Piece, plan.parts, to_object, plan.slots))
        mesh = assemble(pieces, plan.materials, old if is_spare and not obj.vertex_groups else None)
    _swap(obj, mesh)
    if is_new:
        if plan.moving:
            morphs.Morphs(obj, plan.parts).add(plan.moving, with_pose=plan.with_pose)
        mesh.name = obj.name if plan.parts else "No Primitives"
        inspections.stamp(obj, plan.recipe)
    tints.discard_unused(old_materials)


def unshare(obj: Object) -> bool:
    is_shared = _has_derived_mesh(obj) and mesh_of(obj).users > 1
    if is_shared:
        obj.data = mesh_of(obj).copy()
    return is_shared


def share_again(obj: Object) -> None:
    if not _has_derived_mesh(obj):
        return
    own, inspections = mesh_of(obj), Inspections()
    shared = index.get(recipe_of(own))
    is_equal = shared and shared != own and shared.materials[:] == own.materials[:]
    if is_equal and not (inspections.edits(own, obj) or inspections.edits(shared, obj)):
        _swap(obj, shared)


def _has_derived_mesh(obj: Object) -> bool:
    return obj.type == "MESH" and obj.mode == "OBJECT" and bool(recipe_of(mesh_of(obj)))


def _swap(obj: Object, mesh: Mesh) -> None:
    old = mesh_of(obj)
    if old != mesh:  # Even the same mesh would have Blender work out all relations again.
        obj.data = mesh
    if recipe_of(old) and not old.users:
        with keys.discarding_actions(old.shape_keys):
            bpy.data.meshes.remove(old, do_unlink=bool(old.shape_keys))


def new_object(name: str) -> Object:
    """A mesh object that is ready to be a node with no primitives."""
    shared = index.get(_NOTHING)
    is_new = shared is None or len(shared.vertices) > 0
    obj = bpy.data.objects.new(name, bpy.data.meshes.new("No Primitives") if is_new else shared)
    if is_new:
        Inspections().stamp(obj, _NOTHING)
    node_of(obj).derived.recipe = _NOTHING
    return obj


def _material_slots(
    parts: list[Part], animators: list[tints.Animator | None]
) -> tuple[list[Material | None], list[list[int]]]:
    """The materials of the merged mesh, and which of them each part's paints use."""
    wanted = [
        [tints.material_for(paint, animator) for paint in part.paints]
        for part, animator in zip(parts, animators, strict=True)
    ]
    if len(parts) == 1 and parts[0].mesh and len(wanted[0]) > 1:
        # Modifiers and the object's own slots count on a mesh keeping its slot numbers.
        return wanted[0], [list(range(len(wanted[0])))]
    numbers = {m: n for n, m in enumerate(dict.fromkeys(m for row in wanted for m in row))}
    slots = [[numbers[material] for material in row] for row in wanted]
    return list(numbers) if any(numbers) else [], slots
