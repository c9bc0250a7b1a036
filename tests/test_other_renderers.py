"""Cycles, EEVEE and exporters show what GLSL shows."""

import json
from itertools import product
from pathlib import Path

import bpy
import numpy as np
import pytest
from io_scene_fbx import parse_fbx
from support import (
    BLUE,
    GREEN,
    RED,
    WHITE,
    at,
    close,
    drive,
    go_to,
    hue,
    key,
    plain_cube,
    render,
    round_trip,
    shape_node,
    sunlight,
    top_camera,
    tumbling_box,
)

from bl_ext.user_default.scene_node import api
from bl_ext.user_default.scene_node.addon.read.appearance import read_appearance


@pytest.fixture(autouse=True)
def camera(empty_file):
    camera = top_camera(size=96)
    scene = bpy.context.scene
    scene.display.render_aa, scene.render.film_transparent = "OFF", True
    scene.cycles.filter_width = scene.render.filter_size = 0.01
    return camera


def agrees_with_glsl(engine="CYCLES", tolerance=0.02):
    """In all but the pixels that an edge may tip either way."""
    ours, theirs = render(), render(engine)
    is_covered = ours[..., 3] > 0
    assert is_covered.sum() > 300
    assert (np.abs(ours - theirs).max(axis=-1) > tolerance).sum() < 0.04 * is_covered.sum()


def exported(folder, **options):
    path = folder / "scene.gltf"
    bpy.ops.export_scene.gltf(filepath=str(path), export_format="GLTF_SEPARATE", **options)
    return json.loads(path.read_text())


@pytest.mark.tour
def test_unlit_takes_the_primitives_colour_and_alpha(tmp_path):
    surface = api.add_surface(mode="UNLIT", color=(0.8, 0.6, 1, 1))
    shape_node("SPHERE", primitive={"material": surface, "color": (1, 0.5, 0.25, 1)})
    shape_node("PLANE", primitive={"material": surface, "color": (0, 0, 1, 0.5)}, origin=(3, 0, 0))
    picture = render("CYCLES")
    close(at(picture, 0.3, 0.3), (0.8, 0.3, 0.25, 1), 1e-3)
    close(picture[40:56, 76:92].mean(axis=(0, 1)), (0, 0, 0.5, 0.5), 0.03)
    materials = exported(tmp_path)["materials"]
    assert all("KHR_materials_unlit" in material["extensions"] for material in materials)
    factors = [material["pbrMetallicRoughness"]["baseColorFactor"] for material in materials]
    close(factors, [(0.8, 0.3, 0.25, 1), (0, 0, 1, 0.5)])
    assert [material.get("alphaMode", "OPAQUE") for material in materials] == ["OPAQUE", "BLEND"]


def test_unlit_on_an_ordinary_material_follows_it_and_gives_it_back():
    material = bpy.data.materials.new("Paint")
    material.use_nodes = True
    nodes = material.node_tree.nodes
    before = nodes.keys()
    shape_node("SPHERE", primitive={"material": material})
    material.scene_node.mode = "UNLIT"
    nodes["Principled BSDF"].inputs["Base Color"].default_value = GREEN
    close(at(render("CYCLES"), 0.3, 0.3), GREEN, 1e-3)
    material.scene_node.mode = "LIT"
    assert nodes.keys() == before
    sunlight()
    assert hue(at(render("CYCLES"), 0.5, 0.5)) == "G"


