"""Works out, from what Blender reports, which nodes and materials may be out of date."""

from collections.abc import Iterable

import bpy
from bpy.types import ID, Action, Depsgraph, Material, Mesh, Object

from .. import compat
from ..core.glsl import ShaderError
from ..derive import staleness
from ..derive.mesh import attributes
from ..properties.node import is_node, node_of
from ..properties.stamps import is_color_variant
from ..properties.surface import attributes_read, has_surface, surface_of
from ..read import animation, generated, lookup, meshes, motion, pose
from ..read.cache import cache
from ..workarounds import callers
from .census import Census
from .updates import Updates

_FEW = 8  # Objects. For more, the census is quicker.


class Watch:
    """Its findings go into `dirty`. Everything here is a session UID."""

    def __init__(self, dirty: set[int]) -> None:
        self._dirty, self._census = dirty, Census()
        # Nodes.
        self.animated: set[int] = set()  # See `staleness.needs_watching`.
        self.computed: set[int] = set()  # See `staleness.needs_each_frame`.
        self.baked: set[int] = set()  # Bake Action may be about to key them.
        self._driven: set[int] = set()
        self._posed: set[int] = set()
        self._rolling: set[int] = set()
        self._counts: dict[int, int] = {}  # Of primitives.
        self._actions: dict[int, object] = {}
        self._poses: dict[int, object] = {}
        # Materials.
        self.surfaces: set[int] = set()
        self.shaders: dict[int, object] = {}  # What each one's shader last read as.
        self._needs: dict[int, tuple[set[str], bool]] = {}

        self._frame_range: tuple[int, int] | None = None
        self.has_unread = False  # A frame change is evaluating edits that `read` must see.
        self.trust_nothing = False  # After an undo, even a mere move may hide any change.

    def survey(self) -> None:
        """For a file that may have been edited without the add-on, or whose libraries may have."""
        self._frame_range = motion.frame_range()
        self._census.changed()
        nodes = self._census.nodes()
        self._check(nodes)
        self._dirty.update(
            obj.session_uid for obj in nodes if staleness.has_ingredients_elsewhere(obj)
        )
        self._check_meshes(nodes)
        self._dirty.update(lookup.uids(bpy.data.materials).tolist())

    def read(self, depsgraph: Depsgraph) -> set[int]:
        """Returns the nodes whose geometry may have been evaluated again."""
        if depsgraph.id_type_updated("SCENE"):  # As it is when objects or their relations change.
            cache.children.clear()
            self._check(self._census.changed())
        self._check_baked()
        if not (cache.nodes or self.surfaces):
            cache.forget_contents()
            return set()
        found = Updates(depsgraph, trust_nothing=self.trust_nothing)
        changed, materials = [*found.objects, *found.reshaped], found.of_kind(Material)
        cache.touch(block.session_uid for block in (*changed, *materials))
        cache.revision += found.may_show_others
        cache.moves += bool(found.moved_count)
        self._on_meshes(found.of_kind(Mesh))
        is_few = found.moved_count <= _FEW
        self._check(found.moved if is_few else self._census.changed(may_be_others=False))
        self._check(found.objects)
        self._check_meshes(changed)
        if found.has_new_relations:
            self._check(filter(self._may_play_something_else, (*found.reshaped, *found.others)))
        for obj in (*changed, *found.others, *found.moved) if self.animated else ():
            self._check_pose(obj)
        for obj in (*changed, *found.moved) if self._rolling else ():
            self._dirty |= self._rolling & {o.session_uid for o in pose.with_ancestors([obj])}
        self.trust_nothing = self.has_unread = False
        if found.may_show_others:
            self._check_frame_range()
        self._on_actions(set(found.of_kind(Action)))
        self._dirty.update(block.session_uid for block in materials)
        return cache.nodes.intersection(obj.session_uid for obj in changed)

    def read_pending(self, depsgraph: Depsgraph | None) -> None:
        """For edits that Blender has noted and not yet evaluated.

        Only their kinds can be read, since `updates` may still list what has been deleted.
        """
        kinds = {"ACTION", "MATERIAL", "MESH", "OBJECT", "SCENE"}
        kinds = set(filter(depsgraph.id_type_updated, kinds)) if depsgraph else kinds  # type: ignore[arg-type]
        self._dirty |= self._posed
        self._check_baked()
        if "SCENE" in kinds:
            cache.children.clear()
            self._check_frame_range()
        if kinds - {"SCENE"}:
            cache.touch_everything()
            self._dirty |= self.animated | self.surfaces
            self._check(self._census.changed())
        if "SCENE" in kinds and kinds & {"ACTION", "OBJECT"}:  # As after a new curve or driver.
            self._check(self._census.nodes())
        self.has_unread |= bool(kinds & {"MESH", "MATERIAL"})

    def check_unannounced(self) -> None:
        """For a script's `primitives.remove()`, and for a surface's shader file."""
        self._check(self._census.changed())
        self._dirty.update(m.session_uid for m in bpy.data.materials if has_surface(m))
        objects = bpy.data.objects if cache.nodes else ()
        for obj, uid in zip(objects, lookup.uids(bpy.data.objects).tolist(), strict=False):
            if uid in cache.nodes and len(node_of(obj).primitives) != self._counts.get(uid):
                self._dirty.add(uid)

    def check_shaders(self) -> bool:
        materials = lookup.find(bpy.data.materials, self.shaders)
        found = {material.session_uid: _shader_state(material) for material in materials}
        changed = {uid for uid, shader in found.items() if shader != self.shaders[uid]}
        self.shaders = found
        self._dirty |= changed
        cache.touch(changed)
        return bool(changed)

    def note_refreshed(self, obj: Object) -> None:
        self._classify(obj)
        if obj.session_uid in self.animated:
            self._poses[obj.session_uid] = _pose_state(obj)

    def note_surface(self, material: Material) -> None:
        uid = material.session_uid
        if not has_surface(material) or is_color_variant(material):
            return
        self.surfaces.add(uid)
        self.shaders.pop(uid, None)
        if surface_of(material).has_shader:
            self.shaders[uid] = _shader_state(material)
        needs = attributes_read(material), surface_of(material).is_in_use
        before, self._needs[uid] = self._needs.get(uid, (set(), False)), needs
        if needs != before:  # Meshes gain or lose an attribute, or start to be drawn by us.
            self._dirty |= nodes_showing([material])

    def _check(self, objects: Iterable[Object]) -> None:
        for obj in objects:
            if is_node(obj) and (self._classify(obj) or staleness.is_stale(obj)):
                self._dirty.add(obj.session_uid)

    def _classify(self, obj: Object) -> bool:
        """True if the node has just started or stopped being animated."""
        uid, node = obj.session_uid, node_of(obj)
        self._counts[uid], self._actions[uid] = len(node.primitives), _action(obj)
        was_animated, is_animated = uid in self.animated, staleness.needs_watching(obj)
        if is_animated or was_animated:
            for group, is_member in (
                (self.animated, is_animated),
                (self.computed, staleness.needs_each_frame(obj)),
                (self._driven, animation.drivers(obj, "scene_node.")),
                (self._posed, node.derived.is_posed),
                (self._rolling, node.roll_on_ground),
            ):
                (group.add if is_member else group.discard)(uid)
        return is_animated != was_animated

    def _check_baked(self) -> None:
        if self.baked and not callers.running_bake():
            self._dirty |= self.baked
            self.baked.clear()

    def _may_play_something_else(self, obj: Object) -> bool:
        data = obj.animation_data
        is_same = data is None or self._actions.get(obj.session_uid) == _action(obj)
        return not is_same or bool(data and (data.drivers or data.nla_tracks))

    def _check_frame_range(self) -> None:
        """Cyclic curves are followed through all of it."""
        if self._frame_range != (frame_range := motion.frame_range()):
            self._frame_range = frame_range
            self._dirty |= self.animated | self.surfaces

    def _check_pose(self, obj: Object) -> None:
        """Any new curve in the file has Blender report every animated object."""
        uid = obj.session_uid
        if uid in self.animated and (
            self.trust_nothing or uid in self._driven or self._poses.get(uid) != _pose_state(obj)
        ):
            self._dirty.add(uid)

    def _check_meshes(self, objects: list[Object]) -> None:
        nodes = [o for o in objects if o.session_uid in cache.nodes and o.type == "MESH"]
        for obj in nodes:  # After sculpting, Blender may report only the object.
            cache.fingerprints.pop(meshes.mesh_of(obj).session_uid, None)
        for obj in (obj for obj in nodes if obj.mode == "OBJECT"):
            if generated.has_generated_mesh(obj):
                is_stale = generated.edits(obj) or not generated.stamp_for(obj).faces
            else:
                is_stale = attributes.needs_box_map(obj)
            if is_stale:
                self._dirty.add(obj.session_uid)

    def _on_actions(self, actions: set[Action]) -> None:
        if not actions:
            return
        unexplained = set(actions)
        for obj in lookup.find(bpy.data.objects, self.animated):
            if used := actions.intersection(clip.action for clip in animation.clips(obj)):
                self._dirty.add(obj.session_uid)
                unexplained -= {action for action in used if action.users == 1}
        holders = (holder for action in unexplained for holder in compat.curve_holders(action))
        if any(c.data_path.startswith("scene_node.") for holder in holders for c in holder.fcurves):
            nodes = (obj for obj in self._census.nodes() if obj.animation_data)
            self._check(o for o in nodes if any(c.action in actions for c in animation.clips(o)))
            self._dirty |= self.surfaces

    def _on_meshes(self, updated: list[Mesh]) -> None:
        read = [mesh for mesh in updated if not mesh.is_editmode and meshes.forget(mesh)]
        self._dirty |= cache.nodes & {user.session_uid for user in _users(read)}


def nodes_showing(materials: list[Material]) -> set[int]:
    """As a primitive's own material, or in a slot of a mesh."""
    users = _users(materials)
    users |= _users([user for user in users if isinstance(user, Mesh)])
    return cache.nodes & {user.session_uid for user in users}


def _users(blocks: list[Material] | list[Mesh]) -> set[ID]:
    return set[ID]().union(*bpy.data.user_map(subset=blocks).values()) if blocks else set()


def _action(obj: Object) -> object:
    data = obj.animation_data
    if not (data and data.action):
        return None
    return data.action.session_uid, (slot := compat.slot_of(data)) and slot.handle


def _pose_state(obj: Object) -> object:
    clips = [
        (clip.action.session_uid, clip.holder and clip.holder.as_pointer())
        for clip in animation.clips(obj)
    ]
    return obj.matrix_basis.copy(), bool(obj.parent), clips, clips and animation.layering(obj)


def _shader_state(material: Material) -> object:
    try:
        return surface_of(material).has_shader and surface_of(material).read_shader()
    except ShaderError as error:
        return str(error)
