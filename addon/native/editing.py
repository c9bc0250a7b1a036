"""While one primitive is in Edit Mode, a stand-in object holds its mesh where it stands."""

import bpy
from bpy.types import Object

from ..model import parts, pose
from ..model.node import EDITOR_MARK, NOT_EDITED, is_stand_in, node_of
from . import tints


def start(obj: Object, index: int) -> Object:
    """The node's own mesh leaves the primitive out, so together they are still the whole."""
    primitive = node_of(obj).primitives[index]
    part = parts.read_part(primitive)
    stand_in = bpy.data.objects.new(f"{obj.name}: {primitive.name}", part.mesh)
    stand_in[EDITOR_MARK] = True
    for collection in obj.users_collection:
        collection.objects.link(stand_in)
    stand_in.parent = obj
    to_object = pose.into_object(obj) @ parts.local_matrices([part])[0]
    stand_in.matrix_parent_inverse = pose.as_matrix(to_object)
    if not part.mesh.materials:
        part.mesh.materials.append(None)
    paints = part.paints * (len(stand_in.material_slots) // len(part.paints))
    for slot, paint in zip(stand_in.material_slots, paints, strict=True):
        if (material := tints.material_for(paint)) != slot.material:
            slot.link, slot.material = "OBJECT", material
    node_of(obj).derived.edited_index = index
    return stand_in


def finish_if_left(obj: Object) -> bool:
    derived = node_of(obj).derived
    if derived.edited_index == NOT_EDITED:
        return False
    stand_ins = [child for child in obj.children if is_stand_in(child)]
    if any(stand_in.mode != "OBJECT" for stand_in in stand_ins):
        return False
    derived.edited_index = NOT_EDITED
    objects = bpy.context.view_layer.objects
    for stand_in in stand_ins:
        if objects.active == stand_in:
            objects.active = obj
            obj.select_set(True)
        if stand_in.data in (primitive.mesh for primitive in node_of(obj).primitives):
            bpy.data.objects.remove(stand_in)
        else:  # Separate made it, so it is the user's now.
            del stand_in[EDITOR_MARK]
    return True
