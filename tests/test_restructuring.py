"""Adopting, reparenting, promoting, merging and joints. Through all of them, nothing moves."""

from contextlib import contextmanager
from math import radians

import bpy
import numpy as np
import pytest
from mathutils import Vector
from support import (
    RED,
    centre,
    close,
    curves,
    degrees,
    evaluated,
    go_to,
    key,
    plain_cube,
    plain_object,
    same_points,
    select,
    shape_node,
    vertices,
)

from bl_ext.user_default.scene_node import api


@contextmanager
def nothing_moves(objects, frames=(1,), tolerance=1e-5):
    before = [[go_to(frame) or vertices(obj) for obj in objects] for frame in frames]
    go_to(frames[0])
    yield
    for frame, expected in zip(frames, before, strict=True):
        go_to(frame)
        for obj, points in zip(objects, expected, strict=True):
            close(vertices(obj), points, tolerance)


def test_p3_linked_copies_keep_their_mesh():
    first = plain_cube(rotation=(0.3, 0, 0))
    mesh = first.data
    copies = [plain_object("Link", mesh, location=(x, 3, 0)) for x in range(200)]
    before = [vertex.co[:] for vertex in mesh.vertices]
    with nothing_moves([first, copies[0], copies[-1]]):
        assert api.adopt([first, *copies]) == [first, *copies]
        api.set_pivot(first, (1, 1, 1))
    assert [vertex.co[:] for vertex in mesh.vertices] == before
    assert {obj.data for obj in copies} == {mesh} != {first.data}


@pytest.mark.tour
def test_p5_the_parent_inverse_holds_no_surprise():
    parent = plain_cube(location=(2, 0, 0), rotation=degrees(z=90))
    parent.scale = (2, 2, 2)
    child = plain_cube(location=(3, 0, 0))
    select(child, parent)
    bpy.ops.object.parent_set()
    select(parent)
    for step in (
        bpy.ops.scene_node.adopt,
        lambda: api.set_pivot(parent, (1, 0, -1)),
        bpy.ops.object.transform_apply,
    ):
        with nothing_moves([parent, child]):
            step()
        close(api.world_point(child, (0, 0, 0)), (3, 0, 0))
    assert api.is_node(child)
    close(parent.scale, (1, 1, 1))


def test_p9_a_mirrored_half_rides_on_a_node():
    half = plain_cube(location=(1, 2, 3), rotation=(0, 0, 0.5))
    half.data.transform(type(half.matrix_world).Translation((2, 0, 0)))
    half.modifiers.new("Mirror", "MIRROR")
    with nothing_moves([half]):
        (node,) = api.adopt([half])
        api.snap_pivots([node], side=(0, 0, -1))
    assert (half.parent, api.is_node(half), api.adopt([half])) == (node, False, [node])
    close(api.pivot_point(node), (1, 2, 2))


def test_deltas_become_the_rest_pose():
    cube = plain_cube(rotation=(0.1, 0.2, 0.3))
    cube.delta_location, cube.delta_rotation_euler, cube.delta_scale = (
        (1, 2, 3),
        (1, 0, 2),
        (1, 2, 3),
    )
    child = plain_object("Child", cube.data, parent=cube, location=(1, 1, 1))
    key(cube, "rotation_euler", {1: (0, 0, 0), 9: (1, 1, 1)})
    with nothing_moves([cube, child], (1, 5)):
        api.adopt([cube])
    close((cube.scene_node.origin, cube.delta_scale), ((1, 2, 3), (1, 2, 3)))


def test_a_light_and_a_skinned_mesh_get_nodes_to_ride_on():
    light = plain_object("Light", bpy.data.lights.new("Light", "POINT"), location=(1, 2, 3))
    bpy.ops.object.armature_add()
    rig, skin = bpy.context.object, plain_cube()
    select(skin, rig)
    bpy.ops.object.parent_set(type="ARMATURE_AUTO")
    nodes = api.adopt([light, skin, rig])
    assert nodes == [light.parent, rig.parent, rig.parent]
    assert skin.parent == rig
    close(evaluated(light).matrix_world.translation, (1, 2, 3))


