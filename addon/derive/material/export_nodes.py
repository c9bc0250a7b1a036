"""Shows a material to the FBX, OBJ and USD exporters, which work out no chain of nodes.

FBX and OBJ take the first Principled BSDF that is wired straight to any output, and from it a
colour and an image that is wired straight in. So a lone image skips our reroute. Anything more gets
a plain copy of the BSDF with an inactive output, and a reroute hides the real one.

FBX takes any Mapping node for an inverse one, so a placed image gets a copy too.

USD multiplies an image by the first Multiply Add that it finds on the way to it, on any input.
"""

from typing import Any

from bpy.types import Material

from ...read import materials
from ...read.materials import EXPORT_PREFIX, LAYER_PREFIX, upstream
from ...read.parts import Numbers
from .builder import Row, active_output, feeding, remove_reroute

_REROUTE = "Surface Shader"
_UNUSED_MIX_INPUT = 4  # A vector, which mixing colours ignores.


def ingredients(material: Material) -> list[Any]:
    if not (shader := _principled(material)):
        return []
    last = materials.output_node(material).inputs[0].links[0].from_node.name
    found = [feeding(shader.inputs[:]), last, active_output(material).startswith(EXPORT_PREFIX)]
    return found + _inverse_placement(_image(shader.inputs["Base Color"]))


def write(material: Material, color: Numbers | None) -> list[Any]:
    """`color` is what the image is multiplied by. None removes the copy.

    Returns the inputs that hold the colour or its alpha.
    """
    tree: Any = material.node_tree
    if reroute := tree.nodes.get(_REROUTE):
        remove_reroute(reroute, upstream(reroute.inputs[0]))
    shader = _principled(material)
    row = Row(tree, EXPORT_PREFIX, shader, 700)
    if not (shader and color):
        return []
    sources = dict(shader.inputs.items())
    base, alpha = sources["Base Color"], sources["Alpha"]
    image, cutout = _image(base), materials.image_node(alpha)
    is_lone = image and upstream(base).node == image
    found = []
    if image and (mix := upstream(base).node).type == "MIX":
        scale = row.add("VectorMath", None, color[:3], operation="MULTIPLY_ADD", label="For USD")
        tree.links.new(scale.outputs[0], mix.inputs[_UNUSED_MIX_INPUT])
        found.append(scale.inputs[1])
    if is_lone:
        tree.links.new(upstream(base), base)
    if placement := _inverse_placement(image):
        mapping = row.add("Mapping", None, *placement, vector_type="TEXTURE")
        placed = row.add("TexImage", mapping, image=image.image, extension=image.extension)
        image, cutout = placed, placed if cutout == image else cutout
    elif is_lone and not alpha.is_linked:
        return []
    sources |= {"Base Color": image, "Alpha": cutout and cutout.outputs["Alpha"]}
    copy = row.add("BsdfPrincipled", *sources.values(), label="For FBX and OBJ")
    copy.inputs["Base Color"].default_value = (*color[:3], 1)
    copy.inputs["Alpha"].default_value = color[3]
    output = materials.output_node(material)
    row.add("OutputMaterial", copy, label="For FBX and OBJ")
    reroute = tree.nodes.new("NodeReroute")
    reroute.name, reroute.select = _REROUTE, False
    reroute.location = output.location.x - 30, output.location.y - 60
    tree.links.new(shader.outputs[0], reroute.inputs[0])
    tree.links.new(reroute.outputs[0], output.inputs[0])
    return [*found, copy.inputs["Base Color"], copy.inputs["Alpha"]]


def _image(base_color: Any) -> Any:
    """Of our layers it is the lowest, whose UV map the real mesh has ready."""
    nodes = base_color.id_data.nodes
    layers = [n for n in nodes if n.type == "TEX_IMAGE" and n.name.startswith(LAYER_PREFIX)]
    nearest = materials.image_node(base_color)
    return layers[0] if nearest in layers else nearest


def _inverse_placement(image: Any) -> list[Numbers]:
    """What has FBX store a layer's offset, angle and scale. Empty if it has none."""
    source = image and image.name.startswith(LAYER_PREFIX) and upstream(image.inputs["Vector"])
    if not (source and source.node.type == "MAPPING"):
        return []
    offset, angles, scale = (socket.default_value[:] for socket in source.node.inputs[1:4])
    if not any(offset + angles) and scale == (1, 1, 1):
        return []
    # The exporter inverts the last two, and leaves the offset as it is.
    return [offset, tuple(-a for a in angles), tuple(1 / (s or 1e-6) for s in scale)]


def _principled(material: Material) -> Any:
    """None unless the exporters would have understood the material without our nodes."""
    output = materials.output_node(material)
    source = output and upstream(output.inputs[0])
    return source.node if source and source.node.type == "BSDF_PRINCIPLED" else None
