"""Shows a material to the FBX and OBJ exporters, which follow no chain of nodes.

They take the first Principled BSDF that is wired straight to any output, and from it a colour and
an image that is wired straight in. So a lone image skips our reroute. Anything more gets a plain
copy of the BSDF with an inactive output, and a reroute hides the real one.
"""

from typing import Any

from bpy.types import Material

from ..model import materials
from ..model.materials import EXPORT_PREFIX, LAYER_PREFIX, upstream
from ..model.parts import Numbers
from .node_rows import Row, active_output, feeding, remove_reroute

_REROUTE = "Surface Shader"


def ingredients(material: Material) -> list[Any]:
    if not (shader := _principled(material)):
        return []
    last = materials.output_node(material).inputs[0].links[0].from_node.name
    return [feeding(shader.inputs[:]), last, active_output(material).startswith(EXPORT_PREFIX)]


def write(material: Material, color: Numbers | None) -> Any:
    """`color` is what the image is multiplied by. None removes the copy.

    Returns the copy, if one is needed.
    """
    tree: Any = material.node_tree
    if reroute := tree.nodes.get(_REROUTE):
        remove_reroute(reroute, upstream(reroute.inputs[0]))
    shader = _principled(material)
    row = Row(tree, EXPORT_PREFIX, shader, 700)
    if not (shader and color):
        return None
    sources = dict(shader.inputs.items())
    base, alpha = sources["Base Color"], sources["Alpha"]
    image, cutout = materials.image_node(base), materials.image_node(alpha)
    layers = [n for n in tree.nodes if n.type == "TEX_IMAGE" and n.name.startswith(LAYER_PREFIX)]
    image = layers[0] if image in layers else image  # The mesh has the lowest one's UV map ready.
    if image and upstream(base).node == image:
        tree.links.new(upstream(base), base)
        if not alpha.is_linked:
            return None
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
    return copy


def _principled(material: Material) -> Any:
    """None unless the exporters would have understood the material without our nodes."""
    output = materials.output_node(material)
    source = output and upstream(output.inputs[0])
    return source.node if source and source.node.type == "BSDF_PRINCIPLED" else None