@pytest.mark.parametrize("name", ["BoxAnimated", "OrientationTest", "NegativeScaleTest"])
def test_sample_models_adopt_whole(sample, name):
    objects = sample(name)
    shapes = [obj for obj in objects if obj.type == "MESH"]
    size = np.ptp(np.concatenate([vertices(obj) for obj in shapes]), axis=0).max()
    materials = [obj.data.materials[:] for obj in shapes]
    with nothing_moves(shapes, range(95) if name == "BoxAnimated" else (1,), 1e-5 * size):
        assert set(api.adopt(objects)) == set(objects)
    assert [obj.data.materials[:] for obj in shapes] == materials


def test_scale_into_shape_frees_the_children():
    parent = shape_node(scale=(1, 1, 5), pivot=(0, 0, -1), rotation=degrees(z=30))
    child = shape_node(parent=parent, origin=(0, 0, 1), scale=(1, 1, 0.2))
    with nothing_moves([parent, child]):
        api.scale_into_shape(parent)
    close((parent.scale, parent.scene_node.primitives[0].scale), ((1, 1, 1), (1, 1, 5)))
    child.rotation_euler.x = 0.7
    close(api.world_matrix(child).to_scale(), (1, 1, 1))


@pytest.mark.parametrize("scale", [(2, 2, 2), (1, 2, 3)])
@pytest.mark.parametrize("animated", [False, True])
def test_reparenting_keeps_the_world_pose(scale, animated):
    old = shape_node(origin=(1, 0, 0), rotation=(0, 0, 1), pivot=(0, 1, 0))
    new = shape_node(origin=(0, 4, 0), rotation=(1, 0, 0), pivot=(1, 1, 0), scale=scale)
    child = shape_node(parent=old, location=(1, 2, 3), pivot=(0, 0, 1), pivot_rotation=(0.3, 0, 0))
    if animated:
        key(child, "rotation_euler", {1: (0, 0, 0), 9: (1, 1, 1)})
    with nothing_moves([child], (1, 5)):
        api.set_parent(child, new)
    assert child.parent == new
    if not animated:
        with nothing_moves([child]):
            api.set_parent(child, None)


@pytest.mark.tour
def test_promote_keeps_the_shape_and_its_keys():
    node = shape_node(rotation=(0, 0, 1), pivot=(1, 0, 0))
    lid = api.add_primitive(
        node, "CONE", name="Lid", location=(0, 0, 2), scale=(1, 2, 0.5), pivot=(1, 0, -1)
    )
    key(lid, "rotation", {1: (0, 0, 0), 9: (0, 1, 0)})
    before = [go_to(frame) or vertices(node) for frame in (1, 5)]
    child = api.promote_primitive(node, "Lid")
    close(
        [go_to(frame) or np.vstack([vertices(node), vertices(child)]) for frame in (1, 5)], before
    )
    assert (child.name, child.parent, child.scale[:]) == ("Lid", node, (1, 1, 1))
    assert {curve.data_path for curve in curves(child)} == {"rotation_euler"}


def test_forty_bolts_merge_into_a_boom():
    boom = shape_node(name="Boom", rotation=(0.2, 0.4, 0), pivot=(1, 0, 0))
    bolts = [
        shape_node("CONE", origin=(x, 1, 0), primitive={"color": RED, "segments": 4})
        for x in range(39)
    ]
    bolts.append(plain_cube(location=(0, 5, 0)))
    lamp = plain_object("Lamp", bpy.data.lights.new("Lamp", "POINT"), parent=bolts[3])
    before = np.vstack([vertices(obj) for obj in (boom, *bolts)])
    select(*bolts, boom)
    bpy.ops.scene_node.merge()
    assert bpy.data.objects.keys() == ["Boom", "Lamp"]
    assert len(boom.scene_node.primitives) == 41
    same_points(vertices(boom), before)
    close(evaluated(lamp).matrix_world.translation, (3, 1, 0))


