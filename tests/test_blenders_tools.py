"""Whatever Blender's own tools do to a node, no rebuild throws it away."""

from contextlib import contextmanager

import bpy
import numpy as np
import pytest
from support import (
    BLUE,
    RED,
    centre,
    close,
    curves,
    drive,
    evaluated,
    go_to,
    key,
    plain_cube,
    plain_object,
    reopen,
    run_without_add_on,
    same_points,
    select,
    shape_node,
    vertices,
)

from bl_ext.user_default.scene_node import api


@pytest.fixture
def node():
    pose = {"origin": (1, 2, 0), "pivot": (0, 0, -1), "rotation": (0, 0, 0.5), "scale": (2, 2, 2)}
    node = shape_node(pivot_rotation=(0.2, 0, 0), primitive={"color": RED}, **pose)
    api.add_primitive(node, "SPHERE", location=(0, 0, 2), segments=8, rings=4)
    select(node)
    return node


def shapes(node):
    assert not api.is_mesh_node(node)
    return [primitive.shape for primitive in node.scene_node.primitives]


def rebuild(node):
    api.set_pivot(node, np.add(node.scene_node.pivot, (0.5, 0, 0)))


@pytest.mark.parametrize(
    ("operator", "options"),
    [
        ("transform_apply", {}),
        ("transform_apply", {"location": False, "scale": False}),
        ("transform_apply", {"location": False, "rotation": False}),
        ("origin_set", {"type": "ORIGIN_CURSOR"}),
        ("transforms_to_deltas", {"mode": "ALL"}),
    ],
)
@pytest.mark.tour
def test_transform_operators_keep_the_primitives_and_the_children(node, operator, options):
    child = shape_node("CONE", parent=node, origin=(3, 0, 0))
    before = vertices(node), vertices(child)
    getattr(bpy.ops.object, operator)(**options)
    if operator == "origin_set":
        close(api.pivot_point(node), (0, 0, 0))
    rebuild(node)
    assert shapes(node) == ["CUBE", "SPHERE"]
    same_points(vertices(node), before[0], 1e-4)
    close(vertices(child), before[1], 1e-4)


KEYS = {
    "location": {1: (0, 0, 0), 9: (1, 2, 0)},
    "rotation": {1: (0.2, 0, 0), 9: (0.2, 4, 0)},
    "scale": {1: (0, 0, 0), 9: (1, -2, 3)},
    "pivot": {1: (0, 0, 0), 9: (1, 0, 0)},
}


@contextmanager
def motion_kept(node):
    def motion():
        return [(go_to(frame), vertices(node))[1] for frame in (1, 2.5, 7, 9, 4)]

    before = motion()
    yield
    vertices(node)
    rebuild(node)
    for found, expected in zip(motion(), before, strict=True):
        same_points(found, expected, 0.01)


@pytest.mark.parametrize("name", KEYS)
@pytest.mark.parametrize(
    "operate",
    [
        lambda: bpy.ops.object.transform_apply(),
        lambda: bpy.ops.object.origin_set(type="ORIGIN_CURSOR"),
        lambda: bpy.ops.object.transforms_to_deltas(mode="ALL"),
    ],
    ids=["apply", "origin", "deltas"],
)
def test_transform_operators_keep_the_motion_of_keyed_primitives(node, operate, name):
    key(node.scene_node.primitives[0], name, KEYS[name])
    node.rotation_euler.x = 0.4
    with motion_kept(node):
        operate()
    assert (len(node.scene_node.primitives), len(curves(node))) == (2, 3)


@pytest.mark.parametrize("scale", [(2, 2, 2), (1, 2, 3), (1, -1, 1)])
def test_applying_a_scale_keeps_the_keys_as_they_were_made(scale):
    node = shape_node(scale=scale)
    for name in ("location", "scale"):
        key(node.scene_node.primitives[0], name, KEYS[name])
    select(node)
    with motion_kept(node):
        bpy.ops.object.transform_apply()
    assert (api.is_mesh_node(node), node.scale[:]) == (True, (1, 1, 1))
    assert [len(curve.keyframe_points) for curve in curves(node)] == [2] * 6


def test_keys_that_are_very_close_reach_the_real_mesh():
    node = shape_node()
    frames = np.arange(1, 3, 1 / 64)
    key(node.scene_node.primitives[0], "location", {f: (10 * f, 0, 0) for f in frames}, "LINEAR")
    go_to(2)
    close(centre(node), (20, 0, 0), 1e-3)


@pytest.mark.parametrize("how", ["shear", "driver"])
def test_motion_that_no_keys_can_hold_is_kept_as_a_mesh(how):
    node = shape_node(scale=(1, 2, 3))
    if how == "shear":
        key(node.scene_node.primitives[0], "rotation", KEYS["rotation"])
    else:
        drive(node.scene_node.primitives[0], "location", 1, "frame / 4")
    select(node)
    with motion_kept(node):
        bpy.ops.object.transform_apply()
    assert api.is_mesh_node(node)


def test_shade_flat_reaches_every_user_of_the_mesh(node):
    twin = node.copy()
    bpy.context.scene.collection.objects.link(twin)
    select(node)
    bpy.ops.object.shade_flat()
    for each in (node, twin):
        assert not evaluated(each).data.polygons[-1].use_smooth
        rebuild(each)
        assert not evaluated(each).data.polygons[-1].use_smooth
        assert shapes(each) == ["CUBE", "SPHERE"]


