"""Shows a material to the FBX, OBJ and USD exporters, which work out no chain of nodes.

FBX and OBJ take the first Principled BSDF that is wired straight to any output, and from it a
colour and an image that is wired straight in. So a lone image skips our reroute. Anything more gets
a plain copy of the BSDF with an inactive output, and a reroute hides the real one.

FBX takes any Mapping node for an inverse one, so a placed image gets a copy too.

USD multiplies an image by the first Multiply Add that it finds on the way to it, on any input.
"""

from bpy.types import Material, Node, NodeSocket

from ...read import materials
from ...read.materials import EXPORT_PREFIX, LAYER_PREFIX, tree_of, upstream, value_of
from ...read.parts import Numbers
from .builder import Builder, active_output, feeding, remove_reroute

_REROUTE = "Surface Shader"
_UNUSED_MIX_INPUT = 4  # A vector, which mixing colours ignores.


def ingredients(material: Material) -> list[object]:
    if not (found := _principled(material)):
        return []
    shader, output = found
    last = output.inputs[0].links[0].from_node.name
    is_active = active_output(material).startswith(EXPORT_PREFIX)
    return [feeding(shader.inputs), last, is_active, _inverse_placement(_image(material, shader))]


def write(material: Material, color: Numbers | None) -> list[NodeSocket]:
    """`color` is what the image is multiplied by. None removes the copy.

    Returns the inputs that hold the colour or its alpha.
    """
    tree = tree_of(material)
    if reroute := tree.nodes.get(_REROUTE):
        remove_reroute(reroute, upstream(reroute.inputs[0]))
    found = _principled(material)
    builder = Builder(tree, EXPORT_PREFIX, found[0] if found else None, 0, -700)
    if not (found and color):
        return []
    shader, output = found
    base, alpha = shader.inputs["Base Color"], shader.inputs["Alpha"]
    image, cutout, source = _image(material, shader), materials.image_node(alpha), upstream(base)
    is_lone, holders = source and source.node == image, []
    if image and source and source.node.type == "MIX":
        scale = builder.add(
            "VectorMath", None, color[:3], operation="MULTIPLY_ADD", label="For USD"
        )
        builder.connect(scale, source.node.inputs[_UNUSED_MIX_INPUT])
        holders.append(scale.inputs[1])
    if is_lone:
        builder.connect(source, base)
    if image and (placement := _inverse_placement(image)):
        mapping = builder.add("Mapping", None, *placement, vector_type="TEXTURE")
        settings = {name: getattr(image, name) for name in ("image", "extension")}
        placed = builder.add("TexImage", mapping, **settings)
        image, cutout = placed, placed if cutout == image else cutout
    elif is_lone and not alpha.is_linked:
        return []
    sources = [None if socket in (base, alpha) else socket for socket in shader.inputs]
    copy = builder.add("BsdfPrincipled", *sources, label="For FBX and OBJ")
    for name, value, link in (
        ("Base Color", (*color[:3], 1), image),
        ("Alpha", color[3], cutout and cutout.outputs["Alpha"]),
    ):
        builder.connect(value, copy.inputs[name])
        builder.connect(link, copy.inputs[name])
        holders.append(copy.inputs[name])
    builder.add("OutputMaterial", copy, label="For FBX and OBJ")
    place = output.location.x - 30, output.location.y - 60
    reroute = builder.add("NodeReroute", shader, name=_REROUTE, location=place)
    builder.connect(reroute, output.inputs[0])
    return holders


def _image(material: Material, shader: Node) -> Node | None:
    """Of our layers it is the lowest, whose UV map the real mesh has ready."""
    nodes = tree_of(material).nodes
    layers = [n for n in nodes if n.type == "TEX_IMAGE" and n.name.startswith(LAYER_PREFIX)]
    nearest = materials.image_node(shader.inputs["Base Color"])
    return layers[0] if nearest in layers else nearest


def _inverse_placement(image: Node | None) -> list[Numbers]:
    """What has FBX store a layer's offset, angle and scale. Empty if it has none."""
    source = upstream(image.inputs[0]) if image and image.name.startswith(LAYER_PREFIX) else None
    if not (source and source.node.type == "MAPPING"):
        return []
    offset, angles, scale = map(value_of, source.node.inputs[1:4])
    if not any(offset + angles) and scale == (1, 1, 1):
        return []
    # The exporter inverts the last two, and leaves the offset as it is.
    return [offset, tuple(-a for a in angles), tuple(1 / (s or 1e-6) for s in scale)]


def _principled(material: Material) -> tuple[Node, Node] | None:
    """The BSDF and the output, if the exporters would have understood them without our nodes."""
    output = materials.output_node(material)
    source = upstream(output.inputs[0]) if output else None
    return (
        (source.node, output)
        if output and source and source.node.type == "BSDF_PRINCIPLED"
        else None
    )
