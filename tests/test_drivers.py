"""Drivers on our properties work as Blender's own do: everywhere, and with no Python."""

from itertools import product

import bpy
import numpy as np
import pytest
from support import (
    RED,
    all_vertices,
    at,
    centre,
    close,
    drive,
    go_to,
    hue,
    key,
    plain_object,
    render,
    round_trip,
    same_points,
    select,
    shape_node,
    sunlight,
    top_camera,
    vertices,
    without_add_on,
)

from bl_ext.user_default.scene_node import api

CORNERS = list(product((-1, 1), repeat=3))
FRAMES = (1, 4, 9)


@pytest.fixture
def control():
    """Its X goes from 0 on frame 1 to 2 on frame 9."""
    control = plain_object("Control")
    key(control, "location", {1: (0, 0, 0), 9: (2, 0, 0)}, "LINEAR")
    go_to(1)
    return {"x": (control, "location[0]")}


def by_the_formula(frame):
    go_to(frame)
    nodes = filter(api.is_node, bpy.context.scene.objects)
    matrices = [
        api.world_matrix(node, primitive)
        for node in nodes
        for primitive in node.scene_node.primitives
    ]
    return np.vstack([np.c_[CORNERS, np.ones(8)] @ np.array(m)[:3].T for m in matrices])


def check_everywhere(folder, tolerance=2e-4):
    expected = [by_the_formula(frame) for frame in FRAMES]
    assert np.abs(expected[0] - expected[-1]).max() > 0.5
    farmed = without_add_on(folder, "points", FRAMES)
    for frame, points, on_farm in zip(FRAMES, expected, farmed, strict=True):
        same_points(all_vertices(frame), points, tolerance)
        same_points(on_farm, points, tolerance)


@pytest.mark.parametrize("order", ["TRS", "SRT"])
def test_every_channel_of_a_primitive_at_once(control, order, tmp_path):
    node = shape_node(pivot=(1, 0, 0), pivot_rotation=(0.3, 0, 0.2), rotation=(0, 1, 0))
    part = api.add_primitive(node, "CUBE", order=order)
    for step, (name, index) in enumerate(
        product(("location", "rotation", "scale", "pivot"), range(3))
    ):
        drive(part, name, index, f"1 + x * {(step - 5.5) / 9}", **control)
    check_everywhere(tmp_path, 2e-3)


@pytest.mark.tour
def test_keys_and_drivers_on_one_primitive(control, tmp_path):
    part = shape_node().scene_node.primitives[0]
    key(part, "rotation", {1: (0, 0, 0), 9: (0, 1, 2)})
    key(part, "scale", {1: (1, 1, 1), 9: (2, 1, 9)})
    drive(part, "scale", 2, "1 + x", **control)
    check_everywhere(tmp_path)


def test_a_drivers_own_curve_is_kept(control, tmp_path):
    node = shape_node()
    drive(node.scene_node.primitives[0], "location", 1, "x", **control)
    curve = node.animation_data.drivers[0]
    curve.keyframe_points.clear()
    for modifier in curve.modifiers[:]:
        curve.modifiers.remove(modifier)
    curve.keyframe_points.insert(0, 5)
    curve.keyframe_points.insert(2, -3)
    check_everywhere(tmp_path)
    close(all_vertices(9).mean(axis=0), (0, -3, 0), 1e-4)


@pytest.mark.parametrize("mode", ["XYZ", "AXIS_ANGLE"])
@pytest.mark.parametrize("has_parent", [False, True])
@pytest.mark.tour
def test_a_driven_pivot(control, mode, has_parent, tmp_path):
    parent = shape_node(rotation=(1, 0, 0), scale=(1, 2, 1)) if has_parent else None
    node = shape_node(
        parent=parent, pivot_rotation=(0.4, 0.2, 0), scale=(2, 1, 1), origin=(0, 0, 3)
    )
    key(node, "rotation_euler", {1: (0, 0, 1), 9: (0.5, 0, 2)})
    node.rotation_mode = mode
    shape_node(parent=node, origin=(0, 4, 0))
    drive(node.scene_node, "pivot", 0, "x", **control)
    drive(node.scene_node, "pivot", 1, "1 - 2 * x", **control)
    check_everywhere(tmp_path, 5e-4)


def test_a_constraint_turns_a_node_about_its_driven_pivot(control):
    node = shape_node()
    drive(node.scene_node, "pivot", 0, "x", **control)
    go_to(1)
    node.constraints.new("COPY_ROTATION").target = plain_object(
        "Turn", rotation_euler=(0, 0, np.pi)
    )
    go_to(9)
    close(centre(node), (4, 0, 0), 1e-4)


@pytest.fixture
def _auto_run():
    """`self` makes an expression Python."""
    bpy.context.preferences.filepaths.use_scripts_auto_execute = True
    yield
    bpy.context.preferences.filepaths.use_scripts_auto_execute = False


@pytest.mark.usefixtures("_auto_run")
def test_drivers_that_read_their_own_node():
    node = shape_node()
    key(node, "rotation_euler", {1: (0, 0, 0), 3: (0, 0, np.pi)}, "LINEAR")
    drive(node.scene_node, "pivot", 0, "turn / pi", turn=(node, "rotation_euler[2]"))
    drive(node.scene_node.primitives[0], "scale", 2, "self.scale[0] * frame").use_self = True
    go_to(1)
    go_to(3)
    close(vertices(node).max(axis=0), (3, 1, 3), 1e-4)