@pytest.mark.parametrize("mode", ["LIT", "UNLIT"])
@pytest.mark.parametrize("kind", ["glb", "fbx", "obj"])
def test_a_surface_is_exported_with_its_colour_and_its_image(kind, mode, tmp_path):
    bpy.data.images.new("Picture", 2, 2).save(filepath=str(tmp_path / "picture.png"))
    plain, pictured = (api.add_surface(n, mode=mode, color=(0.8, 0.6, 1, 1)) for n in "AB")
    api.add_layer(pictured, tmp_path / "picture.png").scale = (2, 3)
    pictured.node_tree.nodes["Principled BSDF"].inputs["Roughness"].default_value = 0.25
    tints = {"": WHITE, " tinted": (1, 0.5, 0.25, 1), " faded": (1, 1, 1, 0.5)}
    for (suffix, color), material in product(tints.items(), (plain, pictured)):
        shape_node(name=material.name + suffix, primitive={"material": material, "color": color})
    imported = [obj for obj in round_trip(kind, tmp_path) if obj.type == "MESH"]
    assert len(imported) == 6
    for obj in imported:
        material, suffix = obj.data.materials[0], obj.name[1:].replace("_", " ")
        look, has_image = read_appearance(material), obj.name[0] == "B"
        assert len(look.layers) == (has_image and not (kind == "obj" and suffix))
        if look.layers:
            close(look.layers[0].matrix.diagonal(), (2, 3, 1))
        elif not has_image:
            close(look.color[:3], np.multiply((0.8, 0.6, 1), tints[suffix][:3]), 1e-4)
        if has_image and mode == "LIT":
            close(
                material.node_tree.nodes["Principled BSDF"].inputs["Roughness"].default_value,
                0.25,
                1e-3,
            )


def test_an_unlit_cutout_keeps_its_holes_through_edits():
    image = bpy.data.images.new("Half", 2, 1, alpha=True)
    image.pixels = (*RED, 1, 0, 0, 0)
    layer = api.add_layer(api.add_surface(mode="UNLIT"), image, cutout=True, pixelated=True)
    shape_node("PLANE", primitive={"material": layer.id_data, "scale": (3, 3, 1)})
    for layer.rotation in (0, 1):
        agrees_with_glsl()


def test_a_click_on_another_output_changes_no_render():
    surface = api.add_surface(mode="UNLIT", color=GREEN)
    shape_node("SPHERE", primitive={"material": surface})
    for name in ("Material Output", "For Export: OutputMaterial"):
        surface.node_tree.nodes[name].is_active_output = True
        close(at(render("CYCLES"), 0.3, 0.3), GREEN, 1e-3)


def test_a_node_put_after_a_lone_image_survives_edits():
    surface = api.add_surface()
    layer = api.add_layer(surface, bpy.data.images.new("Black", 2, 2))
    shape_node(primitive={"material": surface})
    tree = surface.node_tree
    base, invert = (
        tree.nodes["Principled BSDF"].inputs["Base Color"],
        tree.nodes.new("ShaderNodeInvert"),
    )
    invert.inputs["Color"].default_value = WHITE
    tree.links.new(base.links[0].from_socket, invert.inputs["Color"])
    tree.links.new(invert.outputs[0], base)
    layer.rotation = 1
    sunlight()
    assert at(render("CYCLES"), 0.3, 0.3)[0] > 0.5


def bodies(surface):
    node = api.add_node(rotation=(0.3, 0.2, 0.5), scale=(1.3, 0.8, 1), origin=(-1.5, 0, 0))
    api.add_primitive(node, "SPHERE", material=surface, scale=(2, 1, 0.5), rotation=(0, 0.4, 0))
    api.add_primitive(node, "CUBE", material=surface, scale=(-1, 0.5, 1), location=(0, 3, 0))
    shape_node("PLANE", primitive={"material": surface}, origin=(0, -3, 0), rotation=(2.8, 0, 0))
    cube = plain_cube(location=(2.5, 0, 0), rotation=(0.5, 0.5, 0))
    cube.scale.x = 0.7
    cube.data.materials.append(surface)


@pytest.mark.parametrize("space", ["WORLD", "VIEW"])
@pytest.mark.parametrize("transform", ["INVERSE_TRANSPOSE", "MODEL", "NONE"])
def test_normals_as_colour(transform, space, camera):
    camera.rotation_euler.z = 1
    surface = api.add_surface()
    bodies(surface)
    bpy.context.view_layer.update()
    settings = surface.scene_node
    settings.mode, settings.normal_transform, settings.normal_space = "NORMALS", transform, space
    agrees_with_glsl(tolerance=0.04)


