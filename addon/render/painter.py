"""The GPU calls: one instanced draw for each shape and material."""

from collections import Counter
from itertools import groupby
from typing import Any, NamedTuple

import gpu
import numpy as np
from gpu.types import GPUTexture

from ..core.arrays import Array
from ..read.appearance import Appearance
from .arrangement import Call, View, arrange
from .contents import Library
from .picture import Picture
from .programs import Program, Programs, float_texture, offer, uniform_block
from ..workarounds.shader_cache import ShaderCache
from .shaders import INSTANCES_PER_ROW

counts: Counter[str] = Counter()  # Of "draws" and "uploads", for tests and benchmarks.


class Upload(NamedTuple):
    key: Any
    texture: GPUTexture | None
    calls: list[Call]


class Painter:
    """Owns GPU resources, so each thread that draws needs its own."""

    def __init__(self, shaders: ShaderCache) -> None:
        self.library = Library()
        self.programs = Programs(shaders)

    def upload(
        self, picture: Picture, view: View, previous: Upload | None, veiled: Array | None = None
    ) -> Upload:
        """Puts each primitive's MyXformMat and MyColor in a texture, unless they are there."""

        def key(calls: list[Call]) -> Any:
            follows_view = veiled is not None or (calls and calls[-1].is_blended)
            seen_as = follows_view and (view.view.tobytes(), view.projection.tobytes(), view.height)
            return picture.version, seen_as, veiled is not None and veiled.tobytes()

        if previous and previous.key == key(previous.calls):
            return previous
        records, calls = arrange(picture, view, veiled)
        return Upload(key(calls), _texture(records) if calls else None, calls)

    def draw(self, picture: Picture, upload: Upload, view: View, calls: list[Call]) -> None:
        if not calls:
            return
        settings = (picture.time, view.depth_bias, view.projection[3, 3] == 0, 0)
        frame = uniform_block(
            np.concatenate([view.view.T, view.projection.T, [settings]], dtype=np.float32)
        )
        gpu.state.depth_test_set("LESS_EQUAL")
        try:
            for material, run in groupby(calls, key=lambda call: call.style.material):
                appearance = picture.appearances[material]
                program = self.programs.for_appearance(material, appearance)
                bound = self.programs.bind(program, appearance)
                offer(program.shader.uniform_block, "sn_frame", frame)
                offer(program.shader.uniform_sampler, "sn_instances", upload.texture)
                for call in run:
                    _draw(program, call, appearance)
                del bound
        finally:
            gpu.state.face_culling_set("NONE")
            gpu.state.blend_set("NONE")
            gpu.state.depth_mask_set(False)
            gpu.state.depth_test_set("NONE")


def _draw(program: Program, call: Call, appearance: Appearance) -> None:
    style = call.style
    shader: Any = program.shader
    batch = style.drawable.batch(
        style.slot, style.slot_count, appearance, detailed=program.variant.is_detailed
    )
    if batch is None:
        return
    offer(shader.uniform_int, "sn_first_instance", call.first)
    offer(shader.uniform_float, "sn_handedness", -1.0 if call.is_mirrored else 1.0)
    gpu.state.blend_set("ALPHA_PREMULT" if call.is_blended else "NONE")
    is_see_through = style.is_translucent or appearance.color[3] < 1
    gpu.state.depth_mask_set(not is_see_through)
    back, front = ("FRONT", "BACK") if call.is_mirrored else ("BACK", "FRONT")
    passes: Any = (
        (back,)
        if appearance.culls or call.hides_back
        else (front, back)
        if call.is_blended
        else ("NONE",)
    )
    for culled in passes:  # A blended shape's far side goes first.
        gpu.state.face_culling_set(culled)
        batch.draw_instanced(shader, instance_count=call.instances)
        counts["draws"] += 1


def _texture(records: Array) -> GPUTexture:
    width = min(len(records), INSTANCES_PER_ROW)
    height = -(-len(records) // width)
    padded = np.zeros((height * width, *records.shape[1:]), np.float32)
    padded[: len(records)] = records
    counts["uploads"] += 1
    return float_texture(padded.reshape(height, -1, 4))
