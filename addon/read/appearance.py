"""How a material looks to GLSL, as plain values: from its surface, or else from its nodes."""

from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Image, Material

from ..core import glsl, matrices, rotations
from ..core.arrays import Array
from ..properties.surface import MOST_LAYERS, SurfaceLayer, has_surface, surface_of
from . import materials
from .materials import upstream
from .parts import WHITE, Numbers
from .rna import plain

ImageKey = tuple[str, str | None]
_WRAPS = {"EXTEND": "CLAMP", "CLIP": "CLAMP", "MIRROR": "MIRROR"}


class Layer(NamedTuple):
    image: ImageKey | None  # None for a checker.
    matrix: Array
    uv_map: str = ""
    is_box: bool = False
    blend: str = "MULTIPLY"
    factor: float = 1
    wrap: str = "REPEAT"
    cutout: bool = False
    pixelated: bool = False
    repeats: Numbers = (1, 1)
    colors: tuple[Numbers, Numbers] = ((0, 0, 0), (0, 0, 0))


class Appearance(NamedTuple):
    name: str = ""
    color: Numbers = WHITE
    layers: tuple[Layer, ...] = ()
    vertex_colors: str | None = None  # "" is the mesh's default attribute.
    culls: bool = False
    mode: str = "LIT"
    normal_transform: str = "INVERSE_TRANSPOSE"
    normal_space: str = "WORLD"
    shader: glsl.Shader | None = None
    problem: str = ""  # Why the shader cannot be read.
    uniforms: dict[str, Any] = {}
    textures: dict[str, ImageKey | None] = {}
    is_animated: bool = False

    @property
    def factor(self) -> Numbers:
        """The colour to give a format that holds one colour times one image."""
        is_covered = any(layer.image and layer.blend == "MIX" for layer in self.layers)
        return (1, 1, 1, self.color[3]) if is_covered else self.color

    @property
    def is_translucent(self) -> bool:
        return self.color[3] < 1 or any(layer.cutout for layer in self.layers)

    @property
    def blends(self) -> bool:
        return self.is_translucent or bool(self.shader or self.problem)

    @property
    def covers_real_mesh(self) -> bool:
        """Whether painting it is sure to hide the mesh that Blender has drawn."""
        return not (self.blends or self.culls)


def image_key(image: Image | None) -> ImageKey | None:
    original: Any = image.original if image else None
    return original and (original.name, original.library and original.library.filepath)


def find_image(key: ImageKey | None) -> Image | None:
    """None if it is gone, or if its file is."""
    image: Any = key and bpy.data.images.get(key)
    return image if image and image.size[0] else None


def read_appearance(material: Material) -> Appearance:
    tree = material.node_tree
    is_animated = bool(material.animation_data or (tree and tree.animation_data))
    appearance = Appearance(
        material.name, culls=material.use_backface_culling, is_animated=is_animated
    )
    surface = surface_of(material) if has_surface(material) else None
    if surface and surface.decides_color:
        appearance = appearance._replace(
            color=surface.color[:],
            layers=tuple(map(_own_layer, surface.shown_layers)),
            vertex_colors="" if surface.use_vertex_colors else None,
        )
    else:
        appearance = _from_nodes(appearance, material)
    if not surface:
        return appearance
    appearance = appearance._replace(
        mode=surface.mode,
        normal_transform=surface.normal_transform,
        normal_space=surface.normal_space,
    )
    if not surface.has_shader:
        return appearance
    appearance = appearance._replace(
        uniforms={name: plain(value) for name, value in surface.uniforms.items()},
        textures={texture.name: image_key(texture.image) for texture in surface.textures},
    )
    try:
        return appearance._replace(shader=surface.read_shader())
    except glsl.ShaderError as error:
        return appearance._replace(problem=str(error))


def _own_layer(layer: SurfaceLayer) -> Layer:
    is_image = layer.kind == "IMAGE"
    return Layer(
        image_key(layer.image) if is_image else None,
        layer.matrix,
        layer.uv_map,
        layer.mapping == "BOX",
        layer.blend,
        layer.factor,
        layer.wrap,
        layer.cutout and is_image,
        layer.pixelated,
        layer.repeats[:],
        (layer.color_a[:], layer.color_b[:]),
    )


def _from_nodes(appearance: Appearance, material: Material) -> Appearance:
    """Understands products of colours, images and a colour attribute, as importers make them."""
    socket = materials.color_input(material)
    if not socket:
        return appearance._replace(color=plain(material.diffuse_color))
    color, layers, attribute = np.ones(3), [], None
    alpha = socket.node.inputs.get("Alpha")
    waiting = [socket]
    for each in waiting:
        source = upstream(each)
        node: Any = source and source.node  # Each kind has settings of its own.
        if not node:
            color *= materials.value_of(each)[:3]
        elif node.type == "TEX_IMAGE" and node.image:
            layers.append(
                _image_layer(
                    node, cutout=bool(alpha and alpha.is_linked and node.outputs["Alpha"].is_linked)
                )
            )
        elif node.type in ("VERTEX_COLOR", "ATTRIBUTE"):
            attribute = node.layer_name if node.type == "VERTEX_COLOR" else node.attribute_name
        elif node.type == "RGB":
            color *= node.outputs[0].default_value[:3]
        elif node.type in ("MIX", "MIX_RGB") and len(waiting) < 64:
            pair = [s for s in node.inputs if s.type == "RGBA"]
            waiting += pair if node.blend_type == "MULTIPLY" else pair[:1]
        elif onward := [s for s in node.inputs if s.type == "RGBA" and s.is_linked]:
            waiting += onward[:1] * (len(waiting) < 64)
        else:
            color *= plain(material.diffuse_color)[:3]
    glow, strength = (socket.node.inputs.get(f"Emission {name}") for name in ("Color", "Strength"))
    source = glow and upstream(glow)
    if source and source.node.type == "TEX_IMAGE" and source.node.image:
        added = _image_layer(source.node, cutout=False)
        layers.append(added._replace(blend="ADD", factor=strength.default_value))
    opacity = alpha.default_value if alpha and not alpha.is_linked else 1
    shown = tuple(layers[:MOST_LAYERS])
    return appearance._replace(
        color=(*color.tolist(), opacity), layers=shown, vertex_colors=attribute
    )


def _image_layer(node: Any, *, cutout: bool) -> Layer:
    matrix, source = np.eye(4), upstream(node.inputs["Vector"])
    for _ in range(8):
        if source and source.node.type == "MAPPING":
            matrix = matrix @ _mapping_matrix(source.node)
            source = upstream(source.node.inputs["Vector"])
    return Layer(
        image_key(node.image),
        matrix[np.ix_((0, 1, 3), (0, 1, 3))],
        getattr(source and source.node, "uv_map", ""),
        blend="OPAQUE_MULTIPLY",
        wrap=_WRAPS.get(node.extension, "REPEAT"),
        cutout=cutout,
        pixelated=node.interpolation == "Closest",
    )


def _mapping_matrix(node: Any) -> Array:
    location, angles, scale = (socket.default_value[:] for socket in node.inputs[1:4])
    compose = matrices.compose_inverse if node.vector_type == "TEXTURE" else matrices.compose
    is_point = node.vector_type in ("POINT", "TEXTURE")
    return compose(location if is_point else (0, 0, 0), rotations.euler(angles), scale)
