"""Coloured lines in the viewport."""

from typing import Any

import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

from ..core.arrays import Array, Values, floats

AXIS_COLORS = floats([(1, 0.2, 0.3, 1), (0.5, 0.85, 0.05, 1), (0.2, 0.5, 1, 1)])
AMBER = (1, 0.75, 0.1, 1)
SHADOW = (0, 0, 0, 0.7)


def draw(segments: Values, colors: Values, width: float = 2, *, on_top: bool = True) -> None:
    """`segments` is (line, end, xyz). `colors` is one RGBA, or one for each line."""
    segments = np.asarray(segments, np.float32).reshape(-1, 2, 3)
    if not len(segments):
        return
    colors = np.broadcast_to(np.asarray(colors, np.float32), (len(segments), 4)).repeat(2, axis=0)
    # Plain wide lines do not exist on Vulkan or Metal.
    shader: Any = gpu.shader.from_builtin("POLYLINE_FLAT_COLOR")
    content: Any = {"pos": segments.reshape(-1, 3), "color": colors}
    batch = batch_for_shader(shader, "LINES", content)
    shader.bind()
    shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
    shader.uniform_float("lineWidth", width)
    gpu.state.blend_set("ALPHA")
    gpu.state.depth_test_set("NONE" if on_top else "LESS_EQUAL")
    batch.draw(shader)
    gpu.state.depth_test_set("NONE")
    gpu.state.blend_set("NONE")


def draw_marker(segments: Values, color: Values = AMBER) -> None:
    """With a dark edge, so that it shows on any background."""
    draw(segments, SHADOW, 4)
    draw(segments, color, 2)


def draw_axes(matrices: Array, alpha: float = 1) -> None:
    """The first three columns of each matrix, starting from the fourth."""
    origins = matrices[:, None, :3, 3]
    tips = origins + matrices[:, :3, :3].transpose(0, 2, 1)
    colors = np.tile(AXIS_COLORS * (1, 1, 1, alpha), (len(matrices), 1))
    draw(np.stack(np.broadcast_arrays(origins, tips), axis=2), colors, 3)


def rings(centres: Values, radii: Values, right: Values, up: Values, sides: int = 16) -> Array:
    angles = np.linspace(0, 2 * np.pi, sides + 1)[:, None]
    circle = np.cos(angles) * floats(right) + np.sin(angles) * floats(up)
    points = floats(centres).reshape(-1, 1, 3) + np.reshape(radii, (-1, 1, 1)) * circle
    return np.stack([points[:, :-1], points[:, 1:]], axis=2)


def box(low: Values, high: Values) -> Array:
    corners = floats([low, high])[np.arange(8)[:, None] >> np.arange(3) & 1, range(3)]
    return corners[[(a, a | bit) for a in range(8) for bit in (1, 2, 4) if not a & bit],]


def pixel_sizes(points: Array, region: Any) -> Array:
    """The world size of one pixel at each point."""
    view = region.data
    depths = np.column_stack([points, np.ones(len(points))]) @ floats(view.perspective_matrix[3])
    return 2 * np.abs(depths) / (view.window_matrix[1][1] * region.height)
