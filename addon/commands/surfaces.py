"""Surfaces: their layers, their shaders, and baking a placement into UVs."""

from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

import bpy
import numpy as np
from bpy.types import Image, Material, Object, Text

from ..core import matrices
from ..core.arrays import Values
from ..core.decomposition import decompose
from ..derive.animation import data_paths
from ..derive.material import surfaces
from ..derive.mesh import placing
from ..properties.stamps import is_color_variant
from ..properties.surface import MOST_LAYERS, PLACEMENT, Surface, SurfaceLayer, surface_of
from ..read import animation, meshes
from ..read.appearance import Layer, find_image, image_key, read_appearance
from ..read.meshes import mesh_of
from ..read.parts import DEFAULT_GREY, WHITE
from ..render import shaders
from ..sync import refresh
from .checks import SceneNodeError, editing, require_editable_node
from .fields import checked_fields
from .primitives import PrimitiveKey, find_editable, is_own_mesh

SHADER_EXAMPLES = ("starter", "toon", "rim_light", "vertex_wave")
PLACED_UV_MAP = "Placed"
Group = TypeVar("Group", Surface, SurfaceLayer)


def add_surface(name: str = "Surface", **fields: object) -> Material:
    """A new material. Takes any `Surface` field."""
    fields = checked_fields(Surface, {"color": WHITE} | fields)
    material = bpy.data.materials.new(name)
    _fill(surface_of(material), fields)
    return material


def add_layer(
    material: Material, image: Image | str | Path | None = None, **fields: object
) -> SurfaceLayer:
    """An image layer, or a checker if there is no image. Takes any `SurfaceLayer` field.

    An ordinary material's colour and image become the surface's, so that they stay underneath.
    """
    surface = _require_surface(material)
    fields = checked_fields(SurfaceLayer, {"kind": "IMAGE" if image else "CHECKER"} | fields)
    inherited = None if surface.decides_color else read_appearance(material)
    if len(inherited.layers if inherited else surface.layers) >= MOST_LAYERS:
        raise SceneNodeError(f"'{material.name}' has {MOST_LAYERS} layers, which is the limit")
    fields["image"] = None if image is None else load_image(image)
    with refresh.deferring():
        if inherited:
            surface.color = inherited.color
            surface.use_vertex_colors = inherited.vertex_colors is not None
            for layer in (layer for layer in inherited.layers if layer.blend != "ADD"):
                _fill(surface.layers.add(), _fields_of(layer))
        surface.active_index = len(surface.layers)
    return _fill(surface.layers.add(), fields)


def remove_layer(material: Material, index: int) -> None:
    surface = _require_layer(material, index)
    data_paths.remove(surface.layers, index)
    refresh.on_edit(material)


def reorder_layer(material: Material, index: int, position: int) -> None:
    _require_layer(material, position)
    surface = _require_layer(material, index)
    data_paths.move(surface.layers, index, position)
    surface.active_index = position
    refresh.on_edit(material)


def new_shader(material: Material, example: str = "starter") -> Text:
    """Gives a material a text block of GLSL to edit."""
    surface = _require_surface(material)
    if example not in SHADER_EXAMPLES:
        raise SceneNodeError(f"example needs one of {', '.join(SHADER_EXAMPLES)}, not {example!r}")
    text = bpy.data.texts.new(f"{material.name if example == 'starter' else example}.glsl")
    text.from_string(shaders.source(f"examples/{example}"))
    text.cursor_set(0)
    surface.shader = text
    return text


def texture_primitive(
    obj: Object, primitive: PrimitiveKey, image: Image | str | Path
) -> SurfaceLayer:
    """Gives one primitive, or a mesh node's mesh, a surface of its own that shows an image."""
    if is_own_mesh(require_editable_node(obj), primitive):
        has_uvs = bool(mesh_of(obj).uv_layers)
    else:
        found = find_editable(obj, primitive)[0]
        has_uvs = found.shape != "MESH" or bool(found.mesh and found.mesh.uv_layers)
    loaded = load_image(image)
    with editing(obj):
        material = give_surface(obj, primitive, Path(loaded.name).stem, color=WHITE)
        return add_layer(material, loaded, mapping="UV" if has_uvs else "BOX")


def give_surface(
    obj: Object, primitive: PrimitiveKey = 0, name: str = "Surface", *, color: Values = None
) -> Material:
    """A new surface for a primitive, or for the active material slot of a mesh node."""
    is_mesh = is_own_mesh(require_editable_node(obj), primitive)
    found = None if is_mesh else find_editable(obj, primitive)[0]
    with editing(obj):
        material = add_surface(name)
        if found is None:
            obj.active_material = material
            return material
        found.material = material
        if color or found.color[:] == DEFAULT_GREY:
            found.color = color or WHITE
    return material


