"""The artist's own GLSL."""

import subprocess
import sys
from pathlib import Path

import bpy
import gpu
import numpy as np
import pytest
from support import GREEN, at, close, go_to, hue, render, shape_node, top_camera

from bl_ext.user_default.scene_node import api
from bl_ext.user_default.scene_node.addon.commands.surfaces import SHADER_EXAMPLES

UNIFORMS = """uniform float a = 0.25; // range(0, 1)
uniform vec3 paint = vec3(0, 0.5, 0); // color
uniform int n = 2;
uniform bool on = true;
uniform sampler2D map, unused;
vec4 MyFrag() { return vec4(a * float(n), paint.g, on ? texture(map, MyUV).b : 0.0, 1.0); }
"""


@pytest.fixture
def material():
    top_camera()
    material = api.add_surface("Mine")
    shape_node(
        "PLANE", primitive={"material": material, "color": GREEN, "columns": 32}, origin=(2, 0, 0)
    )
    return material


def use(material, code):
    text = material.scene_node.shader or api.new_shader(material)
    text.from_string(code)


@pytest.mark.parametrize("example", SHADER_EXAMPLES)
def test_each_example_compiles_and_draws(material, example):
    plain = render()
    api.new_shader(material, example)
    picture = render()
    assert hue(at(picture, 2, 0)) == "G"
    assert np.allclose(picture, plain, atol=1e-3) == (example in ("starter", "rim_light"))
    assert len(material.scene_node.uniforms.keys()) >= 2


def test_without_myxformmat_the_shape_stays_at_the_origin(material):
    use(material, "vec4 MyVert() { return MyProjMat * MyViewMat * vec4(MyPosition, 1.0); }")
    assert [hue(at(render(), x, 0)) for x in (0, 2)] == ["G", ""]


def test_time_layers_and_discard(material):
    api.add_layer(material, color_a=(0.5, 0, 0), repeats=(1, 1))
    body = "if (MyUV.x < 0.5 || fwidth(MyPixel.x) < 0.5) discard;"
    body += "return MyLayer(0) + vec4(0, MyTime, 0, 0);"
    use(material, f"vec4 MyFrag() {{ {body} }}")
    go_to(6)
    close([at(render(), x, 0) for x in (1.5, 2.5)], [(0, 0, 0, 1), (0.5, 0.25, 0, 1)], 2e-3)


@pytest.mark.tour
def test_uniforms_are_keyable_and_survive_edits(material):
    use(material, UNIFORMS)
    close(at(render(), 2, 0), (0.5, 0.5, 1, 1))
    surface = material.scene_node
    assert surface.uniforms.id_properties_ui("a").as_dict()["max"] == 1
    surface.textures["map"].image = bpy.data.images.new("Black", 2, 2)
    surface.uniforms["paint"] = (0, 1.0, 0)
    for frame, value in ((1, 0.0), (11, 0.125)):
        surface.uniforms["a"] = value
        material.keyframe_insert('scene_node.uniforms["a"]', frame=frame)
    go_to(11)
    use(material, "vec4 MyFrag() { return vec4(1.0); }")
    render()
    use(material, UNIFORMS.replace("n = 2", "n = 3").replace("0.5, 0)", "0.7, 0)"))
    close(at(render(), 2, 0), (0.375, 1, 0, 1))


def test_a_file_with_a_bom_and_crlf(material, tmp_path):
    path = tmp_path / "色.glsl"
    path.write_text(
        f"#version 300 es\n// Farbe ü\n{UNIFORMS}", encoding="utf-8-sig", newline="\r\n"
    )
    material.scene_node.shader_file = str(path)
    close(at(render(), 2, 0), (0.5, 0.5, 1, 1))
    path.unlink()
    with pytest.raises(RuntimeError, match="cannot be read"):
        render()


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ("return nope;", "Line 10: .*nope"),
        ("float b = = 43758.5;", "Line 10: "),
        ("return vec2(1.0);", "Line 10: "),
        ("{ return 1.0;", "Check the braces"),
    ],
)
@pytest.mark.tour
def test_a_broken_shader_fails_the_render_with_its_line(material, mistake, message):
    use(material, f"/* two\nlines */\n{UNIFORMS}float f() {{\n  {mistake}\n}}\n")
    with pytest.raises(RuntimeError, match=f"'Mine' is broken. {message}"):
        render()


@pytest.mark.skipif(
    not hasattr(gpu, "init") or sys.platform != "linux", reason="Needs Vulkan and gpu.init()"
)
def test_the_pixel_tests_pass_on_vulkan_too():
    if "--gpu-backend" in sys.argv:
        gpu.init()
        assert gpu.platform.backend_type_get() == "VULKAN"
        return
    runner = ["--python", Path(__file__).parents[1] / "tools" / "in_blender.py"]
    packages = sys.argv[sys.argv.index("--") + 1]
    files = ["test_render.py", "test_surfaces.py", "test_shaders.py"]
    command = [
        bpy.app.binary_path,
        "-b",
        "--gpu-backend",
        "vulkan",
        *runner,
        "--",
        packages,
        *files,
    ]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    assert result.returncode == 0, result.stdout[-3000:]
