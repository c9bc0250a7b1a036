"""Exports, Make Real, and files opened where the add-on is missing."""

import bpy
import numpy as np
import pytest
from bpy_extras.io_utils import ExportHelper
from support import (
    BLUE,
    RED,
    all_vertices,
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
    push_down,
    render,
    round_trip,
    same_points,
    shape_node,
    sunlight,
    top_camera,
    tumbling_box,
    vertices,
    without_add_on,
)

from bl_ext.user_default.scene_node import api

ONE_CLIP = {"export_animation_mode": "SCENE", "export_anim_scene_split_object": False}


def piston():
    node = shape_node(name="Piston", primitive={"pivot": (0, 0, -1)})
    key(node.scene_node.primitives[0], "scale", {1: (1, 1, 1)})
    go_to(1)
    key(node.scene_node.primitives[0], "scale", {11: (1, 1, 3)})
    shape_node(name="Child", parent=node, origin=(4, 0, 0))
    bpy.context.scene.frame_end = 11
    return node


@pytest.mark.parametrize("kind", ["glb", "fbx", "obj", "stl"])
def test_e1_p8_shapes_arrive_unstretched_and_facing_out(kind, tmp_path):
    parent = shape_node(primitive={"scale": (-2, 1, 1)})
    shape_node(name="Child", parent=parent, origin=(0, 5, 0), rotation=degrees(z=45))
    before = all_vertices()
    objects = round_trip(kind, tmp_path)
    same_points(all_vertices(), before, 1e-4)
    assert kind == "stl" or faces_outward(objects["Node"])


@pytest.mark.parametrize("kind", ["glb", "fbx"])
@pytest.mark.tour
def test_e2_the_hinge_arrives(kind, tmp_path):
    shape_node(pivot=(1, 0, 0), rotation=degrees(z=90))
    node = round_trip(kind, tmp_path)["Node"]
    close((centre(node), evaluated(node).matrix_world.translation), ((1, -1, 0), (1, 0, 0)), 1e-4)


def test_e3_a_farm_without_the_add_on(tmp_path):
    tumbling_box()
    piston()
    frames = range(1, 42)
    expected = [all_vertices(frame) for frame in frames]
    close(without_add_on(tmp_path, "points", frames), expected)


@pytest.mark.parametrize("is_posed", [False, True])
@pytest.mark.parametrize("kind", ["glb", "fbx"])
def test_e4_a_stretching_part_stretches(kind, is_posed, tmp_path):
    node = piston()
    if is_posed:
        go_to(4)
        node.scene_node.primitives[0].scale.z = 7
        close(vertices(node)[:, 2].max(), 13, 1e-4)
    objects = round_trip(kind, tmp_path)
    for frame, top in ((1, 1), (6, 3), (11, 5)):
        go_to(frame)
        close([vertices(objects[name])[:, 2].max() for name in ("Piston", "Child")], (top, 1), 1e-3)


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("glb", ONE_CLIP),
        ("fbx", {"bake_anim_use_nla_strips": False, "bake_anim_use_all_actions": False}),
    ],
)
def test_a_pistons_aim_is_exported_with_the_manuals_settings(kind, options, tmp_path):
    boom = api.add_node("Boom", origin=(0, 0, 3))
    api.make_piston(shape_node(), shape_node(parent=boom, origin=(4, 0, 0)))
    key(boom, "rotation_euler", {1: (0, 0, 0), 9: (0, -0.8, 0)})
    bpy.context.scene.frame_end = 9
    expected = all_vertices(9)
    go_to(1)
    round_trip(kind, tmp_path, **options)
    same_points(all_vertices(9 + (kind == "fbx")), expected, 1e-3)  # Its importer starts at 1.


@pytest.mark.parametrize("is_made_real", [False, True])
def test_a_scripts_own_exporter_can_edit_nodes_first(is_made_real, tmp_path):
    class TEST_OT_export(bpy.types.Operator, ExportHelper):
        bl_idname, bl_label = "test.export", "Export"

        def execute(self, _context):
            node.scene_node.primitives[0].scale.z = 3
            if is_made_real:
                api.make_real(node)
            return bpy.ops.wm.stl_export(filepath=self.filepath)

    node, path = shape_node(), str(tmp_path / "scene.stl")
    bpy.utils.register_class(TEST_OT_export)
    bpy.ops.test.export(filepath=path)
    bpy.utils.unregister_class(TEST_OT_export)
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.stl_import(filepath=path)
    close(all_vertices().max(axis=0), (1, 1, 3))


@pytest.mark.tour
def test_e5_parts_arrive_in_step(tmp_path):
    crate = tumbling_box()
    lid = shape_node(
        parent=crate, origin=(0, 0, 1.1), pivot=(0, 1, 0), primitive={"scale": (1, 1, 0.1)}
    )
    key(lid, "rotation_euler", {5: (0, 0, 0), 35: degrees(x=-100)})
    bpy.context.scene.frame_end = 41
    frames = np.arange(1, 41, 1.5)
    expected = [all_vertices(frame) for frame in frames]
    round_trip("glb", tmp_path, **ONE_CLIP)
    for frame, points in zip(frames, expected, strict=True):
        same_points(all_vertices(frame), points, 0.02)


