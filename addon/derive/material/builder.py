"""A short way to build shader nodes."""

from typing import Any

from bpy.types import Node, NodeSocket

from ...read.materials import upstream
from ...read.rna import plain

_GAP = 50


class Row:
    """Nodes whose names start alike, from left to right. Making a row removes the old one."""

    def __init__(self, tree: Any, prefix: str, start: Any, drop: int) -> None:
        """`start` is the node to put them under."""
        self._tree, self._prefix = tree, prefix
        self._x: float = start.location.x if start else 0
        self._y: float = (start.location.y if start else 0) - drop
        remove_named(tree, prefix)

    def add(self, kind: str, *sources: Any, **settings: Any) -> Any:
        """A source is a node, an output, a value, or an input to be fed in the same way."""
        node = self._tree.nodes.new(f"ShaderNode{kind}")
        node.name, node.select = self._prefix + kind, False
        node.location = self._x, self._y
        self._x += node.width + _GAP
        for name, value in settings.items():
            setattr(node, name, value)
        for socket, source in zip(node.inputs, sources, strict=False):
            source = source.outputs[0] if isinstance(source, Node) else source
            if isinstance(source, NodeSocket) and not source.is_output:
                source = upstream(source) or _value(source)
            if isinstance(source, NodeSocket):
                self._tree.links.new(source, socket)
            elif source is not None:
                socket.default_value = source
        return node


def remove_named(tree: Any, prefix: str) -> None:
    for node in [node for node in tree.nodes if node.name.startswith(prefix)]:
        tree.nodes.remove(node)


def remove_reroute(reroute: Any, source: Any) -> None:
    """What it fed is fed by `source` instead, if there is one."""
    tree = reroute.id_data
    for target in [link.to_socket for link in reroute.outputs[0].links] if source else ():
        tree.links.new(source, target)
    tree.nodes.remove(reroute)


def active_output(material: Any) -> str:
    """Its name, for a recipe. A click on any output makes it the active one."""
    output = material.node_tree.get_output_node("ALL")
    return output.name if output else ""


def feeding(sockets: list[Any]) -> list[Any]:
    """What goes into each input, for a recipe."""
    return [
        s and (source.path_from_id() if (source := upstream(s)) else _value(s)) for s in sockets
    ]


def _value(socket: Any) -> Any:
    return plain(socket.default_value) if hasattr(socket, "default_value") else None
