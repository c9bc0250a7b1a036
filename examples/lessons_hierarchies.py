"""Lessons 7 to 11: matrices that multiply."""

from bpy.types import Object
from mathutils import Matrix
from staging import (
    BLUE,
    CREAM,
    DARK,
    ORANGE,
    PINK,
    TEAL,
    add_arrows,
    add_tree,
    degrees,
    floor,
    key,
    key_turn,
    label,
    shape,
    show,
    stage,
)

from bl_ext.user_default.scene_node import api
from bl_ext.user_default.scene_node.addon.core import rotations

COLORS = (BLUE, ORANGE, TEAL)


def limb(
    name: str, parent: Object | None, origin: tuple, length: float, color: tuple, width: float = 0.5
) -> Object:
    """It reaches up from its joint."""
    fields = {
        "location": (0, 0, length / 2),
        "size": (width, width, length),
        "cap_radius": min(1, width / length),
    }
    node = shape(name, "CAPSULE", color, fields, parent=parent, origin=origin)
    api.add_primitive(node, "SPHERE", name="Joint", size=(width * 1.2,) * 3, color=DARK)
    return node


def parent_and_child() -> None:
    floor(15, 6)
    for name, x in (("Node Scaled", -5.2), ("Shape Scaled", -1.8)):
        base = shape(
            name, "CUBE", BLUE, {"pivot": (0, 0, -1), "location": (0, 0, 1)}, origin=(x, 0, 0)
        )
        tree = api.add_node(f"{name} Tree", parent=base, origin=(0, 0, 2))
        add_tree(tree, 1.6)
        is_node = name == "Node Scaled"
        key(
            base if is_node else base.scene_node.primitives[0],
            "scale",
            2,
            {1: 0.5, 48: 1.6, 97: 0.5},
        )
        if not is_node:
            api.attach_to_point(base, 0, (0, 0, 1), [tree])
        label(name.lower(), (x, -2.2, 0.2))
    for name, x, pivot in (("Translated", 2, (0, 0, 0)), ("Pivoted", 5.2, (0, 0, -1))):
        base = shape(
            f"{name} Base",
            "CUBE",
            BLUE,
            {"location": (0, 0, 0.5), "size": (1.5, 1.5, 1)},
            origin=(x, 0, 0),
        )
        arm = shape(
            name,
            "CUBE",
            ORANGE,
            {"size": (0.4, 0.4, 2)},
            parent=base,
            origin=(0, 0, 2),
            pivot=pivot,
        )
        key_turn(arm, "Y", {1: 0, 48: 55, 97: 0})
        label(name.lower(), (x, -2.2, 0.2))
    notes = (
        "Press Space. Left: a node's scale stretches its child, and a primitive's does not.",
        "Right: a translation places the child, and only a pivot says where it turns.",
    )
    stage((1, -24, 7), (0, 0, 2.4), frame=48, active=arm, notes=notes)


def three_levels() -> None:
    floor(14, 6)
    for levels, x in ((1, -5), (2, -1.5), (3, 3.5)):
        tips = [limb(f"Trunk {levels}", None, (x, 0, 0.3), 2, COLORS[0])]
        key_turn(tips[0], "Y", {1: -6, 48: 6, 97: -6})
        for level in range(1, levels):
            parents, tips = tips, []
            for parent, side in ((parent, side) for parent in parents for side in (-1, 1)):
                length = 2 - 0.4 * level
                tips.append(
                    limb(
                        f"Level {level + 1}",
                        parent,
                        (0, 0, length + 0.4),
                        length,
                        COLORS[level],
                        0.38,
                    )
                )
                key_turn(tips[-1], "Y", {1: 30 * side, 48: 50 * side, 97: 30 * side})
    show(show_links=True, only_selected=False)
    notes = (
        "One, two and three levels. A dark ball is a node's origin, in its parent's coordinates.",
        "Turn a blue trunk and all above it follows. Turn an orange branch and its sibling stays.",
    )
    stage((0, -22, 6), (0, 0, 2.5), active=tips[0].parent, notes=notes)


