"""Edit Mode, playback, and Blender's menus."""

import bpy
import numpy as np
import pytest
from support import (
    GREEN,
    RED,
    close,
    go_to,
    hue,
    key,
    load_pixels,
    same_points,
    select,
    shape_node,
    top_camera,
    vertices,
)

from bl_ext.user_default.scene_node import api
from bl_ext.user_default.scene_node.addon.render import draw_list


def two_cubes(window):
    node = shape_node(primitive={"color": RED}, origin=(-3, 0, 0))
    api.add_primitive(node, "CUBE", color=GREEN, location=(3, 0, 0))
    select(node)
    window.checkpoint()
    return node


def tab_and_select_cube(window, point):
    window.press("TAB")
    window.press("A", alt=True)
    window.move(point)
    window.press("L")


def test_tab_edits_the_nodes_own_mesh_and_the_paint_follows(window):
    node = two_cubes(window)
    before = vertices(node)
    tab_and_select_cube(window, (1, 1, 1))
    window.press("G", "X")
    window.type("3")
    window.space.overlay.show_faces = False
    colors = window.colors_at((-3.5, 0.5, 1), (0.5, 0.5, 1), (3.5, 0.5, 1))
    assert [hue(color) for color in colors] == ["R", "", "G"]
    window.press("RET", "TAB")
    assert (bpy.data.objects[:], window.active, api.is_mesh_node(node)) == ([node], node, True)
    close(vertices(node) - before, [(0, 0, 0)] * 8 + [(3, 0, 0)] * 8)
    for _ in range(5):
        window.undo()
    assert (window.active.mode, api.is_mesh_node(window.active)) == ("OBJECT", False)
    close(vertices(window.active), before)


@pytest.mark.parametrize("through", ["tab", "menu"])
def test_edit_mode_with_no_change_leaves_a_shape_node(window, through):
    node = two_cubes(window)
    for mode in ("EDIT", "OBJECT"):
        if through == "tab":
            window.press("TAB")
        else:
            window.run(bpy.ops.object.mode_set, mode=mode)
        assert (window.active, node.mode) == (node, mode)
    assert not api.is_mesh_node(node)
    node.scene_node.primitives[1].location.x = 5
    window.wait()
    close(vertices(node)[:, 0].max(), 3)


def test_an_edited_mesh_switches_the_primitives_off_until_asked(window):
    node = two_cubes(window)
    tab_and_select_cube(window, (1, 1, 1))
    window.press("G", "Z")
    window.type("2")
    window.press("RET", "TAB")
    edited = vertices(node)
    node.scene_node.primitives[1].location.x = 5
    window.checkpoint()
    close(vertices(node), edited)
    window.run(bpy.ops.scene_node.use_primitives)
    close(vertices(node).max(axis=0), (3, 1, 1))
    window.undo()
    close(vertices(window.active), edited)


def test_moving_the_whole_mesh_in_edit_mode_moves_the_primitives(window):
    node = two_cubes(window)
    before = vertices(node)
    window.press("TAB", "A", "G", "Z")
    window.type("2")
    window.press("RET", "TAB")
    close(vertices(node), before + (0, 0, 2))
    close([primitive.location for primitive in node.scene_node.primitives], [(0, 0, 2), (3, 0, 2)])


def test_a_modifier_added_in_edit_mode_is_kept(window):
    node = shape_node(primitive={"location": (3, 0, 0)})
    select(node)
    window.press("TAB")
    window.run(bpy.ops.object.modifier_add, type="MIRROR")
    window.press("TAB")
    assert (node.mode, [modifier.type for modifier in node.modifiers]) == ("OBJECT", ["MIRROR"])
    close(np.unique(vertices(node)[:, 0].round(4)), (-4, -2, 2, 4))


def test_sculpting_is_kept(window):
    node = shape_node("SPHERE", primitive={"scale": (3, 3, 3), "location": (-1, 0, 0)})
    select(node)
    window.run(bpy.ops.object.mode_set, mode="SCULPT")
    window.drag((-0.5, 0, 3), (0.5, 0, 3))
    window.run(bpy.ops.sculpt.symmetrize)  # Some builds have no brushes.
    window.run(bpy.ops.object.mode_set, mode="OBJECT")
    sculpted = vertices(node)
    api.set_pivot(node, (1, 0, 0))
    close(np.ptp(sculpted[:, 0]), 8, 0.01)
    same_points(vertices(node), sculpted, 1e-4)


def test_copy_and_paste_and_revert(window, tmp_path):
    window.space.shading.color_type = "SINGLE"
    select(shape_node(primitive={"color": RED}, pivot=(1, 0, 0)))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "scene.blend"))
    window.press("C", "V", ctrl=True)
    pasted = bpy.data.objects["Node.001"].scene_node
    pasted.origin.x, pasted.primitives[0].color = 3, GREEN
    assert [hue(c) for c in window.colors_at((-0.5, 0.5, 1), (2.5, 0.5, 1))] == ["R", "G"]
    bpy.ops.wm.revert_mainfile()
    assert [hue(c) for c in window.colors_at((-0.5, 0.5, 1), (2.5, 0.5, 1))] == ["R", ""]


