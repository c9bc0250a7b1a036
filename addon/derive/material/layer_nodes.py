"""The shader nodes that show a surface's layers to Cycles, EEVEE and exporters.

Ours end in reroutes that are made once. Whatever the user wires after those stays as they left it.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from bpy.types import Material

from ... import compat
from ...core import matrices
from ...core import sampling
from ...core.arrays import Array
from ...read import animation
from ...read import materials
from ...read.animation import Clip
from ...read.appearance import image_key, read_appearance
from ...read.materials import LAYER_PREFIX
from ...read.meshes import digest
from ...read.motion import Channels
from ...properties.surface import BOX_AXES, PLACEMENT, Surface, SurfaceLayer, surface_of
from . import export_nodes
from ..animation import keys
from ..animation import mirror
from . import shading_nodes
from .builder import remove_named, remove_reroute
from .color_inputs import MIX_A, MIX_B, MIX_FACTOR, MIX_RESULT, new_mix

_ENDS = {"color": "Surface Color", "alpha": "Surface Alpha"}
_EXTENSIONS = {"REPEAT": "REPEAT", "CLAMP": "EXTEND", "MIRROR": "MIRROR"}
_OPAQUE_DEPTHS = (8, 24, 48, 96)
_REVISION = 2  # Raising it has the nodes in older files made again.
_COLUMN = 220
_STRETCH = "Stretch"
_STRETCH_AXES = {4: [0, 1, 1], 5: [1, 2, 2]}  # A Mix node's vectors, and the scales that they take.


class _Builder:
    def __init__(self, material: Material) -> None:
        self.material, self.tree = material, material.node_tree
        self.surface = surface_of(material)
        # An input, the paths of the properties that it follows, and how.
        self.feeds: list[tuple[Any, list[str], Callable[..., Array]]] = []
        shader = materials.shader_node(material)
        self._corner = shader.location.copy() if shader else (0, 0)
        self._count = 0

    def build(self) -> tuple[Any, Any]:
        """Returns the colour and the alpha: each an output, or the path of a plain value."""
        color: Any = "scene_node.color"
        alpha: Any = color if self.varies(color, 3) else None
        layers = self.surface.shown_layers
        for number, layer in enumerate(layers):
            row = len(layers) - number
            shown, coverage = self._texture(layer, row)
            if layer.cutout and coverage:
                alpha, coverage = self._product(alpha, coverage, row), None
            factor = layer.path_from_id("factor")
            if coverage or layer.blend != "MIX" or self.varies(factor, 0):
                amount = self._product(factor if self.varies(factor, 0) else None, coverage, row)
                shown = self._mix(layer.blend, amount, color, shown, row)
            color = shown
        if self.surface.use_vertex_colors:
            painted = self.node("ShaderNodeVertexColor", 3, 0).outputs["Color"]
            color = self._mix("MULTIPLY", None, color, painted, 0)
        return color, alpha

    def varies(self, path: str, index: int) -> bool:
        """Whether a channel is ever other than 1."""
        value = Channels(self.material, None, [path]).now(path)[index]
        return value != 1 or animation.leaves_one(self.material, path, index)

    def node(self, kind: Any, column: float, row: int) -> Any:
        node = self.tree.nodes.new(kind) if isinstance(kind, str) else kind
        self._count += 1
        node.name = f"{LAYER_PREFIX}{self._count}"
        node.location = (
            self._corner[0] - _COLUMN * (column + 0.6),
            self._corner[1] + 400 * (row - 1),
        )
        node.select = False
        return node

    def connect(self, source: Any, socket: Any) -> None:
        if not isinstance(source, str):
            self.tree.links.new(source, socket)
        elif socket.type == "RGBA":
            self.feeds.append((socket, [source], lambda rgb: _padded(rgb[:, :3], 1)))
        else:
            self.feeds.append((socket, [source], lambda values: values[:, -1:]))

    def _texture(self, layer: SurfaceLayer, row: int) -> tuple[Any, Any]:
        # USD exports a UV Map node that names no map as one that names "_".
        uv = self.node("ShaderNodeUVMap" if layer.uv_name else "ShaderNodeTexCoord", 7, row)
        if layer.uv_name:
            uv.uv_map = layer.uv_name
        mapping = self.node("ShaderNodeMapping", 6, row)
        self.connect(uv.outputs["UV"], mapping.inputs["Vector"])
        placement = [layer.path_from_id(name) for name in PLACEMENT]
        self.feeds += [
            (mapping.inputs["Location"], placement, _folded_offset),
            (mapping.inputs["Rotation"], placement[1:2], lambda angle: angle * (0, 0, 1)),
            (mapping.inputs["Scale"], placement[2:3], lambda scale: _padded(scale, 1)),
        ]
        if layer.mapping == "BOX":
            self._stretch(mapping.inputs["Scale"], placement[2], row)
        if layer.kind == "CHECKER":
            return self._checker(layer, mapping.outputs[0], row), None
        texture = self.node("ShaderNodeTexImage", 4.5, row)
        texture.image, texture.extension = layer.image, _EXTENSIONS[layer.wrap]
        texture.interpolation = "Closest" if layer.pixelated else "Linear"
        self.connect(mapping.outputs[0], texture.inputs["Vector"])
        return texture.outputs["Color"], texture.outputs["Alpha"] if _has_alpha(layer) else None

    def _stretch(self, socket: Any, scale: str, row: int) -> None:
        """Lets box mapping follow an animated scale. Exporters read the value under the link."""
        axes = self.node("ShaderNodeAttribute", 11, row)
        axes.attribute_name = BOX_AXES
        choice = self.node("ShaderNodeMix", 10, row)
        choice.label, choice.data_type, choice.factor_mode = _STRETCH, "VECTOR", "NON_UNIFORM"
        self.connect(axes.outputs["Vector"], choice.inputs[1])
        for number in _STRETCH_AXES:
            choice.inputs[number].default_value = (1, 1, 1)
        size, product = (self.node("ShaderNodeVectorMath", column, row) for column in (9, 8))
        size.operation, product.operation = "ABSOLUTE", "MULTIPLY"
        self.connect(choice.outputs[1], size.inputs[0])
        self.connect(size.outputs[0], product.inputs[0])
        self.feeds.append((product.inputs[1], [scale], lambda values: _padded(values, 1)))
        self.connect(product.outputs[0], socket)

    def _checker(self, layer: SurfaceLayer, uv: Any, row: int) -> Any:
        cells = self.node("ShaderNodeVectorMath", 5, row)
        cells.operation = "MULTIPLY_ADD"
        cells.inputs[2].default_value = (0, 0, 0.5)
        self.connect(uv, cells.inputs[0])
        self.feeds.append(
            (cells.inputs[1], [layer.path_from_id("repeats")], lambda n: _padded(n, 0))
        )
        checker = self.node("ShaderNodeTexChecker", 4, row)
        checker.inputs["Scale"].default_value = 1
        self.connect(cells.outputs[0], checker.inputs["Vector"])
        self.connect(layer.path_from_id("color_b"), checker.inputs["Color1"])
        self.connect(layer.path_from_id("color_a"), checker.inputs["Color2"])
        return checker.outputs["Color"]

    def _mix(self, blend: str, amount: Any, under: Any, over: Any, row: int) -> Any:
        mix = self.node(new_mix(self.tree, blend), 2, row)
        for source, number in ((amount, MIX_FACTOR), (under, MIX_A), (over, MIX_B)):
            if source:
                self.connect(source, mix.inputs[number])
        return mix.outputs[MIX_RESULT]

    def _product(self, first: Any, second: Any, row: int) -> Any:
        if not (first and second):
            return first or second
        product = self.node("ShaderNodeMath", 3, row)
        product.operation = "MULTIPLY"
        self.connect(first, product.inputs[0])
        self.connect(second, product.inputs[1])
        return product.outputs[0]


def write(material: Material) -> None:
    """The recipe has a word for each set of nodes, and only a set that differs is made again."""
    surface = surface_of(material)
    if not (surface.decides_color or surface.nodes_recipe or shading_nodes.is_needed(material)):
        return
    compat.give_nodes(material)
    layers = _recipe(material, surface) if surface.decides_color else ""
    steps: tuple[tuple[Callable[[], Any], Callable[[Material], None]], ...] = (
        (lambda: layers, _write_layers),
        (lambda: layers and digest(layers, export_nodes.ingredients(material)), _write_export),
        (lambda: shading_nodes.recipe(material, layers), shading_nodes.write),
    )
    words = [*surface.nodes_recipe.split(" "), "", ""][: len(steps)]
    for number, (recipe, make) in enumerate(steps):
        if recipe() != words[number]:
            make(material)
            words[number] = recipe()
    surface.nodes_recipe = " ".join(words).rstrip()


def stretch_inputs(material: Material) -> list[tuple[Any, list[int]]]:
    """Each takes these axes of a primitive's scale, over the scale that its mesh was made for."""
    nodes = material.node_tree.nodes if material.node_tree else ()
    found = [
        node for node in nodes if node.label == _STRETCH and node.name.startswith(LAYER_PREFIX)
    ]
    return [(node.inputs[number], axes) for node in found for number, axes in _STRETCH_AXES.items()]


