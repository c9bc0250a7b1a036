"""Records how we leave a generated mesh. `read.generated` compares it with that."""

from bpy.types import Object

from ...properties.stamps import FORMAT_VERSION, MeshStamp, is_color_variant
from ...read import meshes
from ...read.meshes import mesh_of
from .plan import Plan


def stamp_geometry(obj: Object, stamp: MeshStamp) -> None:
    found = meshes.fingerprint(obj, fresh=True)
    stamp.positions, stamp.faces, stamp.smoothing, stamp.details, stamp.normals = found
    stamp.version = FORMAT_VERSION


def stamp_slots(obj: Object, stamp: MeshStamp, plan: Plan) -> None:
    users: dict[int, list[str]] = {}
    for part, slots in zip(plan.parts, plan.slots, strict=True):
        for slot in slots:
            users.setdefault(slot, []).append(str(part.index))
    wanted = [
        (material, is_color_variant(material), " ".join(users.get(slot, ())))
        for slot, material in enumerate(mesh_of(obj).materials)
    ]
    if wanted != [(s.material, s.is_color_variant, s.primitives) for s in stamp.slots]:
        stamp.slots.clear()
        for values in wanted:
            kept = stamp.slots.add()
            kept.material, kept.is_color_variant, kept.primitives = values
