"""Layers, placement and normals: in GLSL, on the CPU, in Cycles and through glTF."""

import json
from math import radians

import bpy
import numpy as np
import pytest
from support import (
    RED,
    at,
    close,
    curves,
    degrees,
    go_to,
    hue,
    key,
    plain_cube,
    render,
    shape_node,
    top_camera,
)

from bl_ext.user_default.scene_node import api

T2 = {"offset": (0.1, 0.2), "rotation": radians(30), "scale": (2, 3), "pivot": (0, 0)}


@pytest.fixture(autouse=True)
def _camera(empty_file):
    """It sees exactly the default plane, so UV (u, v) is at pixel 100·(u, v) − 0.5."""
    top_camera(width=2, size=100)
    bpy.context.scene.display.render_aa = "OFF"


def image_of(pixels, **options):
    pixels = np.asarray(pixels, np.float32)
    image = bpy.data.images.new("Picture", pixels.shape[1], pixels.shape[0], **options)
    image.pixels.foreach_set(pixels.ravel())
    return image


def ramp(size=256):
    """Its red and green are the U and V that it is read at."""
    u, v = np.meshgrid(*[(np.arange(size) + 0.5) / size] * 2)
    return image_of(np.stack([u, v, 0 * u, 0 * u + 1], axis=-1), float_buffer=True)


def sheet(image=None, shape="PLANE", primitive=None, **layer):
    material = api.add_surface(mode="UNLIT")
    api.add_layer(material, image, **layer)
    return shape_node(shape, primitive={"material": material} | (primitive or {})), material


def cycles():
    bpy.context.scene.cycles.filter_width = 0.01
    return render("CYCLES")


def uv_read_at(picture, u, v):
    row, column = round(v * 100), round(u * 100)
    return picture[row - 1 : row + 1, column - 1 : column + 1, :2].mean(axis=(0, 1))


def agree_away_from_edges(ours, theirs):
    steps = np.abs(np.gradient(ours[..., :3], axis=(0, 1))).max(axis=(0, -1))
    is_calm = steps < 0.03
    assert is_calm.mean() > 0.3
    assert np.abs(ours - theirs)[is_calm][:, :3].max() <= 2 / 255


@pytest.mark.parametrize(
    ("placement", "uv", "expected"),
    [
        ({"scale": (2, 2)}, (0.1, 0.1), (-0.3, -0.3)),
        ({"rotation": radians(90)}, (0.9, 0.5), (0.5, 0.9)),
        (T2, (0.3, 0.7), (-0.43038, 2.31865)),
    ],
)
@pytest.mark.tour
def test_t1_t2_placement_everywhere(placement, uv, expected):
    node, _ = sheet(ramp(), **placement)
    close(uv_read_at(render(), *uv), np.mod(expected, 1), 2e-3)
    api.apply_placement(node)
    close(uv_read_at(render(), *uv), np.mod(expected, 1), 2e-3)
    api.reset_placement(node)
    close(uv_read_at(cycles(), *uv), np.mod(expected, 1), 2e-3)


@pytest.mark.parametrize("has_alpha", [False, True])
def test_t2_through_gltf(tmp_path, has_alpha):
    u, v = np.meshgrid(*[(np.arange(128) + 0.5) / 128] * 2)
    image = image_of(np.stack([u, v, 0 * u, 0 * u + 1], axis=-1), alpha=has_alpha)
    sheet(image, **T2 | {"pivot": (0.4, 0.1)})
    before = render()
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "a.gltf"), export_format="GLTF_SEPARATE")
    assert (
        "KHR_texture_transform" in json.loads((tmp_path / "a.gltf").read_text())["extensionsUsed"]
    )
    bpy.data.objects.remove(bpy.data.objects["Node"])
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "a.gltf"))
    api.adopt(bpy.context.selected_objects)[0].data.materials[0].scene_node.mode = "UNLIT"
    agree_away_from_edges(before, render())


