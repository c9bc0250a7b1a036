"""Finding and changing the place where a material's colour goes in."""

from typing import Any, NamedTuple

import numpy as np
from bpy.types import Material

from ... import compat
from ...core.arrays import Array
from ...read import animation
from ...read.appearance import read_appearance
from ...read.materials import alpha_input, color_input, upstream
from ...read.rna import plain
from . import export_nodes
from . import shading_nodes

TINT_NODE = "MyColor"
_CONSTANTS = {"RGBA": "ShaderNodeRGB", "VALUE": "ShaderNodeValue"}
# Socket numbers of a Mix node that works on colours.
MIX_FACTOR, MIX_A, MIX_B, MIX_RESULT = 0, 6, 7, 2


def new_mix(tree: Any, blend: str) -> Any:
    node = tree.nodes.new("ShaderNodeMix")
    node.data_type, node.blend_type = "RGBA", blend
    node.inputs[MIX_FACTOR].default_value = 1
    return node


class Place(NamedTuple):
    """A property that a primitive's colour multiplies."""

    owner: Any
    name: str
    untinted: Any  # RGBA, RGB or an alpha.

    @property
    def path(self) -> str:
        return self.owner.path_from_id(self.name)

    def tinted(self, colors: Array) -> Array:
        """A row of channels for each RGBA row."""
        is_alpha = np.isscalar(self.untinted)
        return (colors[:, 3:] if is_alpha else colors[:, : len(self.untinted)]) * self.untinted


def prepare_for_tint(material: Material, *, with_alpha: bool) -> list[Place]:
    places = [Place(material, "diffuse_color", plain(material.diffuse_color))]
    color = color_input(material) if compat.has_nodes(material) else None
    if not color:
        return places
    alpha = alpha_input(material) if with_alpha else None
    factor = read_appearance(material).factor
    if is_flat := shading_nodes.is_needed(material):
        shading_nodes.clear(material)
        for socket in filter(None, (color, alpha)):
            _feed_from_a_node(socket)  # So that the shading mode's nodes can share it.
    places.append(_place(color, new_mix, (MIX_A, MIX_B, MIX_RESULT), (1, 1, 1, 1)))
    if alpha:
        places.append(_place(alpha, _new_math, (0, 1, 0), 1.0))
        material.surface_render_method = "BLENDED"
    if is_flat:
        shading_nodes.write(material)
    # USD reads the values under the links.
    exported = [socket for socket in (color, alpha) if socket and socket.is_linked]
    exported += export_nodes.write(material, factor) if color.is_linked else []
    parts = {"RGBA": (*factor[:3], 1), "VECTOR": factor[:3], "VALUE": factor[3]}
    return places + [Place(socket, "default_value", parts[socket.type]) for socket in exported]


def _feed_from_a_node(socket: Any) -> None:
    if not socket.is_linked:
        node = socket.id_data.nodes.new(_CONSTANTS[socket.type])
        node.outputs[0].default_value = socket.default_value
        socket.id_data.links.new(node.outputs[0], socket)


def _new_math(tree: Any, operation: str) -> Any:
    node = tree.nodes.new("ShaderNodeMath")
    node.operation = operation
    return node


def _place(socket: Any, new_node: Any, numbers: tuple[int, ...], one: Any) -> Place:
    source = upstream(socket) or socket
    is_alone = source.node.bl_idname == _CONSTANTS[socket.type] and len(source.links) == 1
    # glTF reads one constant, not a product of two.
    if source == socket or (
        is_alone and not animation.is_animated(socket.id_data, source.path_from_id())
    ):
        return Place(source, "default_value", plain(source.default_value))
    tree = socket.id_data
    first, second, result = numbers
    node = new_node(tree, "MULTIPLY")
    node.name = node.label = TINT_NODE
    node.location = socket.node.location.x - 200, socket.node.location.y + 250
    tree.links.new(socket.links[0].from_socket, node.inputs[first])
    tree.links.new(node.outputs[result], socket)
    return Place(node.inputs[second], "default_value", one)
