"""Surfaces in the viewport: live edits, the Texture tool, and the real mesh kept hidden."""

import time
from math import radians

import bpy
import numpy as np
import pytest
from support import RED, close, hue, select, shape_node

from bl_ext.user_default.scene_node import api
from bl_ext.user_default.scene_node.addon.viewport import solid


def sheet(**fields):
    material = api.add_surface(mode="UNLIT")
    node = shape_node("PLANE", primitive={"material": material, "scale": (3, 3, 1)} | fields)
    return node, material


def after_typing(window, text, code):
    text.from_string(code)
    deadline = time.monotonic() + 0.8
    while time.monotonic() < deadline:
        window.wait()


def test_a_shader_follows_typing_and_the_last_good_one_stands_in(window):
    node, material = sheet()
    text = api.new_shader(material)
    select(node)
    window.show_sidebar()
    after_typing(window, text, "uniform float g = 1.0;\nvec4 MyFrag() { return vec4(0, g, 0, 1); }")
    assert (hue(window.colors_at((1, 1, 0))[0]), material.scene_node.uniforms["g"]) == ("G", 1)
    after_typing(window, text, "\n\nvec4 MyFrag() { return vec4(oops); }")
    assert hue(window.colors_at((1, 1, 0))[0]) == "G"
    assert solid.shader_problem(material.session_uid).startswith("Line 3")
    after_typing(window, text, "vec4 MyFrag() { return vec4(0, 0, 1, 1); }")
    assert hue(window.colors_at((1, 1, 0))[0]) == "B"
    assert not solid.shader_problem(material.session_uid)


@pytest.mark.parametrize("quad", [False, True])
def test_the_real_mesh_does_not_show_through_and_can_still_be_clicked(window, quad):
    node, material = sheet()
    code = "vec4 MyFrag() { if (MyUV.x < 0.5) discard; return vec4(0.214, 0, 0, 1); }"
    api.new_shader(material).from_string(code)
    if quad:
        window.run(bpy.ops.screen.region_quadview)
    window.screenshot()
    hole, paint, background = window.colors_at((-1.5, 1, 0), (1.5, 1, 0), (-3.5, 1, 0))
    close(hole, background, 0.01)
    close(paint, (0.5, 0, 0), 0.01)
    window.click((1.5, 1, 0))
    assert node.select_get()


def test_an_srgb_image_keeps_its_bytes_and_painting_shows_at_once(window):
    _, material = sheet()
    image = bpy.data.images.new("Canvas", 4, 4)
    api.add_layer(material, image)
    for color in ((0.2, 0.4, 0.8, 1), (0.8, 0.6, 0.2, 1)):
        image.pixels = color * 16
        image.update()
        close(window.colors_at((1, 1, 0))[0], color[:3], 2 / 255)


def test_the_picture_follows_the_mouse(window):
    node, material = sheet()
    layer = api.add_layer(material, rotation=0.5, scale=(2, 2))
    select(node)
    window.use_tool("texture")

    def uv_at(x, y):
        return (layer.matrix @ (x / 6 + 0.5, y / 6 + 0.5, 1))[:2]

    grabbed = uv_at(-2, -2)
    window.drag((-2, -2, 0), (-1, 2, 0))
    close(uv_at(-1, 2), grabbed, 0.02)
    centre = np.array(window.pixel_of((0, 0, 0)))
    window.drag(centre + (48, 48), centre + (-48, 48), ctrl=True)
    close(layer.rotation, 0.5 - radians(90))
    window.drag(centre + (44, 0), centre + (88, 0), ctrl=True)
    close(layer.scale, (1, 1))


def test_dropping_an_image_textures_the_primitive_under_the_mouse(window, tmp_path):
    node, _ = sheet(location=(-3, 0, 0))
    api.add_primitive(node, "SPHERE", location=(2, 0, 0), color=RED)
    image = bpy.data.images.new("Green", 2, 2)
    image.generated_color = (0, 1, 0, 1)
    image.save(filepath=str(tmp_path / "green.png"))
    window.move((2, 0, 1))
    window.run(
        bpy.ops.scene_node.drop_image, "INVOKE_DEFAULT", filepath=str(tmp_path / "green.png")
    )
    assert [hue(color) for color in window.colors_at((-2, 0, 0), (2.3, -0.3, 1))] == ["", "G"]


def test_normals_are_drawn_as_lines(window):
    select(shape_node("SPHERE"))
    before = window.screenshot()
    bpy.context.scene.scene_node.show_normals = True
    x, y = window.pixel_of((1.15, 0, 0))
    assert np.abs(window.screenshot() - before)[y - 3 : y + 3, x - 3 : x + 3].max() > 0.2