def test_playback_hides_nothing_from_saves_exports_or_playblasts(window, tmp_path):
    node = shape_node(primitive={"color": RED})
    for _ in range(200):
        api.add_primitive(node, "CUBE", color=RED)
    key(node, "rotation_euler", {1: (0, 0, 0), 250: (0, 0, 1)})
    top_camera().hide_set(True)
    window.screenshot()
    window.press("SPACE")
    assert hue(window.colors_at((0.3, 0.3, 1))[0]) == "R"
    bpy.context.scene.render.filepath = str(tmp_path / "blast.png")
    with window.context():
        assert bpy.context.screen.is_animation_playing
        bpy.ops.render.opengl(write_still=True)
        bpy.ops.wm.obj_export(filepath=str(tmp_path / "scene.obj"))
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "scene.blend"), copy=True)
    window.press("SPACE")
    assert hue(load_pixels(tmp_path / "blast.png")[34, 34]) == "R"
    assert (tmp_path / "scene.obj").read_text().count("\nv ") == 201 * 8
    with bpy.data.libraries.load(str(tmp_path / "scene.blend")) as (_, wanted):
        wanted.objects = ["Node"]
    assert not wanted.objects[0].hide_viewport


def test_playback_paints_each_frame_with_a_few_calls_and_shows_modifiers(window):
    window.space.shading.color_type = "SINGLE"
    crowd = api.add_node(origin=(-3, 0, 0))
    for _ in range(200):
        api.add_primitive(crowd, "CUBE", color=RED)
    key(crowd, "location", {1: (0, 0, 0), 250: (0, 0.1, 0)})
    cut = shape_node(primitive={"color": GREEN, "scale": (2, 2, 1)}, origin=(2, 0, 0))
    drill = shape_node("CYLINDER", origin=(2, 0, 0), primitive={"scale": (1, 1, 2)})
    cut.modifiers.new("Hole", "BOOLEAN").object = drill
    drill.hide_set(True)
    window.screenshot()
    window.press("SPACE")
    colors = window.colors_at((-3.3, 0.3, 1), (2.3, 0.3, 1), (3.5, 1.5, 1))
    draw_list.counts.clear()
    window.wait(10)
    counts = draw_list.counts.copy()
    window.press("SPACE")
    assert [hue(color) for color in colors] == ["R", "", "G"]
    assert 0 < counts["draws"] <= 2 * (counts["uploads"] + 1)


def test_a_large_scene_gets_its_cursor_back_when_the_view_stops(window):
    crowd = api.add_node()
    for _ in range(200):
        api.add_primitive(crowd, "CUBE", color=GREEN)
    window.space.overlay.show_cursor = True
    window.screenshot()
    window.screenshot()
    window.press("WHEELUPMOUSE")
    window.pause(1.5)
    x, y = window.pixel_of((0, 0, 0))
    assert (window.screenshot(redraw=False)[y - 14 : y + 14, x - 14 : x + 14, 0] > 0.8).sum() > 15


def test_an_unkeyed_pose_of_a_primitive_shows_until_the_frame_changes(window):
    node = shape_node()
    key(node.scene_node.primitives[0], "scale", {1: (1, 1, 1), 2: (2, 1, 1)})
    go_to(1)
    window.wait()
    for width in (3, 4):
        node.scene_node.primitives[0].scale.x = width
        window.wait()
        close(vertices(node).max(), width)
    window.press("RIGHT_ARROW")
    close(vertices(node).max(), 2)


def equal_nodes(window):
    nodes = [shape_node(origin=(x, 0, 0), scale=(1, 1, x + 4)) for x in (-3, 0, 3)]
    nodes.append(shape_node("CONE", scale=(2, 2, 2), origin=(0, 3, 0)))
    select(*nodes[1:])
    window.checkpoint()
    return nodes


@pytest.mark.parametrize("through", ["menu", "search"])
def test_apply_transform_on_equal_nodes(window, through):
    nodes = equal_nodes(window)
    before = [vertices(node) for node in nodes]
    if through == "menu":
        window.press("A", ctrl=True)
        window.press("S")
    else:
        window.press("F3")
        window.type("object apply all transforms")
        window.press("RET")
    window.wait()
    assert [node.scale.z for node in nodes] == [1, 1, 1, 1]
    assert [node.scene_node.primitives[0].scale.z for node in nodes] == [1, 4, 7, 2]
    for node, points in zip(nodes, before, strict=True):
        close(vertices(node), points)


def test_equal_nodes_share_a_mesh_only_when_asked(window):
    nodes = equal_nodes(window)
    assert [node.data.users for node in nodes] == [1, 1, 1, 1]
    window.run(bpy.ops.scene_node.share_meshes)
    assert [node.data.users for node in nodes] == [1, 2, 2, 1]
    select(nodes[0])
    window.press("D", alt=True)
    window.press("RET")
    assert (window.active != nodes[0], window.active.data) == (True, nodes[0].data)


def test_undo_during_playback_hides_nothing(window):
    window.space.shading.color_type = "SINGLE"
    crowd = api.add_node()
    for _ in range(200):
        api.add_primitive(crowd, "CUBE", color=RED)
    key(crowd, "location", {1: (0, 0, 0), 250: (0, 0.1, 0)})
    window.checkpoint()
    crowd.scene_node.origin.x = 3
    window.checkpoint()
    window.press("SPACE")
    window.undo()
    assert [hue(color) for color in window.colors_at((0.3, 0.3, 1), (3.3, 0.3, 1))] == ["R", ""]
    window.run(bpy.ops.screen.animation_cancel)
    crowd = bpy.data.objects["Node"]
    assert (crowd.visible_get(), len(vertices(crowd))) == (True, 1600)
