"""docs/tutorial.md, step by step. It yields a name wherever the manual has a picture."""

from math import tau
from pathlib import Path

import bpy
import numpy as np
from support import centre, close, degrees, go_to, vertices

from bl_ext.user_default.scene_node import api


def search(window, words):
    """F3 runs the same menu entries as the mouse does."""
    window.press("F3")
    window.type(words)
    window.wait(5)
    window.press("RET")
    window.wait()


def transform(window, keys, number):
    window.press(*keys)
    window.type(number)
    window.press("RET")


def hinge_a_door(window):
    search(window, "add mesh cube")
    transform(window, "SY", "0.05")
    transform(window, "SZ", "2")
    door = window.active
    closed = vertices(door)
    search(window, "make hinge")
    window.click(np.add(window.pixel_of((closed[0] + closed[1]) / 2), (1, 25)))
    transform(window, "R", "60")
    assert api.is_node(door)
    close(vertices(door)[:2], closed[:2])
    assert np.abs(vertices(door)[7] - closed[7]).max() > 1


def roll_a_box(window):
    window.press("A", alt=True)
    search(window, "scene node cube")
    transform(window, "GY", "4")
    box = window.active
    window.press("I")
    go_to(49)
    transform(window, "RY", "360")
    window.press("I")
    box.scene_node.roll_on_ground = True
    close(box.rotation_euler.y, tau)
    close(centre(box), (8, 4, 0), 1e-3)
    go_to(20)
    close(vertices(box)[:, 2].min(), -1, 1e-3)


def place_a_texture(window):
    box = window.active
    image = bpy.data.images.new("Grid", 256, 256)
    image.generated_type = "COLOR_GRID"
    image.save(filepath=(path := str(Path(bpy.app.tempdir) / "grid.png")))
    middle = window.pixel_of(centre(box))
    window.move(middle)
    window.run(bpy.ops.scene_node.drop_image, "INVOKE_DEFAULT", filepath=path)
    window.use_tool("texture")
    window.drag(np.add(middle, (-25, -20)), np.add(middle, (-10, -20)))
    assert box.scene_node.primitives[0].material.scene_node.layers[0].offset.length > 0.02


def follow(window):
    window.space.overlay.show_floor = True
    window.look(degrees(68, 0, 15), distance=15, target=(3, 1, 0), perspective="PERSP")
    window.show_sidebar()
    window.checkpoint()
    hinge_a_door(window)
    yield "tutorial_door"
    roll_a_box(window)
    place_a_texture(window)
    yield "tutorial_texture"