@pytest.mark.parametrize("has_parent", [False, True])
@pytest.mark.parametrize("direction", [(0, 0, 1), (1, 0.4, 0.3), (0.5, -1, 0.6)])
@pytest.mark.tour
def test_a_slanted_hinge_opens_on_one_channel_within_its_limits(direction, has_parent):
    parent = api.add_node(rotation=(0.3, 0.2, 1)) if has_parent else None
    lid = shape_node(
        parent=parent, rotation=degrees(10, 20, 170), scale=(1, 2, 0.1), pivot=(1, 0, 0)
    )
    axis = (api.world_matrix(lid).to_3x3() @ Vector(direction)).normalized()
    with nothing_moves([lid]):
        channel = "XYZ".index(api.make_hinge(lid, direction, limits=(0, radians(120))))
    closed = api.world_matrix(lid)
    assert list(lid.lock_rotation) == [index != channel for index in range(3)]
    opened = []
    for angle in (-150, -40, 40, 150):
        lid.rotation_euler[channel] = radians(angle)
        turn = (api.world_matrix(lid) @ closed.inverted()).to_quaternion().to_exponential_map()
        close(turn.cross(axis), (0, 0, 0), 1e-4)
        opened.append(np.degrees(turn.dot(axis)))
    assert np.isclose(opened, 40, atol=0.01).any()
    close((min(opened), max(opened)), (0, 120), 0.01)


@pytest.mark.tour
def test_a_piston_keeps_aiming_with_no_cycle(capfd):
    base = api.add_node("Base")
    boom = api.add_node("Boom", parent=base, origin=(0, 0, 2))
    slanted = {"rotation": degrees(y=45)}
    barrel = shape_node("CYLINDER", parent=base, origin=(1, 0, 0), pivot=(0, 0, -1), **slanted)
    rod = shape_node("CYLINDER", parent=boom, origin=(4, 0, -1), pivot=(0, 0, 1), **slanted)
    with nothing_moves([barrel, rod]):
        api.make_piston(barrel, rod)
    boom.rotation_euler = (0.2, -0.6, 0.3)
    pins = np.array([api.pivot_point(barrel), api.pivot_point(rod)])
    along = (pins[1] - pins[0]) / np.linalg.norm(pins[1] - pins[0])
    close(
        [vertices(part).mean(axis=0) for part in (barrel, rod)], (pins[0] + along, pins[1] - along)
    )
    assert "cycle" not in "".join(capfd.readouterr()).lower()


def test_bad_input_names_its_cause_and_changes_nothing(tmp_path):
    parent = shape_node(name="Parent")
    child = shape_node(name="Child", parent=parent)
    flat = shape_node(name="Flat", scale=(1, 0, 1))
    key(child, "location", {1: (0, 0, 3)})
    bpy.data.libraries.write(str(tmp_path / "kit.blend"), {shape_node(name="Kit")})
    with bpy.data.libraries.load(str(tmp_path / "kit.blend"), link=True) as (_, wanted):
        wanted.objects = ["Kit"]
    (linked,) = wanted.objects
    count = len(bpy.data.objects)
    for message, command in (
        ("cycle", lambda: api.set_parent(parent, child)),
        ("cycle", lambda: api.make_piston(parent, child)),
        ("zero scale", lambda: api.set_parent(child, flat)),
        ("zero scale", lambda: api.snap_pivots([parent, flat], world=(1, 1, 1))),
        ("zero scale", lambda: api.move_primitive(parent, 0, flat)),
        ("linked", lambda: api.set_pivot(linked, (1, 0, 0))),
        ("linked", lambda: api.adopt([linked])),
        ("selected", lambda: api.adopt([])),
        ("selected", lambda: api.snap_pivots([], side=(0, 0, 0))),
        ("animated", lambda: api.merge_nodes([child], parent)),
    ):
        with pytest.raises(api.SceneNodeError, match=message):
            command()
    assert (child.parent, parent.scene_node.pivot[:], len(bpy.data.objects)) == (
        parent,
        (0, 0, 0),
        count,
    )
    close(centre(child), (0, 0, 3))
