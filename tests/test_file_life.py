"""Copying, linking, bad data, and switching the add-on off."""

from contextlib import suppress

import addon_utils
import bpy
import numpy as np
import pytest
from support import (
    BLUE,
    RED,
    at,
    centre,
    close,
    go_to,
    hue,
    key,
    plain_object,
    render,
    reopen,
    select,
    shape_node,
    sunlight,
    top_camera,
    tumbling_box,
    vertices,
)

from bl_ext.user_default.scene_node import api
from bl_ext.user_default.scene_node.addon.read import parts

MODULE = "bl_ext.user_default.scene_node"


@pytest.mark.parametrize(("linked", "depth"), [(False, 1), (True, 2)])
def test_a_duplicate_is_its_own_node_and_a_linked_one_shares_its_shape(linked, depth):
    box = tumbling_box()
    select(box)
    bpy.ops.object.duplicate(linked=linked)
    copy = bpy.context.object
    copy.name = "Kopie é 箱"
    copy.scene_node.origin.y = 4
    copy.scene_node.primitives[0].scale.y = 2
    go_to(41)
    close([vertices(node).max(axis=0) for node in (box, copy)], [(9, depth, 2), (9, 6, 2)], 1e-4)
    bpy.data.objects.remove(box)
    close(centre(copy), (8, 4, 1), 1e-4)


def test_alt_p_keeps_the_transform():
    child = shape_node(
        parent=shape_node(pivot=(1, 0, 0), rotation=(0, 0, 1)), origin=(3, 0, 0), pivot=(0, 1, 0)
    )
    before = vertices(child)
    select(child)
    bpy.ops.object.parent_clear(type="CLEAR_KEEP_TRANSFORM")
    close(vertices(child), before)
    close(api.world_point(child, (0, 0, 0)), before.mean(axis=0))


@pytest.mark.parametrize("how", ["append", "link", "override"])
@pytest.mark.tour
def test_nodes_from_another_file(how, tmp_path):
    kit = bpy.data.collections.new("Kit")
    kit.objects.link(box := tumbling_box())
    box.scene_node.primitives[0].color = RED
    bpy.context.scene.collection.children.link(kit)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "kit.blend"))
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(tmp_path / "kit.blend"), link=how != "append") as (_, wanted):
        wanted.collections = ["Kit"]
    (kit,) = wanted.collections
    if how == "override":
        kit = kit.override_hierarchy_create(
            bpy.context.scene, bpy.context.view_layer, do_fully_editable=True
        )
    else:
        bpy.context.scene.collection.children.link(kit)
    if how != "link":
        kit.objects[0].scene_node.primitives[0].color = BLUE
        kit.objects[0].scene_node.origin.z = 1
    reopen(tmp_path / "shot.blend")
    top_camera()
    go_to(11)
    close(centre(bpy.context.scene.objects["Box"]), (2, 0, 1 if how == "link" else 2), 1e-4)
    for engine in ("SCENE_NODE", "BLENDER_WORKBENCH"):
        assert hue(at(render(engine), 2, 0)) == ("R" if how == "link" else "B")


def test_a_node_in_another_scene_is_kept_fresh():
    other = bpy.data.scenes.new("Other")
    node = shape_node(collection=other.collection)
    node.scene_node.primitives[0].scale.x = 3
    other.view_layers[0].update()
    close(node.evaluated_get(other.view_layers[0].depsgraph).dimensions, (6, 2, 2))


def test_each_view_layer_shows_its_own_nodes_fresh():
    scene, extras = bpy.context.scene, bpy.data.collections.new("Extras")
    scene.collection.children.link(extras)
    box = tumbling_box()
    lid = shape_node(collection=extras, origin=(-3, 0, 0))
    second = scene.view_layers.new("Second")
    scene.view_layers[0].layer_collection.children["Extras"].exclude = True
    go_to(1)
    key(lid.scene_node.primitives[0], "color", {1: RED, 11: BLUE})
    key(lid.scene_node.primitives[0], "scale", {1: (1, 1, 1), 11: (1, 3, 1)})
    box.scene_node.primitives[0].color = RED
    go_to(11)
    close(lid.evaluated_get(second.depsgraph).dimensions, (2, 6, 2))
    top_camera()
    sunlight()
    for engine in ("SCENE_NODE", "CYCLES"):
        for shown, expected in zip(scene.view_layers, ("", "B"), strict=True):
            for layer in scene.view_layers:
                layer.use = layer == shown
            picture = render(engine)
            assert [hue(at(picture, *point)) for point in ((2, 0), (-3, 2))] == ["R", expected]


