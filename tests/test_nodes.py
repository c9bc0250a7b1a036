"""Our matrices against the course's answers, and against where Blender puts things."""

import bpy
import numpy as np
import pytest
from mathutils import Euler, Matrix
from support import (
    centre,
    close,
    degrees,
    evaluated,
    faces_outward,
    go_to,
    key,
    plain_cube,
    plain_object,
    push_down,
    select,
    shape_node,
    vertices,
)

from bl_ext.user_default.scene_node import api

MODES = ("XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX", "QUATERNION", "AXIS_ANGLE")


def hinge(obj):
    node = obj.scene_node
    return Matrix.LocRotScale(node.pivot, node.pivot_rotation, None)


def agrees_with_blender(*nodes):
    for node in nodes:
        ours = api.world_matrix(node) @ hinge(node)
        close(ours, evaluated(node).matrix_world)


def awkward(name="Node", **fields):
    pose = {"location": (0.1, 0.2, -0.3), "rotation": (0.4, -0.9, 1.3), "scale": (1.2, 0.7, 0.9)}
    rest = {"origin": (1, 0.5, 0), "pivot": (0.5, -1, 0.25), "pivot_rotation": (0.3, 0.5, -0.7)}
    return shape_node(name=name, **pose | rest | fields)


def test_n1_a_cylinder_grows_from_its_base():
    node = api.add_node("Base")
    api.add_primitive(node, "CYLINDER", location=(0, 0, 1), scale=(1, 1, 5), pivot=(0, 0, -1))
    heights = vertices(node)[:, 2]
    close((heights.min(), heights.max()), (0, 10))
    close(api.world_point(node, (0, 0, 1), primitive=0), (0, 0, 10))


def test_n2_a_primitive_has_an_order():
    node = shape_node(primitive={"location": (1, 0, 0), "scale": (2, 2, 2)})
    close(api.world_point(node, (1, 0, 0), primitive=0), (3, 0, 0))
    node.scene_node.primitives[0].order = "SRT"
    close(api.world_point(node, (1, 0, 0), primitive=0), (4, 0, 0))
    close(vertices(node)[:, 0].max(), 4)


def test_n4_a_node_turns_in_place_at_its_origin():
    close(centre(shape_node(origin=(0, 0, 5), rotation=degrees(90, 0, 30))), (0, 0, 5))


def test_n5_children_do_not_inherit_a_primitives_scale():
    base = shape_node()
    child = shape_node(parent=base, origin=(0, 0, 2))
    before = vertices(child)
    base.scene_node.primitives[0].scale = (1, 1, 5)
    close(api.world_matrix(child), Matrix.Translation((0, 0, 2)))
    close(vertices(child), before)
    close(vertices(base)[:, 2].max(), 5)


def test_n7_nested_nodes():
    outer = api.add_node(location=(4, 1, 0), rotation=degrees(z=45))
    middle = api.add_node(parent=outer, location=(0, 2, 0), scale=(2, 1, 1))
    inner = shape_node(parent=middle, location=(1, 0, 0))
    close(api.world_point(inner, (0, 0, 0)), (4, 3.8284, 0), 1e-4)
    close(centre(inner), (4, 3.8284, 0), 1e-4)


def test_p6_shear_is_kept():
    child = shape_node(parent=api.add_node(scale=(2, 1, 1)), rotation=degrees(z=45))
    for matrix in (api.world_matrix(child), evaluated(child).matrix_world):
        close(np.degrees(matrix.col[0].xyz.angle(matrix.col[1].xyz)), 126.87, 0.01)


def test_p7_a_zero_scale_keeps_the_rotation():
    node = shape_node(rotation=degrees(z=30), pivot=(1, 0, 0))
    child = shape_node(parent=node)
    key(node, "scale", {1: (0, 0, 0), 11: (1, 1, 1)})
    go_to(1)
    node.scene_node.pivot = (0, 1, 0)
    close(vertices(child), np.tile((0, 1, 0), (8, 1)))
    agrees_with_blender(node, child)
    go_to(11)
    close(api.world_matrix(child).to_euler(), degrees(z=30))


@pytest.mark.parametrize(("on_node", "on_primitive"), [(-1, 1), (1, -1), (-1, -1)])
@pytest.mark.parametrize("shape", ["CUBE", "CONE", "MESH"])
def test_p8_mirrored_meshes_face_outward(shape, on_node, on_primitive):
    fields = {"mesh": plain_cube().data} if shape == "MESH" else {}
    node = shape_node(
        shape, scale=(on_node, 1, 1), primitive={"scale": (on_primitive, 1, 1)} | fields
    )
    assert faces_outward(node)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.tour
def test_every_rotation_mode_with_a_tilted_hinge(mode):
    parent = awkward("Parent")
    child = awkward("Child", parent=parent)
    turn = Euler((0.4, -0.9, 1.3)).to_matrix().to_4x4() @ Matrix.Diagonal((1.2, 0.7, 0.9, 1))
    local = Matrix.Translation((1.1, 0.7, -0.3)) @ hinge(child) @ turn @ hinge(child).inverted()
    before = vertices(child)
    for node in (parent, child):
        node.rotation_mode = "QUATERNION"  # Blender converts the values only by way of this.
        node.rotation_mode = mode
    close(vertices(child), before)
    close(api.world_matrix(child), local @ local)
    agrees_with_blender(parent, child)
    close(
        np.abs(
            [local.inverted() @ local.inverted() @ v for v in map(type(child.location), before)]
        ),
        1,
    )


