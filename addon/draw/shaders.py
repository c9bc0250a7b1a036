"""Puts shaders together from the files in gpu_shaders/."""

from functools import cache
from pathlib import Path
from typing import Any

import gpu
from gpu.types import GPUShader

FOLDER = Path(__file__).parents[2] / "gpu_shaders"
TEXELS_PER_ROW = 4096


@cache
def source(*names: str) -> str:
    return "\n".join((FOLDER / f"{name}.glsl").read_text(encoding="utf-8") for name in names)


def surface_shader() -> GPUShader:
    varyings: Any = gpu.types.GPUStageInterfaceInfo("sn_varyings")
    varyings.flat("INT", "sn_instance")
    varyings.flat("VEC4", "sn_color")
    varyings.smooth("VEC3", "sn_view_position")
    varyings.smooth("VEC3", "sn_view_normal")
    info: Any = gpu.types.GPUShaderCreateInfo()
    info.define("SN_ROW", str(TEXELS_PER_ROW))
    info.typedef_source(source("types"))
    info.uniform_buf(0, "FrameData", "sn_frame")
    info.uniform_buf(1, "LookData", "sn_look")
    info.sampler(0, "FLOAT_2D", "sn_instances")
    info.push_constant("INT", "sn_first_instance")
    info.push_constant("FLOAT", "sn_handedness")
    info.vertex_in(0, "VEC3", "sn_in_position")
    info.vertex_in(1, "VEC3", "sn_in_normal")
    info.vertex_out(varyings)
    info.fragment_out(0, "VEC4", "sn_out_color")
    shared = ("instance", "lighting", "default")
    info.vertex_source(source(*shared, "vertex_main"))
    info.fragment_source(source(*shared, "fragment_main"))
    return gpu.shader.create_from_info(info)


def copy_shader() -> GPUShader:
    varyings: Any = gpu.types.GPUStageInterfaceInfo("copy_varyings")
    varyings.smooth("VEC2", "uv")
    info: Any = gpu.types.GPUShaderCreateInfo()
    info.sampler(0, "FLOAT_2D", "picture")
    info.push_constant("FLOAT", "weight")
    info.vertex_in(0, "VEC2", "corner")
    info.vertex_out(varyings)
    info.fragment_out(0, "VEC4", "color")
    info.vertex_source(source("copy_vertex"))
    info.fragment_source(source("copy_fragment"))
    return gpu.shader.create_from_info(info)