def apply_placement(obj: Object, primitive: PrimitiveKey = 0, layer: int = 0) -> None:
    """Writes a layer's placement into a UV map of a copy of the primitive's shape.

    The copy gets a material of its own that reads that map unplaced, so the picture is the same.
    The original UVs and placement are kept, for doing it again and for `reset_placement`.
    """
    found = find_editable(obj, primitive)[0]
    original = found.unplaced.material or found.material
    source = _require_layer(original, layer).layers[layer]
    if source.mapping == "BOX" or animation.is_animated(
        original, *map(source.path_from_id, PLACEMENT)
    ):
        raise SceneNodeError("Only a placement of a UV map that has no keys can be written to UVs")
    if found.shape == "MESH" and not (
        found.mesh and (source.uv_map or meshes.default_uv_map(found.mesh)) in found.mesh.uv_layers
    ):
        raise SceneNodeError(f"'{found.name}' has no such UV map")
    with editing(obj):
        if not found.unplaced.material:
            found.unplaced.material = original
            placing.turn_into_mesh(found, np.eye(4))
        mesh, old = found.mesh, found.material
        uvs = meshes.required(mesh, source.uv_map or meshes.default_uv_map(mesh))
        placed = mesh.uv_layers.get(PLACED_UV_MAP) or mesh.uv_layers.new(name=PLACED_UV_MAP)
        placed.uv.foreach_set(
            "vector", matrices.points(source.matrix, uvs).astype(np.float32).ravel()
        )
        mesh.update()
        meshes.forget(mesh)
        found.material = original.copy()
        found.material.name = f"{original.name} Placed"
        unplaced = {"uv_map": PLACED_UV_MAP, "offset": (0, 0), "rotation": 0, "scale": (1, 1)}
        _fill(surface_of(found.material).layers[layer], unplaced)
    _discard(old)


def reset_placement(obj: Object, primitive: PrimitiveKey = 0) -> None:
    """Goes back to placing on the GPU, from the original UVs."""
    found = find_editable(obj, primitive)[0]
    if not found.unplaced.material:
        raise SceneNodeError(f"'{found.name}' has had no placement applied")
    old = found.material
    with editing(obj):
        found.material, found.unplaced.material = found.unplaced.material, None
        if found.mesh and (placed := found.mesh.uv_layers.get(PLACED_UV_MAP)):
            found.mesh.uv_layers.remove(placed)
            meshes.forget(found.mesh)
    _discard(old)


def _discard(material: Material | None) -> None:
    if material and not material.users:
        bpy.data.materials.remove(material)


def _fill(group: Group, fields: Mapping[str, object]) -> Group:
    with refresh.deferring():
        for name, value in fields.items():
            setattr(group, name, value)
    refresh.on_edit(group.id_data)
    return group


def _fields_of(layer: Layer) -> dict[str, object]:
    location, rotation, scale, _ = decompose(
        matrices.affine(matrices.affine(layer.matrix[:2, :2]), (*layer.matrix[:2, 2], 0))
    )
    return {
        "image": layer.image and bpy.data.images.get(layer.image),
        "blend": "MULTIPLY",
        "offset": location[:2],
        "rotation": np.arctan2(rotation[1, 0], rotation[0, 0]),
        "scale": scale[:2],
        "pivot": (0, 0),
    } | {name: getattr(layer, name) for name in ("uv_map", "wrap", "cutout", "pixelated")}


def load_image(image: Image | str | Path) -> Image:
    """Refuses a file that Blender cannot read as a picture."""
    if isinstance(image, Image):
        return image
    try:
        loaded = bpy.data.images.load(str(image), check_existing=True)
    except RuntimeError as error:
        raise SceneNodeError(f"'{image}' cannot be opened") from error
    if not find_image(image_key(loaded)):
        if not loaded.users:
            bpy.data.images.remove(loaded)
        raise SceneNodeError(f"'{image}' is not an image that Blender can read")
    return loaded


def _require_surface(material: Material) -> Surface:
    if not isinstance(material, Material) or is_color_variant(material):
        raise SceneNodeError(f"Expected a material of your own, not {material!r}")
    surface = surface_of(material)
    if not surfaces.is_ours_to_write(material):
        raise SceneNodeError(
            f"'{material.name}' is linked from another file, or is from a newer Scene Node"
        )
    return surface


def _require_layer(material: Material, index: int) -> Surface:
    surface = _require_surface(material)
    if index not in range(len(surface.layers)):
        raise SceneNodeError(f"'{material.name}' has no layer {index!r}")
    return surface
