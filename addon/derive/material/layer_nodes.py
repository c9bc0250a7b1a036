"""The shader nodes that show a surface's layers to Cycles, EEVEE and exporters.

Ours end in reroutes that are made once. Whatever the artist wires after those stays as it is.
"""

from typing import NamedTuple

import numpy as np
from bpy.types import Material, NodeSocket, NodeTree

from ...core import matrices
from ...core.arrays import Array, digest
from ...properties.surface import BOX_AXES, PLACEMENT, SurfaceLayer, surface_of
from ...read import animation, materials
from ...read.appearance import image_key, read_appearance
from ...read.materials import LAYER_PREFIX, tree_of, value_of
from ...read.motion import Channels
from ..animation import mirror
from ..animation.mirror import Convert
from .builder import Builder, remove_reroute, set_value

_COLOR = "scene_node.color"
_ENDS = {"RGBA": "Surface Color", "VALUE": "Surface Alpha"}
_EXTENSIONS = {"REPEAT": "REPEAT", "CLAMP": "EXTEND", "MIRROR": "MIRROR"}
_OPAQUE_DEPTHS = (8, 24, 48, 96)
_REVISION = 3  # Raising it has the nodes in older files made again.
_STRETCH = "Stretch"
_STRETCH_AXES = {4: [0, 1, 1], 5: [1, 2, 2]}  # A Mix node's vectors, and the scales that they take.


class _Follows(NamedTuple):
    """A source for `Builder` that follows properties of the surface."""

    paths: list[str]
    convert: Convert
    angle: str = ""


def _rgb(path: str) -> _Follows:
    return _Follows([path], lambda values: _padded(values[:, :3], 1))


def _number(path: str) -> _Follows:
    return _Follows([path], lambda values: values[:, -1:])


def _vector(path: str, z: float) -> _Follows:
    return _Follows([path], lambda values: _padded(values, z))


_Source = NodeSocket | _Follows | None


class _LayerBuilder(Builder):
    def __init__(self, material: Material) -> None:
        self.material, self.surface = material, surface_of(material)
        tree, rows = tree_of(material), len(self.surface.shown_layers)
        self.mirror = mirror.Mirror(material, tree, material)
        super().__init__(tree, LAYER_PREFIX, materials.shader_node(material), -2200, 400 * rows)

    def connect(self, source: object, socket: NodeSocket) -> None:
        if isinstance(source, _Follows):
            paths, convert, angle = source
            now = Channels(self.material, None, paths)
            set_value(socket, convert(*(now.now(path)[None] for path in paths)).squeeze().tolist())
            self.mirror.follow(socket.path_from_id("default_value"), paths, convert, angle=angle)
        else:
            super().connect(source, socket)

    def build(self) -> tuple[_Source, _Source]:
        """Returns the colour and the alpha."""
        color: _Source = _rgb(_COLOR)
        alpha = self._unless_one(_COLOR, 3)
        for layer in self.surface.shown_layers:
            shown, coverage = self._texture(layer)
            if layer.cutout and coverage:
                alpha, coverage = self._product(alpha, coverage), None
            amount = self._product(self._unless_one(layer.path_from_id("factor"), 0), coverage)
            is_covering = layer.blend == "MIX" and not amount
            color = shown if is_covering else self.mix(layer.blend, amount or 1, color, shown)
            self.next_row()
        if self.surface.use_vertex_colors:
            color = self.mix("MULTIPLY", 1, color, self.add("VertexColor"))
        return color, alpha

    def end_in(self, kind: str, source: _Source, socket: NodeSocket | None, value: object) -> None:
        """Feeds the lasting reroute. It remembers what it displaced, and gives that back.

        `value` is for USD, which reads the one under the link.
        """
        end = self.tree.nodes.get(_ENDS[kind])
        if not source:
            if end and socket and (displaced := end.get("displaced_value")) is not None:
                set_value(socket, displaced)
            if end:
                outputs = {o.path_from_id(): o for node in self.tree.nodes for o in node.outputs}
                remove_reroute(end, outputs.get(end.get("displaced")))
            return
        if isinstance(source, _Follows):
            constant = self.add("RGB" if kind == "RGBA" else "Value").outputs[0]
            self.connect(source, constant)
            source = constant
        if not end:
            end = self.add("NodeReroute", name=_ENDS[kind], label=_ENDS[kind])
            if socket and (displaced := materials.upstream(socket)):
                end["displaced"] = displaced.path_from_id()
            if socket:
                self.connect(end, socket)
        self.connect(source, end.inputs[0])
        if socket and materials.upstream(socket) == source:
            end["displaced_value"] = end.get("displaced_value", value_of(socket))
            set_value(socket, value)

    def _unless_one(self, path: str, index: int) -> _Source:
        """None for a channel that is always 1."""
        value = Channels(self.material, None, [path]).now(path)[index]
        varies = value != 1 or animation.leaves_one(self.material, path, index)
        return _number(path) if varies else None

    def _texture(self, layer: SurfaceLayer) -> tuple[NodeSocket, NodeSocket | None]:
        """Its colour, and its alpha if it has one."""
        placement = [layer.path_from_id(name) for name in PLACEMENT]
        # USD exports a UV Map node that names no map as one that names "_".
        uv = self.add("UVMap", uv_map=layer.uv_name) if layer.uv_name else self.add("TexCoord")
        scale = _vector(placement[2], 1)
        stretched = self._stretched(scale) if layer.mapping == "BOX" else None
        offset = _Follows(placement, _folded_offset, placement[1])
        turn = _Follows(placement[1:2], lambda angle: angle * (0, 0, 1))
        mapping = self.add("Mapping", uv.outputs["UV"], offset, turn, scale)
        self.connect(stretched, mapping.inputs["Scale"])  # Exporters read the value under it.
        if layer.kind == "CHECKER":
            repeats = _vector(layer.path_from_id("repeats"), 0)
            cells = self.add("VectorMath", mapping, repeats, (0, 0, 0.5), operation="MULTIPLY_ADD")
            colors = (_rgb(layer.path_from_id(name)) for name in ("color_b", "color_a"))
            return self.add("TexChecker", cells, *colors, 1).outputs["Color"], None
        sampling = "Closest" if layer.pixelated else "Linear"
        settings = {"extension": _EXTENSIONS[layer.wrap], "interpolation": sampling}
        outputs = self.add("TexImage", mapping, image=layer.image, **settings).outputs
        return outputs["Color"], outputs["Alpha"] if _has_alpha(layer) else None

    def _stretched(self, scale: _Follows) -> NodeSocket:
        """Lets box mapping follow an animated scale."""
        axes = self.add("Attribute", attribute_name=BOX_AXES).outputs["Vector"]
        settings = {"label": _STRETCH, "data_type": "VECTOR", "factor_mode": "NON_UNIFORM"}
        choice = self.add("Mix", None, axes, None, None, (1, 1, 1), (1, 1, 1), **settings)
        size = self.add("VectorMath", choice.outputs[1], operation="ABSOLUTE")
        return self.add("VectorMath", size, scale, operation="MULTIPLY").outputs[0]

    def _product(self, first: _Source, second: _Source) -> _Source:
        if not (first and second):
            return first or second
        return self.add("Math", first, second, operation="MULTIPLY").outputs[0]


