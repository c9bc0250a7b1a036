"""Reading ordinary materials."""

import json
from collections.abc import Iterator
from functools import cache
from itertools import chain
from typing import Any, cast

import bpy
from bpy.types import ID, Material, Node, NodeSocket, NodeTree, bpy_struct

from .. import compat
from ..core.arrays import digest
from ..properties.stamps import is_color_variant, variant_stamp
from . import animation, rna
from .parts import DEFAULT_GREY, WHITE, Paint

_COLOR_INPUTS = ("Base Color", "Color")
# How the names start of nodes that stand beside the artist's.
LAYER_PREFIX, SHADING_PREFIX, EXPORT_PREFIX = "Scene Node ", "Shading Mode: ", "For Export: "
# What only an editor shows, what is not the material's look, and what is another setting's alias.
_NOT_SETTINGS = (
    *("scene_node", "scene_node_tint", "animation_data", "grease_pencil", "use_nodes", "select"),
    *("texture_paint_images", "texture_paint_slots", "paint_active_slot", "paint_clone_slot"),
    *("preview_render_type", "use_preview_world", "blend_method", "shadow_method"),
    *("texture_mapping", "color_mapping", "paired_output", "active_item", "frame_current"),
)
_CONVERTED = ("subsurface_method", "use_backface_culling_lightprobe_volume")


def tree_of(material: Material) -> NodeTree:
    """For a material that is known to have nodes."""
    return cast(NodeTree, material.node_tree)


def value_of(socket: NodeSocket) -> Any:
    """None for a socket that holds no value."""
    return rna.plain(getattr(socket, "default_value", None))


def upstream(socket: NodeSocket) -> NodeSocket | None:
    """The output that feeds an input, past any reroutes."""
    while socket.is_linked and not (link := socket.links[0]).is_muted:
        if link.from_node.type != "REROUTE":
            return link.from_socket
        socket = link.from_node.inputs[0]
    return None


def output_node(material: Material) -> Node | None:
    """The artist's."""
    tree = material.node_tree
    if not tree:
        return None
    others = (node for node in tree.nodes if node.type == "OUTPUT_MATERIAL")
    outputs = chain([tree.get_output_node("ALL")], (o for o in others if o.inputs[0].is_linked))
    ours = (SHADING_PREFIX, EXPORT_PREFIX)
    return next((output for output in outputs if output and not output.name.startswith(ours)), None)


def image_node(socket: NodeSocket | None) -> Node | None:
    """The nearest one that feeds an input."""
    waiting, seen = [socket] if socket else [], set()
    for source in filter(None, map(upstream, waiting)):
        if source.node.type == "TEX_IMAGE":
            return source.node
        waiting += [] if source.node in seen else source.node.inputs[:]
        seen.add(source.node)
    return None


def shader_node(material: Material) -> Node | None:
    """The shader nearest to the output that takes a colour."""
    output = output_node(material) if compat.has_nodes(material) else None
    waiting, seen = [output] if output else [], set[Node]()
    for node in waiting:
        if node.type != "BSDF_TRANSPARENT" and any(map(node.inputs.get, _COLOR_INPUTS)):
            return node
        sources = (upstream(socket) for socket in node.inputs if socket.type == "SHADER")
        waiting += [source.node for source in sources if source and source.node not in seen]
        seen.update(waiting)
    return None


def color_input(material: Material) -> NodeSocket | None:
    node = shader_node(material)
    return next(filter(None, map(node.inputs.get, _COLOR_INPUTS))) if node else None


def alpha_input(material: Material) -> NodeSocket | None:
    node = shader_node(material)
    return node.inputs.get("Alpha") if node else None


def as_paint(material: Material | None) -> Paint:
    """What a material slot stands for."""
    if material and is_color_variant(material):
        return Paint(variant_stamp(material).source, variant_stamp(material).color[:])
    return Paint(material, WHITE if material else DEFAULT_GREY)


def settings(material: Material) -> dict[str, object]:
    """Every setting that is not animated, under a name that is the same in every Blender."""
    tree = material.node_tree if compat.has_nodes(material) else None
    blocks: list[ID] = [material, tree] if tree else [material]
    curves = [curve for block in blocks for curve in animation.drivers(block)]
    curves += [c for block in blocks for clip in animation.clips(block) for c in clip.curves()]
    animated = {curve.data_path for curve in curves}
    found = {name: value for name, value in _settings(material, "") if name not in animated}
    found["animation"] = curves and [animation.contents(block) for block in blocks]
    found["nodes"] = sorted(tree.nodes.keys()) if tree else []
    for node in tree.nodes if tree else ():
        values = dict(_settings(node, ""))
        sockets = node.inputs if node.inputs else node.outputs[:1]  # A constant is in its output.
        values |= {socket.identifier: value_of(socket) for socket in sockets}
        if animated:
            paths = {name: f"{node.path_from_id()}.{name}" for name in values}
            paths |= {s.identifier: f"{s.path_from_id()}.default_value" for s in sockets}
            values = {name: value for name, value in values.items() if paths[name] not in animated}
        found |= {f"{node.name}/{name}": value for name, value in values.items()}
    found["links"] = sorted(
        f"{x.from_node.name}/{x.from_socket.identifier} {x.to_node.name}/{x.to_socket.identifier}"
        for x in (tree.links if tree else ())
        if not x.is_muted
    )
    return found


def contents(material: Material) -> str:
    return digest(settings(material))


def is_edited(variant: Material) -> bool:
    """Whether a colour variant is not as we left it, in the settings that both Blenders have."""
    stamp, now = variant_stamp(variant), json.dumps(settings(variant))
    if stamp.settings in ("", now):
        return False
    before, after = json.loads(stamp.settings), json.loads(now)
    changed = {name for name in before.keys() & after.keys() if before[name] != after[name]}
    if changed and stamp.blender != bpy.app.version_string:
        # Blender converts some settings as it opens a file, and those of the source alike.
        source = json.loads(json.dumps(settings(stamp.source))) if stamp.source else {}
        changed = {n for n in changed if after[n] != source.get(n) and not n.endswith(_CONVERTED)}
    return bool(changed)


def _settings(struct: bpy_struct, prefix: str) -> Iterator[tuple[str, object]]:
    values, parts = setting_names(struct)
    for name in values:
        yield prefix + name, rna.plain(getattr(struct, name))
    for name in parts:
        part = getattr(struct, name)
        for number, item in enumerate([part] if isinstance(part, bpy_struct) else part or ()):
            yield from _settings(item, f"{prefix}{name}{number or ''}.")


def setting_names(struct: bpy_struct) -> tuple[list[str], list[str]]:
    """A struct's settings, and the structs and collections inside it, such as a ramp's stops."""
    kind: type = type(struct)
    return _setting_names(kind)


@cache
def _setting_names(kind: type) -> tuple[list[str], list[str]]:
    skip = set(_NOT_SETTINGS)
    if issubclass(kind, Node):
        skip |= {prop.identifier for prop in rna.properties(Node)} - {"mute", "label"}
    elif issubclass(kind, ID):
        skip |= {"node_tree", *(prop.identifier for prop in rna.properties(ID))}
    found = list(rna.properties(kind, skip))
    return (
        [prop.identifier for prop in found if not prop.is_readonly],
        [p.identifier for p in found if p.is_readonly and p.type in ("POINTER", "COLLECTION")],
    )
