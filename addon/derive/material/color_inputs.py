"""Finding and changing the places where a material's colour goes in."""

from typing import NamedTuple

import numpy as np
from bpy.types import Material, NodeSocket, bpy_struct

from ...core.arrays import Array, Values
from ...read import animation
from ...read.appearance import read_appearance
from ...read.materials import alpha_input, color_input, tree_of, upstream, value_of
from ...read.rna import plain
from . import export_nodes, shading_nodes
from .builder import MIX_B, Builder, set_value

_NODE_NAME = "MyColor"
_CONSTANTS = {"RGBA": "RGB", "VALUE": "Value"}


class Place(NamedTuple):
    """A property that a primitive's colour multiplies."""

    owner: bpy_struct
    name: str
    untinted: Values  # RGBA, RGB or an alpha.

    @property
    def path(self) -> str:
        return self.owner.path_from_id(self.name)

    def tinted(self, colors: Array) -> Array:
        """A row of channels for each RGBA row."""
        is_alpha = np.ndim(self.untinted) == 0
        return (colors[:, 3:] if is_alpha else colors[:, : len(self.untinted)]) * self.untinted


def prepare(material: Material, *, with_alpha: bool) -> list[Place]:
    places = [Place(material, "diffuse_color", plain(material.diffuse_color))]
    if not (color := color_input(material)):
        return places
    sockets = [color, *filter(None, [alpha_input(material)] * with_alpha)]
    factor, builder = (
        read_appearance(material).factor,
        Builder(tree_of(material), "", color.node, -500, 300),
    )
    if is_flat := shading_nodes.is_needed(material):
        shading_nodes.clear(material)
        for socket in (socket for socket in sockets if not socket.is_linked):
            constant = builder.add(_CONSTANTS[socket.type])  # For the mode's nodes to share.
            set_value(constant.outputs[0], value_of(socket))
            builder.connect(constant, socket)
    places += [_place(socket, builder) for socket in sockets]
    if len(sockets) > 1:
        material.surface_render_method = "BLENDED"
    if is_flat:
        shading_nodes.write(material)
    exported = [socket for socket in sockets if socket.is_linked]  # USD reads under the link.
    exported += export_nodes.write(material, factor) if color.is_linked else []
    parts = {"RGBA": (*factor[:3], 1), "VECTOR": factor[:3], "VALUE": factor[3]}
    return places + [Place(socket, "default_value", parts[socket.type]) for socket in exported]


def _place(socket: NodeSocket, builder: Builder) -> Place:
    source = upstream(socket) or socket
    is_constant = source.node.bl_idname == f"ShaderNode{_CONSTANTS[socket.type]}"
    is_still = not animation.is_animated(socket.id_data, source.path_from_id())
    # glTF reads one constant, not a product of two.
    if source == socket or (is_constant and is_still and len(source.links) == 1):
        return Place(source, "default_value", value_of(source))
    feeding = socket.links[0].from_socket
    if socket.type == "RGBA":
        product = builder.mix("MULTIPLY", 1, feeding, None)
        place = Place(product.node.inputs[MIX_B], "default_value", (1, 1, 1, 1))
    else:
        product = builder.add("Math", feeding, operation="MULTIPLY").outputs[0]
        place = Place(product.node.inputs[1], "default_value", 1.0)
    product.node.name = product.node.label = _NODE_NAME
    builder.connect(product, socket)
    return place