def test_leaving_axis_angle_leaves_nothing_behind():
    node = awkward()
    for mode in ("AXIS_ANGLE", "XYZ"):
        node.rotation_mode = mode
        agrees_with_blender(node)
    assert not node.constraints
    assert not bpy.data.actions


def test_ctrl_p_keeps_the_child_in_place():
    parent, child = awkward("Parent"), awkward("Child", origin=(3, 0, 0))
    before = api.world_matrix(child)
    select(child, parent)
    bpy.ops.object.parent_set()
    close(api.world_matrix(child), before)
    parent.rotation_euler.z += 1
    agrees_with_blender(parent, child)


def test_assigning_a_pivot_applies_the_formula_to_children_too():
    parent = shape_node(rotation=degrees(z=180))
    child = shape_node(parent=parent, origin=(0, 0, 3))
    parent.scene_node.pivot = (2, 0, 0)
    close(centre(parent), (4, 0, 0))
    close(centre(child), (4, 0, 3))
    close(evaluated(parent).matrix_world.translation, (2, 0, 0))


@pytest.mark.tour
def test_keys_drivers_and_nla():
    keyed = awkward("Keyed")
    key(keyed, "rotation_euler", {1: (0, 0, 0), 20: (1, 2, 3)})
    driven = awkward("Driven", parent=keyed)
    driven.driver_add("location", 1).driver.expression = "frame / 10"
    stripped = awkward("Stripped", parent=driven)
    key(stripped, "scale", {1: (1, 1, 1), 10: (2, 1, 0.5)})
    push_down(stripped, 3, scale=2)
    places = set()
    for frame in (1, 7.5, 20):
        go_to(frame)
        agrees_with_blender(keyed, driven, stripped)
        places.add((driven.location.y, stripped.scale.x))
    assert len(places) == 3


def test_a_constraint_decides_and_children_follow():
    node = awkward()
    child = awkward("Child", parent=node)
    node.constraints.new("COPY_LOCATION").target = plain_object("Target", location=(5, 6, 7))
    close(api.world_point(node, node.scene_node.pivot), (5, 6, 7))
    agrees_with_blender(node, child)


def test_an_ordinary_object_or_a_bone_as_parent():
    on_object = awkward(parent=plain_cube(location=(1, 2, 3), rotation=(1, 0, 0)))
    bpy.ops.object.armature_add(location=(0, 2, 0))
    rig = bpy.context.object
    on_bone = awkward(parent=rig)
    on_bone.parent_type, on_bone.parent_bone = "BONE", "Bone"
    rig.pose.bones[0].rotation_quaternion = (1, 1, 0, 0)
    agrees_with_blender(on_object, on_bone, awkward(parent=on_bone))


@pytest.mark.parametrize("kind", ["cameras", "lights", "meshes"])
def test_anything_rides_on_a_node(kind):
    node = shape_node(pivot=(1, 0, 0))
    data = getattr(bpy.data, kind).new("Data", *["POINT"] * (kind == "lights"))
    rider = plain_object("Rider", data, location=(0, 0, 2))
    select(rider, node)
    bpy.ops.object.parent_set()
    node.scene_node.pivot = (2, 0, 0)
    node.rotation_euler = degrees(z=180)
    close(evaluated(rider).matrix_world.translation, (4, 0, 2))
    close(api.world_point(rider, (0, 0, 0)), (4, 0, 2))
    assert not rider.is_property_set("scene_node")


def test_a_chain_a_thousand_deep():
    node = None
    for _ in range(1000):
        node = api.add_node(parent=node, origin=(0, 0, 0.5))
    close(api.world_point(node, (0, 0, 0)), (0, 0, 500))
    close(evaluated(node).matrix_world.translation, (0, 0, 500))


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"location": (1, 2)}, "location needs 3 finite numbers"),
        ({"pivot": (0, float("nan"), 0)}, "pivot needs 3 finite numbers"),
        ({"scale": 2}, "scale needs 3"),
        ({"origin": "abc"}, "origin needs 3"),
        ({"parent": "Base"}, "Expected an object"),
    ],
)
def test_a_bad_node_is_refused_whole(fields, message):
    with pytest.raises(api.SceneNodeError, match=message):
        api.add_node("Node", **fields)
    assert not bpy.data.objects


def test_children_stay_put_however_they_came_to_be_children():
    """Who follows whom is remembered between edits."""
    node, child, follower = shape_node(), shape_node(origin=(3, 0, 0)), shape_node(origin=(0, 3, 0))

    def move_pivot():
        before = vertices(child), vertices(follower)
        node.scene_node.pivot.x += 1
        close((vertices(child), vertices(follower)), before)

    move_pivot()
    move_pivot()
    child.parent = node
    move_pivot()
    follower.constraints.new("CHILD_OF").target = node
    go_to(2)
    move_pivot()
    late = shape_node(origin=(0, 0, 3))
    move_pivot()
    late.parent, late.matrix_parent_inverse = node, node.matrix_basis.inverted()
    node.scene_node.pivot.y = 2  # Before Blender has evaluated the new relation.
    close(centre(late), (0, 0, 3))
