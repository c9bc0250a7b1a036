"""`Surface`, which lives on `Material.scene_node`."""

from pathlib import Path
from typing import cast

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Image, Material, PropertyGroup, Text

from .. import compat
from ..core import glsl, matrices
from ..core.arrays import Array
from .edits import HIDDEN, KEYABLE, STATIC
from .stamps import stored

MOST_LAYERS = 4
# Attributes of real meshes.
BOX_UV_MAP, BOX_AXES, VERTEX_COLORS = "Box", "Box Axes", "Color"
EXPORT_UV_MAP = "For Export"
NORMAL_ATTRIBUTES = {"NONE": "Shape Normal", "MODEL": "Model Normal"}
PLACEMENT = ("offset", "rotation", "scale", "pivot")


def _choice(name: str, description: str, *items: tuple[str, str, str]) -> object:
    """Files store the position of the choice, so new ones go last."""
    return EnumProperty(name=name, description=description, items=items, **STATIC)


def _pair(name: str, description: str, default: float) -> object:
    return FloatVectorProperty(
        name=name,
        description=description,
        size=2,
        default=(default,) * 2,
        subtype="XYZ",
        step=1,
        precision=3,
        **KEYABLE,
    )


def _color(name: str, description: str, *default: float) -> object:
    return FloatVectorProperty(
        name=name,
        description=description,
        size=len(default),
        default=default,
        min=0,
        soft_max=1,
        subtype="COLOR",
        **KEYABLE,
    )


class SurfaceLayer(PropertyGroup):
    kind: _choice(
        "Kind",
        "What the layer shows",
        ("IMAGE", "Image", "A picture"),
        ("CHECKER", "Checker", "Squares of two colours"),
    )
    image: PointerProperty(type=Image, name="Image", description="The picture", **KEYABLE)
    repeats: _pair("Repeats", "Squares in one unit of U and of V", 8)
    color_a: _color("Color A", "The square at the origin", 0.9, 0.9, 0.9)
    color_b: _color("Color B", "The squares beside it", 0.05, 0.05, 0.05)
    mapping: _choice(
        "Mapping",
        "Where the layer's coordinates come from",
        ("UV", "UV Map", "A UV map, which stretches with the shape"),
        ("BOX", "Box", "One tile to a scene unit, from six sides, however the shape is scaled"),
    )
    uv_map: StringProperty(name="UV Map", description="Leave it empty for the default", **STATIC)
    blend: _choice(
        "Blend",
        "How it combines with what is under it",
        ("MIX", "Mix", "Cover it"),
        ("MULTIPLY", "Multiply", "Darken it"),
        ("ADD", "Add", "Brighten it"),
    )
    factor: FloatProperty(
        name="Factor",
        description="The layer's strength",
        default=1,
        min=0,
        max=1,
        subtype="FACTOR",
        **KEYABLE,
    )
    wrap: _choice(
        "Wrap",
        "What lies beyond the image's edges",
        ("REPEAT", "Repeat", "The image again"),
        ("CLAMP", "Clamp", "Its edge pixels"),
        ("MIRROR", "Mirror", "Its reflection"),
    )
    cutout: BoolProperty(
        name="Cut Out",
        description="The image's alpha makes holes, and does not show the layers under it",
        **STATIC,
    )
    pixelated: BoolProperty(name="Pixelated", description="Do not blend between pixels", **STATIC)
    offset: _pair("Offset", "Added to the UVs, last", 0)
    rotation: FloatProperty(
        name="Rotation",
        description="Turns the UVs anticlockwise about the pivot",
        subtype="ANGLE",
        **KEYABLE,
    )
    scale: _pair("Scale", "Multiplies the UVs about the pivot, so more is a smaller picture", 1)
    pivot: _pair("Pivot", "The UV that rotation and scale leave in place", 0.5)

    @property
    def matrix(self) -> Array:
        return matrices.uv_transform(self.offset, self.rotation, self.scale, self.pivot)

    @property
    def uv_name(self) -> str:
        return BOX_UV_MAP if self.mapping == "BOX" else self.uv_map


class ShaderTexture(PropertyGroup):
    image: PointerProperty(
        type=Image, name="Image", description="What the sampler reads", **KEYABLE
    )


class ShaderUniforms(PropertyGroup):
    """Holds a custom property for each uniform, so that each has its own type and range."""