@pytest.mark.parametrize("shape", ["CUBE", "CYLINDER", "CONE"])
def test_shade_smooth_and_flat_give_what_they_give_any_mesh(shape):
    node = shape_node(shape)
    node.modifiers.new("Subdivision", "SUBSURF").show_viewport = False
    plain = plain_object("Plain", bpy.data.meshes.new("Plain"))
    faces = [face.vertices[:] for face in evaluated(node).data.polygons]
    plain.data.from_pydata(vertices(node).tolist(), [], faces)
    select(plain, node)
    for shade in (bpy.ops.object.shade_smooth, bpy.ops.object.shade_flat):
        shade()
        rebuild(node)
        close(*([n.vector for n in evaluated(o).data.corner_normals] for o in (node, plain)), 0.01)
        assert shapes(node) == [shape]
    node.modifiers[0].show_viewport = True
    node.scene_node.primitives[0].smooth = True
    bpy.ops.object.shade_smooth()
    assert all(face.use_smooth for face in evaluated(node).data.polygons)


def test_set_origin_on_one_of_two_equal_nodes():
    node, twin = shape_node(origin=(3, 0, 0)), shape_node(origin=(0, 5, 0))
    select(node)
    before = vertices(node), vertices(twin)
    bpy.ops.object.origin_set(type="ORIGIN_CURSOR")
    close((vertices(node), vertices(twin)), before)
    close((api.pivot_point(node), api.pivot_point(twin)), ((0, 0, 0), (0, 5, 0)))


@pytest.mark.tour
def test_assigning_or_editing_a_material_is_kept(node):
    steel = bpy.data.materials.new("Steel")
    node.active_material = steel
    white = node.data.materials[1]
    white.node_tree.nodes["Principled BSDF"].inputs["Metallic"].default_value = 1
    bpy.context.view_layer.update()
    rebuild(node)
    assert [primitive.material for primitive in node.scene_node.primitives] == [steel, white]
    assert node.data.materials[:] == [steel, white]


def test_a_script_gives_a_node_its_material_by_appending_it():
    node, steel = shape_node(), bpy.data.materials.new("Steel")
    bpy.context.view_layer.update()
    node.data.materials.append(steel)
    rebuild(node)
    assert (shapes(node), node.data.materials[:]) == (["CUBE"], [steel])


@pytest.mark.parametrize("write", ["join", "script", "uv", "weights", "modifier", "edit mode"])
def test_any_other_write_makes_a_mesh_node_and_one_button_goes_back(node, write):
    mesh, generated = node.data, vertices(node)
    if write == "join":
        select(plain_cube(location=(9, 0, 0)), node)
        bpy.ops.object.join()
    elif write == "script":
        node.data.vertices[0].co.x = 7
    elif write == "uv":
        node.data.uv_layers[0].uv[0].vector = (5, 5)
    elif write == "weights":
        node.vertex_groups.new(name="Soft").add([2], 0.5, "REPLACE")
    elif write == "modifier":
        bpy.ops.object.modifier_apply(modifier=node.modifiers.new("Array", "ARRAY").name)
    else:
        bpy.ops.object.mode_set(mode="EDIT")
        bpy.ops.mesh.primitive_cone_add()
        bpy.ops.object.mode_set(mode="OBJECT")
    before, uv = vertices(node), node.data.uv_layers[0].uv[0].vector[:]
    rebuild(node)
    assert api.is_mesh_node(node)
    assert (node.data, mesh.uv_layers[0].uv[0].vector[:]) == (mesh, uv)
    close(vertices(node), before, 1e-4)
    close(node.data.materials[0].diffuse_color, RED)
    assert write != "weights" or node.vertex_groups["Soft"].weight(2) == 0.5
    bpy.ops.scene_node.use_primitives()
    assert shapes(node) == ["CUBE", "SPHERE"]
    close(vertices(node), generated, 1e-4)
    assert (len(mesh.vertices), mesh.use_fake_user) == (len(before), True)


@pytest.mark.parametrize(
    "setting",
    [
        "uv_layers[0].uv[0].vector[0]",
        "edges[0].use_seam",
        'materials[0].node_tree.nodes["Principled BSDF"].inputs[2].default_value',
    ],
)
def test_an_edit_made_without_the_add_on_is_kept_by_another_blender(node, setting, tmp_path):
    path = str(tmp_path / "edited.blend")
    bpy.context.view_layer.update()
    node.data.materials[0].scene_node_tint.blender = "other"
    bpy.ops.wm.save_as_mainfile(filepath=path)
    script = f"import bpy; bpy.data.objects['Node'].data.{setting} = 1; bpy.ops.wm.save_mainfile()"
    run_without_add_on(path, script)
    bpy.ops.wm.open_mainfile(filepath=path)
    node = bpy.data.objects["Node"]
    node.scene_node.primitives[0].color = BLUE
    rebuild(node)
    assert node.data.path_resolve(setting) == 1


@pytest.mark.parametrize("saved_midway", [False, True])
def test_editing_one_of_several_primitives_leaves_the_others_alone(node, saved_midway, tmp_path):
    before = vertices(node)
    edited = api.start_editing(node, 0)
    assert (edited.mode, edited.parent) == ("EDIT", node)
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.transform.translate(value=(0, 0, 5))
    if saved_midway:
        reopen(tmp_path / "scene.blend")
    bpy.ops.object.mode_set(mode="OBJECT")
    edited = bpy.context.object
    close(vertices(edited), before[:8] + (0, 0, 5), 1e-4)
    close(vertices(edited.parent), before[8:], 1e-4)
    assert shapes(edited.parent) == ["SPHERE"]


def test_a_node_is_a_rigid_body():
    node = shape_node(origin=(0, 0, 10))
    child = shape_node(parent=node, origin=(3, 0, 0))
    select(node)
    bpy.ops.rigidbody.object_add()
    for frame in range(1, 25):
        go_to(frame)
    assert centre(node)[2] < 7
    close(api.world_point(child, (0, 0, 0)), centre(node) + (3, 0, 0), 1e-4)
