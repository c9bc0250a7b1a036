"""Anti-aliasing: the scene is drawn several times, a fraction of a pixel apart, and averaged."""

import gpu
import numpy as np
from bpy.types import Depsgraph, Scene
from gpu.types import GPUFrameBuffer, GPUTexture
from gpu_extras.batch import batch_for_shader

from ..core import matrices
from ..core.arrays import Array
from ..workarounds.shader_cache import ShaderCache
from . import shaders
from .contents import ContentCache
from .draw_calls import View
from .draw_list import DrawList
from .instances import Filter
from .programs import Programs, bound
from .scene_data import SceneData

_GOLDEN = 0.618033988749895


class Accumulator:
    """What one render or one Rendered view keeps between samples, and between frames."""

    def __init__(self, cache: ShaderCache) -> None:
        self.samples = 0
        self._cache, self._programs = cache, Programs(cache)
        self._scene, self._draw_list = SceneData(ContentCache()), DrawList()
        self._view = View(np.eye(4), np.eye(4), (0, 0))

    def update(self, depsgraph: Depsgraph, wanted: Filter, view: View) -> None:
        """Starts again from no samples if the scene or the view has changed."""
        if view.size != self._view.size:
            self._sample = GPUTexture(view.size, format="RGBA16F")
            self._depth = GPUTexture(view.size, format="DEPTH_COMPONENT32F")
            self._sum = GPUTexture(view.size, format="RGBA32F")
        self._scene.update(depsgraph, wanted)
        hidden = np.ones(len(self._scene.matrices), bool)  # There are no real meshes to match.
        draw_list = self._draw_list.updated(self._scene, view, hidden)
        if draw_list is not self._draw_list:
            self._draw_list, self._view, self.samples = draw_list, view, 0

    def add_sample(self, scene: Scene, total: int) -> None:
        shift = matrices.translation([*(2 * _jitter(total)[self.samples] / self._view.size), 0])
        view = self._view._replace(projection=shift @ self._view.projection)
        world = (*(scene.world.color[:] if scene.world else (0, 0, 0)), 1)
        target = GPUFrameBuffer(depth_slot=self._depth, color_slots=self._sample)
        with bound(target):
            gpu.state.depth_mask_set(True)
            target.clear(color=(0,) * 4 if scene.render.film_transparent else world, depth=1.0)
            self._draw_list.draw(self._programs, self._scene, view, hidden=True)
        target = GPUFrameBuffer(color_slots=self._sum)
        with bound(target):
            self._copy(self._sample, 1.0, add=self.samples > 0)
        self.samples += 1

    def problem(self) -> str:
        for material, problem in self._programs.problems.items():
            return f"The shader of '{self._scene.appearances[material].name}' is broken. {problem}"
        return self._scene.instances.problem

    def show(self) -> None:
        self._copy(self._sum, 1 / self.samples, add=False)

    def pixels(self) -> Array:
        """Premultiplied RGBA rows, from the bottom up."""
        source, (width, height) = GPUFrameBuffer(color_slots=self._sum), self._view.size
        with bound(source):
            buffer = source.read_color(0, 0, width, height, 4, 0, "FLOAT")
        buffer.dimensions = [width * height * 4]
        return np.asarray(buffer, np.float32) / self.samples

    def _copy(self, image: GPUTexture, weight: float, *, add: bool) -> None:
        shader = self._cache.get("copy", shaders.copy_shader)
        gpu.state.depth_test_set("NONE")
        gpu.state.blend_set("ADDITIVE_PREMULT" if add else "NONE")
        shader.bind()
        shader.uniform_sampler("image", image)
        shader.uniform_float("weight", weight)
        batch_for_shader(shader, "TRIS", {"corner": [(-1, -1), (3, -1), (-1, 3)]}).draw(shader)
        gpu.state.blend_set("NONE")


def _jitter(count: int) -> Array:
    """A Fibonacci lattice over one pixel, centred on it."""
    steps = np.arange(count)
    points = np.column_stack([steps / count, steps * _GOLDEN % 1])
    return points - points.mean(axis=0)
