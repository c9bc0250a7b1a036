"""Nothing moves unless the artist moved it."""

import bpy
import pytest
from support import (
    centre,
    close,
    curves,
    drive,
    go_to,
    key,
    motion_of,
    plain_cube,
    plain_object,
    reopen,
    same_motion,
    select,
    shape_node,
    tumbling_box,
    vertices,
    wheel,
)

from bl_ext.user_default.scene_node import api


def growing_node():
    node = shape_node(pivot=(1, 0, 0))
    key(node.scene_node.primitives[0], "scale", {1: (1, 1, 1), 41: (1, 1, 4)})
    key(node, "rotation_euler", {1: (0, 0, 0), 41: (0, 6, 0)})
    return node


def piston_rod():
    barrel, rod = shape_node(), shape_node(location=(3, 1, 2))
    api.make_piston(barrel, rod)
    key(rod.parent, "location", {1: (0, 0, 0), 41: (0, 2, 0)})
    return rod


def test_a_node_built_again_after_clearing_the_scene_moves_again():
    motions = []
    for _ in range(2):
        bpy.data.batch_remove([*bpy.data.objects, *bpy.data.actions])
        motions.append(motion_of([growing_node()]))
    close(*motions)


@pytest.mark.parametrize("build", [tumbling_box, wheel, growing_node])
def test_picking_the_action_again(build):
    node = build()
    with same_motion(node, at_frame=25):
        action = node.animation_data.action
        action.use_fake_user, node.animation_data.action = True, None
        bpy.context.view_layer.update()
        node.animation_data.action = action


@pytest.mark.parametrize("build", [tumbling_box, wheel, growing_node, piston_rod])
@pytest.mark.parametrize("clear_constraints", [False, True])
@pytest.mark.tour
def test_bake_action(build, clear_constraints):
    node = build()
    with same_motion(node):
        select(node)
        options = {"visual_keying": True, "clear_constraints": clear_constraints}
        bpy.ops.nla.bake(frame_end=41, only_selected=False, bake_types={"OBJECT"}, **options)


def test_the_artists_delta_keys_stay_theirs():
    node = shape_node()
    key(node, "delta_location", {1: (0, 0, 0), 41: (0, 9, 0)})
    with same_motion(node):
        api.set_pivot(node, (1, 0, -1))
        with pytest.raises(api.SceneNodeError, match="Delta"):
            api.key_pivot(node, (1, 0, 1), frame=11)
    assert [len(curve.keyframe_points) for curve in curves(node)] == [2, 2, 2]


def test_a_delta_that_is_not_a_number_spoils_nothing():
    node = shape_node(origin=(1, 2, 3))
    with same_motion(shape_node(parent=node), frames=[1]):
        node.delta_location.x = float("nan")
        bpy.context.view_layer.update()


@pytest.mark.parametrize("fault", ["deleted", "unfinished"])
def test_a_broken_pivot_driver_leaves_the_node_at_rest(fault, tmp_path):
    node, control = shape_node(rotation=(0, 0, 1)), plain_object("Control")
    before = vertices(node)
    driver = drive(node.scene_node, "pivot", 0, "x", x=(control, "location.x"))
    if fault == "deleted":
        bpy.context.view_layer.update()
        bpy.data.objects.remove(control)
    else:
        driver.variables[0].targets[0].id = None
    go_to(2)
    close(vertices(node), before)
    reopen(tmp_path / "scene.blend")
    go_to(3)
    close(vertices(bpy.data.objects["Node"]), before)


def test_a_full_copy_of_a_scene_with_a_driven_pivot():
    node = shape_node(rotation=(0, 0, 1))
    drive(node.scene_node, "pivot", 0, "x", x=(plain_object("Control"), "location.x"))
    bpy.data.objects["Control"].location.x = 2
    before = vertices(node)
    bpy.ops.scene.new(type="FULL_COPY")
    close(vertices(bpy.data.objects["Node.001"]), before)


@pytest.mark.parametrize(
    "command",
    [
        lambda node: api.reorder_primitive(node, 1, 0),
        lambda node: api.remove_primitive(node, 0),
        lambda node: api.promote_primitive(node, 1),
        lambda node: api.merge_nodes([node], shape_node()),
        api.make_real,
    ],
    ids=["reorder", "remove", "promote", "merge", "make real"],
)
def test_a_driver_from_outside_follows_its_primitive(command, tmp_path):
    node, reader = shape_node(), plain_object("Reader")
    api.add_primitive(node, "SPHERE", scale=(3, 3, 3))
    drive(reader, "location", 2, "x", x=(node, "scene_node.primitives[1].scale[0]"))
    command(node)
    reopen(tmp_path / "scene.blend")
    go_to(2)
    reader = bpy.data.objects["Reader"]
    assert (reader.location.z, reader.animation_data.drivers[0].driver.is_valid) == (3, True)


def test_reordering_reaches_an_action_that_is_stashed():
    node = growing_node()
    api.add_primitive(node, "CONE")
    data, action = node.animation_data, node.animation_data.action
    track = data.nla_tracks.new()
    track.strips.new("Stashed", 1, action)
    track.mute, data.action = True, None
    api.reorder_primitive(node, 0, 1)
    data.action = track.strips[0].action
    assert {curve.data_path for curve in curves(node, "scene_node.")} == {
        "scene_node.primitives[1].scale"
    }


def test_rolling_follows_time_stretching():
    node, scene = wheel(), bpy.context.scene
    scene.frame_end, scene.render.frame_map_old = 100, 200
    go_to(100)
    close(centre(node)[0], node.rotation_euler.y, 0.1)


def test_keep_motion_with_an_action_that_is_both_active_and_stashed():
    """That is how Blender's glTF importer leaves each one."""
    cube = plain_cube()
    key(cube, "rotation_euler", {1: (0, 0, 0), 41: (0, 0, 3)})
    track = cube.animation_data.nla_tracks.new()
    track.strips.new("Spin", 1, cube.animation_data.action)
    track.mute = True
    with same_motion(cube):
        api.adopt(cube)
        api.set_pivot(cube, (1, 0, 0), keep_motion=True)


def test_a_gltf_export_leaves_the_scene_as_it_was(tmp_path):
    box = tumbling_box()
    go_to(1)
    data = box.animation_data
    data.nla_tracks.new().strips.new("Tumble", 1, data.action)
    data.action = None
    with same_motion(box, at_frame=15):
        bpy.ops.export_scene.gltf(filepath=str(tmp_path / "box.glb"))