def test_an_asset_arrives_whole_each_time_it_is_used(tmp_path):
    box = tumbling_box()
    box.scene_node.primitives[0].color = RED
    box.asset_mark()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "library.blend"))
    bpy.ops.wm.read_homefile(use_empty=True)
    for row in (-2, 2):  # The asset browser's default is Append (Reuse Data).
        folder = tmp_path / "library.blend" / "Object"
        bpy.ops.wm.append(directory=f"{folder}/", filename="Box", do_reuse_local_id=True)
        (box,) = bpy.context.selected_objects
        box.scene_node.origin.y = row
    bpy.ops.object.make_single_user(obdata=True)
    box.scene_node.primitives[0].color = BLUE
    top_camera()
    sunlight()
    go_to(11)
    for engine in ("SCENE_NODE", "CYCLES"):
        picture = render(engine)
        assert [hue(at(picture, 2, row)) for row in (-2, 2)] == ["R", "B"]


def test_a_library_that_a_script_writes_at_once_opens_whole(tmp_path):
    bpy.data.libraries.write(str(tmp_path / "kit.blend"), {tumbling_box()})
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.append(directory=f"{tmp_path}/kit.blend/Object/", filename="Box")
    go_to(41)
    close(centre(bpy.data.objects["Box"]), (8, 0, 1), 1e-4)


@pytest.mark.tour
def test_disabling_leaves_nothing_and_enabling_picks_up_again():
    def ours():
        lists = [getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers)]
        handlers = [f for found in lists if isinstance(found, list) for f in found]
        config = bpy.context.window_manager.keyconfigs.addon
        keys = (
            [item.idname for keymap in config.keymaps for item in keymap.keymap_items]
            if config
            else []
        )
        return [f for f in handlers if MODULE in f.__module__] + [
            k for k in keys if "scene_node" in k
        ]

    box = tumbling_box()
    assert ours()
    addon_utils.disable(MODULE)
    try:
        assert not ours()
        assert not hasattr(box, "scene_node")
        box.data.vertices[0].co.z = -3
    finally:
        addon_utils.enable(MODULE)
    box.scene_node.origin.y = 1
    go_to(1)
    close(vertices(box).min(axis=0), (-1, 0, -2))


@pytest.mark.parametrize("bad", [float("nan"), float("inf")])
def test_values_that_are_not_numbers(bad):
    node = shape_node(primitive={"color": RED})
    child = shape_node(parent=node, origin=(3, 0, 0))
    api.add_primitive(node, "SPHERE").scale.x = bad
    assert "'Sphere' has a value that is not a finite" in node.scene_node.derived.problem
    node.scene_node.pivot.x = bad
    assert "Pivot must be a finite number" in node.scene_node.derived.problem
    top_camera()
    close((centre(node), centre(child)), ((0, 0, 0), (3, 0, 0)))
    assert hue(at(render(), 0, 0)) == "R"


def test_a_rotation_that_is_not_a_number_leaves_the_keys_good():
    box = tumbling_box()
    box.scene_node.roll_on_ground = True
    go_to(5)
    box.rotation_euler.y = float("nan")
    top_camera()
    bpy.context.view_layer.update()
    assert np.isfinite(render()).all()
    go_to(41)
    close(centre(box), (8, 0, 1), 1e-3)


def test_empty_faceless_and_deleted_data():
    node = shape_node(primitive={"color": RED})
    empty, loose, bare, doomed = (bpy.data.meshes.new(name) for name in "ABCD")
    loose.from_pydata([(0, 0, 5), (1, 0, 5)], [(0, 1)], [])
    bare.from_pydata([(2, 0, 0), (3, 0, 0), (3, 1, 0)], [], [(0, 1, 2)])
    material = api.add_surface()
    api.add_layer(material, bpy.data.images.new("Doomed", 1, 1))
    api.add_layer(material)
    api.new_shader(material)
    for mesh in (empty, loose, bare, doomed):
        api.add_primitive(node, "MESH", mesh=mesh, material=material)
        shape_node("MESH", primitive={"mesh": mesh}, origin=(0, 9, 0))
    loop = bpy.data.collections.new("Loop")
    loop.objects.link(node)
    ouroboros = plain_object("Ouroboros", instance_type="COLLECTION", instance_collection=loop)
    with suppress(RuntimeError):  # Where Blender allows it at all.
        loop.objects.link(ouroboros)
    top_camera()
    render()
    bpy.data.batch_remove([doomed, bpy.data.images["Doomed"], material.scene_node.shader])
    picture = render()
    assert (hue(at(picture, 0, 0)), len(vertices(node))) == ("R", 13)
    assert at(picture, 2.8, 0.2)[0] > 0.01
    assert "'D' has no mesh" in node.scene_node.derived.problem


def test_too_many_triangles_are_refused_before_they_are_built(monkeypatch):
    monkeypatch.setattr(parts, "MOST_TRIANGLES", 1000)
    node = shape_node("SPHERE")
    api.add_primitive(node, "SPHERE")
    assert len(vertices(node)) == 482
    assert "'Sphere.001' takes the node past 1,000 triangles" in node.scene_node.derived.problem
