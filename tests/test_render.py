"""The SCENE_NODE engine."""

import gc
import subprocess

import bpy
import numpy as np
import pytest
from support import (
    BLUE,
    GREEN,
    RED,
    at,
    close,
    degrees,
    hue,
    key,
    load_pixels,
    plain_cube,
    plain_object,
    render,
    shape_node,
    top_camera,
)

from bl_ext.user_default.scene_node import api
from bl_ext.user_default.scene_node.addon.render import draw_list, shaders


@pytest.fixture(autouse=True)
def camera(empty_file):
    return top_camera()


def test_primitives_are_drawn_by_their_matrices_in_their_colours():
    node = api.add_node(pivot=(1, 0, 0), rotation=degrees(z=90))
    api.add_primitive(node, "CUBE", color=RED)
    api.add_primitive(node, "SPHERE", color=GREEN, location=(3, 2, 0))
    picture = render()
    assert [hue(at(picture, *p)) for p in ((1, -1), (-1, 2), (-0.5, 0))] == ["R", "G", ""]


def test_a_material_gives_its_keyed_colour():
    material = bpy.data.materials.new("Paint")
    material.use_nodes = True
    base = material.node_tree.nodes["Principled BSDF"].inputs["Base Color"]
    key(base, "default_value", {1: GREEN, 2: BLUE})
    shape_node(primitive={"material": material})
    assert hue(at(render(), 0, 0)) == "G"


def test_g1_depth_against_an_ordinary_cube():
    shape_node("PLANE", primitive={"color": RED, "scale": (3, 1, 1)})
    plain_cube(location=(2, 0, 2))
    plain_cube(location=(-2, 0, -2))
    picture = render()
    assert [hue(at(picture, x, 0)) for x in (-2, 0, 2)] == ["R", "R", ""]
    assert at(picture, 2, 0)[0] > 0.2


def test_n6_a_stretched_sphere_is_lit_like_the_real_ellipsoid():
    fine = {"segments": 128, "rings": 64, "scale": (3.5, 1, 0.6), "rotation": degrees(0, 20, 30)}
    node = shape_node("SPHERE", primitive=fine)
    bpy.context.scene.render.resolution_percentage = 200
    ours = render()
    plain_object("Ellipsoid", node.data.copy())
    node.hide_render = True
    assert ours[..., 0].max() > 0.5
    assert np.abs(render() - ours).mean() < 1e-3


@pytest.mark.parametrize(("on_node", "on_primitive"), [(-1, 1), (1, -1), (-1, -1)])
@pytest.mark.parametrize("culls", [False, True])
def test_p8_mirrored_parts_are_lit_from_outside(on_node, on_primitive, culls):
    material = bpy.data.materials.new("Paint")
    material.use_backface_culling = culls
    node = shape_node("SPHERE", primitive={"material": material})
    shape_node("SPHERE", primitive={"material": material}, origin=(2.5, 0, 0))
    expected = render()
    node.scale.x, node.scene_node.primitives[0].scale.x = on_node, on_primitive
    close(render(), expected, 0.02)


def test_p7_zero_scale_draws_nothing_and_no_nan():
    shape_node(scale=(0, 0, 0))
    shape_node(primitive={"scale": (1, 1, 0), "color": RED}, origin=(2, 2, 0))
    picture = render()
    assert np.isfinite(picture).all()
    assert (hue(at(picture, 2, 2)), at(picture, 0, 0)[0]) == ("R", 0)


def test_world_colour_transparent_film_and_soft_edges():
    shape_node(rotation=degrees(z=20))
    bpy.context.scene.world.color = (0.1, 0.2, 0.3)
    close(at(render(), 3, 3), (0.1, 0.2, 0.3, 1), 1e-3)
    bpy.context.scene.render.film_transparent = True
    alpha = render()[..., 3]
    assert len(np.unique(alpha)) >= 8
    assert alpha.sum() == pytest.approx(16**2, rel=0.01)


