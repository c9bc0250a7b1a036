"""The toolbar tools, driven by mouse and keyboard."""

import bpy
import numpy as np
import pytest
from support import (
    centre,
    close,
    curves,
    degrees,
    go_to,
    key,
    plain_cube,
    same_points,
    select,
    shape_node,
    vertices,
)

from bl_ext.user_default.scene_node import api

SLANTED = degrees(60, 0, 25)


def start(window, tool, **fields):
    node = shape_node(**fields)
    select(node)
    window.use_tool(tool)
    window.checkpoint()
    return node


def beside(window, point, x=0, y=0):
    return np.add(window.pixel_of(point), (x, y))


def current():
    """References do not survive undo."""
    return bpy.data.objects["Node"]


@pytest.mark.parametrize("point", [(2, -2, 2), (2, -2, 0), (0, -2, -2), (2, 0, 0)])
def test_a_click_snaps_to_a_vertex_an_edge_or_a_face(window, point):
    node = start(window, "pivot", rotation=degrees(z=90), scale=(2, 2, 2), pivot=(0, 0, 0))
    window.space.show_gizmo = False
    child = shape_node(parent=node, origin=(0, 0, 5))
    before = vertices(node), vertices(child)
    window.look(SLANTED, distance=16, perspective="PERSP")
    window.click(beside(window, point, 4, -3))
    close(api.pivot_point(node), point)
    close((vertices(node), vertices(child)), before)


def test_snapping_reaches_further_in_a_larger_interface(window):
    node = start(window, "pivot", scale=(2, 2, 2))
    window.space.show_gizmo = False
    view = bpy.context.preferences.view
    try:
        for view.ui_scale, expected in ((1, (0, 0, 0)), (2, (2, 2, 2))):
            window.wait()
            window.click(beside(window, (2, 2, 2), 16, 16))
            close(api.pivot_point(node), expected)
    finally:
        view.ui_scale = 1


def test_a_click_on_a_rim_finds_the_centre_of_the_hole(window):
    node = start(window, "pivot", pivot=(-9, 0, 0), primitive={"scale": (4, 3, 0.5)})
    drill = shape_node("CYLINDER", name="Drill", origin=(1.5, 0.5, 0))
    node.modifiers.new("Hole", "BOOLEAN").object = drill
    drill.hide_set(True)
    window.space.show_gizmo = False
    window.click(beside(window, (2.5, 0.5, 0.5), 3))
    close(api.pivot_point(node), (1.5, 0.5, 0.5), 1e-4)
    window.click(beside(window, (2.5, 0.5, 0.5), 1), ctrl=True)
    close(api.pivot_point(node), (2.5, 0.5, 0.5), 1e-4)


def test_dragging_an_arrow_with_undo_redo_escape_and_modifiers(window):
    node = start(window, "pivot", scale=(2, 2, 2))
    before = vertices(node)
    handle = beside(window, (0, 0, 0), 60)
    unit = beside(window, (1, 0, 0)) - beside(window, (0, 0, 0))
    window.drag(handle, handle + unit * 2 + (0, 30), release=False)
    close(api.pivot_point(node), (2, 0, 0), 0.04)
    window.press("ESC")
    window.event("LEFTMOUSE", "RELEASE")
    close((node.scene_node.pivot, node.scene_node.origin), 0)
    window.drag(handle, handle + unit * 1.02, ctrl=True)
    close(api.pivot_point(node), (1, 0, 0))
    window.undo()
    close(api.pivot_point(current()), (0, 0, 0))
    close(vertices(current()), before)
    window.redo()
    close(api.pivot_point(current()), (1, 0, 0))
    window.drag(handle + unit, handle + unit * 3, shift=True)
    close(api.pivot_point(current()), (1.2, 0, 0), 0.01)
    close(vertices(current()), before)


def test_the_pie_menu_moves_a_primitives_pivot(window):
    node = start(window, "pivot", primitive={"scale": (1, 1, 3)})
    bpy.context.scene.scene_node.pivot_of = "PRIMITIVE"
    before = vertices(node)
    window.move((3, 0, 0))
    window.press("D")
    window.click(beside(window, (3, 0, 0), 0, -110))
    close(node.scene_node.primitives[0].pivot, (0, 0, -1))
    close(vertices(node), before)