@pytest.mark.parametrize("as_strip", [False, True])
@pytest.mark.tour
def test_the_real_mesh_follows_keyed_primitives(as_strip):
    node = shape_node(pivot=(1, 0, 0), pivot_rotation=(0.3, 0, 0))
    wing = api.add_primitive(node, "CUBE", pivot=(1, 1, 0), order="SRT")
    key(wing, "rotation", {1: (0, 0, 0), 21: (1, 4, 0)})
    key(wing, "scale", {1: (0, 0, 0), 11: (1, 2, 3)})
    if as_strip:
        push_down(node, 4, scale=0.5)
    corners = vertices(shape_node(name="Reference"))
    for frame in (1, 5, 8.4, 21):
        go_to(frame)
        expected = [api.world_point(node, corner, primitive=1) for corner in corners]
        close(vertices(node)[8:], expected, 5e-3)


@pytest.mark.tour
def test_a_primitive_can_be_keyed_by_its_name():
    node = shape_node()
    for frame in (1, 3):
        node.scene_node.primitives[0].scale.z = frame
        node.keyframe_insert('scene_node.primitives["Cube"].scale', frame=frame)
    close([all_vertices(frame)[:, 2].max() for frame in (1, 3, 2)], (1, 3, 2))


def test_a_keyed_primitive_can_be_posed_before_it_is_keyed_again():
    node = piston()
    go_to(11)
    node.scene_node.primitives[0].scale.z = 5
    close(vertices(node)[:, 2].max(), 9)
    posed = node.data
    node.scene_node.primitives[0].scale.z = 6
    close(vertices(node)[:, 2].max(), 11)
    assert node.data == posed
    go_to(1)
    close(vertices(node)[:, 2].max(), 1)
    assert len(bpy.data.actions) == 2


def test_keyed_and_driven_primitives_reach_cycles():
    node = shape_node()
    key(node.scene_node.primitives[0], "color", {1: RED, 2: BLUE})
    node.driver_add("scene_node.primitives[0].location", 0).driver.expression = "frame * 4 - 6"
    top_camera()
    sunlight()
    for frame, expected in ((1, ["R", ""]), (2, ["", "B"])):
        bpy.context.scene.frame_current = frame
        picture = render("CYCLES")
        assert [hue(at(picture, x, 0)) for x in (-2, 2)] == expected


def test_motion_blur_sees_a_keyed_primitive():
    key(shape_node().scene_node.primitives[0], "location", {0: (-3, 0, 0), 2: (3, 0, 0)}, "LINEAR")
    top_camera()
    settings = bpy.context.scene.render
    settings.use_motion_blur = settings.film_transparent = True
    alpha = render("CYCLES")[..., 3]
    assert at(alpha, 0, 0) == 1
    assert 0.1 < alpha[26:38, 41:43].mean() < 0.6


@pytest.mark.tour
def test_p6_make_real_keeps_shear_motion_and_looks_and_leaves_no_trace():
    box, stretched = tumbling_box(), shape_node(scale=(2, 1, 1), origin=(0, 3, 0))
    child = shape_node(name="Sheared", parent=stretched, rotation=degrees(z=45), origin=(0, 0, 2))
    surface = api.add_surface()
    api.add_layer(surface, mapping="BOX")
    api.add_primitive(
        box, "CONE", material=surface, color=RED, order="SRT", location=(0, 0, 1), segments=5
    )
    key(api.add_primitive(child, "CUBE", pivot=(1, 0, 0)), "scale", {1: (1, 1, 1), 20: (2, 1, 3)})
    frames = (1, 7.5, 30)
    expected = [all_vertices(frame) for frame in frames]
    real = api.make_real([box, stretched, child])
    assert [obj.type for obj in real] == ["EMPTY"] * 3 + ["MESH"] * 5
    for frame, points in zip(frames, expected, strict=True):
        same_points(all_vertices(frame), points, 5e-3 if frame % 1 else 1e-4)
    matrix = evaluated(bpy.data.objects["Sheared"]).matrix_world
    close(np.degrees(matrix.col[0].angle(matrix.col[1])), 126.87, 0.01)
    used = {
        *real,
        *(obj.data for obj in real[3:]),
        *(m for obj in real[3:] for m in obj.data.materials),
    }
    assert not any(block.is_property_set("scene_node") for block in used)
    assert not any(api.is_node(obj) for obj in bpy.data.objects)


def test_a_mesh_and_a_material_that_come_back_into_use_show_the_current_frame():
    node = piston()
    part = node.scene_node.primitives[0]
    key(part, "color", {1: RED, 11: BLUE})
    go_to(11)
    node.data.use_fake_user = True
    first_green = curves(node, "scene_node.primitives[0].color")[1].keyframe_points[0]
    first_green.co.y = 1
    go_to(1)
    first_green.co.y = 0
    close(vertices(node)[:, 2].max(), 1)
    close(evaluated(node).data.materials[0].diffuse_color, RED)