def test_the_picture_is_framed_as_cycles_frames_it(camera):
    shape_node(origin=(1, 1, 0), rotation=(0.3, 0.4, 0.5))
    camera.data.type, camera.data.shift_x = "PERSP", 0.1
    settings = bpy.context.scene.render
    settings.film_transparent, settings.resolution_x, settings.use_border = True, 96, True
    settings.border_min_x, settings.border_max_y = 0.3, 0.6
    ours, theirs = render()[..., 3], render("CYCLES")[..., 3]
    assert ours.sum() > 50
    assert np.abs(ours - theirs).sum() < 0.15 * ours.sum()


def test_hiding_collections_and_instances():
    shape_node(primitive={"color": RED}, origin=(-2, 2, 0)).hide_render = True
    kit = bpy.data.collections.new("Kit")
    shape_node(primitive={"color": BLUE}, collection=kit)
    for x in (-2, 2):
        plain_object(
            "Copy", location=(x, -2, 0), instance_type="COLLECTION", instance_collection=kit
        )
    picture = render()
    assert [hue(at(picture, *p)) for p in ((-2, 2), (0, 0), (-2, -2), (2, -2))] == [
        "",
        "",
        "B",
        "B",
    ]


def test_text_and_modifiers_are_drawn_as_evaluated():
    node = shape_node(primitive={"color": RED}, origin=(-2, 2, 0))
    node.modifiers.new("Array", "ARRAY").relative_offset_displace.x = 2
    bpy.ops.object.text_add(location=(-3, -3, 0), radius=4)
    picture = render()
    assert hue(at(picture, 2, 2)) == "R"
    assert picture[:32, :, 1].max() > 0.2


def test_translucent_primitives_blend_far_to_near():
    shape_node("PLANE", primitive={"color": (1, 0, 0, 0.5)}, origin=(0, 0, 2))
    shape_node("PLANE", primitive={"color": (0, 0, 1, 0.5)})
    red, _, blue, _ = at(render(), 0, 0)
    assert red / blue == pytest.approx(2, rel=0.15)


def test_one_draw_call_for_each_shape():
    for step in range(30):
        node = shape_node(primitive={"color": (step / 30, 0, 0, 1)})
        api.add_primitive(node, "SPHERE", location=(0, 0, -step))
    bpy.context.scene.display.render_aa = "OFF"
    draw_list.counts.clear()
    render()
    assert draw_list.counts == {"draws": 2, "uploads": 1}


def test_shortcuts_do_not_change_the_picture(camera):
    """Small shapes are drawn coarser and from the front only, and a room is seen from inside."""
    shape_node(primitive={"scale": (30, 30, 30), "color": BLUE})
    node = api.add_node()
    for step, shape in enumerate(["SPHERE", "CYLINDER", "TORUS", "CONE", "CAPSULE"] * 3):
        place = (step % 5 * 1.5 - 3, step // 5 * 2 - 2, 0)
        api.add_primitive(
            node, shape, location=place, scale=(0.2 + step / 40,) * 3, rotation=(1, 0, 0)
        )
    ours = render()
    plain_object("Exact", node.data.copy())
    node.hide_render = True
    assert hue(at(ours, 3.8, 3.8)) == "B"
    assert 0 < np.abs(render() - ours).mean() < 3e-3


@pytest.mark.tour
def test_shaders_outlive_a_render_and_are_compiled_once(monkeypatch):
    """Blender 4.5 aborts if one is freed along with the engine."""
    shape_node(primitive={"color": RED})
    first = render()
    bpy.context.scene.render.engine = "BLENDER_WORKBENCH"
    gc.collect()
    monkeypatch.setattr(shaders, "surface_shader", None)
    close(render(), first)


def test_an_animation_from_the_command_line(tmp_path):
    node = shape_node()
    key(node, "location", {1: (-2, 0, 0), 2: (2, 0, 0)})
    key(node.scene_node.primitives[0], "color", {1: RED, 2: GREEN})
    bpy.context.scene.render.engine, bpy.context.scene.frame_end = "SCENE_NODE", 2
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "scene.blend"))
    command = [bpy.app.binary_path, "-b", tmp_path / "scene.blend", "-o", tmp_path / "#", "-a"]
    subprocess.run(command, check=True, capture_output=True)
    frames = [load_pixels(tmp_path / f"{frame}.png") for frame in (1, 2)]
    assert [[hue(at(frame, x, 0)) for x in (-2, 2)] for frame in frames] == [["R", ""], ["", "G"]]
