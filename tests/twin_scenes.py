"""A scene for each kind of node. Each has "Node", and a plain mesh object "Other"."""

import bpy
from support import BLUE, GREEN, RED, drive, go_to, key, plain_cube, plain_object, select

from bl_ext.user_default.scene_node import api

PIVOT = (0.4, -0.3, -0.8)
POSE = {"location": (1.3, 0.4, 0.7), "rotation": (0.3, -0.2, 0.5), "scale": (1.2, 1.2, 1.2)}


def shape():
    node = api.add_node("Node", origin=(0.5, 1, 0), pivot=PIVOT, **POSE)
    api.add_primitive(node, "CUBE", scale=(1, 0.5, 1.5), location=(0, 0.2, 0))
    _add_child(node)


def primitives():
    parent = plain_object("Parent", location=(0, -1, 1), rotation_euler=(0, 0, 0.4))
    node = api.add_node("Node", parent=parent, pivot=PIVOT, pivot_rotation=(0.2, 0, 0.6), **POSE)
    api.add_primitive(node, "CUBE", color=RED)
    api.add_primitive(node, "CONE", segments=5, location=(0, 0, 2.5), color=GREEN)
    api.add_primitive(node, "CYLINDER", segments=4, location=(3, 0, 0), color=BLUE)
    key(node.scene_node.primitives[1], "scale", {1: (1, 1, 1), 6: (1, 1, 1.4)})


def adopted():
    obj = _artists_mesh("Node", **POSE)
    obj.shape_key_add(name="Basis")
    bulge = obj.shape_key_add(name="Bulge")
    bulge.data[7].co.z += 1
    key(bulge, "value", {1: 0.2, 6: 1})
    key(obj, "location", {1: POSE["location"], 6: (2, 1, 0)})
    drive(obj, "color", 0, "frame / 10")
    obj.modifiers.new("Bevel", "BEVEL").width = 0.15
    _add_child(obj)
    assert api.adopt([obj])[0] == obj
    api.set_pivot(obj, PIVOT)


def carrier():
    rider = _artists_mesh("Rider", **POSE)
    for vertex in rider.data.vertices:
        vertex.co.x += 1.5
    rider.modifiers.new("Mirror", "MIRROR")
    node = api.adopt([rider])[0]
    assert node == rider.parent
    node.name, node.location, node.rotation_euler = "Node", (0.2, 0, 0.3), (0.1, 0.4, 0)
    node.scale = (0.9, 0.9, 0.9)
    api.set_pivot(node, PIVOT)


KINDS = {build.__name__: build for build in (shape, primitives, adopted, carrier)}


def build(kind):
    bpy.ops.wm.read_homefile(use_empty=True)
    go_to(1)
    other = _artists_mesh("Other", location=(-4, 2, 1), rotation=(0, 0.3, 0), scale=(1, 1, 1))
    other.modifiers.new("Solidify", "SOLIDIFY")
    other.constraints.new("LIMIT_SCALE")
    key(other, "location", {1: (-4, 2, 1), 6: (-4, 3, 1)})
    KINDS[kind]()
    scene = bpy.context.scene
    scene.collection.children.link(bpy.data.collections.new("Set"))
    bpy.data.collections["Set"].objects.link(other)
    scene.cursor.location, scene.frame_end = (0.7, -1.1, 0.4), 6
    go_to(1)
    select(bpy.data.objects["Node"])


def _artists_mesh(name, scale, **pose):
    obj = plain_cube(**pose)
    obj.name = obj.data.name = name
    obj.scale, mesh = scale, obj.data
    obj["note"], mesh["weights"] = "mine", [1.0, 2.0]
    obj.vertex_groups.new(name="Top").add([1, 3, 5, 7], 0.6, "REPLACE")
    mesh.uv_layers.new(name="Second").data[2].uv = (0.1, 0.9)
    mesh.color_attributes.new("Dirt", "FLOAT_COLOR", "POINT").data[3].color = RED
    mesh.edges[2].use_seam = True
    for title in ("Paint", "Trim"):
        mesh.materials.append(bpy.data.materials.get(title) or _material(title))
    mesh.polygons[1].material_index = 1
    return obj


def _material(name):
    material = bpy.data.materials.new(name)
    material.roughness = 0.2
    if material.node_tree:
        material.node_tree.nodes.remove(material.node_tree.nodes["Principled BSDF"])
    return material


def _add_child(parent):
    child = plain_cube(location=(0, 1, 3), size=0.5)
    child.name, child.parent = "Child", parent
