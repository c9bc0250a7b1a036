"""A robot arm: seven levels, sibling fingers, a piston and a riding camera."""

from math import atan2, cos, sin, tau

from bpy.types import Object
from mathutils import Vector
from staging import (
    CREAM,
    DARK,
    ORANGE,
    SLATE,
    STEEL,
    TEAL,
    Point,
    add_camera,
    degrees,
    key_turn,
    stage,
)

from bl_ext.user_default.scene_node import api

ALONG_Y = degrees(x=90)


def box(node: Object, name: str, at: Point, size: Point, color: Point, **more: object) -> None:
    fields = {"location": at, "size": size, "color": color, "bevel": 0.25} | more
    api.add_primitive(node, "CUBE", name=name, **fields)


def disc(
    node: Object, name: str, at: Point, width: float, height: float, color: Point, **more: object
) -> None:
    size = (width, width, height)
    api.add_primitive(node, "CYLINDER", name=name, location=at, size=size, color=color, **more)


def joint(node: Object, width: float, length: float) -> None:
    disc(node, "Hub", (0, 0, 0), width, length, DARK, rotation=ALONG_Y)
    disc(node, "Hub Ring", (0, 0, 0), width * 0.7, length + 0.08, CREAM, rotation=ALONG_Y)
    disc(node, "Pin", (0, 0, 0), width * 0.32, length + 0.16, TEAL, rotation=ALONG_Y)


def build_base() -> Object:
    base = api.add_node("Base")
    disc(base, "Floor", (1.1, 0, -0.1), 9, 0.2, SLATE, segments=96)
    disc(base, "Plate", (0, 0, 0.08), 2.9, 0.16, DARK, segments=64)
    foot = {"location": (0, 0, 0.41), "size": (2.1, 2.1, 0.5), "segments": 64}
    api.add_primitive(base, "CONE", name="Foot", top_radius=0.8, color=CREAM, **foot)
    for angle in (tau * step / 10 for step in range(10)):
        at = (1.25 * cos(angle), 1.25 * sin(angle), 0.2)
        disc(base, "Bolt", at, 0.18, 0.1, STEEL, segments=6, smooth=False)
    return base


def build_turret(base: Object) -> Object:
    turret = api.add_node("Turret", parent=base, origin=(0, 0, 0.66))
    ring = {"size": (1.75, 1.75, 0.14), "segments": 64, "tube_radius": 0.09}
    api.add_primitive(turret, "TORUS", name="Bearing", color=TEAL, **ring)
    disc(turret, "Table", (0, 0, 0.15), 1.6, 0.3, ORANGE, segments=64)
    for side in (-1, 1):
        box(turret, "Cheek", (0, 0.44 * side, 0.7), (0.95, 0.2, 1.1), ORANGE, bevel=0.5)
    box(turret, "Motor", (-0.7, 0, 0.55), (0.6, 0.6, 0.55), DARK)
    return turret


def build_gripper(forearm: Object) -> tuple[Object, Object]:
    wrist = api.add_node("Wrist", parent=forearm, origin=(0, 0, 2.1))
    joint(wrist, 0.55, 0.56)
    disc(wrist, "Neck", (0, 0, 0.32), 0.3, 0.3, STEEL)
    gripper = api.add_node("Gripper", parent=wrist, origin=(0, 0, 0.55))
    box(gripper, "Palm", (0, 0, 0), (0.42, 0.9, 0.24), ORANGE)
    disc(gripper, "Lens", (-0.27, 0, 0.04), 0.16, 0.22, TEAL)
    for name, side in (("Finger.L", 1), ("Finger.R", -1)):
        # The finger is modelled about its middle, and hinged at its lower end.
        origin = (0, 0.34 * side, 0.38)
        finger = api.add_node(name, parent=gripper, origin=origin, pivot=(0, 0, -0.28))
        box(finger, "Bone", (0, 0, 0), (0.24, 0.12, 0.62), CREAM)
        box(finger, "Pad", (0, -0.07 * side, 0.2), (0.2, 0.06, 0.26), DARK)
        key_turn(
            finger, "X", {1: -28 * side, 36: -28 * side, 48: 4 * side, 84: 4 * side, 97: -28 * side}
        )
    camera = add_camera("Gripper Camera", (-0.27, 0, 0.16), (0, 0, 2), lens=18)
    camera.data.display_size, camera.data.clip_start = 0.3, 0.02
    camera.parent = gripper
    return wrist, gripper


def build_piston(turret: Object, upper: Object) -> None:
    """Both halves are modelled upright from their pins, then tilted to face each other."""
    low, high = Vector((-0.85, 0, 0.9)), Vector((-0.42, 0, 2.85))
    lean = (0, atan2(high.x - low.x, high.z - low.z), 0)
    barrel = api.add_node("Barrel", parent=turret, origin=low, rotation=lean)
    disc(barrel, "Barrel", (0, 0, 0.68), 0.24, 1.25, DARK)
    disc(barrel, "Collar", (0, 0, 1.3), 0.29, 0.08, TEAL)
    rod = api.add_node("Rod", parent=upper, origin=high - Vector((0, 0, 0.95)), rotation=lean)
    disc(rod, "Rod", (0, 0, -0.75), 0.11, 1.5, STEEL)
    for part in (barrel, rod):
        disc(part, "Eye", (0, 0, 0), 0.28, 0.3, ORANGE, rotation=ALONG_Y)
    api.make_piston(barrel, rod)


def build() -> None:
    turret = build_turret(build_base())

    upper = api.add_node("Upper Arm", parent=turret, origin=(0, 0, 0.95))
    joint(upper, 0.9, 1.16)
    box(upper, "Beam", (0, 0, 1.2), (0.6, 0.56, 2.3), CREAM)
    box(upper, "Stripe", (0, 0, 1.25), (0.2, 0.6, 1.2), ORANGE)
    build_piston(turret, upper)

    forearm = api.add_node("Forearm", parent=upper, origin=(0, 0, 2.4))
    joint(forearm, 0.8, 0.8)
    shell = {"location": (0, 0, 0.55), "size": (0.58, 0.58, 2.2), "cap_radius": 0.25}
    api.add_primitive(forearm, "CAPSULE", name="Shell", color=ORANGE, **shell)
    disc(forearm, "Cuff", (0, 0, 1.42), 0.62, 0.14, DARK)
    disc(forearm, "Rod", (0, 0, 1.75), 0.28, 0.6, STEEL)
    wrist, gripper = build_gripper(forearm)

    crate = api.add_node("Crate", origin=(3.3, 0, 0))
    disc(crate, "Stand", (0, 0, 0.3), 1.2, 0.6, DARK)
    box(crate, "Crate", (0, 0, 0.83), (0.46, 0.46, 0.46), TEAL)

    key_turn(turret, "Z", {1: -14, 30: 0, 56: 0, 78: 50, 97: -14})
    key_turn(upper, "Y", {1: 8, 36: 36, 50: 36, 72: -4, 97: 8})
    key_turn(forearm, "Y", {1: 84, 36: 84, 50: 84, 72: 76, 97: 84})
    key_turn(wrist, "Y", {1: 42, 36: 60, 50: 60, 72: 30, 97: 42})
    key_turn(gripper, "Z", {1: 60, 36: 0, 56: 0, 78: 90, 97: 60})
    notes = (
        "Press Space to play. Click a part and press R: it turns about its joint.",
        "In the Scene Node tab, make a primitive longer: its children do not stretch.",
    )
    stage((6.2, -13.4, 6.2), (1.0, 0, 1.95), active=forearm, notes=notes)
