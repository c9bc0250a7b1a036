"""The Unlit and Normals modes, for Cycles, EEVEE and glTF.

They have an output node of their own, so the artist's nodes stay as they are. Those still shade
shadows and reflections.
"""

from functools import partial

from bpy.types import Material, Node, NodeSocket

from ...core.arrays import digest
from ...properties.surface import NORMAL_ATTRIBUTES, Surface, has_surface, surface_of
from ...read import materials
from ...read.materials import SHADING_PREFIX
from .builder import Builder, active_output, feeding


def is_needed(material: Material) -> bool:
    return has_surface(material) and surface_of(material).mode != "LIT"


def recipe(material: Material, layers: str) -> str:
    """`layers` is the recipe of the nodes that feed these, whose links go when they do."""
    if not is_needed(material):
        return ""
    surface = surface_of(material)
    settings = surface.mode, surface.normal_transform, surface.normal_space
    return digest(settings, layers, feeding(_artists_inputs(material)), active_output(material))


def clear(material: Material) -> Builder:
    return Builder(
        materials.tree_of(material), SHADING_PREFIX, materials.output_node(material), 0, -200
    )


def write(material: Material) -> None:
    builder = clear(material)
    if not is_needed(material):
        return
    surface = surface_of(material)
    color, alpha, shader, volume, displacement = _artists_inputs(material)
    glow = builder.add(
        "Emission", _normals(builder, surface) if surface.mode == "NORMALS" else color
    )
    # This is the arrangement that glTF exports as KHR_materials_unlit.
    shown = builder.add(
        "MixShader", builder.add("LightPath").outputs["Is Camera Ray"], shader, glow
    )
    if alpha and (alpha.is_linked or materials.value_of(alpha) < 1):
        shown = builder.add(
            "MixShader", _with_image(builder, alpha, color), builder.add("BsdfTransparent"), shown
        )
    builder.add("OutputMaterial", shown, volume, displacement, is_active_output=True)


def _with_image(builder: Builder, alpha: NodeSocket, color: NodeSocket | None) -> Node | NodeSocket:
    """glTF drops an unlit colour's image unless the alpha has one too."""
    image = materials.image_node(color)
    if not image or materials.image_node(alpha):
        return alpha
    one = builder.add("Math", image.outputs["Alpha"], 1, operation="MAXIMUM")
    return builder.add("Math", one, alpha, operation="MULTIPLY")


def _normals(builder: Builder, surface: Surface) -> Node:
    vector, into = partial(builder.add, "VectorMath"), partial(builder.add, "VectorTransform")
    geometry, transform = builder.add("NewGeometry").outputs, surface.normal_transform
    # Blender turns a normal towards the viewer.
    side = builder.add("Math", geometry["Backfacing"], -2, 1, operation="MULTIPLY_ADD")
    if transform == "INVERSE_TRANSPOSE":
        normal = vector(geometry["Normal"], side, operation="MULTIPLY")
    else:
        # A node's real mesh is already transformed, so it keeps these. Any other mesh has none.
        stored = builder.add("Attribute", attribute_name=NORMAL_ATTRIBUTES[transform]).outputs[
            "Vector"
        ]
        own = vector(builder.add("TexCoord").outputs["Normal"], side, operation="MULTIPLY")
        normal = vector(own, (1e-4,) * 3, stored, operation="MULTIPLY_ADD")
    if transform == "MODEL":
        normal = into(normal, convert_from="OBJECT", convert_to="WORLD")
    is_in_view = surface.normal_space == "VIEW" and transform != "NONE"
    if is_in_view:
        normal = into(normal, convert_from="WORLD", convert_to="CAMERA")
    halves = (0.5, 0.5, -0.5 if is_in_view else 0.5)  # A shader's camera looks along +Z.
    return vector(
        vector(normal, operation="NORMALIZE"), halves, (0.5,) * 3, operation="MULTIPLY_ADD"
    )


def _artists_inputs(material: Material) -> list[NodeSocket | None]:
    """Colour, alpha, and the output's surface, volume and displacement. Any may be None."""
    output = materials.output_node(material)
    ends: list[NodeSocket | None] = [*output.inputs[:3]] if output else [None] * 3
    return [materials.color_input(material), materials.alpha_input(material), *ends]
