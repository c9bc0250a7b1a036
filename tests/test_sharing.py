"""Nodes share a mesh when asked to, and a change in a library reaches the files that link it."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix
from support import RED, close, plain_cube, plain_object, select, shape_node, vertices

from bl_ext.user_default.scene_node import api


def height(obj):
    return np.ptp(vertices(obj)[:, 2])


def test_equal_nodes_have_a_mesh_each():
    first, second = shape_node(), shape_node(origin=(3, 0, 0))
    bpy.context.view_layer.update()
    assert first.data != second.data
    second.scene_node.primitives[0].scale.z = 2
    close([height(first), height(second)], (2, 4))


@pytest.mark.tour
def test_share_meshes_joins_equal_nodes_only_and_an_edit_then_reaches_them_all():
    equal = [shape_node(origin=(x, 0, 0)) for x in range(3)]
    others = [shape_node(pivot=(1, 0, 0)), shape_node(primitive={"color": RED}), shape_node()]
    bpy.context.view_layer.update()
    others[2].data.vertices[0].co.x = -2
    before = [vertices(node) for node in (*equal, *others)]
    select(*equal, *others)
    bpy.ops.scene_node.share_meshes()
    assert (len({node.data for node in equal}), len(bpy.data.meshes)) == (1, 4)
    close([vertices(node) for node in (*equal, *others)], before)
    equal[1].scene_node.primitives[0].scale.z = 2
    close([height(node) for node in (*equal, *others)], (4, 4, 4, 2, 2, 2))
    assert [node.scene_node.primitives[0].scale.z for node in equal] == [2, 2, 2]


def test_a_pivot_move_takes_one_node_out_of_the_sharing():
    nodes = [shape_node(origin=(x, 0, 0)) for x in range(3)]
    assert api.share_meshes(nodes) == 2
    before = [vertices(node) for node in nodes]
    api.set_pivot(nodes[0], (1, 1, 1))
    close([vertices(node) for node in nodes], before)
    assert nodes[0].data != nodes[1].data == nodes[2].data


def test_a_copy_of_the_mesh_ends_the_sharing():
    first = shape_node()
    second = first.copy()
    bpy.context.scene.collection.objects.link(second)
    second.data = second.data.copy()
    second.scene_node.primitives[0].scale.z = 2
    close([height(first), height(second)], (2, 4))


@pytest.fixture
def library(tmp_path):
    """Saves the open file as a library. Call the result to edit that and come back."""
    path, shot = str(tmp_path / "library.blend"), str(tmp_path / "shot.blend")

    def edit(change):
        bpy.ops.wm.save_as_mainfile(filepath=shot)
        bpy.ops.wm.open_mainfile(filepath=path)
        change(bpy.data.objects["Door"])
        bpy.ops.wm.save_mainfile()
        bpy.ops.wm.open_mainfile(filepath=shot)
        return next(obj for obj in bpy.context.scene.objects if obj.name == "Door")

    edit.path = path
    return edit


@pytest.fixture
def overridden(library):
    rig = bpy.data.collections.new("Rig")
    bpy.context.scene.collection.children.link(rig)
    shape_node(name="Door", collection=rig, rotation=(0, 0, 1))
    bpy.ops.wm.save_as_mainfile(filepath=library.path)
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(library.path, link=True) as (_, wanted):
        wanted.collections = ["Rig"]
    context = bpy.context
    rig = wanted.collections[0].override_hierarchy_create(
        context.scene, context.view_layer, do_fully_editable=True
    )
    rig.objects[0].scene_node.primitives[0].color = RED
    return rig.objects[0]


@pytest.mark.usefixtures("overridden")
def test_an_override_with_its_own_colour_follows_a_resize(library):
    door = library(lambda door: setattr(door.scene_node.primitives[0].scale, "z", 3))
    close(height(door), 6)
    close(door.data.materials[0].diffuse_color, RED)


def test_an_override_stays_put_when_the_library_moves_the_pivot(library, overridden):
    before = vertices(overridden)
    close(vertices(library(lambda door: api.set_pivot(door, (-1, 0, -1)))), before)


def test_an_override_cannot_lose_its_librarys_primitive(overridden):
    with pytest.raises(api.SceneNodeError, match="library"):
        api.remove_primitive(overridden, 0)
    close(height(overridden), 2)


def test_an_adopted_linked_mesh_follows_its_library(library):
    plain_cube().name = "Door"
    bpy.ops.wm.save_as_mainfile(filepath=library.path)
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(library.path, link=True) as (_, wanted):
        wanted.meshes = ["Cube"]
    api.snap_pivots(api.adopt(plain_object("Door", wanted.meshes[0])), side=(1, 0, -1))
    close(height(library(lambda door: door.data.transform(Matrix.Scale(3, 4)))), 6)
