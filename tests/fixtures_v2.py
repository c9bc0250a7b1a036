"""Builds the scene of format_2.blend: that of format 1, and all that has been added since."""

import bpy
import fixtures_v1
from support import drive

from bl_ext.user_default.scene_node import api


def build():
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
