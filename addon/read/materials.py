"""Reading ordinary materials."""

from itertools import chain
from typing import Any

from bpy.types import Material

from .. import compat
from .meshes import digest
from .parts import DEFAULT_GREY, WHITE, Paint
from .rna import plain
from ..properties.stamps import is_color_variant, variant_stamp

_COLOR_INPUTS = ("Base Color", "Color")
# How the names start of nodes that stand beside the user's.
LAYER_PREFIX, SHADING_PREFIX, EXPORT_PREFIX = "Scene Node ", "Shading Mode: ", "For Export: "


def upstream(socket: Any) -> Any:
    """The output that feeds an input, past any reroutes, or None."""
    while socket.is_linked and not socket.links[0].is_muted:
        source = socket.links[0].from_socket
        if source.node.type != "REROUTE":
            return source
        socket = source.node.inputs[0]
    return None


def output_node(material: Material) -> Any:
    """The user's, or None."""
    tree = material.node_tree
    others = (
        node for node in tree.nodes if node.type == "OUTPUT_MATERIAL" and node.inputs[0].links
    )
    outputs = filter(None, chain([tree.get_output_node("ALL")], others))
    return next(
        (o for o in outputs if not o.name.startswith((SHADING_PREFIX, EXPORT_PREFIX))), None
    )


def image_node(socket: Any) -> Any:
    """The nearest one that feeds an input, or None."""
    waiting, seen = [socket] if socket else [], set()
    for source in filter(None, map(upstream, waiting)):
        if source.node.type == "TEX_IMAGE":
            return source.node
        waiting += [] if source.node in seen else source.node.inputs
        seen.add(source.node)
    return None


def shader_node(material: Material) -> Any:
    """The shader nearest to the output that takes a colour, or None."""
    output = output_node(material)
    waiting, seen = [output] if output else [], set()
    for node in waiting:
        if node.type != "BSDF_TRANSPARENT" and any(name in node.inputs for name in _COLOR_INPUTS):
            return node
        sources = (upstream(socket) for socket in node.inputs if socket.type == "SHADER")
        waiting += [source.node for source in sources if source and source.node not in seen]
        seen.update(waiting)
    return None


def color_input(material: Material) -> Any:
    node = shader_node(material)
    return node and next(node.inputs[name] for name in _COLOR_INPUTS if name in node.inputs)


def alpha_input(material: Material) -> Any:
    node = shader_node(material)
    return node and node.inputs.get("Alpha")


def as_paint(material: Material | None) -> Paint:
    """What a material slot stands for."""
    if is_color_variant(material):
        return Paint(variant_stamp(material).source, variant_stamp(material).color[:])
    return Paint(material, WHITE if material else DEFAULT_GREY)


def contents(material: Material) -> str:
    """A hash of the settings that people change, less those that are animated."""
    tree = material.node_tree if compat.has_nodes(material) else None
    parts: list[Any] = [material.metallic, material.roughness, material.use_backface_culling]
    if not material.animation_data:
        parts.append(plain(material.diffuse_color))
    if tree:
        parts.append(len(tree.links))
        for node in tree.nodes:
            sockets = () if tree.animation_data else node.inputs
            parts += [node.name, [plain(getattr(s, "default_value", 0)) for s in sockets]]
    return digest(*parts)
