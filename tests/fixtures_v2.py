"""Builds the scenes of the files in formats 2 and 3, each with the add-on of its time."""

import bpy
import fixtures_v1
from support import RED, drive, key, plain_cube, shape_node, tumbling_box, wheel

from bl_ext.user_default.scene_node import api


def build():
    """The scene of format 1, and all that was added."""
    fixtures_v1.build()
    node = api.add_node("Driven", origin=(0, 9, 0), rotation=(0, 0, 1))
    surface = api.add_surface("Driven", mode="UNLIT")
    drive(api.add_layer(surface, mapping="BOX"), "rotation", -1, "frame / 9")
    part = api.add_primitive(
        node, "CUBE", smooth_edges=True, material=surface, color=(1, 0, 0, 0.5)
    )
    drive(part, "scale", 2, "1 + frame / 9")
    drive(node.scene_node, "pivot", 0, "frame / 9")
    bpy.context.view_layer.update()


def build_meshes():
    """Each way in which a node comes by its mesh. One is then edited without the add-on."""
    for name in ("Equal", "Equal too"):
        shape_node(name=name, primitive={"color": RED})
    for name in ("Adopted", "Edited elsewhere", "Morphing"):
        cube = plain_cube(rotation=(0.3, 0, 0))
        cube.name = name
        key(cube, "rotation_euler", {1: (0.3, 0, 0), 9: (1, 1, 0)})
        api.adopt(cube)
        api.set_pivot(cube, (1, 0, -1))
    cube.shape_key_add()
    cube.shape_key_add().data[0].co.z = 4
    key(cube.data.shape_keys.key_blocks[1], "value", {1: 0, 9: 1})
    growing = shape_node(name="Growing")
    key(growing.scene_node.primitives[0], "scale", {1: (1, 1, 1), 9: (1, 1, 3)})
    tumbling_box()
    wheel()
    bpy.context.view_layer.update()
