"""Lessons 12 to 15: normals, textures and instances."""

from random import Random

import bpy
import numpy as np
from bpy.types import Image
from staging import (
    CREAM,
    ORANGE,
    add_tree,
    degrees,
    floor,
    key,
    key_turn,
    label,
    rgb,
    shaded_by,
    shape,
    show,
    stage,
)

from bl_ext.user_default.scene_node import api

WHITE = (1, 1, 1, 1)
UPRIGHT = degrees(x=90)


def arrow_image() -> Image:
    """An arrow that points along V, over a wash of U as red and V as green."""
    u, v = np.meshgrid(*[np.linspace(0, 1, 256)] * 2)
    aside = np.abs(u - 0.5)
    is_arrow = np.where(v > 0.55, aside < 0.85 - v, (aside < 0.1) & (v > 0.15))
    pixels = np.stack([0.2 + 0.8 * u, 0.2 + 0.7 * v, 0.75 - 0.4 * u, u * 0 + 1], axis=-1)
    pixels[is_arrow] = 1
    image = bpy.data.images.new("Arrow", 256, 256)
    image.pixels.foreach_set(pixels.astype(np.float32).ravel())
    image.pack()
    return image


def normals_under_scale() -> None:
    surfaces = {
        "untouched": api.add_surface("Untouched", mode="NORMALS", normal_transform="NONE"),
        "by M": api.add_surface("By M", mode="NORMALS", normal_transform="MODEL"),
        "by inverse transpose": api.add_surface("By Inverse Transpose", mode="NORMALS"),
        "n times inverse": shaded_by("Row Vector Normal"),
    }
    for place, (name, material) in enumerate(surfaces.items()):
        x = 3.8 * place - 5.7
        node = shape(
            name.title(),
            "SPHERE",
            WHITE,
            {"material": material},
            origin=(x, 0, 0),
            scale=(1.6, 1.6, 0.5),
            rotation=degrees(35),
        )
        label(name, (x, 0, -1.9), 0.38)
    show(show_normals=True)
    notes = (
        "Colour is the normal. A squashed ball is nearly flat, so nearly one colour.",
        "Only the last two show that, and they are the same. Scale one with S and watch its lines.",
    )
    stage((0, -23, 4), (0, 0, -0.3), active=node, notes=notes)


def texture_placement() -> None:
    material = api.add_surface("Placed", mode="UNLIT")
    api.add_layer(material, arrow_image(), rotation=degrees(30)[0], scale=(2, 2))
    grid = {"material": material, "columns": 4, "rows": 4, "scale": (2.2, 2.2, 1)}
    for name, x in (("CPU", -2.6), ("GPU", 2.6)):
        node = shape(name, "PLANE", WHITE, grid, origin=(x, 0, 0), rotation=UPRIGHT)
        label(name, (x, 0, 2.5), 0.6)
    api.apply_placement(bpy.data.objects["CPU"])
    notes = (
        "The right grid's UVs are placed on the GPU. The left one's were rewritten on the CPU.",
        "Drag the right one with the Texture tool, then Apply Placement to UVs on the left one.",
        "Press Tab on either and move a vertex: the picture follows.",
    )
    stage((0, -17, 1), (0, 0, 0), active=node, notes=notes)


def layers_and_colours() -> None:
    image = arrow_image()
    layered = api.add_surface("Two Layers")
    api.add_layer(layered, image)
    top = api.add_layer(layered, blend="MULTIPLY", factor=0.6, repeats=(6, 6), color_a=(1, 1, 1))
    key(top, "offset", 0, {1: 0, 97: 1})
    first = shape(
        "Two Layers",
        "CUBE",
        WHITE,
        {"material": layered},
        origin=(-4, 0, 0),
        scale=(1.3,) * 3,
        rotation=degrees(z=25),
    )
    mesh = bpy.data.meshes.new("Triangle")
    mesh.from_pydata([(-1.7, 0, -1.3), (1.7, 0, -1.3), (0, 0, 1.5)], [], [(0, 1, 2)])
    mesh.color_attributes.new("Color", "FLOAT_COLOR", "POINT").data.foreach_set(
        "color", (1, 0, 0, 1, 0, 1, 0, 1, 0, 0, 1, 1)
    )
    mesh.color_attributes.default_color_name = "Color"
    painted = api.add_surface("Vertex Colours", mode="UNLIT", use_vertex_colors=True)
    shape("Vertex Colours", "MESH", WHITE, {"mesh": mesh, "material": painted})
    checked = api.add_surface("Checker")
    api.add_layer(checked, repeats=(12, 6), color_a=CREAM[:3], color_b=ORANGE[:3])
    shape("Checker", "SPHERE", WHITE, {"material": checked}, origin=(4, 0, 0), scale=(1.5,) * 3)
    for name, x in (("two layers", -4), ("vertex colours", 0), ("checker", 4)):
        label(name, (x, -1, -2.2))
    notes = (
        "Press Space: the cube's upper layer slides while the lower one stays.",
        "In the Surface panel, try the blends, the factor and the checker's repeats.",
    )
    stage((0, -19, 4), (0, 0, -0.3), active=first, notes=notes)


def a_forest() -> None:
    floor(34, 24).scene_node.primitives[0].color = rgb("8FA37A")
    kit = bpy.data.collections.new("Tree")
    bpy.context.scene.collection.children.link(kit)
    trunk = api.add_node("Tree", collection=kit)
    add_tree(trunk, 2.6)
    tip = shape(
        "Tip",
        "CONE",
        rgb("6FD08C"),
        {"location": (0, 0, 0.5), "size": (1, 1, 1.3)},
        parent=trunk,
        origin=(0, 0, 1.8),
    )
    key_turn(trunk, "Y", {1: -5, 36: 5, 73: -5})
    key_turn(tip, "Y", {1: 4, 22: -12, 52: 12, 73: 4})
    dice = Random(3)
    for x, y in ((x, y) for x in range(-6, 7) for y in range(-4, 5) if abs(x) + abs(y) > 1):
        copy = bpy.data.objects.new("Copy", None)
        bpy.context.scene.collection.objects.link(copy)
        copy.instance_type, copy.instance_collection, copy.empty_display_size = (
            "COLLECTION",
            kit,
            0.01,
        )
        copy.location = (2.4 * x + dice.uniform(-0.7, 0.7), 2.4 * y + dice.uniform(-0.7, 0.7), 0)
        copy.rotation_euler.z, copy.scale = dice.uniform(-0.6, 0.6), (dice.uniform(0.6, 1.1),) * 3
    notes = (
        "One tree in the clearing is animated. The others are instances: one more matrix each.",
        "Press Space. Change the tree's colour or add a primitive, and the forest follows.",
    )
    stage((8, -38, 22), (0, 0, 0), frames=72, active=trunk, notes=notes)


LESSONS = (normals_under_scale, texture_placement, layers_and_colours, a_forest)