def a_point_on_a_hierarchy() -> None:
    floor(10, 6)
    node = None
    for level, name in enumerate(("Shoulder", "Elbow", "Wrist")):
        node = limb(name, node, (0, 0, 2) if node else (-2, 0, 0.3), 2, COLORS[level])
        key_turn(node, "Y", {1: 30, 48: 5 + 25 * level, 97: 30})
    marker = shape("Marker", "SPHERE", PINK, {"size": (0.4, 0.4, 0.4)})
    add_arrows(marker, 1.1)
    api.attach_to_point(node, 0, (0, 0, 1), [marker])
    notes = (
        "The marker is at Shoulder · Elbow · Wrist · the capsule's matrix · (0, 0, 1).",
        "Press Space, and read its world coordinates in Inspector > Points.",
    )
    stage((1, -17, 5), (0, 0, 2.2), active=node, notes=notes)


def local_and_world() -> None:
    parent = shape(
        "Parent", "CUBE", BLUE, {"size": (1, 1, 1)}, location=(-4, 0, 0), scale=(2, 1, 1)
    )
    child = shape(
        "Child",
        "CUBE",
        ORANGE,
        {"size": (1, 1, 1)},
        parent=parent,
        location=(0, 0, 1.8),
        rotation=degrees(y=45),
    )
    label("sheared by its parent", (-4, 0, -1.3))
    aim, forward, up = (1, 1.4, 0.9), (1, 0, 0), (0, 0, 1)
    for name, x, turn in (
        ("One Vector", 2, rotations.between(forward, aim)),
        ("Two Vectors", 5.5, rotations.between_pairs(forward, up, aim, up)),
    ):
        wing = {"size": (0.7, 2.2, 0.08)}
        add_arrows(
            shape(
                name,
                "CUBE",
                CREAM,
                wing,
                location=(x, 0, 0.5),
                rotation=Matrix(turn.tolist()).to_euler(),
            )
        )
        label(name.lower(), (x, 0, -1.3))
    show(show_local=True)
    notes = (
        "The white ghost is the child's local matrix alone. Its world matrix has shear.",
        "Both red arrows agree. One vector leaves the roll to chance; two keep the wing level.",
    )
    stage((1, -22, 5), (0.5, 0, 0.7), active=child, notes=notes)


def a_jointed_figure() -> None:
    floor(8, 6)
    torso = limb("Torso", None, (0, 0, 2.55), 1.9, BLUE, 0.95)
    head = shape(
        "Head",
        "SPHERE",
        CREAM,
        {"location": (0, 0, 0.45), "size": (0.9,) * 3},
        parent=torso,
        origin=(0, 0, 1.9),
    )
    key_turn(head, "Z", {1: -20, 24: 20, 49: -20})
    for side, sign in (("L", 1), ("R", -1)):
        for upper_name, lower_name, joint, length, swing, bend in (
            ("Thigh", "Shin", (0.32 * sign, 0, 0), 1.25, 28 * sign, 30),
            ("Arm", "Forearm", (0.72 * sign, 0, 1.55), 1.0, -35 * sign, -45),
        ):
            upper = limb(f"{upper_name}.{side}", torso, joint, length, ORANGE, 0.38)
            lower = limb(f"{lower_name}.{side}", upper, (0, 0, length), length, TEAL, 0.32)
            key_turn(upper, "X", {1: 180 + swing, 24: 180 - swing, 49: 180 + swing})
            lower.rotation_euler = degrees(x=bend)
    notes = (
        "Click any part and open Inspector > Matrix Stack: push, multiply, draw, pop.",
        "Copy as NumPy or GLSL gives you the same chain as code.",
    )
    stage((10, -13, 5), (0, 0, 2.5), frames=48, active=lower, notes=notes)


LESSONS = (
    parent_and_child,
    three_levels,
    a_point_on_a_hierarchy,
    local_and_world,
    a_jointed_figure,
)