def test_picking_moving_turning_and_scaling_a_primitive(window):
    node = start(window, "primitive")
    api.add_primitive(node, "SPHERE", location=(-4, 0, 0))
    cube = node.scene_node.primitives[0]
    select()
    bpy.context.scene.tool_settings.use_keyframe_insert_auto = True
    window.click((0.5, 0.5, 1))
    assert (node.select_get(), node.scene_node.active_index) == (True, 0)
    unit = beside(window, (1, 0, 0)) - beside(window, (0, 0, 0))
    arrow = beside(window, (0, 0, 0), 100)
    window.drag(arrow, arrow + unit, ctrl=True)
    close(cube.location, (1, 0, 0))
    window.drag(beside(window, (1, 0, 0), 0, 44), beside(window, (1, 0, 0), 0, 88), ctrl=True)
    close(cube.scale, (1, 2, 1))
    window.drag(beside(window, (1, 0, 0), 48, 48), beside(window, (1, 0, 0), -48, 48), ctrl=True)
    close(cube.rotation, degrees(z=90))
    close(vertices(node)[:8, 0].max(), 3)
    assert {curve.data_path[25:] for curve in curves(node)} == {"location", "rotation", "scale"}
    window.undo()
    close(current().scene_node.primitives[0].rotation, (0, 0, 0))
    close(vertices(current())[:8, 0].max(), 2)


def test_r_between_keys_turns_about_the_keyed_pivot_live(window):
    node = shape_node()
    key(node, "rotation_euler", {1: (0, 0, 0), 21: (0, 0, 0)})
    api.key_pivot(node, (1, 1, 0), frame=5)
    go_to(10)
    select(node)
    window.press("R", "Z")
    window.type("90")
    close(centre(node), (2, 0, 0))
    window.press("ESC")
    close(centre(node), (0, 0, 0))


def test_key_pivot_keeps_an_unkeyed_pose(window):
    node = shape_node()
    key(node, "rotation_euler", {1: (0, 0, 0), 21: (0, 0, 0)})
    go_to(10)
    select(node)
    node.rotation_euler.z = 1
    window.run(bpy.ops.scene_node.key_pivot)
    assert (node.rotation_euler.z, len(curves(node, "scene_node.pivot"))) == (1, 3)


def test_hinging_a_door_takes_a_button_and_a_click(window):
    with window.context():
        door = plain_cube(location=(0, 0, 2), rotation=degrees(z=20))
    door.scale = (1, 0.1, 2)
    select()
    before = vertices(door)
    window.look(SLANTED, target=(0, 0, 2), perspective="PERSP")
    window.checkpoint()
    window.run(bpy.ops.scene_node.make_hinge, "INVOKE_DEFAULT")
    window.click(beside(window, before[0] * 0.3 + before[1] * 0.7, 2))
    close(api.pivot_point(door), (before[0] + before[1]) / 2)
    window.press("R")
    window.type("90")
    window.press("RET")
    close(vertices(door)[:2], before[:2])
    assert np.abs(vertices(door)[7] - before[7]).max() > 1
    window.undo()
    window.undo()
    assert not api.is_node(bpy.data.objects["Cube"])
    same_points(vertices(bpy.data.objects["Cube"]), before)


@pytest.mark.parametrize(
    ("switch", "point"),
    [("show_pivots", (3.11, 0, 0)), ("show_axes", (2, 0.8, 0)), ("show_links", (-1, 0, 0))],
)
def test_each_overlay_has_a_switch(window, switch, point):
    parent = api.add_node(origin=(-3, 0, 0))
    select(api.add_node(parent=parent, origin=(5, 0, 0), pivot=(1, 0, 0)))
    window.space.overlay.show_relationship_lines = False
    x, y = window.pixel_of(point)
    pictures = []
    for value in (False, True):
        setattr(bpy.context.scene.scene_node, switch, value)
        pictures.append(window.screenshot()[y - 4 : y + 4, x - 4 : x + 4])
    assert np.abs(pictures[0] - pictures[1]).max() > 0.3


def test_a_picker_that_is_cancelled_changes_nothing(window):
    node = start(window, "pivot")
    window.run(bpy.ops.scene_node.make_hinge, "INVOKE_DEFAULT")
    window.move((1, 0, 1))
    window.press("ESC")
    close(api.pivot_point(node), 0)
    assert not any(node.lock_rotation)


def test_an_image_can_be_dropped_only_on_the_view_itself(window):
    shape_node()
    window.wait()
    regions = {region.type: region for region in window.area.regions}
    for name in ("WINDOW", "HEADER"):
        with window.context(), bpy.context.temp_override(region=regions[name]):
            assert bpy.types.SCENE_NODE_FH_image.poll_drop(bpy.context) == (name == "WINDOW")
