"""The list of primitives, and the real mesh that follows it."""

import bpy
import numpy as np
import pytest
from support import (
    BLUE,
    RED,
    at,
    centre,
    close,
    curves,
    degrees,
    evaluated,
    faces_outward,
    go_to,
    hue,
    key,
    plain_cube,
    render,
    reopen,
    same_points,
    select,
    shape_node,
    sunlight,
    top_camera,
    tumbling_box,
    vertices,
)

from bl_ext.user_default.scene_node import api
from bl_ext.user_default.scene_node.addon.core import shapes
from bl_ext.user_default.scene_node.addon.derive.animation import keys
from bl_ext.user_default.scene_node.addon.derive.mesh import assemble


def names(node):
    return node.scene_node.primitives.keys()


@pytest.mark.parametrize("shape", shapes.BUILDERS)
def test_each_shape_gives_a_valid_mesh_with_our_normals(shape):
    node = shape_node(shape, primitive={"bevel": 0.3})
    mesh = evaluated(node).data
    built = shapes.build(shape, node.scene_node.primitives[0].parameters)
    close(vertices(node), built.positions)
    close([normal.vector for normal in mesh.corner_normals], built.normals, 0.06)
    close([uv.vector for uv in mesh.uv_layers["UVMap"].uv], built.uvs)
    assert not node.data.validate()


def test_nothing_is_rebuilt_while_nothing_changes(monkeypatch, tmp_path):
    box = tumbling_box()
    material = api.add_surface()
    key(api.add_layer(material), "rotation", {1: 0, 9: 1})
    key(api.add_primitive(box, "CONE", material=material), "scale", {1: (1, 1, 1), 9: (1, 1, 2)})
    go_to(1)
    writes = []
    monkeypatch.setattr(assemble, "assemble", lambda *_: writes.append("mesh"))
    monkeypatch.setattr(keys, "write_samples", lambda *_: writes.append("curves"))
    for frame in (3, 20, 1):
        go_to(frame)
        box.location.x += 1
        api.world_matrix(box)
    reopen(tmp_path / "scene.blend")
    go_to(5)
    assert writes == []


def test_editing_leaves_no_litter():
    node = shape_node()
    for step in range(5):
        node.scene_node.primitives[0].color = (step / 5, 0, 0, 1)
    assert (len(bpy.data.meshes), len(bpy.data.materials)) == (1, 1)


def test_cycles_shows_the_colours():
    node = shape_node(primitive={"color": RED, "location": (-2, 0, 0)})
    api.add_primitive(node, "SPHERE", color=BLUE[:3], location=(2, 0, 0))
    top_camera()
    sunlight()
    picture = render("CYCLES")
    assert [hue(at(picture, x, 0)) for x in (-2, 0, 2)] == ["R", "", "B"]


def test_a_colour_multiplies_a_material_and_follows_it():
    material = bpy.data.materials.new("Paint")
    material.use_nodes = True
    base = material.node_tree.nodes["Principled BSDF"].inputs["Base Color"]
    node = shape_node(primitive={"material": material, "color": (0.5, 1, 0, 1)})
    for value in (0.8, 0.4):
        base.default_value = (value, value, value, 1)
        shown = evaluated(node).data.materials[0].node_tree.nodes["Principled BSDF"]
        close(shown.inputs["Base Color"].default_value, (value / 2, value, 0, 1))


def decorated_mesh():
    source = plain_cube()
    mesh = source.data
    mesh.materials.append(bpy.data.materials.new("First"))
    mesh.materials.append(bpy.data.materials.new("Second"))
    mesh.polygons[5].material_index = 1
    mesh.uv_layers.new(name="Decal")
    mesh.color_attributes.new("Dirt", "FLOAT_COLOR", "POINT").data[0].color = RED
    source.vertex_groups.new(name="Top").add([1], 0.5, "REPLACE")
    mesh.shade_smooth()
    mesh.normals_split_custom_set_from_vertices(
        [(v.co + v.co.project((0, 0, 3))).normalized() for v in mesh.vertices]
    )
    bpy.data.objects.remove(source)
    return mesh


@pytest.mark.parametrize("with_a_shape", [False, True])
@pytest.mark.tour
def test_a_users_mesh_keeps_everything_and_is_not_altered(with_a_shape):
    mesh = decorated_mesh()
    before = [vertex.co[:] for vertex in mesh.vertices]
    node = shape_node("MESH", primitive={"mesh": mesh, "scale": (-2, 1, 1)})
    if with_a_shape:
        api.add_primitive(node, "SPHERE", location=(0, 0, 5))
    made = evaluated(node).data
    assert [vertex.co[:] for vertex in mesh.vertices] == before
    close(vertices(node)[:8], np.multiply(before, (-2, 1, 1)))
    assert made.materials[made.polygons[5].material_index].name == "Second"
    assert made.uv_layers.keys() == ["UVMap", "Decal"]
    close(made.color_attributes["Dirt"].data[0].color, RED)
    assert node.vertex_groups["Top"].weight(1) == 0.5
    corner = next(loop.index for loop in made.loops if loop.vertex_index == 7)
    close(made.corner_normals[corner].vector, np.divide((-0.5, 1, 2), 5.25**0.5), 1e-3)


def test_a_node_follows_its_mesh():
    mesh = plain_cube().data
    node = shape_node("MESH", primitive={"mesh": mesh})
    for height, step in (
        (4, bpy.context.view_layer.update),
        (6, lambda: bpy.context.scene.frame_set(2)),
    ):
        bpy.context.view_layer.update()
        mesh.vertices[7].co.z = height
        mesh.update()
        step()
        close(vertices(node)[:, 2].max(), height)


