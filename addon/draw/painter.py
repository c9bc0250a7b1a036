"""The GPU calls: one instanced draw for each shape and material."""

from collections import Counter
from typing import Any, NamedTuple

import gpu
import numpy as np
from gpu.types import GPUShader, GPUTexture, GPUUniformBuf

from ..core import matrices
from ..core.arrays import Array
from . import shaders
from .contents import Library, Style
from .looks import Look
from .picture import Picture

_INSTANCES_PER_ROW = shaders.TEXELS_PER_ROW // 4

counts: Counter[str] = Counter()  # Of "draws" and "uploads", for tests and benchmarks.


class View(NamedTuple):
    view: Array
    projection: Array
    depth_bias: float = 0.0


class Call(NamedTuple):
    style: Style
    first: int
    count: int  # type: ignore[assignment]
    is_mirrored: bool


class Upload(NamedTuple):
    key: Any
    texture: GPUTexture | None
    opaque: list[Call]
    translucent: list[Call]


class Painter:
    """Owns GPU resources, so each thread that draws needs its own."""

    def __init__(self) -> None:
        self.library = Library()
        self._shader: GPUShader | None = None

    def upload(self, picture: Picture, view: View, previous: Upload | None) -> Upload:
        """Puts each primitive's MyXformMat and MyColor in a texture, unless they are there."""
        key = (picture.version, previous and previous.translucent and view.view.tobytes())
        if previous and previous.key == key:
            return previous
        records, opaque, translucent = _arrange(picture, view)
        key = (picture.version, translucent and view.view.tobytes())
        return Upload(key, _texture(records) if len(records) else None, opaque, translucent)

    def draw(self, picture: Picture, upload: Upload, view: View) -> None:
        if upload.texture is None:
            return
        shader = self._shader = self._shader or shaders.surface_shader()
        is_perspective = view.projection[3, 3] == 0
        frame = _block(
            view.view.T, view.projection.T, (picture.time, view.depth_bias, is_perspective, 0)
        )
        gpu.state.depth_test_set("LESS_EQUAL")
        try:
            for calls, is_opaque in ((upload.opaque, True), (upload.translucent, False)):
                gpu.state.depth_mask_set(is_opaque)
                gpu.state.blend_set("NONE" if is_opaque else "ALPHA_PREMULT")
                for call in calls:
                    shader.bind()
                    shader.uniform_block("sn_frame", frame)
                    shader.uniform_sampler("sn_instances", upload.texture)
                    _draw(shader, call, picture.looks[call.style.material])
        finally:
            gpu.state.face_culling_set("NONE")
            gpu.state.blend_set("NONE")
            gpu.state.depth_mask_set(False)
            gpu.state.depth_test_set("NONE")


def _draw(shader: Any, call: Call, look: Look) -> None:
    style = call.style
    batch = style.drawable.batch(style.slot, style.slot_count)
    if batch is None:
        return
    block = _block(look.color)
    shader.uniform_block("sn_look", block)
    shader.uniform_int("sn_first_instance", call.first)
    shader.uniform_float("sn_handedness", -1.0 if call.is_mirrored else 1.0)
    hidden_side = "FRONT" if call.is_mirrored else "BACK"
    gpu.state.face_culling_set(hidden_side if look.culls else "NONE")  # type: ignore[arg-type]
    batch.draw_instanced(shader, instance_count=call.count)
    counts["draws"] += 1


def _arrange(picture: Picture, view: View) -> tuple[Array, list[Call], list[Call]]:
    """Records of three matrix rows and a colour, in drawing order, and the calls that draw them."""
    blocks, opaque, see_through, first = [np.empty((0, 4, 4), np.float32)], [], [], 0
    for table in picture.layout.tables:
        records = picture.matrices.take(table.owners, axis=0) @ table.matrices
        mirrored = matrices.is_mirrored(records)
        records[:, 3] = table.colors
        for style, rows in table.groups:
            for is_mirrored in np.unique(mirrored[rows]).tolist() if mirrored.any() else [False]:
                chosen = (
                    records[rows][mirrored[rows] == is_mirrored]
                    if mirrored.any()
                    else records[rows]
                )
                if style.is_translucent or picture.looks[style.material].is_translucent:
                    see_through.append((Call(style, 0, len(chosen), is_mirrored), chosen))
                else:
                    opaque.append(Call(style, first, len(chosen), is_mirrored))
                    blocks.append(chosen)
                    first += len(chosen)
    translucent = []
    if see_through:
        records = np.concatenate([chosen for _, chosen in see_through])
        kinds = np.repeat(np.arange(len(see_through)), [call.count for call, _ in see_through])
        far_first = np.argsort(records[:, :3, 3] @ view.view[2, :3], kind="stable")
        blocks.append(records[far_first])
        kinds = kinds[far_first]
        starts = np.flatnonzero(np.diff(kinds, prepend=-1)).tolist()
        for start, end in zip(starts, [*starts[1:], len(kinds)], strict=True):
            call = see_through[kinds[start]][0]
            translucent.append(call._replace(first=first + start, count=end - start))
    return np.concatenate(blocks), opaque, translucent


def _texture(records: Array) -> GPUTexture:
    width = min(len(records), _INSTANCES_PER_ROW)
    height = -(-len(records) // width)
    padded = np.zeros((height * width, 4, 4), np.float32)
    padded[: len(records)] = records
    counts["uploads"] += 1
    data = gpu.types.Buffer("FLOAT", padded.size, padded.ravel())  # type: ignore[arg-type]
    return GPUTexture((width * 4, height), format="RGBA32F", data=data)


def _block(*members: Any) -> GPUUniformBuf:
    data: Any = np.concatenate([np.ravel(member) for member in members], dtype=np.float32)
    return GPUUniformBuf(data)