def write(material: Material) -> None:
    surface = surface_of(material)
    _lead_through_end(tree_of(material))
    builder = _LayerBuilder(material)
    color, alpha = builder.build() if surface.decides_color else (None, None)
    factor = read_appearance(material).factor
    builder.end_in("RGBA", color, materials.color_input(material), (*factor[:3], 1))
    builder.end_in("VALUE", alpha, materials.alpha_input(material), factor[3])
    builder.mirror.finish()
    if surface.decides_color:
        material.diffuse_color = surface.color


def recipe(material: Material) -> str:
    """Empty if the material's own nodes give its colour."""
    surface = surface_of(material)
    if not surface.decides_color:
        return ""
    paths, fixed = [_COLOR], [_REVISION, surface.use_vertex_colors]
    for layer in surface.shown_layers:
        paths += map(layer.path_from_id, (*PLACEMENT, "factor", "repeats", "color_a", "color_b"))
        fixed += [layer.kind, image_key(layer.image), _has_alpha(layer), layer.uv_name]
        fixed += [layer.mapping, layer.blend, layer.wrap, layer.cutout, layer.pixelated]
    clips: list[animation.Clip | None] = [*animation.clips(material)]
    motions = [Channels(material, clip, paths) for clip in clips or [None]]
    values = [motion.fingerprint(with_driven_values=False) for motion in motions]
    tree = tree_of(material)
    written = [sum(n.name.startswith(LAYER_PREFIX) for n in tree.nodes), animation.contents(tree)]
    return digest(fixed, values, clips and animation.layering(material), written)


def stretch_inputs(material: Material) -> list[tuple[NodeSocket, list[int]]]:
    """Each takes these axes of a primitive's scale, over the scale that its mesh was made for."""
    nodes = material.node_tree.nodes if material.node_tree else ()
    found = [n for n in nodes if n.label == _STRETCH and n.name.startswith(LAYER_PREFIX)]
    return [(node.inputs[number], axes) for node in found for number, axes in _STRETCH_AXES.items()]


def _lead_through_end(tree: NodeTree) -> None:
    """What takes the colour without its reroute would lose it with our old nodes."""
    end = tree.nodes.get(_ENDS["RGBA"])
    if end and (source := materials.upstream(end.inputs[0])):
        for target in [link.to_socket for link in source.links]:
            if target.node != end and not target.node.name.startswith(LAYER_PREFIX):
                tree.links.new(end.outputs[0], target)


def _has_alpha(layer: SurfaceLayer) -> bool:
    image = layer.image
    return bool(image) and image.alpha_mode != "NONE" and image.depth not in _OPAQUE_DEPTHS


def _folded_offset(offset: Array, angle: Array, scale: Array, pivot: Array) -> Array:
    """One Point mapping has no pivot, and glTF's texture transform is one such mapping."""
    return _padded(matrices.uv_transform(offset, angle[:, 0], scale, pivot)[:, :2, 2], 0)


def _padded(values: Array, last: float) -> Array:
    return np.column_stack([values, np.full(len(values), last)])
