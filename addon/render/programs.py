"""Compiled shaders, and handing an appearance's values to them."""

from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from typing import NamedTuple, TypeVar

import gpu
import numpy as np
from gpu.types import GPUFrameBuffer, GPUShader, GPUTexture, GPUUniformBuf

from ..core import glsl
from ..core.arrays import Array
from ..properties.surface import MOST_LAYERS
from ..read.appearance import Appearance, ImageKey, Layer, find_image
from ..read.parts import WHITE, Numbers
from ..workarounds.shader_cache import ShaderCache
from . import shaders
from .shaders import Variant

_BLENDS = ("MIX", "MULTIPLY", "ADD", "OPAQUE_MULTIPLY")
_WRAPS = ("REPEAT", "CLAMP", "MIRROR")
_MAGENTA = (1, 0, 1, 1)
Value = TypeVar("Value")


class Program(NamedTuple):
    variant: Variant
    shader: GPUShader


class Programs:
    """Owns GPU resources, so each thread that draws needs its own."""

    def __init__(self, cache: ShaderCache) -> None:
        self.problems: dict[int, str] = {}  # By the material's session UID.
        self._cache = cache
        self._last_good: dict[int, glsl.Shader | None] = {}
        self._plain_textures: dict[Numbers, GPUTexture] = {}

    def for_appearance(self, material: int, appearance: Appearance) -> Program:
        """While a shader is broken, the last one that worked stands in."""
        try:
            if appearance.problem:
                raise glsl.ShaderError(appearance.problem)
            program = self._compile(appearance, appearance.shader)
        except glsl.ShaderError as error:
            self.problems[material] = str(error)
            try:
                return self._compile(appearance, self._last_good.get(material))
            except glsl.ShaderError:
                return self._compile(appearance, None)
        self.problems.pop(material, None)
        self._last_good[material] = appearance.shader
        return program

    def bind(self, program: Program, appearance: Appearance) -> list[GPUUniformBuf | GPUTexture]:
        """Returns what must be kept alive until the draw."""
        shader, custom = program.shader, program.variant.custom
        values = np.zeros((1 + 4 * MOST_LAYERS + glsl.MOST_NUMBERS, 4), np.float32)
        values[0] = appearance.color
        textures = {}
        for number, layer in enumerate(appearance.layers):
            values[1 + number : 1 + 4 * MOST_LAYERS : MOST_LAYERS] = _layer_values(layer)
            if layer.image:
                textures[f"sn_image_{number}"] = self._texture(layer.image)
        for row, uniform in enumerate(custom.numbers if custom else (), 1 + 4 * MOST_LAYERS):
            value = np.ravel(appearance.uniforms.get(uniform.name, uniform.default))
            fits = value.size == len(uniform.default) and value.dtype.kind in "fib"
            values[row, : len(uniform.default)] = value if fits else uniform.default
        for name in custom.textures if custom else ():
            textures[name] = self._texture(appearance.textures.get(name))
        block = uniform_block(values)
        shader.bind()
        set_if_used(shader.uniform_block, "sn_material", block)
        for name, texture in textures.items():
            # Blender may take a new texture for a freed one that had its number, and skip it.
            set_if_used(shader.uniform_sampler, name, self._texture(None))
            set_if_used(shader.uniform_sampler, name, texture)
        return [block, *textures.values()]

    def _compile(self, appearance: Appearance, custom: glsl.Shader | None) -> Program:
        variant = Variant.of(appearance, custom)
        return Program(variant, self._cache.get(variant, lambda: shaders.surface_shader(variant)))

    def _texture(self, key: ImageKey | None) -> GPUTexture:
        if image := find_image(key):
            return gpu.texture.from_image(image)
        color = _MAGENTA if key else WHITE
        if color not in self._plain_textures:
            self._plain_textures[color] = float_texture(np.array([[color]], np.float32))
        return self._plain_textures[color]


def set_if_used(setter: Callable[[str, Value], None], name: str, value: Value) -> None:
    """The compiler drops any input that a shader never reads."""
    with suppress(ValueError):
        setter(name, value)


def bound(target: GPUFrameBuffer) -> AbstractContextManager[None]:
    return target.bind()  # type: ignore[func-returns-value, return-value]


def uniform_block(values: Array) -> GPUUniformBuf:
    return GPUUniformBuf(values.astype(np.float32, copy=False).ravel())  # type: ignore[arg-type]


def float_texture(pixels: Array) -> GPUTexture:
    data = gpu.types.Buffer("FLOAT", pixels.size, pixels.ravel())  # type: ignore[arg-type]
    return GPUTexture((pixels.shape[1], pixels.shape[0]), format="RGBA32F", data=data)


def _layer_values(layer: Layer) -> list[Numbers]:
    rows = [(*layer.matrix[0], layer.factor), (*layer.matrix[1], _BLENDS.index(layer.blend))]
    if not layer.image:
        return rows + [(*color, n) for color, n in zip(layer.colors, layer.repeats, strict=True)]
    image = find_image(layer.image)
    is_generated_float = image and image.is_float and image.source == "GENERATED"
    is_premultiplied = bool(is_generated_float or (image and image.alpha_mode == "PREMUL"))
    settings = (_WRAPS.index(layer.wrap), layer.pixelated, is_premultiplied, 0)
    return [
        *rows,
        settings,
        (-float(layer.cutout), *(np.array(image.size) if image else (1, 1)), 0),
    ]
