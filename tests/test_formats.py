"""Files of every stored format open whole, in every version of Blender."""

from pathlib import Path

import bpy
import fixtures_v1
import fixtures_v2
import numpy as np
import pytest
from support import close, go_to, reopen, shape_node, vertices, without_add_on

from bl_ext.user_default.scene_node import api
from bl_ext.user_default.scene_node.addon.read import rna

TESTS = Path(__file__).parent


def open_file(name):
    bpy.ops.wm.open_mainfile(filepath=str(TESTS / f"format_{name}.blend"))


def stored_values():
    owners = [*bpy.data.objects, *bpy.data.materials, bpy.context.scene]
    found = {}

    def plain(value):
        if isinstance(value, dict):
            # Blanks need not be stored.
            ours = ("derived", "nodes_recipe", "version")
            return {
                n: plain(v)
                for n, v in value.items()
                if n not in ours and v not in ((0, 0, 0), None, {})
            }
        return list(map(plain, value)) if isinstance(value, list) else getattr(value, "name", value)

    for owner in owners:
        if owner.is_property_set("scene_node") and owner.name in (
            "Box",
            "Driven",
            "Everything",
            "Wheel",
            "Scene",
        ):
            found[owner.id_type, owner.name] = plain(rna.group_values(owner.scene_node))
    return found


@pytest.mark.parametrize(
    ("version", "fixtures"), [(1, fixtures_v1), (2, fixtures_v2), (3, fixtures_v2)]
)
@pytest.mark.tour
def test_each_format_opens_whole(version, fixtures):
    fixtures.build()
    go_to(7)
    names = [obj.name for obj in bpy.data.objects if api.is_node(obj)]
    expected, shapes = stored_values(), [vertices(bpy.data.objects[name]) for name in names]
    open_file(version)
    go_to(7)
    assert stored_values() == expected
    assert bpy.data.materials["Everything"].scene_node.uniforms["a"] == 0.75
    for name, points in zip(names, shapes, strict=True):
        for primitive in bpy.data.objects[name].scene_node.primitives[:1]:
            primitive.color[1] = 0.125
        close(vertices(bpy.data.objects[name]), points, 1e-4)
    assert len(bpy.data.objects["Everything"].scene_node.primitives) == 8


def test_format_1_is_brought_up_to_date_as_it_opens():
    open_file(1)
    assert "For Export: BsdfPrincipled" in bpy.data.materials["Everything"].node_tree.nodes
    assert bpy.data.objects["Everything"].data.uv_layers.keys() == ["For Export", "UVMap", "Box"]


def test_a_newer_format_is_left_untouched(tmp_path):
    node = shape_node()
    bpy.context.view_layer.update()
    node.scene_node.derived.version = 99
    node.scene_node.primitives[0].scale.x = 5
    reopen(tmp_path / "future.blend")
    node = bpy.data.objects["Node"]
    with pytest.raises(api.SceneNodeError, match="newer Scene Node"):
        api.set_pivot(node, (1, 0, 0))
    assert (node.scene_node.derived.version, vertices(node).max()) == (99, 1)


@pytest.mark.parametrize("name", ["1", "2", "2_meshes", "3", "3_meshes"])
def test_every_frame_has_the_vertices_that_were_saved(name, tmp_path):
    def points(frame):
        go_to(frame)
        return np.vstack([vertices(obj) for obj in bpy.context.scene.objects if obj.data])

    frames = list(range(1, 42))
    saved = without_add_on(tmp_path, "points", frames, TESTS / f"format_{name}.blend")
    open_file(name)
    close([points(frame) for frame in frames], saved, 1e-4)
    for node in filter(api.is_node, bpy.data.objects):
        node.scene_node.origin = node.scene_node.origin[:]
    reopen(tmp_path / "again.blend")
    close([points(frame) for frame in frames], saved, 1e-4)


@pytest.mark.parametrize("name", ["2_meshes", "3_meshes"])
@pytest.mark.tour
def test_each_mesh_has_its_right_owner(name):
    open_file(name)
    objects = bpy.data.objects
    mesh_nodes = {obj.name for obj in objects if api.is_mesh_node(obj)}
    assert mesh_nodes == {"Adopted", "Edited elsewhere", "Morphing"}
    assert not objects["Adopted"].scene_node.primitives
    assert objects["Edited elsewhere"].data.vertices[0].co.x == -5
    objects["Equal"].scene_node.primitives[0].scale.z = 2
    objects["Equal too"].scene_node.primitives[0].color = (0, 0, 1, 1)
    close([vertices(objects[name])[:, 2].max() for name in ("Equal", "Equal too")], (2, 1))
    assert objects["Equal too"].data.materials[0].diffuse_color[:] == (0, 0, 1, 1)
    assert not any(p.material for obj in objects for p in obj.scene_node.primitives)


@pytest.mark.parametrize(
    "path", sorted(TESTS.parent.glob("examples/*.blend")), ids=lambda p: p.stem
)
def test_no_example_is_taken_for_an_edited_one(path):
    bpy.ops.wm.open_mainfile(filepath=str(path))
    nodes = [obj for obj in bpy.data.objects if api.is_node(obj)]
    assert nodes
    assert not [obj.name for obj in nodes if api.is_mesh_node(obj) and obj.scene_node.primitives]
    colors = [m for m in bpy.data.materials if m.name.startswith("Color #")]
    assert all(material.is_property_set("scene_node_tint") for material in colors)
