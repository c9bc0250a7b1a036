"""Brings the ordinary Blender data of nodes up to date."""

from collections.abc import Iterable

import bpy
import numpy as np
from bpy.types import Material, Mesh, Object

from ..core import matrices
from ..read import animation
from ..read import meshes
from ..read import pose
from ..properties.edits import Moment
from ..commands.checks import why_locked
from ..read.children import Children
from ..read.materials import as_paint
from ..read.meshes import mesh_of
from ..read.motion import PIVOT
from ..properties.node import FORMAT_VERSION, is_node, node_of
from ..read.parts import has_mesh_in_edit_mode
from ..properties.stamps import recipe_of
from .animation import anchors
from .transform import compensation
from .transform import constraints
from ..native import editing
from ..commands import replacing
from .transform import pivot_keys
from .mesh import external_edits
from .animation import data_paths
from .mesh import generate
from .mesh import placing
from . import progress
from .transform import rolling
from .transform import deltas
from ..read.generated import Inspections

_MOVEMENT = 1e-7


def needs_mesh_object(obj: Object) -> bool:
    return obj.type == "EMPTY" and is_node(obj) and len(node_of(obj).primitives) > 0


def needs_watching(obj: Object) -> bool:
    """Whether something is derived from the node's curves, drivers or parent."""
    derived = node_of(obj).derived
    has_derived_motion = (
        derived.pivot_moves or derived.curves or derived.is_posed or constraints.ours(obj)
    )
    return bool(has_derived_motion) or animation.is_animated(obj, "scene_node.")


def needs_each_frame(obj: Object) -> bool:
    """Whether it has drivers whose effects Blender cannot work out by itself."""
    if node_of(obj).derived.pivot_moves:
        return bool(animation.drivers(obj, "scene_node."))
    return bool(animation.drivers(obj, PIVOT)) and not constraints.pivot_drivers(obj)


def is_stale(obj: Object) -> bool:
    """A quick look for changes that no property of ours has announced."""
    node = node_of(obj)
    derived = node.derived
    has_other_count = node.count_links() != derived.link_count
    return has_other_count or has_other_mesh(obj) or deltas.is_stale(obj)


def mark_stale(obj: Object) -> None:
    """In the node itself, so that a saved file and an undo step know it too."""
    if not why_locked(obj):
        node_of(obj).derived.store(link_count=-1)


def has_other_mesh(obj: Object) -> bool:
    if obj.type != "MESH" or not is_node(obj):
        return False
    derived = node_of(obj).derived
    return recipe_of(mesh_of(obj)) != derived.recipe or derived.edited_index >= 0


class Refresh:
    """One pass over some nodes. It holds references, so it must not outlive the call."""

    def __init__(self, moment: Moment) -> None:
        self.moment = moment
        self.children = Children()
        self.inspections = Inspections()
        self._takers: dict[int, list[Object]] = {}
        self._waiting: list[Object] = []

    def run(self, objects: Iterable[Object]) -> list[Object]:
        """Returns the nodes that it refreshed, which may be more than it was given."""
        self._waiting = list(objects)
        done = []
        with progress.shown(len(self._waiting)) as step:
            for obj in self._waiting:
                if is_node(obj) and not why_locked(obj):
                    if needs_mesh_object(obj):
                        obj = replacing.swap_for_mesh_object(obj)
                        self.children = Children()
                    self._refresh(obj)
                    done.append(obj)
                step()
        return done

    def _refresh(self, obj: Object) -> None:
        if editing.finish_if_left(obj):
            self.children = Children()
            meshes.forget_all()
        # In any other mode the user is at work on the mesh. It is taken in when they leave.
        has_mesh = obj.type == "MESH"
        if has_mesh and (
            obj.mode != "OBJECT" or mesh_of(obj).is_editmode or has_mesh_in_edit_mode(obj)
        ):
            return
        refused = _restore_finite(obj)
        data_paths.use_indices(obj)
        node = node_of(obj)
        node.derived.version = FORMAT_VERSION
        if has_mesh:
            self._absorb_mesh(obj)
        before = pose.rest_hinge(obj)
        deltas.absorb(obj, self.children)
        after = pose.rest_hinge(obj)
        if after is not before and np.abs(after - before).max() > _MOVEMENT:
            for primitive in node.primitives:
                placing.shift(primitive, after @ matrices.rigid_inverse(before))
        deltas.move_rest(obj, pivot_keys.rest_pivot(obj), self.children)
        deltas.write(obj)
        rolling.settle(obj)
        if self.moment is not Moment.MID_EDIT:
            compensation.write(obj, keep_pose=self.moment is Moment.EVALUATED)
        if has_mesh:
            generate.write(obj, self.inspections, self.moment)
            anchors.write(obj)
        else:
            node.derived.store(problem="", link_count=0)
        if node.roll_on_ground and not node.primitives:
            node.derived.problem = "Roll on Ground needs a primitive to roll on"
        if refused:
            node.derived.problem = f"{refused} must be a finite number, so it was put back"

    def _absorb_mesh(self, obj: Object) -> None:
        data = mesh_of(obj)
        recipe = recipe_of(data)
        if not recipe or recipe != node_of(obj).derived.recipe:
            external_edits.take_mesh(obj)
        elif (edits := self.inspections.edits(data, obj)) and obj in self._takers_of(data, obj):
            external_edits.absorb_edits(obj, edits)

    def _takers_of(self, data: Mesh, obj: Object) -> list[Object]:
        """Sharing was our idea, so a write is meant for the selected sharers, if there are any."""
        if data.session_uid not in self._takers:
            sharers = [other for other in bpy.data.objects if other.data == data]
            self._waiting += [other for other in sharers if other != obj]
            self._takers[data.session_uid] = [s for s in sharers if s.select_get()] or sharers
        return self._takers[data.session_uid]


def _restore_finite(obj: Object) -> str:
    """One NaN here would spread to every child's parent inverse, for good."""
    node, refused = node_of(obj), ""
    derived = node.derived
    for name, good in (
        ("pivot", derived.pivot),
        ("pivot_rotation", derived.tilt),
        ("origin", np.subtract(derived.delta_location[:], derived.pivot[:])),
    ):
        if not abs(sum(getattr(node, name))) < 1e30:
            setattr(node, name, good)
            refused = node.bl_rna.properties[name].name
    return refused


def release(tint: Material, nodes: Iterable[Object]) -> list[Object]:
    """The user has edited a derived material, so it is theirs now. Returns the nodes with it."""
    paint = as_paint(tint)
    tint.property_unset("scene_node_tint")
    users = [obj for obj in nodes if obj.type == "MESH" and tint in mesh_of(obj).materials[:]]
    for obj in users:
        if not external_edits.repaint(obj, {paint: tint}):
            external_edits.take_mesh(obj)
    return users