def _write_export(material: Material) -> None:
    has_layers = surface_of(material).decides_color
    export_nodes.write(material, read_appearance(material).factor if has_layers else None)


def _write_layers(material: Material) -> None:
    surface = surface_of(material)
    tree = material.node_tree
    keys.move_paths(tree, lambda path: None if path.startswith(f'nodes["{LAYER_PREFIX}') else path)
    mirror.clear(tree)
    _lead_through_end(tree)
    remove_named(tree, LAYER_PREFIX)
    builder = _Builder(material)
    color, alpha = builder.build() if surface.decides_color else (None, None)
    factor = read_appearance(material).factor
    _end(builder, "color", color, materials.color_input(material), (*factor[:3], 1))
    _end(builder, "alpha", alpha, materials.alpha_input(material), factor[3])
    is_keyed = animation.is_keyed(material, "scene_node.")
    if is_keyed:
        keys.clear_mirror(tree)
    relay = mirror.Relay(material, tree, material)
    for socket, paths, convert in builder.feeds:
        now = Channels(material, None, paths)
        socket.default_value = convert(*(now.now(path)[None] for path in paths)).squeeze().tolist()
        angle = paths[1] if convert is _folded_offset else ""
        relay.follow(socket.path_from_id("default_value"), paths, convert, angle)
    if surface.decides_color:
        material.diffuse_color = surface.color
    if is_keyed:
        keys.mirror(material, tree, lambda clip: _tracks(builder, clip) + relay.tracks(clip))


