"""A short way to build shader nodes."""

from collections.abc import Iterable

from bpy.types import Material, Node, NodeSocket, NodeTree

from ...read.materials import tree_of, upstream, value_of

MIX_A, MIX_B, MIX_RESULT = 6, 7, 2  # Socket numbers of a Mix node that works on colours.
_GAP, _ROW_HEIGHT = 50, 400


class Builder:
    """Nodes whose names start alike, in rows from left to right. It removes any earlier ones."""

    def __init__(self, tree: NodeTree, prefix: str, near: Node | None, x: float, y: float) -> None:
        """The first goes `x` to the right of `near`, and `y` above it."""
        self.tree, self._prefix = tree, prefix
        self._left = self._x = x + (near.location.x if near else 0)
        self._y = y + (near.location.y if near else 0)
        for node in [node for node in tree.nodes if prefix and node.name.startswith(prefix)]:
            tree.nodes.remove(node)

    def add(self, kind: str, *sources: object, **settings: object) -> Node:
        """Each source feeds the next input. See `connect`."""
        node = self.tree.nodes.new(kind if kind.startswith("Node") else f"ShaderNode{kind}")
        node.name, node.select = self._prefix + kind, False
        node.location = self._x, self._y
        self._x += node.width + _GAP
        for name, value in settings.items():
            setattr(node, name, value)
        for socket, source in zip(node.inputs, sources, strict=False):
            self.connect(source, socket)
        return node

    def mix(self, blend: str, amount: object, under: object, over: object) -> NodeSocket:
        unused = [None] * (MIX_A - 1)
        node = self.add("Mix", amount, *unused, under, over, data_type="RGBA", blend_type=blend)
        return node.outputs[MIX_RESULT]

    def connect(self, source: object, socket: NodeSocket) -> None:
        """A source is a node, an output, a value, an input to be fed in the same way, or None."""
        source = source.outputs[0] if isinstance(source, Node) else source
        if isinstance(source, NodeSocket) and not source.is_output:
            source = upstream(source) or value_of(source)
        if isinstance(source, NodeSocket):
            self.tree.links.new(source, socket)
        elif source is not None:
            set_value(socket, source)

    def next_row(self) -> None:
        self._x, self._y = self._left, self._y - _ROW_HEIGHT


def set_value(socket: NodeSocket, value: object) -> None:
    socket.default_value = value  # type: ignore[attr-defined]


def remove_reroute(reroute: Node, source: NodeSocket | None) -> None:
    """What it fed is fed by `source` instead, if there is one."""
    tree: NodeTree = reroute.id_data  # type: ignore[assignment]
    for target in [link.to_socket for link in reroute.outputs[0].links]:
        if source:
            tree.links.new(source, target)
    tree.nodes.remove(reroute)


def active_output(material: Material) -> str:
    """Its name, for a recipe. A click on any output makes it the active one."""
    output = tree_of(material).get_output_node("ALL")  # type: ignore[attr-defined]
    return output.name if output else ""


def feeding(sockets: Iterable[NodeSocket | None]) -> list[object]:
    """What goes into each input, for a recipe."""
    return [s and (up.path_from_id() if (up := upstream(s)) else value_of(s)) for s in sockets]
