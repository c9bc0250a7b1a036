"""Shape nodes that share a mesh share their primitives: an edit of one is an edit of all.

A node whose pivot or primitives' keys come to differ from the others' gets a mesh of its own.
"""

from bpy.types import Object

from ...properties.node import node_of, why_locked
from ...properties.primitive import NodePrimitive
from ...properties.stamps import mesh_stamp
from ...read import animation, generated, rna
from ...read.meshes import mesh_of
from ...read.parts import PRIMITIVES, read_parts
from ..copying import fill_group
from ..run import Run
from ..transform import origin
from . import plan
from .plan import Ingredients


def followers(obj: Object, wanted: Ingredients, run: Run) -> list[Object] | None:
    """The nodes that change along with this one, or None if it needs a copy of the mesh."""
    if mesh_of(obj).library:
        return None
    others = []
    for other in filter(generated.has_generated_mesh, run.sharers(obj)):
        is_like = run.is_in_undo_step and _is_like(other, obj)
        if why_locked(other) or not (
            is_like or plan.plan(other, read_parts(other)[0])[0] == wanted
        ):
            return None
        others.append(other)
    return others


def pass_on(obj: Object, others: list[Object], run: Run) -> None:
    """Gives them the node's primitives. Their attached empties stay theirs."""
    if not others:
        return
    new, old = (list(map(_shared_values, node_of(o).primitives)) for o in (obj, others[0]))
    is_same_list = [each.keys() for each in new] == [each.keys() for each in old]
    for other in others:
        node = node_of(other)
        if is_same_list and len(node.primitives) == len(new):
            for primitive, after, before in zip(node.primitives, new, old, strict=True):
                fill_group(primitive, {name: v for name, v in after.items() if v != before[name]})
        else:
            anchors = {p.name: rna.group_values(p).get("anchors", []) for p in node.primitives}
            node.primitives.clear()
            for each in new:
                fill_group(
                    node.primitives.add(), each | {"anchors": anchors.get(each.get("name"), [])}
                )
        node.derived.store(
            recipe=mesh_stamp(mesh_of(obj)).recipe, link_count=node_of(obj).count_links()
        )
        node.derived.property_unset("accepted")
        if node.roll_on_ground or any(p.is_property_set("anchors") for p in node.primitives):
            run.waiting.append(other)


def _shared_values(primitive: NodePrimitive) -> dict[str, object]:
    return {name: value for name, value in rna.group_values(primitive).items() if name != "anchors"}


def _is_like(other: Object, obj: Object) -> bool:
    """Whether the node's primitives would give the other one the same mesh."""
    hinges = [
        (node_of(o).pivot[:], node_of(o).pivot_rotation[:], not origin.why_fixed(o))
        for o in (other, obj)
    ]
    is_animated = any(animation.is_animated(o, PRIMITIVES) for o in (other, obj))
    return hinges[0] == hinges[1] and not (is_animated or other.override_library)
