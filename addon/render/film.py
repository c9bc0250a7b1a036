"""Anti-aliasing: the picture is drawn several times, a fraction of a pixel apart, and averaged."""

from collections.abc import Callable
from typing import Any

import gpu
import numpy as np
from gpu.types import GPUFrameBuffer, GPUShader, GPUTexture
from gpu_extras.batch import batch_for_shader

from ..core import matrices
from ..core.arrays import Array
from ..read.parts import Numbers
from . import shaders
from .arrangement import View
from ..workarounds.shader_cache import ShaderCache

_GOLDEN = 0.618033988749895


class Film:
    def __init__(self, size: tuple[int, int], cache: ShaderCache) -> None:
        self.size = size
        self.exposures = 0
        self._sample = GPUTexture(size, format="RGBA16F")
        self._depth = GPUTexture(size, format="DEPTH_COMPONENT32F")
        self._sum = GPUTexture(size, format="RGBA32F")
        self._cache = cache
        self._screen = batch_for_shader(
            self._shader, "TRIS", {"corner": [(-1, -1), (3, -1), (-1, 3)]}
        )

    @property
    def _shader(self) -> GPUShader:
        return self._cache.get("copy", shaders.copy_shader)

    def expose(
        self, draw: Callable[[View], None], view: View, background: Numbers, of: int
    ) -> None:
        """Adds the next of `of` samples."""
        shift = matrices.translation([*(2 * _jitter(of)[self.exposures] / self.size), 0])
        target: Any = GPUFrameBuffer(depth_slot=self._depth, color_slots=self._sample)
        with target.bind():
            gpu.state.depth_mask_set(True)
            target.clear(color=background, depth=1.0)
            draw(view._replace(projection=shift @ view.projection))
        total: Any = GPUFrameBuffer(color_slots=self._sum)
        with total.bind():
            self._copy(self._sample, 1.0, "ADDITIVE_PREMULT" if self.exposures else "NONE")
        self.exposures += 1

    def show(self) -> None:
        self._copy(self._sum, 1 / self.exposures, "NONE")

    def pixels(self) -> Array:
        """Premultiplied RGBA rows, from the bottom up."""
        pixels = np.empty(self.size[0] * self.size[1] * 4, np.float32)
        total: Any = GPUFrameBuffer(color_slots=self._sum)
        with total.bind():
            buffer = total.read_color(0, 0, *self.size, 4, 0, "FLOAT")
        buffer.dimensions = pixels.size
        return np.divide(buffer, self.exposures, out=pixels)

    def _copy(self, texture: GPUTexture, weight: float, blend: Any) -> None:
        gpu.state.depth_test_set("NONE")
        gpu.state.blend_set(blend)
        self._shader.bind()
        self._shader.uniform_sampler("picture", texture)
        self._shader.uniform_float("weight", weight)
        self._screen.draw(self._shader)
        gpu.state.blend_set("NONE")


def _jitter(count: int) -> Array:
    """A Fibonacci lattice over one pixel, centred on it."""
    steps = np.arange(count)
    points = np.column_stack([steps / count, steps * _GOLDEN % 1])
    return points - points.mean(axis=0)