class Surface(PropertyGroup):
    version: IntProperty(**HIDDEN)
    mode: _choice(
        "Shading",
        "How it is shaded",
        ("LIT", "Lit", "With studio lights"),
        ("UNLIT", "Unlit", "The colour as it is"),
        ("NORMALS", "Normals", "X, Y and Z as red, green and blue"),
    )
    normal_transform: _choice(
        "Transform",
        "What is done to the normals",
        ("INVERSE_TRANSPOSE", "Inverse Transpose", "Right under any scale"),
        ("MODEL", "Model Matrix", "Wrong under non-uniform scale"),
        ("NONE", "None", "The shape's own normals"),
    )
    normal_space: _choice(
        "Space",
        "Whose axes they are shown in",
        ("WORLD", "World", "The scene's"),
        ("VIEW", "View", "The viewer's"),
    )
    color: _color("Color", "What lies under the layers, and the surface's alpha", 1, 1, 1, 1)
    use_vertex_colors: BoolProperty(
        name="Vertex Colors", description="Multiply by the mesh's color attribute", **STATIC
    )
    layers: CollectionProperty(
        type=SurfaceLayer, name="Layers", override={"LIBRARY_OVERRIDABLE", "USE_INSERTION"}
    )
    active_index: IntProperty(name="Active Layer", min=0, **HIDDEN)
    shader: PointerProperty(
        type=Text, name="Shader", description="GLSL with MyVert or MyFrag", **KEYABLE
    )
    shader_file: StringProperty(
        name="File",
        description="A .glsl file, used when there is no shader text",
        subtype="FILE_PATH",
        **STATIC | {"options": compat.RELATIVE_PATH_OPTIONS},
    )
    uniforms: PointerProperty(type=ShaderUniforms)
    textures: CollectionProperty(type=ShaderTexture)
    nodes_recipe: StringProperty(**HIDDEN)  # What our shader nodes were made from.

    @property
    def active_layer(self) -> SurfaceLayer | None:
        return self.layers[min(self.active_index, len(self.layers) - 1)] if self.layers else None

    @property
    def shown_layers(self) -> list[SurfaceLayer]:
        return [
            layer for layer in self.layers[:MOST_LAYERS] if layer.image or layer.kind == "CHECKER"
        ]

    @property
    def decides_color(self) -> bool:
        """If not, the material's own nodes do."""
        return bool(self.layers or self.use_vertex_colors or self.is_property_set("color"))

    @property
    def has_shader(self) -> bool:
        return bool(self.shader or self.shader_file)

    @property
    def is_in_use(self) -> bool:
        """Whether it differs from the material's own nodes."""
        return self.decides_color or self.has_shader or self.mode != "LIT"

    def read_shader(self) -> glsl.Shader:
        if self.shader:
            return glsl.parse(self.shader.as_string())
        path = Path(bpy.path.abspath(self.shader_file, library=self.id_data.original.library))
        try:
            return glsl.parse(path.read_text(encoding="utf-8", errors="replace"))
        except OSError as error:
            raise glsl.ShaderError(f"{path} cannot be read: {error.strerror}") from error


def surface_of(material: Material) -> Surface:
    return cast(Surface, stored(material))


def has_surface(material: Material | None) -> bool:
    return material is not None and material.is_property_set("scene_node")


def attributes_read(material: Material | None) -> set[str]:
    """Those that a mesh may not have."""
    if not (material and has_surface(material)):
        return set()
    surface = surface_of(material)
    found = {BOX_UV_MAP for layer in surface.layers if layer.mapping == "BOX"}
    if name := exported_uv_map(material):
        found.add(f"{EXPORT_UV_MAP}: {name}")
    if surface.use_vertex_colors:
        found.add(VERTEX_COLORS)
    if surface.mode == "NORMALS" and surface.normal_transform in NORMAL_ATTRIBUTES:
        found.add(NORMAL_ATTRIBUTES[surface.normal_transform])
    return found


def exported_uv_map(material: Material | None) -> str:
    """That of the lowest image, which is the one that FBX and OBJ get. "" is the default map."""
    layers = surface_of(material).shown_layers if material and has_surface(material) else ()
    return next((layer.uv_name for layer in layers if layer.kind == "IMAGE"), "")
