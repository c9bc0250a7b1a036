"""Blender is told to draw every real mesh grey, so any colour on screen came from our GLSL."""

import bpy
import numpy as np
import pytest
from colors import crowd, hues, red_cube
from driver import lift_write_ban
from mathutils import Matrix
from support import (
    BLUE,
    GREEN,
    RED,
    WHITE,
    centre,
    close,
    degrees,
    go_to,
    hue,
    key,
    plain_cube,
    plain_object,
    reopen,
    select,
    shape_node,
    top_camera,
)

from bl_ext.user_default.scene_node import api
from bl_ext.user_default.scene_node.addon.render import contents, draw_list
from bl_ext.user_default.scene_node.addon.viewport import solid


@pytest.fixture(autouse=True)
def _grey_meshes(window):
    window.space.shading.color_type = "SINGLE"


@pytest.mark.parametrize("perspective", ["ORTHO", "PERSP", "CAMERA"])
def test_the_glsl_covers_the_real_mesh_without_speckles(window, perspective):
    red_cube(origin=(2, 0, 0), rotation=degrees(20, 30, 10), pivot=(0.3, 0.2, 0))
    shape_node("SPHERE", primitive={"color": BLUE}, origin=(-2, 0, 0))
    top_camera(width=12).data.type = "PERSP"
    window.look(degrees(50, 0, 20), perspective=perspective)
    picture = window.screenshot()
    for point, expected in (((2, 0, 0), "R"), ((-2, 0, 0), "B")):
        x, y = window.pixel_of(point)
        assert {hue(pixel) for pixel in picture[y - 12 : y + 4, x - 4 : x + 12].reshape(-1, 3)} == {
            expected
        }


def test_a_file_is_drawn_as_soon_as_it_opens(window, tmp_path):
    red_cube()
    reopen(tmp_path / "scene.blend")
    assert hues(window, (0.5, 0.5, 0)) == ["R"]
    assert not bpy.data.is_dirty


def test_every_view_of_a_quad_view(window):
    red_cube(origin=(1, 1, 1))
    window.run(bpy.ops.screen.region_quadview)
    regions = [region for region in window.area.regions if region.type == "WINDOW"]
    assert [hue(window.colors_at((1.4, 1.4, 1.4), region=r)[0]) for r in regions] == ["R"] * 4


def test_g1_depth_against_an_ordinary_cube(window):
    shape_node("PLANE", primitive={"color": RED, "scale": (3, 1, 1)})
    with window.context():
        plain_cube(location=(2, 0, 2))
        plain_cube(location=(-2, 0, -2))
    assert hues(window, (-2.5, 0.5, 0), (0, 0.5, 0), (2.5, 0.5, 0)) == ["R", "R", ""]


def test_edits_and_animation_show_at_once(window):
    node = red_cube()
    assert hues(window, (0.5, 0.5, 0)) == ["R"]
    node.scene_node.primitives[0].color = GREEN
    assert hues(window, (0.5, 0.5, 0)) == ["G"]
    key(node, "location", {1: (0, 0, 0), 2: (3, 0, 0)})
    key(node.scene_node.primitives[0], "color", {1: GREEN, 2: BLUE})
    go_to(1)
    assert hues(window, (0.5, 0.5, 0)) == ["G"]
    window.press("RIGHT_ARROW")
    assert hues(window, (0.5, 0.5, 0), (3.5, 0.5, 0)) == ["", "B"]


def test_hiding_local_view_and_instances(window):
    left, right = red_cube(origin=(-3, 0, 0)), red_cube(origin=(3, 0, 0))
    kit = bpy.data.collections.new("Kit")
    red_cube(collection=kit)
    copy = plain_object("Copy", instance_type="COLLECTION", instance_collection=kit)
    points = [(x + 0.5, 0.5, 0) for x in (-3, 0, 3)]
    assert hues(window, *points) == ["R", "R", "R"]
    left.hide_set(True)
    assert hues(window, *points) == ["", "R", "R"]
    select(right)
    window.run(bpy.ops.view3d.localview, frame_selected=False)
    assert hues(window, *points) == ["", "", "R"]
    window.run(bpy.ops.view3d.localview, frame_selected=False)
    assert hues(window, *points) == ["", "R", "R"]
    copy.hide_viewport = True
    assert hues(window, *points) == ["", "", "R"]


