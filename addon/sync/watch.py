"""Works out, from what Blender reports, which nodes may be out of date."""

from collections.abc import Iterable
from typing import Any

import bpy
from bpy.types import Action, Depsgraph, Material, Mesh, Object

from .. import compat
from ..read import animation
from ..read import children
from ..read import lookup
from ..read import meshes
from ..read import motion
from .census import Census
from ..properties.edits import journal
from ..commands.checks import why_locked
from ..read.meshes import mesh_of
from ..properties.node import is_node, is_stand_in, node_of
from ..properties.stamps import is_color_variant
from .updates import Updates
from ..derive import pipeline
from ..derive.material import color_variants
from ..read.generated import Inspections
from ..derive.mesh.generate import has_derived_mesh
from ..derive.material.surfaces import SurfaceWatch, lacking_export_uvs

_KINDS: tuple[Any, ...] = ("ACTION", "MATERIAL", "MESH", "OBJECT", "SCENE")
_FEW = 8  # Objects. For more, the census is quicker.


class Watch:
    """Its findings go into `journal.dirty`."""

    def __init__(self, census: Census) -> None:
        self._census = census
        # Session UIDs of nodes.
        self.animated: set[int] = set()  # See `pipeline.needs_watching`.
        self.driven: set[int] = set()
        self.computed: set[int] = set()  # See `pipeline.needs_each_frame`.
        self.posed: set[int] = set()
        self._counts: dict[int, int] = {}  # Of primitives.
        self._actions: dict[int, Any] = {}
        self._poses: dict[int, Any] = {}
        self._frame_range: tuple[int, int] | None = None
        self.surfaces = SurfaceWatch(self.animated)
        self.has_unread = False  # A frame change is evaluating edits that `read` must see.
        self.trust_nothing = False  # After an undo, even a mere move may hide any change.

    def classify(self, obj: Object) -> bool:
        """True if the node has just started or stopped being animated."""
        uid, was_animated = obj.session_uid, obj.session_uid in self.animated
        self._counts[uid] = len(node_of(obj).primitives)
        self._actions[uid] = _action(obj)
        is_animated = pipeline.needs_watching(obj)
        if is_animated or was_animated:
            for group, is_member in (
                (self.animated, is_animated),
                (self.driven, animation.drivers(obj, "scene_node.")),
                (self.computed, pipeline.needs_each_frame(obj)),
                (self.posed, node_of(obj).derived.is_posed),
            ):
                (group.add if is_member else group.discard)(uid)
        return is_animated != was_animated

    def survey(self, nodes: list[Object]) -> None:
        """For a file that may have been edited without the add-on."""
        self._frame_range = motion.frame_range()
        self.check(nodes)
        _inspect_meshes(nodes)
        for material in bpy.data.materials:
            self.surfaces.note(material)
        journal.dirty |= self.surfaces.known | lacking_export_uvs()
        self._release_edited(bpy.data.materials[:])

    def check(self, objects: Iterable[Object]) -> None:
        for obj in objects:
            if is_node(obj) and (self.classify(obj) or pipeline.is_stale(obj)):
                journal.dirty.add(obj.session_uid)

    def read(self, depsgraph: Depsgraph, *, may_write: bool) -> None:
        found = Updates(depsgraph, trust_nothing=self.trust_nothing)
        objects, blocks = found.objects, found.blocks
        materials = [block for block in blocks if isinstance(block, Material)]
        journal.touch(block.session_uid for block in (*objects, *found.reshaped, *materials))
        journal.revision += found.may_show_others
        journal.moves += bool(found.moved)
        if len(found.moved) > _FEW:
            self.check(self._census.changed(may_be_others=False))
        else:
            self.check(change.id.original for change in found.moved)
        quiet = [*found.reshaped, *found.others]
        self.check(filter(pipeline.has_other_mesh, found.reshaped))
        if found.has_new_relations:
            self.check(filter(self._may_play_something_else, quiet))
        self.check([*objects, *(obj.parent for obj in (*objects, *quiet) if is_stand_in(obj))])
        if self.animated:
            everyone = (*objects, *quiet, *(change.id.original for change in found.moved))
            for obj in (obj for obj in everyone if obj.session_uid in self.animated):
                self._check_pose(obj)
        self.trust_nothing = self.has_unread = False
        if found.may_show_others:
            self._check_frame_range()
        self._on_actions({block for block in blocks if isinstance(block, Action)})
        self._on_meshes([block for block in blocks if isinstance(block, Mesh)])
        _inspect_meshes([*objects, *found.reshaped])
        if may_write:
            self._on_materials(materials)

    def read_pending(self, depsgraph: Depsgraph | None) -> None:
        """For edits that Blender has noted and not yet evaluated.

        Only their kinds can be read, since `updates` may still list what has been deleted.
        """
        kinds = set(filter(depsgraph.id_type_updated, _KINDS) if depsgraph else _KINDS)
        if "SCENE" in kinds:
            children.forget()
            self._check_frame_range()
        if kinds - {"SCENE"}:
            journal.touch_everything()
            journal.dirty |= self.animated | self.surfaces.known
            self.check(self._census.changed())
        if "SCENE" in kinds and kinds & {"ACTION", "OBJECT"}:  # As after a new curve or driver.
            self.check(self._census.nodes())
        self.has_unread |= bool(kinds & {"MESH", "MATERIAL"})

    def note_refreshed(self, obj: Object) -> None:
        self.classify(obj)
        if obj.session_uid in self.animated:
            self._poses[obj.session_uid] = _pose_state(obj)

    def check_counts(self) -> None:
        """For a script's `primitives.remove()`, which nothing announces."""
        objects = bpy.data.objects
        for obj, uid in zip(objects, lookup.uids(objects).tolist(), strict=True):
            if uid in journal.nodes and len(node_of(obj).primitives) != self._counts.get(uid):
                journal.dirty.add(uid)

    def _may_play_something_else(self, obj: Object) -> bool:
        if not (data := obj.animation_data):
            return False
        return bool(data.drivers or data.nla_tracks) or self._actions.get(
            obj.session_uid
        ) != _action(obj)

    def _check_frame_range(self) -> None:
        """Cyclic curves are followed through all of it."""
        if self._frame_range != (frame_range := motion.frame_range()):
            self._frame_range = frame_range
            journal.dirty |= self.animated | self.surfaces.known

    def _check_pose(self, obj: Any) -> None:
        """Any new curve in the file has Blender report every animated object."""
        uid = obj.session_uid
        if self.trust_nothing or uid in self.driven or self._poses.get(uid) != _pose_state(obj):
            journal.dirty.add(uid)

    def _on_actions(self, actions: set[Action]) -> None:
        if not actions:
            return
        unexplained = set(actions)
        for obj in lookup.find(bpy.data.objects, self.animated):
            if used := actions.intersection(clip.action for clip in animation.clips(obj)):
                journal.dirty.add(obj.session_uid)
                unexplained -= {action for action in used if action.users == 1}
        paths = (curve.data_path for action in unexplained for curve in compat.all_curves(action))
        if any(path.startswith("scene_node.") for path in paths):
            nodes = (obj for obj in self._census.nodes() if obj.animation_data)
            self.check(
                obj for obj in nodes if any(c.action in actions for c in animation.clips(obj))
            )
            journal.dirty |= self.surfaces.known

    def _on_meshes(self, updated: list[Mesh]) -> None:
        changed = {data for data in updated if not data.is_editmode and meshes.forget(data)}
        for obj in self._census.nodes() if changed else ():
            if any(primitive.linked("mesh") in changed for primitive in node_of(obj).primitives):
                journal.dirty.add(obj.session_uid)

    def _on_materials(self, updated: list[Material]) -> None:
        sources = [material for material in updated if not is_color_variant(material)]
        self._release_edited(updated)
        for source in sources:
            self.surfaces.on_updated(source)

    def _release_edited(self, materials: list[Material]) -> None:
        for tint in [m for m in materials if is_color_variant(m) and not m.library and color_variants.is_edited(m)]:
            nodes = [obj for obj in self._census.nodes() if not why_locked(obj)]
            with journal.held():
                journal.dirty.update(obj.session_uid for obj in pipeline.release(tint, nodes))


def _action(obj: Object) -> Any:
    data = obj.animation_data
    action = data and data.action
    return action and (action.session_uid, (slot := compat.slot_of(data)) and slot.handle)


def _pose_state(obj: Object) -> Any:
    clips = [
        (clip.action.session_uid, clip.holder and clip.holder.as_pointer())
        for clip in animation.clips(obj)
    ]
    return obj.matrix_basis.copy(), bool(obj.parent), clips, clips and animation.layering(obj)


def _inspect_meshes(objects: list[Object]) -> None:
    inspections = Inspections()
    for obj in objects:
        is_derived = obj.session_uid in journal.nodes and has_derived_mesh(obj)
        if is_derived and inspections.edits(mesh_of(obj), obj):
            journal.dirty.add(obj.session_uid)
