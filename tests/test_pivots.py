"""Placing, keying and rolling."""

from itertools import pairwise
from math import pi, tau

import bpy
import numpy as np
import pytest
from support import (
    centre,
    close,
    curves,
    degrees,
    evaluated,
    go_to,
    key,
    plain_cube,
    plain_object,
    push_down,
    select,
    shape_node,
    tumbling_box,
    vertices,
)

from bl_ext.user_default.scene_node import api
from bl_ext.user_default.scene_node.addon.derive import pipeline


def largest_step(node, first, last):
    poses = []
    for frame in np.arange(first, last, 0.125):
        go_to(frame)
        poses.append(vertices(node))
    return max(np.linalg.norm(after - before, axis=1).max() for before, after in pairwise(poses))


def exact_tumble(angle):
    """The centre of a cube of side 2 that has rolled through an angle."""
    turns, rest = divmod(angle, pi / 2)
    return (2 * turns + 1 - 2**0.5 * np.cos(rest + pi / 4), 0, 2**0.5 * np.sin(rest + pi / 4))


def test_p4_centring_a_pivot_moves_nothing():
    node = shape_node(pivot=(2, 0, 0), rotation=degrees(z=180))
    child = shape_node(parent=node, origin=(0, 1, 3))
    follower = plain_cube()
    follower.constraints.new("CHILD_OF").target = node
    before = vertices(child), vertices(follower)
    select(node)
    bpy.ops.scene_node.snap_pivot(side=(0, 0, 0))
    close(node.scene_node.pivot, (0, 0, 0))
    close(centre(node), (4, 0, 0))
    close((vertices(child), vertices(follower)), before)


def test_presets_work_on_a_selection():
    nodes = [
        shape_node(origin=(x, 0, 0), scale=(1, 2, 3), primitive={"scale": (x, 1, 1)})
        for x in (1, 4)
    ]
    select(*nodes)
    bpy.ops.scene_node.snap_pivot(side=(1, 0, -1))
    close([api.pivot_point(node) for node in nodes], [(2, 0, -3), (8, 0, -3)])
    bpy.context.scene.cursor.location = (5, 6, 7)
    bpy.ops.scene_node.snap_pivot(to_cursor=True)
    close([api.pivot_point(node) for node in nodes], [(5, 6, 7)] * 2)
    close([centre(node) for node in nodes], [(1, 0, 0), (4, 0, 0)])


@pytest.mark.parametrize("order", ["TRS", "TSR", "RTS", "RST", "STR", "SRT"])
def test_a_primitives_pivot_moves_in_place(order):
    fields = {
        "location": (1, 2, 3),
        "rotation": (0.3, 0.6, 0.9),
        "scale": (1, 2, 3),
        "order": order,
    }
    node = shape_node(primitive=fields)
    before = vertices(node)
    api.set_pivot(node, (0, 1, -1), primitive=0)
    close(node.scene_node.primitives[0].pivot, (0, 1, -1))
    close(vertices(node), before)


@pytest.mark.tour
def test_keep_motion_keeps_every_frame():
    node = shape_node(pivot_rotation=(0.2, 0, 0))
    key(node, "rotation_euler", {1: (0, 0, 0), 12: (1, 2, 0)})
    key(node, "location", {4: (0, 0, 0), 20: (3, 0, 0)})
    frames = (-3, 1, 5, 7.3, 12, 16.5, 30)
    before = [go_to(frame) or vertices(node) for frame in frames]
    go_to(6)
    api.set_pivot(node, (1, 1, -1), keep_motion=True)
    for frame, expected in zip(frames, before, strict=True):
        go_to(frame)
        close(vertices(node), expected, 2e-3 if frame % 1 else 1e-5)


@pytest.mark.tour
def test_p1_a_box_tumbles_on_keyed_pivots():
    box = tumbling_box()
    for frame, expected in ((1, (0, 0, 1)), (6, (1, 0, 1.41421)), (41, (8, 0, 1))):
        go_to(frame)
        close(centre(box), expected, 1e-4)
        close(api.world_point(box, (0, 0, 0)), expected, 1e-4)
    for frame in np.random.default_rng(0).uniform(1, 41, 60):
        go_to(frame)
        close(centre(box), exact_tumble((frame - 1) / 40 * tau), 2e-3)
    derived = curves(box, "delta_location")
    assert {(curve.lock, curve.group.name) for curve in derived} == {(True, "Scene Node (Derived)")}