@pytest.mark.parametrize(
    "setting", [("type", "WIREFRAME"), ("show_xray", True), ("type", "RENDERED")]
)
def test_it_steps_aside(window, setting):
    red_cube()
    bpy.context.scene.render.engine = "BLENDER_WORKBENCH"
    assert hues(window, (0.5, 0.5, 0)) == ["R"]
    setattr(window.space.shading, *setting)
    draw_list.counts.clear()
    window.screenshot()
    assert not draw_list.counts


def test_rendered_view_and_f12(window):
    red_cube(origin=(2, 0, 0))
    top_camera()
    bpy.context.scene.render.engine = "SCENE_NODE"
    bpy.context.scene.world.color = BLUE[:3]
    window.space.shading.type = "RENDERED"
    assert hues(window, (2.5, 0.5, 0), (-2, 2, 0)) == ["R", "B"]
    bpy.context.preferences.view.render_display_type = "NONE"
    finished = []
    bpy.app.handlers.render_complete.append(lambda *_: finished.append(True))
    window.press("F12")
    window.wait_for_render()
    lift_write_ban()
    assert finished


def test_outlines_and_the_cursor_stay_visible(window):
    shape_node("PLANE", primitive={"color": GREEN, "scale": (4, 4, 1)})
    node = shape_node(primitive={"color": GREEN})
    bpy.context.scene.cursor.location = (2.5, 0, 0)

    def red_near(point):
        x, y = window.pixel_of(point)
        return (window.screenshot()[y - 14 : y + 14, x - 14 : x + 14, 0] > 0.8).sum()

    assert (red_near((1, 0, 0)), red_near((2.5, 0, 0))) == (0, 0)
    select(node)
    window.space.overlay.show_cursor = True
    assert min(red_near((1, 0, 0)), red_near((2.5, 0, 0))) > 15


def test_nothing_is_uploaded_while_nothing_changes(window):
    red_cube()
    window.screenshot()
    draw_list.counts.clear()
    window.look(degrees(30))
    assert set(draw_list.counts) == {"draws"}


def test_a_click_selects_and_r_turns_about_the_pivot(window):
    node = red_cube(pivot=(1, 0, 0))
    window.click((-0.5, 0.5, 1))
    assert node.select_get()
    window.press("R", "Z")
    window.type("90")
    window.press("RET")
    close(centre(node), (1, -1, 0))
    assert hues(window, (1.5, -1.5, 0), (-0.5, 0.5, 0)) == ["R", ""]


def test_undo_and_redo_of_every_list_operator(window):
    operators = bpy.ops.scene_node
    api.add_node("Other", origin=(5, 0, 0))
    window.show_sidebar()
    window.checkpoint()

    def state():
        nodes = (obj for obj in bpy.data.objects if api.is_node(obj))
        return {
            obj.name: (obj.scene_node.primitives.keys(), obj.data and len(obj.data.vertices))
            for obj in nodes
        }

    states = [state()]
    for operator, properties in (
        (operators.add_node, {"shape": "EMPTY"}),
        (operators.add_primitive, {"shape": "CUBE"}),
        (operators.add_primitive, {"shape": "CONE"}),
        (operators.duplicate_primitive, {}),
        (operators.reorder_primitive, {"step": -1}),
        (operators.move_primitive, {"target": "Other"}),
        (operators.remove_primitive, {}),
    ):
        window.run(operator, **properties)
        assert state() != states[-1]
        states.append(state())
    assert states[-1] == {"Node": (["Cube"], 8), "Other": (["Cone.001"], 33)}
    for expected in states[-2::-1]:
        window.undo()
        assert state() == expected
    for expected in states[1:]:
        window.redo()
        assert state() == expected
    assert np.ptp(window.screenshot()) > 0.5


def test_an_edit_reads_only_its_own_node_and_builds_nothing_new(window, monkeypatch):
    nodes = [red_cube(origin=(x, 0, 0)) for x in (-3, 0, 3)]
    part = nodes[1].scene_node.primitives[0]
    part.color = BLUE
    window.screenshot()
    blocks, read = (nodes[1].data, nodes[1].data.materials[0]), []
    reading = contents.ContentCache.static_contents
    monkeypatch.setattr(
        contents.ContentCache,
        "static_contents",
        lambda self, o: read.append(o.name) or reading(self, o),
    )
    part.color, part.scale.y, nodes[1].scene_node.pivot.x = GREEN, 3, 1
    assert hues(window, (0.5, 2.5, 1), (3.5, 0.5, 1)) == ["G", "R"]
    assert (read, (nodes[1].data, nodes[1].data.materials[0])) == ([nodes[1].name], blocks)
    select(nodes[0])
    window.screenshot()
    assert len(read) == 1


