"""Coloured nodes, and the hues that they leave on screen."""

from itertools import product

import numpy as np
from support import RED, hue, shape_node

from bl_ext.user_default.scene_node import api


def red_cube(**fields):
    return shape_node(primitive={"color": RED}, **fields)


def hue_map(pixels):
    ordered = np.sort(pixels)
    is_clear = ordered[..., 2] > 1.6 * ordered[..., 1] + 0.02
    return np.where(is_clear, np.array(list("RGB"))[pixels.argmax(axis=-1)], "")


def hues(window, *points):
    return [hue(color) for color in window.colors_at(*points)]


def crowd(count):
    """Small spheres, many to a node."""
    nodes = [api.add_node(origin=(0, row - 2, 0)) for row in range(5)]
    for node, step in product(nodes, range(count // 5)):
        place = (step % 20 * 0.4 - 4, step // 20 % 2 * 0.4, -(step // 40))
        api.add_primitive(node, "SPHERE", color=RED, location=place, scale=(0.15,) * 3)
    return nodes
