"""Lessons 1 to 6: what one matrix does."""

from staging import (
    BLUE,
    CREAM,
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
    shaded_by,
    shape,
    show,
    stage,
)

from bl_ext.user_default.scene_node import api


def the_pipeline() -> None:
    floor(12, 6).scene_node.origin.z = -1
    for name, color, x in (("With Matrix", TEAL, -3.5), ("Without Matrix", ORANGE, 3.5)):
        fields = {"material": shaded_by(name), "bevel": 0.15}
        node = shape(name, "CUBE", color, fields, location=(x, 0, 0.6), rotation=degrees(20, 0, 30))
    label("with MyXformMat", (-3.5, 0, 2.6))
    label("without: it stays here", (0, 0, 1.6))
    notes = (
        "Both cubes are moved and turned, but only the teal one's shader uses MyXformMat.",
        "Press G: the orange cube's box moves, and its pixels do not.",
        "In the Scripting workspace, put MyXformMat back into 'Without Matrix.glsl'.",
    )
    stage((1, -16, 6), (0, 0, 0.5), active=node, notes=notes)


def points_on_a_plane() -> None:
    ground = shape("Ground", "PLANE", CREAM, {"scale": (3, 2, 1)})
    key(ground.scene_node.primitives[0], "scale", 0, {1: 3, 48: 4.5, 97: 3})
    key_turn(ground, "Z", {1: 0, 48: 40, 97: 0})
    for corner in ((-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)):
        tree = api.add_node("Tree")
        add_tree(tree)
        api.attach_to_point(ground, 0, corner, [tree])
    notes = (
        "Each tree stands at the plane's matrix times one corner, (±1, ±1, 0).",
        "Press Space, or resize the plane: the trees move and do not stretch.",
        "Inspector > Points has their world coordinates.",
    )
    stage((3, -15, 8), (0, 0, 0.5), active=ground, notes=notes)


def columns_are_axes() -> None:
    node = shape(
        "Frame",
        "CUBE",
        CREAM,
        {"scale": (0.5, 0.5, 0.5), "bevel": 0.2},
        rotation=degrees(0, 0, -25),
    )
    add_arrows(node, 3)
    notes = (
        "Open the Inspector. The red, green and blue columns are the tips of the arrows, over 3.",
        "Press R twice and move the mouse: the columns stay one long, and at right angles.",
    )
    stage((4, -12, 7), (0, 0, 1.1), active=node, notes=notes)


def ts_against_st() -> None:
    floor(12, 9).scene_node.origin.z = -1
    for order, color, y in (("TRS", TEAL, -2), ("SRT", ORANGE, 2)):
        fields = {"location": (2, 0, 0), "scale": (2, 1, 1), "order": order}
        node = shape(order.replace("R", ""), "SPHERE", color, fields, origin=(-2.5, y, 0))
        add_arrows(node, 1.6)
        node.scene_node.active_index = 0
        label(f"{order[0]} · {order[2]}", (-4, y, 0.4), 0.7)
    show(inspect="PRIMITIVE", step=2.0)
    notes = (
        "Both spheres have T = 2 and S = 2 along X. The factor on the right acts first.",
        "In S · T the scale stretches the move too. Drag Step in the Inspector to watch.",
    )
    stage((1, -15, 11), (0, 0, 0), active=node, notes=notes)


def undoing_a_transform() -> None:
    pose = {"location": (4, 1, 1.5), "rotation": degrees(0, -30, 25), "scale": (2, 1, 0.5)}
    node = shape("Brick", "CUBE", ORANGE, **pose)
    show(show_undone=True)
    notes = (
        "Pink has T undone, leaving R · S. Green also undoes R. Blue undoes S: the identity.",
        "Move, turn and scale the brick, and see which ghosts care.",
    )
    stage((4, -15, 6), (1.8, 0, 0.8), active=node, notes=notes)


def pivots() -> None:
    floor(10, 6)
    for name, color, x, pivot in (
        ("Centre", PINK, -2.5, (0, 0, 0)),
        ("Base", BLUE, 2.5, (0, 0, -1)),
    ):
        node = shape(
            name, "CYLINDER", color, {"location": (0, 0, 1), "pivot": pivot}, origin=(x, 0, 0)
        )
        key(node.scene_node.primitives[0], "scale", 2, {1: 1, 48: 2.5, 97: 1})
        label(f"pivot at the {name.lower()}", (x, -2, 0.2))
    show(inspect="PRIMITIVE")
    notes = (
        "Press Space. Both scale the same, but the blue one's pivot is (0, 0, −1).",
        "The inverse of P takes its base to the origin, S scales it there, and P takes it back.",
    )
    stage((2, -19, 4.5), (0, 0, 1.8), frame=48, active=node, notes=notes)


LESSONS = (
    the_pipeline,
    points_on_a_plane,
    columns_are_axes,
    ts_against_st,
    undoing_a_transform,
    pivots,
)
