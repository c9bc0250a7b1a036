"""Attach to Point."""

from collections.abc import Iterable

import bpy
from bpy.types import Object

from ..sync import refresh
from ..core.arrays import Values
from .checks import require_editable_node, require_numbers
from ..properties.node import is_node, node_of
from .family import require_can_hang, set_parent
from .primitives import PrimitiveKey, find_primitive


def attach_to_point(
    obj: Object, primitive: PrimitiveKey, point: Values, riders: Iterable[Object] = ()
) -> Object:
    """Returns an empty that stays on a point of a primitive's unscaled shape.

    It turns with the primitive and does not take its scale. `riders` are put on it.
    """
    found = find_primitive(require_editable_node(obj), primitive)[0]
    point, riders = require_numbers("point", point), list(riders)
    for rider in riders:
        require_can_hang(rider, obj)
    with refresh.editing(obj):
        empty = bpy.data.objects.new(f"{found.name} Point", None)
        for collection in obj.users_collection:
            collection.objects.link(empty)
        empty.parent, empty.empty_display_type, empty.show_in_front = obj, "ARROWS", True
        anchor = found.anchors.add()
        anchor.empty, anchor.point = empty, point
    with refresh.editing(*riders):
        for rider in riders:
            set_parent(rider, empty)
            rider.location = (0, 0, 0)
            if is_node(rider):
                node_of(rider).origin = -node_of(rider).pivot
    return empty
