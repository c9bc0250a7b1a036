"""A wheel and an egg that roll without slipping, from rotation keys alone."""

from staging import CREAM, DARK, ORANGE, TEAL, degrees, floor, key_turn, stage

from bl_ext.user_default.scene_node import api


def build() -> None:
    floor(14, 8)
    wheel = api.add_node("Wheel", origin=(-4.7, -1.8, 1))
    upright = {"rotation": degrees(x=90), "segments": 96}
    api.add_primitive(
        wheel, "TORUS", name="Tyre", size=(2, 2, 0.5), tube_radius=0.2, color=DARK, **upright
    )
    api.add_primitive(wheel, "CYLINDER", name="Hub", size=(0.4, 0.4, 0.4), color=ORANGE, **upright)
    for spoke in range(3):
        turn = {"rotation": degrees(y=60 * spoke), "color": CREAM if spoke else ORANGE}
        api.add_primitive(wheel, "CYLINDER", name="Spoke", size=(0.1, 0.1, 1.5), **turn)
    egg = api.add_node("Egg", origin=(-4.7, 1.8, 0.7))
    api.add_primitive(egg, "SPHERE", scale=(1.2, 0.7, 0.7), segments=64, rings=32, color=TEAL)
    for node in (wheel, egg):
        key_turn(node, "Y", {1: 0, 96: 540})
        node.scene_node.roll_on_ground = True
    notes = (
        "Press Space. Both have two rotation keys, and Roll on Ground does the rest.",
        "The ring marks the pivot, which follows the contact with the ground.",
        "Make the wheel bigger, or the egg longer: they still do not slip.",
    )
    stage((3, -19, 8), (0, 0, 1), frame=40, active=wheel, notes=notes)
