"""Each command, through its operator and through `api`, in a small scene and in a large one."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import bpy
import scenes
from report import milliseconds, row

from bl_ext.user_default.scene_node import api


class Command(NamedTuple):
    operator: str
    call: Callable[[Any, Any], object]  # Takes the active node, and another that is selected.
    properties: dict[str, Any] = {}


COMMANDS = {
    "Add a node": Command("add_node", lambda a, _: api.add_primitive(api.add_node(parent=a))),
    "Add a primitive": Command("add_primitive", lambda a, _: api.add_primitive(a)),
    "Remove a primitive": Command("remove_primitive", lambda a, _: api.remove_primitive(a, 2)),
    "Snap pivots": Command(
        "snap_pivot", lambda *both: api.snap_pivots(both, side=(0, 0, -1)), {"side": (0, 0, -1)}
    ),
    "Key a pivot": Command("key_pivot", lambda *both: list(map(api.key_pivot, both))),
    "Parent": Command("set_parent", lambda a, b: api.set_parent(b, a)),
    "Promote": Command("promote", lambda a, _: api.promote_primitive(a, 2)),
    "Merge": Command("merge", lambda a, b: api.merge_nodes([b], a)),
    "Make Hinge": Command("make_hinge", lambda *both: list(map(api.make_hinge, both))),
    "Make Piston": Command("make_piston", api.make_piston),
    "Make Real": Command("make_real", lambda *both: api.make_real(both)),
}


def commands(_folder: Path) -> None:
    for size in (150, 3000):
        scenes.start()
        leaves = scenes.build("ours", size, 3, keyed=False)[size // 3 + 1 :]
        native = partial(bpy.ops.object.empty_add, location=(0, 0, 0))
        row(f"Blender's own Add Empty among {size:,}", milliseconds(native, 3))
        for name, (operator, call, properties) in COMMANDS.items():
            run = partial(getattr(bpy.ops.scene_node, operator), **properties)
            ways = (lambda *_, run=run: run(), call)
            by_operator, by_api = (min(_time(way, leaves) for _ in range(2)) for way in ways)
            row(f"{name} among {size:,}, operator", by_operator, api=by_api)


def _time(work: Callable[[Any, Any], object], leaves: list[Any]) -> float:
    """On two nodes that nothing has touched. Blender's evaluation afterwards is included."""
    active, other = scenes.single_user(leaves.pop()), scenes.single_user(leaves.pop())
    layer = bpy.context.view_layer
    for obj in {*bpy.context.selected_objects, active, other}:
        obj.select_set(obj in (active, other))
    layer.objects.active = active
    layer.update()
    return milliseconds(lambda: (work(active, other), layer.update()))
