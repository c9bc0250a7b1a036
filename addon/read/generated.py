"""Who owns a node's mesh. We do while it is exactly as we left it, and then the artist does."""

from bpy.types import Object

from ..properties.node import is_node, node_of
from ..properties.primitive import NodePrimitive
from ..properties.stamps import FORMAT_VERSION, MeshStamp, is_color_variant, mesh_stamp, recipe_of
from . import meshes
from .meshes import mesh_of
from .parts import WHITE, Part, read_part, read_parts

_NORMAL_TOLERANCE = 2e-3


def is_shape_node(obj: Object, *, fresh: bool = False) -> bool:
    """Whether its primitives make its mesh. Ask with `fresh` before overwriting anything."""
    return has_generated_mesh(obj) and not edits(obj, fresh=fresh)


def is_mesh_node(obj: Object, *, fresh: bool = False) -> bool:
    return is_node(obj) and obj.type == "MESH" and not is_shape_node(obj, fresh=fresh)


def active_part(obj: Object) -> Part | None:
    primitive = active_primitive(obj)
    return read_part(primitive) if primitive else next(iter(shown_parts(obj)), None)


def active_primitive(obj: Object | None) -> NodePrimitive | None:
    """None for a mesh node, whose primitives, if it has any, are switched off."""
    return node_of(obj).active_primitive if obj and is_shape_node(obj) else None


def shown_parts(obj: Object) -> list[Part]:
    """A shape node's primitives, or one that stands for a mesh node's mesh."""
    if not is_mesh_node(obj):
        return read_parts(obj)[0] if is_node(obj) else []
    derived, zero = node_of(obj).derived, (0, 0, 0)
    place = derived.pivot[:], derived.tilt[:], (1, 1, 1), zero
    return [Part(0, "MESH", (), mesh_of(obj), "TRS", *place, WHITE, None)]


def has_generated_mesh(obj: Object) -> bool:
    """Whether the mesh was made for this node. It may have been edited since."""
    if obj.type != "MESH" or not is_node(obj):
        return False
    recipe = recipe_of(mesh_of(obj))
    # An override's records follow its library's, while the mesh that it was given stays.
    return bool(recipe and (recipe == node_of(obj).derived.recipe or obj.override_library))


def stamp_for(obj: Object) -> MeshStamp:
    """The mesh's own, or the node's record of edits that its primitives have taken over."""
    derived = node_of(obj).derived
    return derived.accepted if derived.has_accepted else mesh_stamp(mesh_of(obj))


def edits(obj: Object, *, fresh: bool = False) -> set[str]:
    """The fields of the fingerprint that are not as we left them, and "materials"."""
    mesh, stamp = mesh_of(obj), stamp_for(obj)
    if mesh.library and stamp.version < FORMAT_VERSION:  # Only its own file can be upgraded.
        return set()
    if mesh.is_editmode:  # It cannot be read, and is the artist's for now.
        return {"faces"}
    if not stamp.faces:  # It is waiting to be filled.
        return {"faces"} if mesh.vertices else set()
    now = meshes.fingerprint(obj, fresh=fresh)
    found = {name for name in now._fields[:-1] if getattr(now, name) != getattr(stamp, name)}
    if any(abs(a - b) > _NORMAL_TOLERANCE for a, b in zip(now.normals, stamp.normals, strict=True)):
        found.add("normals")
    if [(m, is_color_variant(m)) for m in mesh.materials] != [
        (slot.material, slot.is_color_variant) for slot in stamp.slots
    ]:
        found.add("materials")
    # Python cannot read what Multires has stored in the mesh.
    if any(getattr(modifier, "total_levels", 0) for modifier in obj.modifiers):
        found.add("details")
    return found