def _recipe(material: Material, surface: Surface) -> str:
    paths, fixed = ["scene_node.color"], [_REVISION, surface.use_vertex_colors]
    for layer in surface.shown_layers:
        paths += map(layer.path_from_id, (*PLACEMENT, "factor", "repeats", "color_a", "color_b"))
        fixed += [layer.kind, image_key(layer.image), _has_alpha(layer), layer.uv_name]
        fixed += [layer.mapping, layer.blend, layer.wrap, layer.cutout, layer.pixelated]
    clips = animation.clips(material)
    motions = [Channels(material, clip, paths) for clip in clips or [None]]
    timing = clips and animation.layering(material)
    return digest(
        fixed, [motion.fingerprint(with_driven_values=False) for motion in motions], timing
    )


def _end(builder: _Builder, which: str, source: Any, socket: Any, value: Any) -> None:
    """Feeds the lasting reroute. It remembers what it displaced, and gives that back.

    `value` is for USD, which reads the one under the link.
    """
    tree = builder.tree
    end: Any = tree.nodes.get(_ENDS[which])
    if source and not end:
        end = builder.node("NodeReroute", 0, 1 if which == "color" else 0)
        end.name = end.label = _ENDS[which]
        if socket and (displaced := materials.upstream(socket)):
            end["displaced"] = displaced.path_from_id()
        if socket:
            tree.links.new(end.outputs[0], socket)
    if source:
        if isinstance(source, str):
            constant = builder.node(
                "ShaderNodeRGB" if which == "color" else "ShaderNodeValue", 1, which == "color"
            )
            builder.connect(source, constant.outputs[0])
            source = constant.outputs[0]
        tree.links.new(source, end.inputs[0])
        if socket and materials.upstream(socket) == source:
            end["displaced_value"] = end.get("displaced_value", socket.default_value)
            socket.default_value = value
    elif end:
        if socket and "displaced_value" in end:
            socket.default_value = end["displaced_value"]
        outputs = (output for node in tree.nodes for output in node.outputs)
        displaced = next((o for o in outputs if o.path_from_id() == end.get("displaced")), None)
        remove_reroute(end, displaced)


def _lead_through_end(tree: Any) -> None:
    """What takes the colour without its reroute would lose it with our old nodes."""
    end = tree.nodes.get(_ENDS["color"])
    source = end and materials.upstream(end.inputs[0])
    for target in [link.to_socket for link in source.links] if source else ():
        if target.node != end and not target.node.name.startswith(LAYER_PREFIX):
            tree.links.new(end.outputs[0], target)


def _tracks(builder: _Builder, clip: Clip) -> list[keys.Track]:
    tracks = []
    for socket, paths, convert in builder.feeds:
        source = Channels(builder.material, clip, paths)
        if source.curves:

            def evaluate(frames: Array, source: Channels = source, convert: Any = convert) -> Array:
                return convert(*(source.at(path, frames) for path in source.by_path))

            samples = sampling.follow(evaluate, source.frames(), 2e-4)
            tracks.append(keys.Track(socket.path_from_id("default_value"), *samples))
    return tracks


def _has_alpha(layer: SurfaceLayer) -> bool:
    image = layer.image
    return bool(image) and image.alpha_mode != "NONE" and image.depth not in _OPAQUE_DEPTHS


def _folded_offset(offset: Array, angle: Array, scale: Array, pivot: Array) -> Array:
    """One Point mapping has no pivot, and glTF's texture transform is one such mapping."""
    return _padded(matrices.uv_transform(offset, angle[:, 0], scale, pivot)[:, :2, 2], 0)


def _padded(values: Array, last: float) -> Array:
    return np.column_stack([values, np.full(len(values), last)])
