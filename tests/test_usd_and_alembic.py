"""The exporters that only the official builds have."""

import re
import time
from pathlib import Path
from threading import Thread

import bpy
import numpy as np
import pytest
from support import (
    RED,
    WHITE,
    all_vertices,
    close,
    curves,
    go_to,
    key,
    round_trip,
    same_points,
    shape_node,
    tumbling_box,
)

from bl_ext.user_default.scene_node import api
from bl_ext.user_default.scene_node.addon.read.appearance import read_appearance

official = pytest.mark.skipif(not bpy.app.build_options.usd, reason="Built without USD and Alembic")
ANIMATED = {"usda": {"export_animation": True}, "abc": {"as_background_job": False}}


def open_robot_arm():
    path = Path(api.__file__).parents[1] / "examples" / "robot_arm.blend"
    bpy.ops.wm.open_mainfile(filepath=str(path))


def colors():
    shown = (obj for obj in bpy.context.scene.objects if obj.type == "MESH")
    return [read_appearance(material).color for obj in shown for material in obj.data.materials]


def preview_inputs(folder):
    """What any reader of the file's preview surface sees."""
    bpy.ops.wm.usd_export(filepath=str(folder / "scene.usda"))
    found = re.findall(r"inputs:(\w+) = (.+)", (folder / "scene.usda").read_text(encoding="utf-8"))
    return {name: re.findall(r"[-\w.]+", value) for name, value in found}


@official
@pytest.mark.parametrize("kind", ANIMATED)
@pytest.mark.tour
def test_the_robot_arm_comes_back(kind, tmp_path):
    open_robot_arm()
    bpy.context.scene.frame_end = 30
    frames = (1, 17, 30)
    expected, painted = [all_vertices(frame) for frame in frames], colors()
    round_trip(kind, tmp_path, **ANIMATED[kind])
    for frame, points in zip(frames, expected, strict=True):
        close(np.sort(all_vertices(frame), axis=0), np.sort(points, axis=0), 1e-4)
    if kind == "usda":
        same_points(colors(), painted, 1e-4)


@official
@pytest.mark.parametrize("kind", ANIMATED)
def test_keyed_pivots_and_primitives_come_back(kind, tmp_path):
    key(tumbling_box().scene_node.primitives[0], "scale", {1: (1, 1, 1), 15: (1, 3, 1)})
    bpy.context.scene.frame_end = 15
    expected = {frame: all_vertices(frame) for frame in (1, 6, 15)}
    round_trip(kind, tmp_path, **ANIMATED[kind])
    for frame, points in expected.items():
        same_points(all_vertices(frame), points, 1e-4)


@official
@pytest.mark.parametrize("mode", ["LIT", "UNLIT"])
@pytest.mark.parametrize("tint", [WHITE, (1, 0.5, 0.25, 0.5)])
@pytest.mark.tour
def test_usd_gets_a_surfaces_colour_alpha_and_tint(mode, tint, tmp_path):
    surface = api.add_surface(mode=mode, color=(0.2, 0.6, 1, 0.8))
    shape_node(primitive={"material": surface, "color": tint})
    found = preview_inputs(tmp_path)
    exported = list(map(float, found["diffuseColor"] + found["opacity"]))
    close(exported, np.multiply((0.2, 0.6, 1, 0.8), tint))


@official
@pytest.mark.parametrize(("mapping", "uv_maps"), [("UV", ("st", "UVMap")), ("BOX", ("Box",))])
@pytest.mark.tour
def test_usd_gets_an_image_placed_and_tinted_on_its_uv_map(mapping, uv_maps, tmp_path):
    image = bpy.data.images.new("Picture", 2, 2)
    layer = api.add_layer(api.add_surface(), image, mapping=mapping, offset=(0.25, 0.5))
    shape_node(primitive={"material": layer.id_data, "color": RED})
    layer.id_data.scene_node.color = WHITE
    bpy.data.objects["Node"].scene_node.primitives[0].color = (1, 0.5, 0.25, 1)
    found = preview_inputs(tmp_path)
    assert found["varname"][0] in uv_maps
    assert found["translation"] == ["0.25", "0.5"]
    assert "float4 inputs:scale = (1, 0.5, 0.25, 1)" in (tmp_path / "scene.usda").read_text("utf-8")


def test_a_material_gets_its_own_colour_back():
    material = bpy.data.materials.new("Paint")
    material.use_nodes = True
    base = material.node_tree.nodes["Principled BSDF"].inputs["Base Color"]
    base.default_value = RED
    api.add_layer(material)
    material.scene_node.color = (0, 0, 1, 1)
    material.scene_node.property_unset("color")
    api.remove_layer(material, 0)
    assert (base.is_linked, base.default_value[:]) == (False, RED)


def stale_box():
    """Returns a count of its derived keys, which the next refresh on any thread would change."""
    box = tumbling_box()
    go_to(1)
    curves(box, "rotation_euler")[1].keyframe_points[1].co.x = 20
    return lambda: len(curves(box, "delta_location")[0].keyframe_points)


def test_handlers_write_nothing_from_another_thread():
    count = stale_box()
    before = count()
    for handler in bpy.app.handlers.frame_change_pre:
        job = Thread(target=handler, args=(bpy.context.scene, None))
        job.start()
        job.join()
    assert count() == before
    go_to(2)
    assert count() != before


@official
@pytest.mark.tour
def test_an_alembic_job_leaves_the_file_alone(tmp_path):
    node = shape_node(rotation=(0, 0, 1))
    variable = node.driver_add("scene_node.pivot", 0).driver.variables.new()
    variable.targets[0].id, variable.targets[0].data_path = node, "location[0]"
    node.animation_data.drivers[0].driver.expression = "var + frame"
    go_to(1)
    seen = []
    bpy.app.handlers.frame_change_post.append(lambda *_: seen.append(node.delta_location[:]))
    bpy.ops.wm.alembic_export(filepath=str(tmp_path / "a.abc"), end=5, as_background_job=True)
    deadline = time.monotonic() + 60
    while len(seen) < 6 and time.monotonic() < deadline:
        time.sleep(0.1)
    assert len(seen) >= 5
    assert len(set(seen)) == 1
