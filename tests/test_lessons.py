"""Each shipped lesson has the numbers that it is about, and the inspector reports them."""

from pathlib import Path

import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector
from support import (
    centre,
    close,
    evaluated,
    go_to,
    key,
    render,
    shape_node,
    top_camera,
    tumbling_box,
    vertices,
)

from bl_ext.user_default.scene_node import api
from bl_ext.user_default.scene_node.addon.core import listing
from bl_ext.user_default.scene_node.addon.core.decomposition import decompose
from bl_ext.user_default.scene_node.addon.read import inspection


def lesson(number):
    (path,) = (Path(api.__file__).parents[1] / "examples").glob(f"{number:02}_*.blend")
    bpy.ops.wm.open_mainfile(filepath=str(path))
    assert bpy.context.scene.scene_node.notes.lines[0].body
    return bpy.data.objects


def colours_at(*points):
    scene = bpy.context.scene
    scene.render.resolution_percentage = 50
    picture = render()
    places = [world_to_camera_view(scene, scene.camera, Vector(point)) for point in points]
    return [picture[int(p.y * picture.shape[0]), int(p.x * picture.shape[1]), :3] for p in places]


def test_1_only_the_shader_with_the_matrix_moves():
    lesson(1)
    teal, orange, nothing = colours_at((-3.5, 0, 0.6), (0, 0, 0), (3.5, 0, 0.9))
    assert (teal[1] > 3 * teal[0], orange[0] > 3 * orange[2], nothing[0] < nothing[2]) == (
        True,
    ) * 3


def test_2_trees_stand_on_the_corners():
    objects = lesson(2)
    go_to(30)
    close(api.world_point(objects["Tree"], (0, 0, 0)), vertices(objects["Ground"])[0], 5e-3)
    close(api.world_matrix(objects["Tree"]).to_scale(), 1)


def test_3_columns_are_axes():
    frame = lesson(3)["Frame"]
    close(api.world_point(frame, (0, 0, 1), "Y.001") / 3, api.world_matrix(frame).col[1].xyz)


def test_4_the_order_matters():
    objects = lesson(4)
    close([api.world_point(objects[name], (0, 0, 0), 0).x + 2.5 for name in ("TS", "ST")], (2, 4))


def test_5_undoing_each_factor():
    found = inspection.inspect(lesson(5)["Brick"])
    close(found.without("T"), np.linalg.inv(found.factors[0][1]) @ found.local)
    close((found.without("TR"), found.without("TRS")), (np.diag((2, 1, 0.5, 1)), np.eye(4)))


def test_6_only_one_cylinder_keeps_its_base():
    objects = lesson(6)
    close([vertices(objects[name])[:, 2].min() for name in ("Centre", "Base")], (-1.5, 0))


def test_7_only_a_nodes_scale_is_inherited():
    objects = lesson(7)
    heights = [np.ptp(vertices(objects[f"{name} Scaled Tree"])[:, 2]) for name in ("Node", "Shape")]
    close(heights, (1.6 * 1.6, 1.6))
    close(api.world_point(objects["Pivoted"], (0, 0, -1)), (5.2, 0, 1))


def test_8_levels_and_siblings():
    objects = lesson(8)
    assert [len(objects[f"Trunk {n}"].children_recursive) for n in (1, 2, 3)] == [0, 2, 6]


def test_9_the_marker_is_on_its_point():
    objects = lesson(9)
    go_to(20)
    close(api.pivot_point(objects["Marker"]), api.world_point(objects["Wrist"], (0, 0, 1), 0))


def test_10_shear_and_roll():
    objects = lesson(10)
    assert decompose(api.world_matrix(objects["Child"])).is_sheared
    one, two = (
        np.array(api.world_matrix(objects[name]))[:3] for name in ("One Vector", "Two Vectors")
    )
    close((one[:, 0], (two[2, 1],) * 3), (two[:, 0], (0,) * 3))
    assert abs(one[2, 1]) > 0.2


def test_11_the_stack_multiplies_out_to_the_world_matrix():
    forearm = lesson(11)["Forearm.R"]
    chain = inspection.chain(forearm, 0)
    words = [line.split()[-1] for line in listing.stack_listing(chain)]
    assert (
        words
        == [f"multiply({n})" for n in ("Torso", "Arm.R", "Forearm.R", "Capsule")]
        + ["draw"]
        + ["pop"] * 4
    )
    names = {}
    exec(listing.as_numpy(chain), names)
    close(names["world"], api.world_matrix(forearm, 0))


def test_12_two_ways_to_the_right_normal():
    lesson(12)
    untouched, by_model, right, by_row = colours_at(*[(3.8 * n - 5.7, -0.8, 0) for n in range(4)])
    close(right, by_row, 0.03)
    assert min(np.abs(wrong - right).max() for wrong in (untouched, by_model)) > 0.1


def test_13_cpu_and_gpu_agree():
    objects = lesson(13)
    assert "Placed" in objects["CPU"].data.uv_layers
    close(*(colours_at((x + 1.1, 0, 0.2), (x - 0.9, 0, 0.1)) for x in (-2.6, 2.6)), 0.03)


def test_14_vertex_colours_meet_in_grey():
    assert len(lesson(14)["Two Layers"].scene_node.primitives[0].material.scene_node.layers) == 2
    close(colours_at((0, 0, -1.1 / 3))[0], 1 / 3, 0.02)


def test_15_one_tree_makes_the_forest():
    objects = lesson(15)
    instances = bpy.context.evaluated_depsgraph_get().object_instances
    assert sum(each.object.original == objects["Tip"] for each in instances) == 113


def test_the_factors_multiply_out_and_the_step_goes_right_to_left():
    box = tumbling_box()
    go_to(15)
    found = inspection.inspect(box)
    close((found.local, found.after(5), found.world), [api.world_matrix(box)] * 3)
    close((found.after(0), found.after(1)), (np.eye(4), found.factors[-1][1]))
    close(found.after(0.5)[:3, 3], -box.scene_node.pivot / 2)


def test_copied_glsl_gives_the_same_matrix():
    material = api.add_surface()
    node = shape_node(
        parent=api.add_node(rotation=(0, 0, 1)), origin=(2, 0, 0), primitive={"material": material}
    )
    top_camera()
    expected = render()[..., 0] > 0
    code = listing.as_glsl(inspection.chain(node, 0))
    result = "return MyProjMat * MyViewMat * world * vec4(MyPosition, 1.0);"
    api.new_shader(material).from_string(f"vec4 MyVert() {{\n{code}{result}\n}}")
    assert np.array_equal(render()[..., 0] > 0, expected)


@pytest.mark.parametrize("keyed", [False, True])
@pytest.mark.tour
def test_an_attached_point_follows_its_primitive_and_a_moved_pivot(keyed):
    node, rider = shape_node(rotation=(0, 0, 1)), shape_node(origin=(9, 9, 9))
    empty = api.attach_to_point(node, 0, (1, 1, 1), [rider])
    primitive = node.scene_node.primitives[0]
    if keyed:
        key(primitive, "rotation", {1: (0, 0, 0), 11: (2, 0, 0)})
    primitive.scale = (1, 2, 3)
    api.set_pivot(node, (1, 0, 0))
    go_to(6)
    close(
        [evaluated(empty).matrix_world.translation, centre(rider)],
        [api.world_point(node, (1, 1, 1), 0)] * 2,
    )
