"""Stamps derived meshes, and tells what others have done to them since."""

import bpy
from bpy.types import Mesh, Object

from . import meshes
from ..properties.stamps import mesh_stamp, recipe_of
from ..native.index import RecipeIndex

index = RecipeIndex("meshes", recipe_of)


class Inspections:
    """Each mesh is looked at once, however many share it."""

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

    def stamp(self, obj: Object, recipe: str) -> None:
        """Marks the object's mesh, as it stands, as the result of a recipe."""
        mesh = meshes.mesh_of(obj)
        mark = mesh_stamp(mesh)
        mark.blender, mark.has_weights = bpy.app.version_string, bool(obj.vertex_groups)
        fingerprint = meshes.fingerprint(mesh, has_weights=mark.has_weights)
        mark.positions, mark.faces, mark.smoothing, mark.details = fingerprint
        self.restamp(mesh, recipe)

    def restamp(self, mesh: Mesh, recipe: str) -> None:
        """For a mesh whose fingerprint is up to date."""
        mark = mesh_stamp(mesh)
        mark.recipe = recipe
        if mesh.materials[:] != [slot.material for slot in mark.slots]:
            mark.slots.clear()
            for material in mesh.materials:
                mark.slots.add().material = material
        index.add(mesh)
        self._edits[mesh.session_uid] = set()
