"""The GPU calls: one instanced draw for each shape and material."""

from collections import Counter
from collections.abc import Hashable
from itertools import groupby
from typing import Literal, NamedTuple

import gpu
import numpy as np
from gpu.types import GPUTexture

from ..core.arrays import Array
from ..read.appearance import Appearance
from . import draw_calls
from .draw_calls import DrawCall, View
from .programs import Program, Programs, float_texture, set_if_used, uniform_block
from .scene_data import SceneData
from .shaders import INSTANCES_PER_ROW

counts: Counter[str] = Counter()  # Of "draws" and "uploads", for tests and benchmarks.
_Culling = Literal["NONE", "FRONT", "BACK"]


class DrawList(NamedTuple):
    calls: list[DrawCall] = []
    texture: GPUTexture | None = None  # Each primitive's MyXformMat and MyColor.
    key: Hashable = None

    def updated(self, scene: SceneData, view: View, hidden: Array | None) -> "DrawList":
        """Itself, if it is still true. For `hidden`, see `draw_calls.sort`."""

        def key(calls: list[DrawCall]) -> Hashable:
            follows_view = hidden is not None or (bool(calls) and calls[-1].is_blended)
            seen_as = follows_view and (view.view.tobytes(), view.projection.tobytes(), view.size)
            return scene.version, seen_as, hidden is not None and hidden.tobytes()

        if self.key == key(self.calls):
            return self
        texels, calls = draw_calls.sort(scene, view, hidden)
        return DrawList(calls, _upload(texels) if calls else None, key(calls))

    def draw(self, programs: Programs, scene: SceneData, view: View, *, hidden: bool) -> None:
        """The primitives whose real mesh is hidden, or else the others."""
        calls = [call for call in self.calls if call.has_hidden_mesh == hidden]
        if not (calls and self.texture):
            return
        settings = (scene.time, view.depth_bias, view.projection[3, 3] == 0, 0)
        frame = uniform_block(np.vstack([view.view.T, view.projection.T, settings]))
        gpu.state.depth_test_set("LESS_EQUAL")
        try:
            for material, run in groupby(calls, key=lambda call: call.submesh.material):
                appearance = scene.appearances[material]
                program = programs.for_appearance(material, appearance)
                _kept_alive = programs.bind(program, appearance)
                set_if_used(program.shader.uniform_block, "sn_frame", frame)
                set_if_used(program.shader.uniform_sampler, "sn_instances", self.texture)
                for call in run:
                    _draw(program, call, appearance)
        finally:
            gpu.state.face_culling_set("NONE")
            gpu.state.blend_set("NONE")
            gpu.state.depth_mask_set(False)
            gpu.state.depth_test_set("NONE")


def _draw(program: Program, call: DrawCall, appearance: Appearance) -> None:
    drawable, slot, slot_count, _material, is_translucent = call.submesh
    batch = drawable.batch(slot, slot_count, appearance, detailed=program.variant.is_detailed)
    if batch is None:
        return
    set_if_used(program.shader.uniform_int, "sn_first_instance", call.rows.start)
    set_if_used(program.shader.uniform_float, "sn_handedness", -1.0 if call.is_mirrored else 1.0)
    gpu.state.blend_set("ALPHA_PREMULT" if call.is_blended else "NONE")
    gpu.state.depth_mask_set(not (is_translucent or appearance.color[3] < 1))
    passes: list[_Culling] = ["BACK", "FRONT"] if call.is_mirrored else ["FRONT", "BACK"]
    if appearance.culls or call.hides_back:
        passes = passes[1:]
    elif not call.is_blended:
        passes = ["NONE"]
    for culled in passes:  # A blended shape's far side goes first.
        gpu.state.face_culling_set(culled)
        batch.draw_instanced(program.shader, instance_count=len(call.rows))
        counts["draws"] += 1


def _upload(texels: Array) -> GPUTexture:
    width = min(len(texels), INSTANCES_PER_ROW)
    height = -(-len(texels) // width)
    padded = np.zeros((height * width, *texels.shape[1:]), np.float32)
    padded[: len(texels)] = texels
    counts["uploads"] += 1
    return float_texture(padded.reshape(height, -1, 4))
