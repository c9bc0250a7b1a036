"""Puts shaders together from the files in gpu_shaders/. Each variant has only what it uses."""

from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

import gpu
from gpu.types import GPUShader, GPUShaderCreateInfo, GPUStageInterfaceInfo

from ..core.glsl import Shader
from ..read.appearance import Appearance
from ..workarounds import compile_log

FOLDER = Path(__file__).parents[2] / "gpu_shaders"
TEXELS_PER_INSTANCE = 5  # Three rows of MyXformMat, MyColor, and the primitive's own scale.
INSTANCES_PER_ROW = 1024
_Variables = list[tuple[Literal["VEC2", "VEC3", "VEC4"], str]]


class Variant(NamedTuple):
    layers: tuple[str, ...]  # IMAGE or CHECKER.
    switches: frozenset[str]
    custom: Shader | None

    @classmethod
    def of(cls, appearance: Appearance, custom: Shader | None) -> "Variant":
        shows_normals = appearance.mode == "NORMALS"
        has_colors = appearance.vertex_colors is not None
        wanted = {
            appearance.mode: True,
            appearance.normal_transform: shows_normals,
            appearance.normal_space: shows_normals,
            "VERTEX_COLORS": has_colors,
            "DETAILED": custom or shows_normals or has_colors,
            "MAY_CUT": custom or any(layer.cutout for layer in appearance.layers),
        }
        kinds = tuple("IMAGE" if layer.image else "CHECKER" for layer in appearance.layers)
        return cls(kinds, frozenset(name for name, is_on in wanted.items() if is_on), custom)

    @property
    def is_detailed(self) -> bool:
        return "DETAILED" in self.switches


@cache
def source(*names: str) -> str:
    return "\n".join((FOLDER / f"{name}.glsl").read_text(encoding="utf-8") for name in names)


def surface_shader(variant: Variant) -> GPUShader:
    """Raises `ShaderError` if the user's code does not compile."""
    custom = variant.custom
    inputs: _Variables = [("VEC3", "position"), ("VEC3", "normal")]
    smooth: _Variables = [("VEC3", "view_position"), ("VEC3", "view_normal")]
    if variant.is_detailed:
        smooth += [*inputs, ("VEC2", "uv"), ("VEC4", "vertex_color")]
        inputs += [("VEC2", "uv"), ("VEC4", "color")]
    inputs += [("VEC4", f"layer_{number}") for number in range(len(variant.layers))]
    smooth += [("VEC2", f"uv_{number}") for number in range(len(variant.layers))]
    varyings = GPUStageInterfaceInfo("sn_varyings")
    varyings.flat("INT", "sn_instance")
    varyings.flat("VEC4", "sn_color")
    info = GPUShaderCreateInfo()
    for kind, name in smooth:
        varyings.smooth(kind, f"sn_{name}")
    for slot, (kind, name) in enumerate(inputs):
        info.vertex_in(slot, kind, f"sn_in_{name}")
    images = [f"sn_image_{n}" for n, kind in enumerate(variant.layers) if kind == "IMAGE"]
    for slot, name in enumerate(["sn_instances", *images, *(custom.textures if custom else ())]):
        info.sampler(slot, "FLOAT_2D", name)
    for name, value in _defines(variant).items():
        info.define(f"SN_{name}", str(value))
    info.typedef_source(source("types"))
    info.uniform_buf(0, "FrameData", "sn_frame")
    info.uniform_buf(1, "MaterialData", "sn_material")
    info.push_constant("INT", "sn_first_instance")
    info.push_constant("FLOAT", "sn_handedness")
    info.vertex_out(varyings)
    info.fragment_out(0, "VEC4", "sn_out_color")

    def build(own: str) -> GPUShader:
        for stage in ("vertex", "fragment"):
            library = source(f"{stage}_stage", "instance", "lighting", "layers", "defaults")
            getattr(info, f"{stage}_source")(library + own + source(f"{stage}_main"))
        return gpu.shader.create_from_info(info)

    return compile_log.compile_reporting(custom.code, build) if custom else build("")


def _defines(variant: Variant) -> dict[str, str | int]:
    custom = variant.custom
    numbers = enumerate(custom.numbers if custom else ())
    loads = [
        f"{u.name} = {u.kind}(sn_material.uniforms[{slot}].{'xyzw'[: len(u.default)]})"
        for slot, u in numbers
    ]
    return {
        "ROW": INSTANCES_PER_ROW * TEXELS_PER_INSTANCE,
        "TEXELS": TEXELS_PER_INSTANCE,
        "LAYERS": len(variant.layers),
        "VERT": "MyVert" if custom and custom.has_vert else "MyDefaultVert",
        "FRAG": "MyFrag" if custom and custom.has_frag else "MyDefaultFrag",
        "LOAD_UNIFORMS": "; ".join(loads),
        **{f"LAYER_{number}": f"SN_{kind}" for number, kind in enumerate(variant.layers)},
        **dict.fromkeys(variant.switches, 1),
    }


def copy_shader() -> GPUShader:
    varyings = GPUStageInterfaceInfo("copy_varyings")
    varyings.smooth("VEC2", "uv")
    info = GPUShaderCreateInfo()
    info.sampler(0, "FLOAT_2D", "image")
    info.push_constant("FLOAT", "weight")
    info.vertex_in(0, "VEC2", "corner")
    info.vertex_out(varyings)
    info.fragment_out(0, "VEC4", "color")
    info.vertex_source(source("copy_vertex"))
    info.fragment_source(source("copy_fragment"))
    return gpu.shader.create_from_info(info)
