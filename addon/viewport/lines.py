"""Coloured lines in the viewport."""

from functools import cache
from typing import Any

import bpy
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

from ..core.arrays import Array
from ..core.arrays import Values
from ..core.arrays import floats

AXIS_COLORS = floats([(1, 0.2, 0.3, 1), (0.5, 0.85, 0.05, 1), (0.2, 0.5, 1, 1)])
AMBER = (1, 0.75, 0.1, 1)
SHADOW = (0, 0, 0, 0.7)


def ui_scale() -> float:
    """What sizes in pixels are multiplied by. It is 2 on a Retina screen."""
    return bpy.context.preferences.system.ui_scale


def draw(segments: Values, colors: Values, width: float = 2, *, on_top: bool = True) -> None:
    """`segments` is (line, end, xyz). `colors` is one RGBA, or one for each line."""
    segments = np.asarray(segments, np.float32).reshape(-1, 2, 3)
    colors = np.broadcast_to(np.asarray(colors, np.float32), (len(segments), 4)).repeat(2, axis=0)
    content = {"pos": segments.reshape(-1, 3), "color": colors}
    _stroke("POLYLINE_FLAT_COLOR", content, [(width, None)], on_top=on_top)


def draw_marker(segments: Values, color: Values = AMBER) -> None:
    """With a dark edge, so that it shows on any background."""
    content = {"pos": np.asarray(segments, np.float32).reshape(-1, 3)}
    _stroke("POLYLINE_UNIFORM_COLOR", content, [(4, SHADOW), (2, color)], on_top=True)


def _stroke(name: Any, content: Any, passes: list[tuple[float, Values]], *, on_top: bool) -> None:
    """Plain wide lines do not exist on Vulkan or Metal, so it takes a polyline shader."""
    if not len(content["pos"]):
        return
    shader: Any = gpu.shader.from_builtin(name)
    batch = batch_for_shader(shader, "LINES", content)
    shader.bind()
    shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
    gpu.state.blend_set("ALPHA")
    gpu.state.depth_test_set("NONE" if on_top else "LESS_EQUAL")
    for width, color in passes:
        shader.uniform_float("lineWidth", width * ui_scale())
        if color is not None:
            shader.uniform_float("color", color)
        batch.draw(shader)
    gpu.state.depth_test_set("NONE")
    gpu.state.blend_set("NONE")


def draw_axes(matrices: Array, alpha: float = 1) -> None:
    """The first three columns of each matrix, starting from the fourth."""
    origins = matrices[:, None, :3, 3]
    tips = origins + matrices[:, :3, :3].transpose(0, 2, 1)
    colors = np.tile(AXIS_COLORS * (1, 1, 1, alpha), (len(matrices), 1))
    draw(np.stack(np.broadcast_arrays(origins, tips), axis=2), colors, 3)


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


def pixel_sizes(points: Array, region: Any) -> Array:
    """The world size of one pixel at each point."""
    view = region.data
    *direction, offset = view.perspective_matrix[3]
    depths = floats(points) @ direction + offset
    return 2 * np.abs(depths) / (view.window_matrix[1][1] * region.height)
