"""Compiled shaders, and handing a appearance's values to them."""

from contextlib import suppress
from typing import Any, NamedTuple

import gpu
import numpy as np
from gpu.types import GPUShader, GPUTexture, GPUUniformBuf

from ..core import glsl
from ..core.arrays import Array
from ..read.appearance import ImageKey, Layer, Appearance, find_image
from ..properties.surface import MOST_LAYERS
from . import shaders
from ..workarounds.shader_cache import ShaderCache
from .shaders import Variant

_BLENDS = ("MIX", "MULTIPLY", "ADD", "OPAQUE_MULTIPLY")
_WRAPS = ("REPEAT", "CLAMP", "MIRROR")
_MAGENTA, _WHITE = (1, 0, 1, 1), (1, 1, 1, 1)


class Program(NamedTuple):
    variant: Variant
    shader: GPUShader


class Programs:
    def __init__(self, cache: ShaderCache) -> None:
        self.problems: dict[int, str] = {}  # By the material's session UID.
        self._cache = cache
        self._last_good: dict[int, glsl.Shader] = {}
        self._plain_textures: dict[Any, GPUTexture] = {}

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

    def bind(self, program: Program, appearance: Appearance) -> list[Any]:
        """Returns what must be kept alive until the draw."""
        shader: Any = program.shader
        custom = program.variant.custom
        values = np.zeros((1 + 4 * MOST_LAYERS + glsl.MOST_NUMBERS, 4), np.float32)
        values[0] = appearance.color
        textures = {}
        for number, layer in enumerate(appearance.layers):
            values[1 + number : 1 + 4 * MOST_LAYERS : MOST_LAYERS] = _layer_values(layer)
            if layer.image:
                textures[f"sn_picture_{number}"] = self._texture(layer.image)
        for slot, uniform in enumerate(custom.numbers if custom else ()):
            value = np.ravel(appearance.uniforms.get(uniform.name, uniform.default))
            fits = value.size == len(uniform.default) and value.dtype.kind in "fib"
            values[1 + 4 * MOST_LAYERS + slot, : len(uniform.default)] = (
                value if fits else uniform.default
            )
        for name in custom.textures if custom else ():
            textures[name] = self._texture(appearance.textures.get(name))
        block = uniform_block(values)
        shader.bind()
        offer(shader.uniform_block, "sn_look", block)
        for name, texture in textures.items():
            # Blender may take a new texture for a freed one that had its number, and skip it.
            offer(shader.uniform_sampler, name, self._texture(None))
            offer(shader.uniform_sampler, name, texture)
        return [block, textures]

    def _compile(self, appearance: Appearance, custom: glsl.Shader | None) -> Program:
        variant = Variant.of(appearance, custom)
        return Program(variant, self._cache.get(variant, lambda: shaders.surface_shader(variant)))

    def _texture(self, key: ImageKey | None) -> GPUTexture:
        if image := find_image(key):
            return gpu.texture.from_image(image)
        color = _MAGENTA if key else _WHITE
        if color not in self._plain_textures:
            self._plain_textures[color] = float_texture(np.array([[color]], np.float32))
        return self._plain_textures[color]


def offer(setter: Any, name: str, value: Any) -> None:
    """The compiler drops any input that a shader never reads."""
    with suppress(ValueError):
        setter(name, value)


def uniform_block(values: Any) -> GPUUniformBuf:
    return GPUUniformBuf(values.ravel())


def float_texture(pixels: Array) -> GPUTexture:
    data = gpu.types.Buffer("FLOAT", pixels.size, pixels.ravel())  # type: ignore[arg-type]
    return GPUTexture((pixels.shape[1], pixels.shape[0]), format="RGBA32F", data=data)


def _layer_values(layer: Layer) -> list[Any]:
    rows = [(*layer.matrix[0], layer.factor), (*layer.matrix[1], _BLENDS.index(layer.blend))]
    if not layer.image:
        return rows + [(*color, n) for color, n in zip(layer.colors, layer.repeats, strict=True)]
    image: Any = find_image(layer.image)
    is_painted_float = image and image.is_float and image.source == "GENERATED"
    is_premultiplied = bool(is_painted_float or (image and image.alpha_mode == "PREMUL"))
    settings = (_WRAPS.index(layer.wrap), layer.pixelated, is_premultiplied, 0)
    return [*rows, settings, (-float(layer.cutout), *(tuple(image.size) if image else (1, 1)), 0)]
