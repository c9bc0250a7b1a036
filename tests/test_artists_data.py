"""What the artist has put in a node, its mesh or its materials survives whatever we do next."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix
from support import (
    BLUE,
    RED,
    close,
    curves,
    key,
    plain_cube,
    plain_object,
    render,
    same_motion,
    select,
    shape_node,
    sunlight,
    top_camera,
    vertices,
)

from bl_ext.user_default.scene_node import api
from bl_ext.user_default.scene_node.addon.derive.mesh import assemble


@pytest.fixture(params=["shape", "adopted"])
def node(request):
    made = shape_node(primitive={"color": RED}) if request.param == "shape" else plain_cube()
    select(*api.adopt(made))
    return made


def leave_edit_mode():
    bpy.ops.object.mode_set(mode="OBJECT")
    bpy.context.view_layer.update()


def link_to_object(obj, name="Mine"):
    bpy.context.view_layer.update()
    if not obj.material_slots:
        obj.data.materials.append(None)
    obj.material_slots[0].link = "OBJECT"
    obj.material_slots[0].material = bpy.data.materials.new(name)


def slots(obj):
    return [slot.material and slot.material.name for slot in obj.material_slots]


@pytest.mark.tour
def test_modifiers_and_materials_added_in_edit_mode_are_kept(node):
    assert api.start_editing(node) == node
    bpy.ops.object.modifier_add(type="MIRROR")
    bpy.ops.object.material_slot_add()
    node.active_material = bpy.data.materials.new("Mine")
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.object.material_slot_assign()
    leave_edit_mode()
    with same_motion(node, frames=[1]):
        api.set_pivot(node, (1, 0, -1))
    assert [modifier.type for modifier in node.modifiers] == ["MIRROR"]
    assert {slots(node)[face.material_index] for face in node.data.polygons} == {"Mine"}


def test_edit_mode_without_an_edit_leaves_a_shape_node():
    node = shape_node()
    api.start_editing(node)
    bpy.ops.mesh.select_all(action="INVERT")
    leave_edit_mode()
    node.scene_node.primitives[0].scale.z = 3
    close(vertices(node).max(axis=0), (1, 1, 3))


def test_shape_keys_and_their_animation_survive_a_pivot_move(node):
    node.shape_key_add()
    raised = node.shape_key_add()
    for point in raised.data:
        point.co.z += 1
    raised.slider_max = 2
    key(raised, "value", {1: 0, 30: 2})
    with same_motion(node):
        api.set_pivot(node, (0, 0, -1))
    assert (raised.slider_max, len(curves(node.data.shape_keys))) == (2, 1)


def test_a_multires_sculpt_survives_edit_mode_and_a_pivot_move(node):
    source = plain_cube()
    for obj in (source, node):
        select(obj)
        obj.modifiers.new("Multires", "MULTIRES")
        bpy.ops.object.multires_subdivide(modifier="Multires")
    smooth = vertices(node)
    source.modifiers.new("Displace", "DISPLACE")
    select(source, node)
    bpy.ops.object.multires_reshape(modifier="Multires")
    assert np.abs(vertices(node) - smooth).max() > 0.1
    with same_motion(node, frames=[1]):
        api.start_editing(node)
        leave_edit_mode()
        api.set_pivot(node, (1, 1, 1))


def test_a_meshs_own_settings_survive_a_refill():
    node = shape_node()
    key(node.scene_node.primitives[0], "scale", {1: (1, 1, 1), 5: (1, 1, 3)})
    mesh = node.data
    mesh.name, mesh["lod"], mesh.use_mirror_x = "Crate", 3, True
    api.add_primitive(node, "CONE")
    api.set_pivot(node, (1, 0, 0))
    assert len(vertices(node)) > 8
    assert (node.data, mesh.name, mesh["lod"], mesh.use_mirror_x) == (mesh, "Crate", 3, True)


def test_a_new_uv_map_keeps_the_primitives_their_keys_and_the_motion():
    node = shape_node()
    api.add_primitive(node, "CONE")
    key(node.scene_node.primitives[0], "scale", {1: (1, 1, 1), 30: (1, 1, 3)})
    with same_motion(node):
        node.data.uv_layers.new(name="Lightmap")
        api.set_pivot(node, (1, 0, 0))
    assert "Lightmap" in node.data.uv_layers
    assert (len(node.scene_node.primitives), len(curves(node))) == (2, 3)


def test_an_attached_empty_keeps_its_own_keys():
    node = shape_node()
    empty = api.attach_to_point(node, 0, (0, 0, 1))
    key(empty, "scale", {1: (1, 1, 1), 10: (2, 2, 2)})
    node.scene_node.primitives[0].scale.z = 2
    close(api.world_point(empty, (0, 0, 0)), (0, 0, 2))
    assert [curve.evaluate(10) for curve in curves(empty, "scale")] == [2, 2, 2]


def test_a_material_goes_to_the_node_that_was_given_it():
    selected, active = shape_node(), shape_node()
    select(selected)
    before = slots(selected)
    bpy.context.view_layer.objects.active = active
    active.active_material = bpy.data.materials.new("Mine")
    bpy.context.view_layer.update()
    assert (slots(selected), slots(active)) == (before, ["Mine"])


def test_a_material_linked_to_the_object_is_kept(node):
    link_to_object(node)
    api.adopt(node)
    api.add_primitive(node, "SPHERE", color=BLUE)
    bpy.context.view_layer.update()
    assert (node.material_slots[0].link, slots(node)[0]) == ("OBJECT", "Mine")
    assert slots(api.promote_primitive(node, 0))[0] == "Mine"


def test_generated_coordinates_stay_put():
    cube, material = plain_cube(), bpy.data.materials.new("Checked")
    material.use_nodes = True
    tree = material.node_tree
    checker = tree.nodes.new("ShaderNodeTexChecker")
    tree.links.new(checker.outputs[0], tree.nodes["Principled BSDF"].inputs[0])
    cube.data.materials.append(material)
    top_camera(2, 24)
    sunlight()
    before = render("CYCLES")
    api.adopt(cube)
    api.set_pivot(cube, (0.7, 0.3, -1))
    close(render("CYCLES"), before, 0.02)


@pytest.mark.parametrize("modifier", ["BEVEL", "SOLIDIFY", "SUBSURF"])
def test_an_adopted_mesh_stays_the_objects_own(modifier):
    cube = plain_cube(rotation=(0.3, 0, 0))
    mesh = cube.data
    cube.shape_key_add()
    cube.modifiers.new("Kept", modifier)
    with same_motion(cube, frames=[1]):
        assert api.adopt(cube) == [cube]
        api.set_pivot(cube, (1, 0, -1))
    assert (bpy.data.meshes[:], cube.data, len(cube.scene_node.primitives)) == ([mesh], mesh, 0)


def test_a_part_far_from_its_origin_keeps_its_precision():
    part = plain_cube(size=20)
    part.data.transform(Matrix.Translation((100013, 50017, 0)))
    part.scale = (0.001,) * 3
    with same_motion(part, frames=[1], tolerance=1e-4):
        api.snap_pivots(api.adopt(part), side=(0, 0, 0))


def test_a_tinted_material_follows_its_source_in_place():
    source = bpy.data.materials.new("Source")
    source.use_nodes = True
    node = shape_node(primitive={"material": source, "color": RED})
    bpy.context.view_layer.update()
    tinted, nodes = node.data.materials[0], source.node_tree.nodes
    ramp, curve = nodes.new("ShaderNodeValToRGB"), nodes.new("ShaderNodeRGBCurve")
    ramp.color_ramp.elements.new(0.25).color = BLUE
    curve.mapping.curves[3].points.new(0.5, 0.75)
    ramp.parent = nodes.new("NodeFrame")
    group = nodes.new("ShaderNodeGroup")
    group.node_tree = bpy.data.node_groups.new("Group", "ShaderNodeTree")
    source.node_tree.links.new(ramp.outputs[0], nodes["Principled BSDF"].inputs["Roughness"])
    bpy.context.view_layer.update()
    assert node.data.materials[0] == tinted != source
    copies = tinted.node_tree.nodes
    close(copies[ramp.name].color_ramp.elements[1].color, BLUE)
    close(copies[curve.name].mapping.curves[3].points[1].location, (0.5, 0.75))
    assert copies[ramp.name].parent.name == ramp.parent.name
    assert copies[group.name].node_tree == group.node_tree
    assert copies["Principled BSDF"].inputs["Roughness"].links[0].from_node.name == ramp.name


def test_make_real_keeps_a_boolean_cutter_cutting():
    wall, cutter = plain_cube(size=4), shape_node("CYLINDER", primitive={"scale": (1, 1, 5)})
    wall.modifiers.new("Hole", "BOOLEAN").object = cutter
    with same_motion(wall, frames=[1]):
        api.make_real(cutter)


@pytest.mark.parametrize(
    "command", [lambda node: api.make_real(node)[1], lambda node: api.promote_primitive(node, 0)]
)
def test_a_new_object_shows_as_its_primitive_did(command):
    node, props = shape_node(), bpy.data.collections.new("Props")
    settings = {"visible_shadow": False, "pass_index": 3, "display_type": "WIRE"}
    for name, value in settings.items():
        setattr(node, name, value)
    key(node, "hide_render", {1: True, 10: False})
    props.objects.link(node)
    link_to_object(node)
    homes = set(node.users_collection)
    made = command(node)
    assert {name: getattr(made, name) for name in settings} == settings
    assert (slots(made), set(made.users_collection)) == (["Mine"], homes)
    for frame, is_hidden in ((1, True), (10, False)):
        bpy.context.scene.frame_set(frame)
        assert made.hide_render == is_hidden


@pytest.mark.parametrize("cause", ["uses", "differ in"])
def test_merge_refuses_what_it_would_lose(cause):
    target, source = shape_node(), shape_node(origin=(3, 0, 0))
    if cause == "uses":
        plain_object("Follower").constraints.new("COPY_LOCATION").target = source
    else:
        source.hide_render = True
    with pytest.raises(api.SceneNodeError, match=cause):
        api.merge_nodes([source], target)
    assert [len(vertices(obj)) for obj in (target, source)] == [8, 8]


def test_one_failing_node_is_logged_and_stops_no_other(monkeypatch, caplog):
    def fail_for_one(mesh, *rest, real=assemble.assemble):
        return 1 / 0 if mesh.name == "Broken" else real(mesh, *rest)

    monkeypatch.setattr(assemble, "assemble", fail_for_one)
    broken, sound = shape_node(name="Broken"), shape_node(name="Sound")
    assert len(vertices(sound)) == 8
    assert "'Broken' could not be updated" in caplog.text
    assert "ZeroDivisionError" in broken.scene_node.derived.problem
    monkeypatch.undo()
    caplog.clear()
    api.set_pivot(broken, (1, 0, 0))
    assert (len(vertices(broken)), broken.scene_node.derived.problem) == (8, "")


def test_too_many_keyed_primitives_stay_at_rest_and_promote_is_offered():
    node = api.add_node()
    for number in range(100):
        sphere = api.add_primitive(node, "SPHERE")
        key(sphere, "rotation", {1: (0, 0, 0), 50: (number, 1, 2)})
        key(sphere, "location", {1: (0, 0, 0), 50: (number, 1, 2)})
    bpy.context.view_layer.update()
    assert not node.data.shape_keys
    assert "Promote" in node.scene_node.derived.problem
    assert len(curves(node)) == 600
