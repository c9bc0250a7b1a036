"""Attach to Point."""

from collections.abc import Iterable

import bpy
from bpy.types import Object

from ..core.arrays import Values
from ..properties.node import is_node, node_of
from ..read import pose
from .checks import editing, require_editable_node, require_numbers
from .family import require_can_hang, set_parent
from .primitives import PrimitiveKey, find_editable, is_own_mesh


def attach_to_point(
    obj: Object, primitive: PrimitiveKey, point: Values, riders: Iterable[Object] = ()
) -> Object:
    """Returns an empty that stays on a point of a primitive's unscaled shape.

    It turns with the primitive and does not take its scale. `riders` are put on it.
    """
    is_mesh = is_own_mesh(require_editable_node(obj), primitive)
    found = None if is_mesh else find_editable(obj, primitive)[0]
    point, riders = require_numbers("point", point), list(riders)
    for rider in riders:
        require_can_hang(rider, obj)
    with editing(obj):
        empty = bpy.data.objects.new(f"{(found or obj).name} Point", None)
        for collection in obj.users_collection:
            collection.objects.link(empty)
        empty.parent, empty.empty_display_type, empty.show_in_front = obj, "ARROWS", True
        if found:
            anchor = found.anchors.add()
            anchor.empty, anchor.point = empty, point
        else:
            empty.location = point
            empty.matrix_parent_inverse = pose.as_matrix(pose.into_object(obj))
    with editing(*riders):
        for rider in riders:
            set_parent(rider, empty)
            rider.location = (0, 0, 0)
            if is_node(rider):
                node_of(rider).origin = -node_of(rider).pivot
    return empty
