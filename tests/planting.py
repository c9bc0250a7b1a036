"""Artist's data to put on a node. Each function adds some, and returns how to read it again."""

import artist_data
import bpy
import numpy as np
import oracle
from mathutils import Vector
from support import curves, drive, key


def moved_vertex(obj, _name, dice):
    """It needs no reader: the test follows every vertex of a mesh node."""
    index = dice.randrange(len(obj.data.vertices))
    # Raising the tip of a cone would be a scale, which rightly passes to the primitive.
    for points in _layers(obj.data):
        points[index].co += Vector((0.1, 0.2, 0.3))
    obj.data.update()


def attribute(obj, name, dice):
    layer = obj.data.attributes.new(name, "FLOAT", dice.choice(["POINT", "EDGE", "FACE", "CORNER"]))
    layer.data.foreach_set("value", [dice.random() for _ in layer.data])
    return lambda obj: artist_data.of_struct(obj.data.attributes[name])


def vertex_group(obj, name, dice):
    obj.vertex_groups.new(name=name).add([0, 2], dice.random(), "REPLACE")
    return lambda obj: {name: {"weights": [obj.vertex_groups[name].weight(n) for n in (0, 2)]}}


def keyed_shape_key(obj, name, dice):
    if not obj.data.shape_keys:
        obj.shape_key_add(name="Basis")
    block = obj.shape_key_add(name=name, from_mix=False)
    block.data[1].co.x += dice.random()
    key(block, "value", {1: 0, 12: 1})

    def read(obj):
        keys = obj.data.shape_keys
        return artist_data.of_struct(curves(keys, keys.key_blocks[name].path_from_id())[0])

    return read


def mesh_property(obj, name, dice):
    obj.data[name] = dice.random()
    return lambda obj: {name: {"value": obj.data[name]}}


def material_node(obj, name, dice):
    materials = [material for material in obj.data.materials if material and material.node_tree]
    if not materials:
        return None
    node = dice.choice(materials).node_tree.nodes.new("ShaderNodeValue")
    node.name, node.outputs[0].default_value = name, dice.random()

    def read(obj):
        trees = [material.node_tree for material in obj.data.materials if material]
        node = [tree.nodes[name] for tree in trees if tree and name in tree.nodes][0]  # noqa: RUF015
        return {name: {"value": node.outputs[0].default_value}}

    return read


def modifier(obj, name, dice):
    """Only Triangulate is shown, since it leaves the vertices alone. Mirror pins the origin."""
    kind = dice.choice(["TRIANGULATE", "BEVEL", "MIRROR"])
    obj.modifiers.new(name, kind).show_viewport = kind == "TRIANGULATE"

    def read(obj):
        found = artist_data.of_struct(obj.modifiers[name])
        del found[""]["is_active"]  # The next one takes that over.
        return found

    return read


def constraint(obj, name, dice):
    """Its limit is never reached."""
    added = obj.constraints.new("LIMIT_LOCATION")
    added.name, added.use_max_z, added.max_z = name, True, 1000 + dice.random()

    def read(obj):
        found = artist_data.of_struct(obj.constraints[name])
        del found[""]["active"]  # The next one takes that over.
        return found

    return read


def custom_property(obj, name, dice):
    obj[name] = {"size": dice.random()}
    return lambda obj: {name: obj[name].to_dict()}


def own_curve(obj, name, dice):
    obj[name] = 0.0
    for frame in (2, 9):
        obj[name] = dice.random()
        obj.keyframe_insert(f'["{name}"]', frame=frame)
    return lambda obj: artist_data.of_struct(curves(obj, f'["{name}"]')[0])


def own_driver(obj, name, dice):
    obj[name] = 0.0
    drive(obj, f'["{name}"]', -1, f"frame * {dice.random()}")
    return lambda obj: artist_data.of_struct(obj.animation_data.drivers.find(f'["{name}"]'))


MESH_EDITS = moved_vertex, attribute, vertex_group, keyed_shape_key  # They make a mesh node.
ON_MESH = mesh_property, material_node  # These may either survive a refill or prevent it.
ON_OBJECT = modifier, constraint, custom_property, own_curve, own_driver


def mesh_points(obj, mesh=None):
    """The mesh's vertices and then those of each shape key, in the node's coordinates."""
    layers = _layers(mesh or obj.data)
    points = np.empty((len(layers), len(layers[0]) * 3), np.float32)
    for layer, row in zip(layers, points, strict=True):
        layer.foreach_get("co", row)
    return oracle.transformed(oracle.rest_hinge(obj), points)


def sharers(obj):
    return [other for other in bpy.data.objects if obj.data and other.data == obj.data]


def _layers(mesh):
    blocks = mesh.shape_keys.key_blocks if mesh.shape_keys else ()
    return [mesh.vertices, *(block.data for block in blocks)]
