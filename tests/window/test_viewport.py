"""Blender is told to draw every real mesh grey, so any colour on screen came from our GLSL."""

from contextlib import contextmanager
from itertools import product
from pathlib import Path

import bpy
import numpy as np
import pytest
from driver import lift_write_ban
from mathutils import Matrix, Vector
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


def red_cube(**fields):
    return shape_node(primitive={"color": RED}, **fields)


def hue_map(pixels):
    ordered = np.sort(pixels)
    is_clear = ordered[..., 2] > 1.6 * ordered[..., 1] + 0.02
    return np.where(is_clear, np.array(list("RGB"))[pixels.argmax(axis=-1)], "")


def hues(window, *points):
    return [hue(color) for color in window.colors_at(*points)]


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


def crowd(count):
    """Small spheres, many to a node."""
    nodes = [api.add_node(origin=(0, row - 2, 0)) for row in range(5)]
    for node, step in product(nodes, range(count // 5)):
        place = (step % 20 * 0.4 - 4, step // 20 % 2 * 0.4, -(step // 40))
        api.add_primitive(node, "SPHERE", color=RED, location=place, scale=(0.15,) * 3)
    return nodes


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


@contextmanager
def without_our_drawing():
    solid.unregister()
    try:
        yield
    finally:
        solid.register()


@pytest.mark.parametrize("shape", ["CUBE", "SPHERE", "CYLINDER"])
@pytest.mark.parametrize("others", [0, 200])
def test_a_decal_five_centimetres_off_a_node_shows_from_thirty_metres(window, shape, others):
    """Among many primitives, a round one of this size is drawn coarser and a little larger."""
    crowd(others)
    shape_node(shape, primitive={"color": RED, "scale": (0.5,) * 3}, origin=(0, 4, -0.5))
    with window.context():
        bpy.ops.mesh.primitive_plane_add(size=0.5, location=(0, 4, 0.05))
    bpy.context.view_layer.objects.active.color = GREEN
    select()
    window.space.shading.color_type = "OBJECT"
    window.look(distance=30, target=(0, 4, 0), perspective="PERSP")
    window.pause(1.2)
    ours = hue_map(window.around((0, 4, 0), 20))
    with without_our_drawing():
        blenders = hue_map(window.around((0, 4, 0), 20))
    assert min((blenders == "G").sum(), (ours == "R").sum()) > 100
    assert ((ours == "G") == (blenders == "G")).all()


@pytest.mark.parametrize("place", [(0, 0, 0), (900, -700, 9)])
@pytest.mark.parametrize("distance", [4, 120])
@pytest.mark.parametrize("perspective", ["ORTHO", "PERSP"])
def test_no_speckles_on_a_floor_at_a_slant(window, place, distance, perspective):
    """The pivot and the two rotations make our matrices round differently from the real mesh."""
    size = distance / 3
    floor = {"color": RED, "scale": (size, size, 0.1 * size), "rotation": (0.02, 0.03, 0.4)}
    shape_node(primitive=floor, rotation=degrees(3, 4, 25), origin=place, pivot=(0.3, 0.2, 0.1))
    window.space.shading.single_color = (0, 1, 0)
    window.look(degrees(72, 0, 10), distance, place, perspective)
    found = hue_map(window.around(place, 150))
    is_floor = found != ""  # On its silhouette, rounding can give a pixel to either mesh.
    is_inside = is_floor[:-2, 1:-1] & is_floor[2:, 1:-1] & is_floor[1:-1, :-2] & is_floor[1:-1, 2:]
    inside = found[1:-1, 1:-1][is_inside]
    assert ((inside == "R").sum() > 20_000, (inside == "G").sum()) == (True, 0)


def test_a_node_with_a_vertex_shader_shows_once_in_pose_mode(window):
    material = api.add_surface(color=RED)
    code = "vec4 MyVert() { MyPosition.x += 3.0; return MyDefaultVert(); }"
    api.new_shader(material).from_string(code)
    shape_node(primitive={"material": material, "color": WHITE})
    window.space.shading.single_color = (0, 1, 0)
    window.run(bpy.ops.object.armature_add, location=(-3, 0, 0))
    window.run(bpy.ops.object.mode_set, mode="POSE")
    window.screenshot()
    assert window.active.mode == "POSE"
    assert hues(window, (0.5, 0.5, 1), (3.5, 0.5, 1)) == ["", "R"]


@pytest.mark.parametrize("overlay", ["show_axes", "show_undone"])
def test_lesson_5_has_no_stray_lines(window, overlay):
    """Every pixel that an overlay adds is on the brick, a ghost of it, or one of their axes."""
    lesson = Path(api.__file__).parents[1] / "examples" / "05_undoing_a_transform.blend"
    bpy.ops.wm.open_mainfile(filepath=str(lesson), load_ui=False)
    window.look(degrees(65, 0, 20), 16, (2, 0, 1))
    settings = bpy.context.scene.scene_node
    settings.show_axes = settings.show_undone = False
    before = window.screenshot()
    setattr(settings, overlay, True)
    changed = np.argwhere(np.abs(window.screenshot() - before).max(axis=2) > 0.1)[:, ::-1]
    brick = bpy.data.objects["Brick"]
    turn, scale = brick.rotation_euler.to_matrix().to_4x4(), Matrix.Diagonal((*brick.scale, 1))
    axes = [((0, 0, 0), tip) for tip in np.eye(3)]
    corners = list(product((-1, 1), repeat=3))
    edges = [
        (a, b) for a, b in product(corners, corners) if np.subtract(a, b).tolist().count(0) == 2
    ]
    frames, segments = [brick.matrix_world], axes
    if overlay == "show_undone":
        frames, segments = [turn @ scale, scale, Matrix()], axes + edges
    ends = [[window.pixel_of(m @ Vector(p)) for p in s] for m, s in product(frames, segments)]
    expected = np.concatenate([np.linspace(*pair, 150) for pair in ends])
    distances = np.linalg.norm(changed[:, None] - expected[None, :], axis=2)
    assert distances.min(axis=1).max() < 4
    assert np.median(distances.min(axis=0)) < 2


def test_an_adopted_mesh_keeps_blenders_shading_and_outline(window):
    window.run(bpy.ops.mesh.primitive_monkey_add, size=4, rotation=degrees(-70, 0, 20))
    monkey = window.active
    window.space.shading.single_color, window.space.shading.show_cavity = (0, 1, 0), True
    bpy.context.scene.scene_node.show_pivots = False
    plain = window.around((0, 0, 0), 200)
    with window.context():
        api.adopt([monkey])
    assert api.is_mesh_node(monkey)
    is_outline, is_surface = plain[..., 0] > 0.9, hue_map(plain) == "G"
    assert min(is_outline.sum(), is_surface.sum()) > 300
    close(window.around((0, 0, 0), 200), plain, 1 / 255)
    monkey.data.materials.append(api.add_surface(color=BLUE))
    assert hues(window, (0.3, 0.3, 1)) == ["B"]