@pytest.mark.parametrize("edit", ["move", "delete", "retime rotation"])
def test_p1_no_jump_after_keys_are_edited(edit):
    box = tumbling_box()
    go_to(1)
    for curve in curves(box, "rotation_euler" if edit == "retime rotation" else "scene_node.pivot"):
        if edit == "delete":
            curve.keyframe_points.remove(curve.keyframe_points[2])
        else:
            curve.keyframe_points[-1].co.x -= 4.5
    assert largest_step(box, 0, 42) < 0.08
    assert np.abs(centre(box) - (8, 0, 1)).max() > 0.1


def test_an_nla_strip_plays_the_same():
    box = tumbling_box()
    push_down(box, 11, scale=2)
    assert largest_step(box, 20, 35) < 0.04
    go_to(95)
    close(centre(box), (8, 0, 1), 1e-4)


def test_removing_every_pivot_key_restores_the_node():
    box = tumbling_box()
    go_to(25)
    for frame in (0, 1, 11, 21, 31):
        box.keyframe_delete("scene_node.pivot", frame=frame)
    close(centre(box), (0, 0, 1))
    assert not curves(box, "delta_location")


@pytest.mark.parametrize("how", ["api", "tool", "field"])
def test_the_first_key_leaves_earlier_frames_alone(how):
    node = shape_node(pivot=(1, 0, 0))
    key(node, "rotation_euler", {1: (0, 0, 0), 21: degrees(z=180)}, "LINEAR")
    frames = (1, 6, 11)
    before = [go_to(frame) or vertices(node) for frame in frames]
    if how == "api":
        api.key_pivot(node, (-1, 0, 0))
    elif how == "tool":
        api.set_pivot(node, (-1, 0, 0))
        api.key_pivot(node)
    else:
        node.scene_node.pivot = (-1, 0, 0)
        node.keyframe_insert("scene_node.pivot")
    close([go_to(frame) or vertices(node) for frame in frames], before)
    go_to(21)
    close(centre(node), (0, -2, 0))


def test_keys_inserted_by_blender_are_steps():
    node = shape_node()
    key(node.scene_node, "pivot", {1: (1, 0, 0), 11: (0, 1, 0), 21: (0, 0, 1), 31: (0, 0, 0)})
    go_to(28)
    close(node.scene_node.pivot, (0, 0, 1))


def test_nodes_that_share_an_action_do_not_disturb_each_other():
    box = tumbling_box()
    twin, other = box.copy(), box.copy()
    for copy in (twin, other):
        bpy.context.scene.collection.objects.link(copy)
    other.scene_node.origin.y = 5
    twin.location.y = -5
    go_to(41)
    close([centre(node) for node in (box, twin, other)], [(8, y, 1) for y in (0, -5, 5)], 1e-4)
    assert box.animation_data.action == twin.animation_data.action


def test_a_sliding_pivot_does_not_slip():
    node = shape_node()
    key(node, "rotation_euler", {1: (0, 0, 0), 21: degrees(y=90)}, "LINEAR")
    api.key_pivot(node, (-1, 0, -1), frame=1)
    api.key_pivot(node, (1, 0, -1), frame=21, slide=True)
    go_to(21)
    # d = −∫ dM·p, worked out by hand for p = (4θ/π − 1, 0, −1).
    close(centre(node), (4 / pi, 0, -4 / pi), 1e-3)


def test_posing_turns_about_the_pivot_of_that_frame():
    box = tumbling_box()
    go_to(15)
    box.rotation_euler.y += 0.3
    box.scale.y = 2  # It has no keys, so the curves must be made again under the pose.
    close(centre(box), exact_tumble(14 / 40 * tau + 0.3), 1e-4)
    go_to(15)
    close(centre(box), exact_tumble(14 / 40 * tau), 1e-4)


def test_an_unkeyed_pose_survives_other_edits():
    box = tumbling_box()
    key(box.scene_node.primitives[0], "scale", {1: (1, 1, 1), 9: (1, 2, 1)})
    go_to(15)
    box.rotation_euler.x = 0.25
    for edit in (("color", (1, 0, 0, 1)), ("shape", "SPHERE"), ("location", (0, 1, 0))):
        setattr(box.scene_node.primitives[0], *edit)
        for _ in range(2):
            bpy.context.view_layer.update()
        assert evaluated(box).rotation_euler.x == 0.25