@pytest.mark.parametrize("setting", [("display_type", "WIRE"), ("show_in_front", True)])
def test_a_display_setting_hands_the_node_back_to_blender_at_once(window, setting):
    node = red_cube()
    assert hues(window, (0.5, 0.3, 1)) == ["R"]
    setattr(node, *setting)
    assert hues(window, (0.5, 0.3, 1)) == [""]


def test_an_edit_shows_in_every_instance(window):
    kit = bpy.data.collections.new("Kit")
    part = red_cube(collection=kit).scene_node.primitives[0]
    for x in (-3, 3):
        plain_object("Copy", instance_type="COLLECTION", instance_collection=kit).location.x = x
    for color, expected in ((BLUE, "B"), (GREEN, "G")):
        part.color = color
        assert hues(window, (-2.5, 0.5, 1), (3.5, 0.5, 1)) == [expected] * 2


def test_coarser_shapes_hide_their_real_meshes(window):
    crowd(200)
    window.space.shading.single_color = (0, 1, 0)
    window.look(degrees(40, 0, 10), distance=20, perspective="PERSP")
    window.pause(1.2)
    x, y = window.pixel_of((0, 0, 0))
    found = [
        hue(pixel) for pixel in window.screenshot()[y - 50 : y + 50, x - 90 : x + 90].reshape(-1, 3)
    ]
    assert (found.count("R") > 2000, found.count("G")) == (True, 0)


def test_an_edit_in_a_very_large_scene_draws_no_real_meshes_until_it_is_over(window, monkeypatch):
    monkeypatch.setattr(solid, "_VERY_MANY_PRIMITIVES", 200)
    part = crowd(200)[0].scene_node.primitives[0]
    window.screenshot()
    window.pause(1.2)
    hidden = []
    note = lambda: hidden.append(bool(solid._state.hidden))  # noqa: E731
    handle = bpy.types.SpaceView3D.draw_handler_add(note, (), "WINDOW", "POST_VIEW")
    part.color = BLUE
    window.pause(1.5)
    bpy.types.SpaceView3D.draw_handler_remove(handle, "WINDOW")
    assert (hidden[0], hidden[-1]) == (True, False)


def test_rendered_view_follows_edits_of_every_kind(window):
    node, material = red_cube(origin=(-3, 0, 0)), bpy.data.materials.new("Paint")
    material.use_nodes = True
    base = material.node_tree.nodes["Principled BSDF"].inputs["Base Color"]
    with window.context():
        cube = plain_cube()
    bpy.context.scene.render.engine, window.space.shading.type = "SCENE_NODE", "RENDERED"
    surface = api.add_surface(color=BLUE)
    part = node.scene_node.primitives[0]
    for edit, expected in (
        (lambda: None, ["R", "", ""]),
        (
            lambda: (setattr(base, "default_value", GREEN), cube.data.materials.append(material)),
            ["R", "G", ""],
        ),
        (lambda: setattr(base, "default_value", BLUE), ["R", "B", ""]),
        (lambda: setattr(cube.modifiers.new("Array", "ARRAY"), "count", 3), ["R", "B", "B"]),
        (cube.modifiers.clear, ["R", "B", ""]),
        (
            lambda: (cube.data.transform(Matrix.Translation((3, 0, 0))), cube.data.update()),
            ["R", "", "B"],
        ),
        (
            lambda: (setattr(part, "material", surface), setattr(part, "color", WHITE)),
            ["B", "", "B"],
        ),
        (lambda: setattr(surface.scene_node, "color", GREEN), ["G", "", "B"]),
        (lambda: setattr(node.material_slots[0], "link", "OBJECT"), ["G", "", "B"]),
        (lambda: setattr(node.material_slots[0], "material", material), ["B", "", "B"]),
        (lambda: bpy.data.materials.remove(material), ["G", "", ""]),
    ):
        edit()
        assert hues(window, *[(x, 0.5, 1) for x in (-3.5, 0.5, 3.5)]) == expected
