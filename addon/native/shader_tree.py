"""Finding and changing the place where a material's colour goes in."""

from typing import Any, NamedTuple

import numpy as np
from bpy.types import Material

from .. import compat
from ..core.arrays import Array
from ..model.materials import color_input, shader_node
from ..model.rna import plain

TINT_NODE = "MyColor"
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
    untinted: Any  # RGBA, or an alpha.

    @property
    def path(self) -> str:
        return self.owner.path_from_id(self.name)

    def tinted(self, colors: Array) -> Array:
        """A row of channels for each RGBA row."""
        return (
            colors[:, 3:] * self.untinted if np.isscalar(self.untinted) else colors * self.untinted
        )


def prepare_for_tint(material: Material, *, with_alpha: bool) -> list[Place]:
    places = [Place(material, "diffuse_color", plain(material.diffuse_color))]
    socket = color_input(material) if compat.has_nodes(material) else None
    if socket:
        places.append(_place(socket, new_mix, (MIX_A, MIX_B, MIX_RESULT), (1, 1, 1, 1)))
        alpha = shader_node(material).inputs.get("Alpha")
        if alpha and with_alpha:
            places.append(_place(alpha, _new_math, (0, 1, 0), 1.0))
            material.surface_render_method = "BLENDED"
    return places


def _new_math(tree: Any, operation: str) -> Any:
    node = tree.nodes.new("ShaderNodeMath")
    node.operation = operation
    return node


def _place(socket: Any, new_node: Any, numbers: tuple[int, ...], one: Any) -> Place:
    if not socket.is_linked:
        return Place(socket, "default_value", plain(socket.default_value))
    tree = socket.id_data
    first, second, result = numbers
    node = new_node(tree, "MULTIPLY")
    node.name = node.label = TINT_NODE
    node.location = socket.node.location.x - 200, socket.node.location.y + 250
    tree.links.new(socket.links[0].from_socket, node.inputs[first])
    tree.links.new(node.outputs[result], socket)
    return Place(node.inputs[second], "default_value", one)