def test_size_is_in_scene_units():
    primitive = shape_node("TORUS", primitive={"size": (5, 5, 1)}).scene_node.primitives[0]
    close(primitive.scale, (2, 2, 2))
    close(primitive.size, (5, 5, 1))


@pytest.mark.tour
def test_keys_stay_with_their_primitive():
    node = api.add_node()
    for shape in ("CUBE", "SPHERE", "CONE"):
        api.add_primitive(node, shape)
    key(node.scene_node.primitives["Cone"], "scale", {1: (1, 1, 1), 9: (1, 1, 3)})
    key(node.scene_node.primitives["Cube"], "color", {1: RED})
    api.reorder_primitive(node, "Cone", 1)
    api.remove_primitive(node, "Cube")
    api.duplicate_primitive(node, "Cone")
    assert names(node) == ["Cone", "Sphere", "Cone.001"]
    assert {curve.data_path[21:] for curve in curves(node)} == {"[0].scale", "[2].scale"}


@pytest.mark.parametrize(("scale", "shape"), [((2, 2, 2), "CUBE"), ((2, 1, 1), "MESH")])
def test_a_moved_primitive_stays_where_it_is(scale, shape):
    source = shape_node(rotation=degrees(z=30), primitive={"pivot": (1, 0, 0), "color": RED})
    target = api.add_node(origin=(1, 2, 3), pivot=(0, 1, 0), scale=scale)
    before = vertices(source)
    moved = api.move_primitive(source, 0, target)
    assert (moved.shape, moved.color[:], names(source)) == (shape, RED, [])
    same_points(vertices(target), before)


def test_an_empty_node_that_gains_a_shape_keeps_its_place_in_the_scene():
    parent = shape_node(pivot=(1, 0, 0))
    empty = api.add_node("Elbow", parent=parent, origin=(0, 0, 3), empty=True)
    child = shape_node(parent=empty, origin=(2, 0, 0))
    key(empty, "rotation_euler", {1: degrees(z=90)})
    empty.constraints.new("LIMIT_SCALE")
    empty["note"] = "kept"
    select(empty)
    bpy.ops.scene_node.add_primitive(shape="SPHERE")
    elbow = bpy.context.object
    assert (elbow.name, elbow.type, elbow["note"], child.parent) == ("Elbow", "MESH", "kept", elbow)
    assert (len(elbow.constraints), len(curves(elbow)), elbow.select_get()) == (1, 3, True)
    close(centre(elbow), (0, 0, 3))
    close(centre(child), (0, 2, 3))


def test_add_makes_a_child_of_the_selected_node_or_a_root():
    bpy.context.scene.cursor.location = (1, 2, 0)
    bpy.ops.scene_node.add_node(shape="CUBE")
    root = bpy.context.object
    bpy.ops.scene_node.add_node(shape="SPHERE")
    assert bpy.context.object.parent == root
    close(centre(bpy.context.object), (1, 2, 2))
    select()
    bpy.ops.scene_node.add_node(shape="EMPTY")
    assert (bpy.context.object.type, bpy.context.object.parent) == ("EMPTY", None)


@pytest.mark.parametrize(
    ("shape", "fields", "message"),
    [
        ("TEAPOT", {}, "shape needs one of CUBE, SPHERE"),
        ("CUBE", {"colour": RED}, "no field 'colour'"),
        ("CUBE", {"scale": (1, 1, float("inf"))}, "scale needs 3 finite numbers"),
        ("SPHERE", {"segments": 10**6}, "segments needs a whole number from 3 to 512"),
        ("SPHERE", {"segments": 8.5}, "segments needs a whole number"),
        ("CUBE", {"material": "Steel"}, "material needs a Material"),
        ("MESH", {}, "needs one"),
    ],
)
def test_a_bad_primitive_is_refused_whole(shape, fields, message):
    node = api.add_node()
    with pytest.raises(api.SceneNodeError, match=message):
        api.add_primitive(node, shape, **fields)
    assert names(node) == []


def test_a_new_colour_changes_no_other_node():
    node, twin = (shape_node(primitive={"color": (1, 0, 0, 1)}) for _ in range(2))
    part = node.scene_node.primitives[0]
    for color in ((0, 1, 0, 1), (0, 0, 1, 1), (0, 1, 1, 0.5), (1, 1, 0, 0.25)):
        part.color = color
        inputs = evaluated(node).data.materials[0].node_tree.nodes["Principled BSDF"].inputs
        close((*inputs["Base Color"].default_value[:3], inputs["Alpha"].default_value), color)
    close(twin.data.materials[0].diffuse_color, (1, 0, 0, 1))
    assert sorted(bpy.data.materials.keys()) == ["Color #FF0000", "Color #FFFF00"]


def test_a_scale_that_passes_through_zero_keeps_its_faces_out():
    node = shape_node(primitive={"rotation": (0.3, 0.5, 0.7)})
    for scale in (2, 0, -1, -2, 0, 3):
        node.scene_node.primitives[0].scale.x = scale
        assert not scale or faces_outward(node)


def test_a_new_colour_does_not_trust_another_blenders_socket_numbers(tmp_path):
    node = shape_node(primitive={"color": (1, 0, 0, 0.5)})
    stamp = evaluated(node).original.data.materials[0].scene_node_tint
    stamp.blender, stamp.places[-1].name = (
        "other",
        'nodes["Principled BSDF"].inputs[1].default_value',
    )
    bpy.data.libraries.write(str(tmp_path / "old.blend"), {bpy.context.scene})
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "old.blend"))
    node = bpy.data.objects["Node"]
    node.scene_node.primitives[0].color[3] = 0.25
    inputs = node.data.materials[0].node_tree.nodes["Principled BSDF"].inputs
    assert (inputs["Alpha"].default_value, inputs["Metallic"].default_value) == (0.25, 0)