def test_vertex_colours_are_white_where_a_shape_has_none():
    surface = api.add_surface(mode="UNLIT", use_vertex_colors=True, color=(0.5, 0.5, 1, 1))
    painted = plain_cube(location=(0, 9, 0)).data
    painted.color_attributes.new("Paint", "FLOAT_COLOR", "POINT").data.foreach_set("color", RED * 8)
    painted.color_attributes.default_color_name = "Paint"
    shape_node(primitive={"material": surface}, origin=(0, 2.5, 0))
    mixed = shape_node(primitive={"material": surface})
    api.add_primitive(mixed, "MESH", mesh=painted, material=surface, location=(2.5, 0, 0))
    agrees_with_glsl()
    close(at(render("CYCLES"), 2.5, 0), (0.5, 0, 0, 1), 1e-3)


def bricks(how):
    surface = api.add_surface(mode="UNLIT")
    api.add_layer(surface, mapping="BOX", repeats=(1, 1), scale=(1.5, 0.8), rotation=0.2)
    node = shape_node(primitive={"material": surface}, rotation=(0.9, 0, 0.6))
    part = node.scene_node.primitives[0]
    if how == "keys":
        key(part, "scale", {1: (0.5, 1, 1), 9: (2.5, 1.5, 0.7)})
    else:
        drive(part, "scale", 0, "(frame - 1) / 4")
    go_to(1)
    return node


@pytest.mark.parametrize("how", ["keys", "driver"])
def test_box_mapping_keeps_its_size_under_an_animated_scale(how):
    bricks(how)
    bpy.context.scene.frame_current = 9
    agrees_with_glsl(tolerance=0.5)


@pytest.mark.parametrize("through", ["primitive", "mesh"])
def test_a_surface_in_use_can_change_to_box_mapping(through):
    layer = api.add_layer(api.add_surface(mode="UNLIT"), repeats=(1, 1))
    if through == "mesh":
        cube = plain_cube(scale=(2, 3, 1))
        cube.data.materials.append(layer.id_data)
        api.adopt([cube])
    else:
        shape_node(primitive={"material": layer.id_data, "scale": (2, 3, 1)})
    bpy.context.view_layer.update()
    layer.mapping = "BOX"
    agrees_with_glsl(tolerance=0.5)


def test_a_write_to_a_box_mapped_mesh_keeps_its_look_and_its_maps():
    surface = api.add_surface(mode="UNLIT")
    api.add_layer(surface, bpy.data.images.new("Grid", 64, 64), mapping="BOX")
    bpy.data.images["Grid"].generated_type = "COLOR_GRID"
    node = shape_node(primitive={"material": surface, "scale": (2, 3, 1)})
    before = render()
    node.data.vertices[0].co.z -= 0.5
    node.data.update()
    close(render(), before, 0.01)
    assert api.is_mesh_node(node)
    assert node.data.uv_layers.keys() == ["For Export", "UVMap", "Box"]