def test_editing_and_removing_drivers_leaves_nothing_behind(control):
    node = shape_node(rotation=(0, 0, np.pi))
    part = node.scene_node.primitives[0]
    drivers = (
        drive(node.scene_node, "pivot", 0, "x", **control),
        drive(part, "scale", 2, "x", **control),
    )
    go_to(9)
    for driver in drivers:
        driver.expression = "x * 2"
    go_to(5)
    close(vertices(node).max(axis=0), (5, 1, 2), 1e-4)
    node.scene_node.driver_remove("pivot")
    part.driver_remove("scale")
    node.update_tag()  # Or Blender 4.3 itself goes on playing them.
    go_to(1)
    close(vertices(node).max(axis=0), (5, 1, 2), 1e-4)
    assert not any((node.constraints, node.animation_data.drivers, node.data.shape_keys))
    assert (set(node.keys()) - {"scene_node"}, len(bpy.data.actions)) == (set(), 1)


def test_playing_a_driven_primitive_rebuilds_nothing(control):
    node = shape_node()
    drive(node.scene_node.primitives[0], "scale", 2, "1 + x", **control)
    go_to(1)
    go_to(2)
    uid = node.data.session_uid
    close([all_vertices(frame)[:, 2].max() for frame in (5, 9)], (2, 3), 1e-4)
    assert node.data.session_uid == uid


def test_a_duplicate_follows_its_own_control(control):
    node = shape_node()
    drive(node.scene_node.primitives[0], "scale", 2, "1 + x", **control)
    select(control["x"][0], node)
    bpy.ops.object.duplicate()
    copy, other = bpy.context.object, bpy.data.objects["Control.001"]
    other.animation_data_clear()
    other.location.x = 6
    go_to(9)
    close([vertices(each)[:, 2].max() for each in (node, copy)], (3, 7), 1e-4)


def test_a_node_that_takes_a_deleted_ones_name_follows_itself():
    for size in (2, 3):
        node = shape_node()
        drive(node.scene_node.primitives[0], "scale", 2, "x", x=(node, "empty_display_size"))
        close(vertices(node).max(), 1)
        key(node, "empty_display_size", {1: 1, 5: size})
        close(all_vertices(5).max(), size, 1e-4)
        go_to(1)
        api.world_matrix(node)
        bpy.data.objects.remove(node)


def test_an_attached_empty_follows(control, tmp_path):
    node = shape_node()
    part = node.scene_node.primitives[0]
    key(part, "scale", {1: (1, 1, 1), 9: (3, 1, 1)})
    for index in range(3):
        drive(part, "rotation", index, f"x * {index + 1}", **control)
    api.attach_to_point(node, 0, (1, 1, 1), [shape_node(name="Rider")])
    check_everywhere(tmp_path)
    go_to(6)
    close(centre(bpy.data.objects["Rider"]), api.world_point(node, (1, 1, 1), 0), 1e-4)


def test_colours_and_placement(control, tmp_path):
    surface = api.add_surface("Paint")
    layer = api.add_layer(surface)
    node = shape_node(primitive={"material": surface})
    drive(node.scene_node.primitives[0], "color", 1, "x / 2", **control)
    drive(layer, "rotation", -1, "x", **control)
    key(layer, "scale", {1: (1, 1), 9: (2, 3)})
    go_to(9)
    placement = layer.matrix[:2, 2]
    go_to(1)
    nodes = "objects[1].data.materials[0].node_tree.nodes"
    wanted = f"""[*{nodes}["MyColor"].inputs[7].default_value,
        *next(n for n in {nodes} if n.type == "MAPPING").inputs[1].default_value[:2]]"""
    close(without_add_on(tmp_path, wanted, [9])[0], (1, 1, 1, 1, *placement), 1e-4)
    close(without_add_on(tmp_path, wanted, [3])[0, :4], (1, 0.25, 1, 1))


def test_cycles_and_glsl_agree(control):
    node = shape_node(primitive={"color": RED})
    for name, index, expression in (
        ("color", 0, "1 - x / 2"),
        ("color", 2, "x / 2"),
        ("location", 0, "x"),
    ):
        drive(node.scene_node.primitives[0], name, index, expression, **control)
    top_camera()
    sunlight()
    for frame, expected in ((1, ["R", ""]), (9, ["", "B"])):
        bpy.context.scene.frame_current = frame
        for engine in ("CYCLES", "SCENE_NODE"):
            picture = render(engine)
            assert [hue(at(picture, x, 0)) for x in (0, 2)] == expected


@pytest.mark.parametrize(
    ("kind", "baking"),
    [
        ("glb", {"export_animation_mode": "SCENE", "export_anim_scene_split_object": False}),
        ("fbx", {"bake_anim_use_all_actions": False, "bake_anim_use_nla_strips": False}),
    ],
)
def test_exporters_bake_them_as_they_bake_any_driver(control, kind, baking, tmp_path):
    node = shape_node(rotation=(0, 0, 2))
    drive(node.scene_node.primitives[0], "scale", 2, "2 - x / 2", **control)
    drive(node.scene_node, "pivot", 0, "x", **control)
    bpy.context.scene.frame_end = 9
    expected = [by_the_formula(frame) for frame in FRAMES]
    round_trip(kind, tmp_path, **baking)
    for frame, points in zip(FRAMES, expected, strict=True):
        same_points(all_vertices(frame + (kind == "fbx")), points, 2e-3)


def test_make_real_keeps_them(control):
    node = shape_node(rotation=(0, 0, 2), primitive={"order": "SRT"})
    drive(node.scene_node.primitives[0], "rotation", 2, "x", **control)
    drive(node.scene_node, "pivot", 0, "x", **control)
    expected = [by_the_formula(frame) for frame in FRAMES]
    api.make_real(node)
    for frame, points in zip(FRAMES, expected, strict=True):
        same_points(all_vertices(frame), points, 2e-4)
