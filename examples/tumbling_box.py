"""Two boxes that tumble: one on a keyed pivot, the other by Roll on Ground."""

from bpy.types import Object
from staging import BLUE, CREAM, ORANGE, floor, key_turn, stage

from bl_ext.user_default.scene_node import api


def crate(name: str, y: float, color: tuple[float, ...]) -> Object:
    node = api.add_node(name, origin=(-4, y, 1))
    api.add_primitive(node, "CUBE", name="Box", color=color)
    band = {"scale": (0.6, 1.02, 0.14), "color": CREAM}
    api.add_primitive(node, "CUBE", name="Label", **band)
    key_turn(node, "Y", {1 + 20 * turn: 90 * turn for turn in range(5)})
    return node


def build() -> None:
    floor(14, 8)
    keyed = crate("Keyed Pivot", -1.8, ORANGE)
    for turn, edge in enumerate([(1, 0, -1), (1, 0, 1), (-1, 0, 1), (-1, 0, -1)]):
        api.key_pivot(keyed, edge, frame=1 + 20 * turn)
    crate("Roll on Ground", 1.8, BLUE).scene_node.roll_on_ground = True
    notes = (
        "Press Space. Only rotation is keyed; each box turns about its leading edge.",
        "Orange has a key on its pivot for each edge. Move one: the box never jumps.",
        "Blue has Roll on Ground. Turn it with R, or change its keys: it stays down.",
    )
    stage((3, -19, 9), (0, 0, 1), frames=90, frame=31, active=keyed, notes=notes)
