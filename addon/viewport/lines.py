"""Coloured lines in the viewport."""

from functools import cache

import bpy
import gpu
import numpy as np
from bpy.types import Region
from gpu_extras.batch import batch_for_shader

from ..core.arrays import Array, Values, floats

AXIS_COLORS = floats([(1, 0.2, 0.3, 1), (0.5, 0.85, 0.05, 1), (0.2, 0.5, 1, 1)])
AMBER = (1, 0.75, 0.1, 1)
SHADOW = (0, 0, 0, 0.7)


def ui_scale() -> float:
    """What sizes in pixels are multiplied by. It is 2 on a Retina screen."""
    return bpy.context.preferences.system.ui_scale


def draw(segments: Values, color: Values, width: float = 2, *, on_top: bool = True) -> None:
    """`segments` is (line, end, xyz)."""
    _draw(segments, [(color, width)], on_top=on_top)


def draw_marker(segments: Values, color: Values = AMBER) -> None:
    """With a dark edge, so that it shows on any background."""
    _draw(segments, [(SHADOW, 4), (color, 2)], on_top=True)


def _draw(segments: Values, passes: list[tuple[Values, float]], *, on_top: bool) -> None:
    """Plain wide lines do not exist on Vulkan or Metal, so it takes a polyline shader."""
    points = np.ascontiguousarray(segments, np.float32).reshape(-1, 3)  # Blender ignores strides.
    if not len(points):
        return
    shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
    batch = batch_for_shader(shader, "LINES", {"pos": points})  # type: ignore[dict-item]
    shader.bind()
    shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
    gpu.state.blend_set("ALPHA")
    gpu.state.depth_test_set("NONE" if on_top else "LESS_EQUAL")
    for color, width in passes:
        shader.uniform_float("lineWidth", width * ui_scale())
        shader.uniform_float("color", color)
        batch.draw(shader)
    gpu.state.depth_test_set("NONE")
    gpu.state.blend_set("NONE")


def draw_axes(matrices: Array, alpha: float = 1) -> None:
    """The first three columns of each matrix, starting from the fourth."""
    origins = matrices[:, :3, 3]
    for axis, color in enumerate(AXIS_COLORS * (1, 1, 1, alpha)):
        draw(np.stack([origins, origins + matrices[:, :3, axis]], axis=1), color, 3)


def rings(centres: Values, radii: Values, right: Values, up: Values, sides: int = 16) -> Array:
    circle = _circle(sides) @ floats([right, up])
    return floats(centres).reshape(-1, 1, 1, 3) + floats(radii).reshape(-1, 1, 1, 1) * circle


@cache
def _circle(sides: int) -> Array:
    angles = (np.arange(sides)[:, None] + (0, 1)) * (2 * np.pi / sides)
    return np.stack([np.cos(angles), np.sin(angles)], axis=-1)


def box(low: Values, high: Values) -> Array:
    corners = floats([low, high])[np.arange(8)[:, None] >> np.arange(3) & 1, range(3)]
    return corners[[(a, a | bit) for a in range(8) for bit in (1, 2, 4) if not a & bit],]


def pixel_sizes(points: Array, region: Region) -> Array:
    """The world size of one pixel at each point."""
    view = region.data
    *direction, offset = view.perspective_matrix[3]
    depths = floats(points) @ direction + offset
    return 2 * np.abs(depths) / (view.window_matrix[1][1] * region.height)