def test_box_mapping_is_exported_with_its_placement(tmp_path):
    surface = api.add_surface()
    api.add_layer(surface, bpy.data.images.new("Brick", 2, 2), mapping="BOX", scale=(2, 3))
    node = shape_node(primitive={"material": surface})
    texture = exported(tmp_path)["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]
    assert node.data.uv_layers[texture["texCoord"]].name == "Box"
    assert texture["extensions"]["KHR_texture_transform"]["scale"] == [2, 3]


@pytest.mark.parametrize("kind", ["glb", "fbx", "obj"])
def test_each_image_is_exported_on_its_own_uv_map(kind, tmp_path):
    """One node has an image on the default map, a box-mapped one, and an applied placement."""

    def picture():
        top_camera(size=96)
        bpy.context.scene.display.render_aa = "OFF"
        bpy.context.scene.render.film_transparent = True
        for material in bpy.data.materials:
            material.scene_node.mode = "UNLIT"
        return render()

    image = bpy.data.images.new("Quarters", 64, 64)
    quarters = np.array([[RED, GREEN], [BLUE, WHITE]]).repeat(32, 0).repeat(32, 1)
    image.pixels = quarters.ravel().tolist()
    image.save(filepath=str(tmp_path / "quarters.png"))
    image = bpy.data.images.load(str(tmp_path / "quarters.png"))
    image.alpha_mode = "NONE"
    node = api.add_node()
    for x, fields in ((-2.5, {}), (0, {"mapping": "BOX"}), (2.5, {"rotation": 0.5})):
        surface = api.add_layer(api.add_surface(), image, **fields).id_data
        api.add_primitive(node, "PLANE", material=surface, location=(x, 0, 0), scale=(1, 3, 1))
    api.apply_placement(node, 2)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "scene.blend"))
    expected = picture()
    bpy.ops.wm.revert_mainfile()
    round_trip(kind, tmp_path)
    assert (np.abs(picture() - expected).max(axis=-1) > 0.3).mean() < 0.01


@pytest.mark.parametrize("color", [WHITE, RED])
def test_fbx_stores_a_placement_as_tiling_and_offset(color, tmp_path):
    def elements(element):
        yield element
        for child in element.elems:
            yield from elements(child)

    layer = api.add_layer(api.add_surface(), bpy.data.images.new("Brick", 2, 2), pivot=(0, 0))
    shape_node(primitive={"material": layer.id_data, "color": color})
    layer.scale, layer.offset = (2, 4), (0.25, 0.5)
    bpy.ops.export_scene.fbx(filepath=str(tmp_path / "scene.fbx"))
    root, _version = parse_fbx.parse(str(tmp_path / "scene.fbx"))
    (texture,) = (element for element in elements(root) if element.id == b"Texture")
    stored = {e.props[0]: e.props[4:6] for e in elements(texture) if e.id == b"P"}
    close([stored[b"Scaling"], stored[b"Translation"]], [(2, 4), (0.25, 0.5)])


def test_keyed_colour_and_placement_reach_gltf(tmp_path):
    surface = api.add_surface()
    layer = api.add_layer(surface, bpy.data.images.new("Picture", 2, 2))
    key(layer, "offset", {1: (0, 0), 5: (1, 0)})
    shape_node(primitive={"material": surface})
    key(shape_node().scene_node.primitives[0], "color", {1: RED, 5: BLUE})
    bpy.context.scene.frame_end = 5
    found = exported(tmp_path, export_animation_mode="SCENE", export_pointer_animation=True)
    targets = [channel["target"] for clip in found["animations"] for channel in clip["channels"]]
    pointers = [
        t["extensions"]["KHR_animation_pointer"]["pointer"] for t in targets if "extensions" in t
    ]
    assert {"baseColorFactor", "offset"} <= {pointer.rpartition("/")[2] for pointer in pointers}


@pytest.mark.skipif(
    Path("/qemu").exists() and bpy.app.version >= (4, 5),
    reason="EEVEE crashes in the emulator, with or without the add-on",
)
def test_eevee():
    """One picture of everything, since each of its shaders takes seconds to compile."""
    bricks("keys").location.y = -2
    box = tumbling_box()
    box.location.xy = -3, 2
    part = box.scene_node.primitives[0]
    part.material = api.add_surface(mode="UNLIT")
    key(part, "color", {1: RED, 9: BLUE})
    normals = api.add_surface(mode="NORMALS", normal_transform="MODEL", normal_space="VIEW")
    shape_node("SPHERE", primitive={"material": normals, "scale": (2, 1, 1)}, origin=(2, 2, 0))
    go_to(9)
    agrees_with_glsl("EEVEE", 0.5)