def test_p1_rolling_stays_on_the_ground_however_it_is_keyed():
    box = shape_node(location=(0, 0, 1))
    key(box, "rotation_euler", {1: (0, 0, 0), 41: degrees(y=360)})
    box.scene_node.roll_on_ground = True
    for frame in (*np.random.default_rng(0).uniform(1, 41, 40), 41):
        go_to(frame)
        close(centre(box), exact_tumble(box.rotation_euler.y), 2e-3)
    close(centre(box), (8, 0, 1), 1e-4)
    key(box, "rotation_euler", {1: (0.5, 0.2, 0), 17: (2, 1, 3)})
    for frame in np.arange(0, 42, 0.7):
        go_to(frame)
        close(vertices(box)[:, 2].min(), 0, 2e-3)
    box.rotation_euler.x += 0.4
    close(vertices(box)[:, 2].min(), 0)
    close(api.pivot_point(box).z, 0)


@pytest.mark.parametrize("interpolation", ["LINEAR", "BEZIER", "CONSTANT"])
@pytest.mark.tour
def test_p2_a_wheel_does_not_slip(interpolation):
    wheel = shape_node(
        "CYLINDER", origin=(0, 0, 1), primitive={"segments": 256, "rotation": degrees(x=90)}
    )
    wheel.scene_node.roll_on_ground = True
    key(wheel, "rotation_euler", {1: (0, 0, 0), 25: degrees(y=360)}, interpolation)
    go_to(25)
    close(centre(wheel), (tau, 0, 1), tau * 1e-3)


def test_an_egg_rolls_on_a_level_table_under_a_tilted_parent():
    parent = plain_object("Import", rotation_euler=degrees(x=90), location=(0, 0, 5))
    fields = {"scale": (1.5, 1, 1), "segments": 96, "rings": 48}
    egg = shape_node("SPHERE", parent=parent, primitive=fields)
    key(egg, "rotation_euler", {1: (0, 0, 0), 11: degrees(z=-180)}, "LINEAR")
    egg.scene_node.roll_on_ground = True
    go_to(6)
    close(centre(egg)[2], 5.5, 1e-3)
    go_to(11)
    close(centre(egg), (7.9327 / 2, 0, 5), 4e-3)


def test_a_cycled_rotation_rolls_on_to_the_end_of_the_scene():
    box = shape_node(origin=(0, 0, 1))
    key(box, "rotation_euler", {1: (0, 0, 0), 11: degrees(y=90)}, "LINEAR")
    curves(box, "rotation_euler")[1].extrapolation = "LINEAR"
    box.scene_node.roll_on_ground = True
    go_to(241)
    close(centre(box), (48, 0, 1), 1e-3)


def test_a_driven_pivot_follows_the_formula():
    node = shape_node(rotation=degrees(z=180))
    node.driver_add("scene_node.pivot", 0).driver.expression = "frame"
    for frame in (2, 3):
        go_to(frame)
        close(centre(node), (2 * frame, 0, 0), 1e-4)
        close(api.pivot_point(node), (frame, 0, 0))


@pytest.mark.parametrize("cause", ["constraint", "driver", "NLA strip", "Roll on Ground"])
def test_keying_is_refused_when_something_else_turns_the_node(cause):
    node = shape_node()
    if cause == "constraint":
        node.constraints.new("TRACK_TO")
    elif cause == "driver":
        node.driver_add("rotation_euler", 0)
    elif cause == "NLA strip":
        key(node, "rotation_euler", {1: (0, 0, 0)})
        push_down(node)
    else:
        node.scene_node.roll_on_ground = True
    with pytest.raises(api.SceneNodeError, match=cause):
        api.key_pivot(node, (1, 0, 0))
    assert not (node.animation_data and node.animation_data.action)


def test_a_frame_change_refreshes_nothing_unless_something_was_edited(monkeypatch):
    box = tumbling_box()
    go_to(1)
    go_to(2)
    refreshed, refresh_one = [], pipeline._refresh_node
    monkeypatch.setattr(pipeline, "_refresh_node", lambda *a: refreshed.append(refresh_one(*a)))
    go_to(3)
    assert not refreshed
    curves(box, "rotation_euler")[1].keyframe_points[1].co.y = 0
    go_to(41)
    close(centre(box), (0, 0, 1), 1e-4)