def test_t3_the_checker_has_equal_cells_below_zero():
    sheet(
        repeats=(2, 2),
        scale=(2, 2),
        pivot=(0, 0),
        offset=(-1, -1),
        color_a=(1, 1, 1),
        color_b=(0, 0, 0),
    )
    expected = 1 - np.add.outer(np.arange(100) // 25, np.arange(100) // 25) % 2
    close(render()[..., 0], expected, 0.01)


def test_a_distant_checker_is_an_even_grey():
    sheet(repeats=(3001, 2777), rotation=0.3, color_a=(1, 1, 1), color_b=(0, 0, 0))
    close(render()[..., 0], 0.5, 0.01)


@pytest.mark.parametrize(
    ("transform", "expected"),
    [
        ("INVERSE_TRANSPOSE", (0.4472, -0.8944, 0)),
        ("MODEL", (0.8944, -0.4472, 0)),
        ("NONE", (0.7071, -0.7071, 0)),
    ],
)
def test_n6_normals_as_colour(transform, expected):
    mesh = bpy.data.meshes.new("Wall")
    mesh.from_pydata([(-1, -1, -2), (1, 1, -2), (1, 1, 2), (-1, -1, 2)], [], [(0, 1, 2, 3)])
    material = api.add_surface(mode="NORMALS", normal_transform=transform)
    shape_node("MESH", primitive={"mesh": mesh, "scale": (2, 1, 1), "material": material})
    camera = bpy.context.scene.camera
    camera.location, camera.rotation_euler = (0, -20, 0), degrees(x=90)
    close(at(render(), 0, 0)[:3] * 2 - 1, expected, 2e-3)
    material.scene_node.normal_space = "VIEW"
    x, y, z = expected
    close(at(render(), 0, 0)[:3] * 2 - 1, expected if transform == "NONE" else (x, z, -y), 2e-3)


def test_gpu_and_cpu_placement_agree_and_do_not_drift():
    node, material = sheet(ramp(), "SPHERE", wrap="MIRROR")
    layer, random = material.scene_node.layers[0], np.random.default_rng(4)
    for _ in range(5):
        layer.offset, layer.scale, layer.pivot = random.uniform(-2, 2, (3, 2))
        layer.rotation = random.uniform(-3, 3)
        api.apply_placement(node)
        api.apply_placement(node)
        on_cpu = render()
        api.reset_placement(node)
        close(on_cpu, render(), 1 / 256)
    assert bpy.data.materials.keys() == ["Surface"]


@pytest.mark.parametrize("wrap", ["REPEAT", "CLAMP", "MIRROR"])
def test_four_layers_look_the_same_in_cycles(wrap):
    noise = np.random.default_rng(1).uniform(0.3, 1, (3, 3, 4))
    node, material = sheet(ramp(), primitive={"color": (1, 0.8, 0.6, 1)}, wrap=wrap, **T2)
    api.add_layer(
        material,
        image_of(noise, alpha=True),
        blend="MULTIPLY",
        factor=0.7,
        wrap=wrap,
        pixelated=True,
        scale=(1.3, 1.3),
    )
    api.add_layer(
        material, blend="ADD", factor=0.2, repeats=(2, 3), color_a=(0, 0, 1), mapping="BOX"
    )
    api.add_layer(material, factor=0.3, repeats=(1, 2), offset=(-0.7, 0))
    node.scene_node.primitives[0].scale = (-1.5, 1, 1)
    agree_away_from_edges(render(), cycles())
    with pytest.raises(api.SceneNodeError, match="4 layers"):
        api.add_layer(material)


def test_keyed_placement_reaches_cycles():
    _, material = sheet(ramp())
    key(material.scene_node.layers[0], "rotation", {1: 0, 11: radians(90)})
    go_to(11)
    close(uv_read_at(render(), 0.9, 0.5), (0.5, 0.9), 2e-3)
    go_to(5)
    agree_away_from_edges(render(), cycles())
    api.add_layer(material)
    api.reorder_layer(material, 0, 1)
    assert [curve.data_path for curve in curves(material)] == ["scene_node.layers[1].rotation"]


def test_box_mapping_does_not_stretch():
    node, _ = sheet(shape="CUBE", mapping="BOX", repeats=(3, 3))
    before = render()
    node.scene_node.primitives[0].scale = (4, 1.5, 1)
    close(render(), before, 0.01)


@pytest.mark.parametrize(
    ("mode", "depth", "file_format"),
    [
        ("RGB", "8", "PNG"),
        ("RGBA", "16", "PNG"),
        ("BW", "8", "PNG"),
        ("BW", "16", "PNG"),
        ("RGB", "32", "OPEN_EXR"),
    ],
)
@pytest.mark.parametrize("packed", [False, True])
def test_files_of_every_kind_keep_their_grey(tmp_path, mode, depth, file_format, packed):
    settings = bpy.context.scene.render.image_settings
    settings.file_format, settings.color_mode, settings.color_depth = file_format, mode, depth
    path = tmp_path / f"grau é.{file_format[-3:].lower()}"
    image_of(np.full((4, 4, 4), (0.214, 0.214, 0.214, 1)), float_buffer=True).save_render(str(path))
    _, material = sheet(path)
    if packed:
        material.scene_node.layers[0].image.pack()
        path.unlink()
    close(at(render(), 0, 0), (0.214, 0.214, 0.214, 1), 4e-3)


def test_a_missing_image_is_magenta_and_a_bad_file_is_refused(tmp_path):
    image = bpy.data.images.new("Lost", 1, 1)
    image.source, image.filepath = "FILE", str(tmp_path / "gone.png")
    _, material = sheet(image)
    close(at(render(), 0, 0), (1, 0, 1, 1))
    (tmp_path / "notes.png").write_text("not a picture")
    for name in ("notes.png", "absent.png"):
        with pytest.raises(api.SceneNodeError, match=name):
            api.add_layer(material, tmp_path / name)
    assert len(material.scene_node.layers) == 1


@pytest.mark.parametrize("kind", ["generated", "generated float", "16-bit", "EXR"])
def test_a_cutout_makes_holes(kind, tmp_path):
    is_float = kind != "generated"
    half = 0.5 if is_float else 1  # Float pixels are premultiplied.
    image = image_of([[(0, 0, 0, 0), (half, 0, 0, 0.5)]], alpha=True, float_buffer=is_float)
    if "generated" not in kind:
        settings = bpy.context.scene.render.image_settings
        settings.file_format = "OPEN_EXR" if kind == "EXR" else "PNG"
        settings.color_depth = "16"
        image.save_render(str(path := tmp_path / ("a.exr" if kind == "EXR" else "a.png")))
        image = bpy.data.images.load(str(path))
    sheet(image, cutout=True, pixelated=True)
    bpy.context.scene.world.color = (0, 0, 1)
    picture = render()
    close([at(picture, x, 0) for x in (-0.5, 0.5)], [(0, 0, 1, 1), (0.5, 0, 0.5, 1)], 0.01)


@pytest.mark.parametrize("mirror", [1, -1])
def test_culling_hides_the_back(mirror):
    node, material = sheet(primitive={"scale": (mirror, 1, 1)})
    material.use_backface_culling = True
    assert render()[..., 0].max() > 0.5
    node.rotation_euler.x = radians(180)
    assert render()[..., 0].max() == 0


def test_vertex_colours_multiply():
    mesh = plain_cube(location=(9, 0, 0)).data
    mesh.color_attributes.new("Paint", "BYTE_COLOR", "POINT").data.foreach_set(
        "color", (1, 1, 0, 1) * 8
    )
    mesh.color_attributes.default_color_name = "Paint"
    material = api.add_surface(mode="UNLIT", use_vertex_colors=True, color=(1, 0.5, 1))
    shape_node("MESH", primitive={"mesh": mesh, "material": material})
    close([at(picture, 0, 0) for picture in (render(), cycles())], [(1, 0.5, 0, 1)] * 2, 2e-3)


def test_the_rest_of_the_tree_is_the_users():
    _, material = sheet()
    tree = material.node_tree
    shader = tree.nodes["Principled BSDF"]
    shader.inputs["Roughness"].default_value = 0.125
    invert = tree.nodes.new("ShaderNodeInvert")
    tree.links.new(tree.nodes["Surface Color"].outputs[0], invert.inputs["Color"])
    tree.links.new(invert.outputs[0], shader.inputs["Base Color"])
    api.add_layer(material, color_a=RED[:3], repeats=(1, 1))
    assert shader.inputs["Roughness"].default_value == 0.125
    close(at(cycles(), 0, 0), (0, 1, 1, 1), 2e-3)


def test_an_ordinary_materials_image_stays_under_a_new_layer():
    material = bpy.data.materials.new("Ordinary")
    material.use_nodes = True
    tree = material.node_tree
    uv, mapping, texture = map(
        tree.nodes.new, ("ShaderNodeTexCoord", "ShaderNodeMapping", "ShaderNodeTexImage")
    )
    texture.image = ramp()
    mapping.inputs["Rotation"].default_value.z, mapping.inputs["Scale"].default_value.x = 0.4, -2
    tree.links.new(uv.outputs["UV"], mapping.inputs[0])
    tree.links.new(mapping.outputs[0], texture.inputs[0])
    tree.links.new(texture.outputs[0], tree.nodes["Principled BSDF"].inputs["Base Color"])
    shape_node("PLANE", primitive={"material": material})
    material.scene_node.mode = "UNLIT"
    before = render()
    api.add_layer(material, factor=0)
    agree_away_from_edges(before, render())
    agree_away_from_edges(before, cycles())


def front_view(sample, name):
    api.adopt(sample(name))
    camera = bpy.context.scene.camera
    camera.location, camera.rotation_euler = (0, -20, 0), degrees(x=90)
    camera.data.ortho_scale = 3.4
    bpy.context.scene.render.resolution_percentage = 400
    return render()


def test_the_texture_transform_sample(sample):
    picture = front_view(sample, "TextureTransformTest")
    assert [hue(at(picture, x, 0.92)) for x in (-1.4, -0.3)] == ["G", "B"]
    on_the_arrows, on_clamped_edges = ((-1.25, -0.86), (-0.1, -0.45)), ((0.45, -1), (1.55, -0.1))
    assert max(at(picture, *point)[0] for point in on_the_arrows) < 0.1
    assert min(at(picture, *point)[0] for point in on_clamped_edges) > 0.3


def test_the_vertex_color_sample(sample):
    """The top row is multiplied by vertex colours, and is then the same as the bottom row."""
    picture = front_view(sample, "VertexColorTest")
    for x, expected in ((-0.55, "R"), (0, "G"), (0.55, "B")):
        column = int(200 + x * 400 / 3.4)
        patch = picture[222:255, column - 15 : column + 15].reshape(-1, 4)
        assert {hue(pixel) for pixel in patch if pixel[:3].max() > 0.3} == {expected}


def test_the_multi_uv_sample_has_its_logo_on_the_second_map(sample):
    picture = front_view(sample, "MultiUVTest")
    middle, rim = picture[170:230, 170:230, 1], picture[95:105, 100:300, 1]
    assert np.ptp(middle) > 0.3 > 10 * np.ptp(rim)
