"""Brings what is derived from a material's surface up to date."""

from contextlib import suppress
from typing import Any

import bpy
from bpy.types import ID, Material, Mesh

from ...core.glsl import ShaderError
from ...read import lookup
from ...properties.edits import journal
from ...read.meshes import mesh_of
from ...properties.node import FORMAT_VERSION
from ...properties.stamps import is_color_variant
from ...properties.surface import EXPORT_UV_MAP, attributes_read, exported_uv_map, has_surface, surface_of
from . import uniforms
from . import layer_nodes
from . import color_variants


def is_ours_to_write(material: Material) -> bool:
    is_fixed = material.library or material.override_library or is_color_variant(material)
    return has_surface(material) and not is_fixed and surface_of(material).version <= FORMAT_VERSION


class SurfaceWatch:
    """Its sets hold the session UIDs of materials."""

    def __init__(self, animated_nodes: set[int]) -> None:
        self.known: set[int] = set()
        self.shaders: dict[int, Any] = {}  # What each one's shader last read as.
        self._attributes: dict[int, set[str]] = {}  # What each one reads from meshes.
        self._animated_nodes = animated_nodes

    def refresh(self, material: Material) -> None:
        if is_ours_to_write(material) and not _is_dragging_in_a_node_editor():
            surface = surface_of(material)
            surface.version, before = FORMAT_VERSION, surface.nodes_recipe
            layer_nodes.write(material)
            if surface.has_shader:
                with suppress(ShaderError):  # The panel and the render engine report it.
                    uniforms.write(surface, surface.read_shader())
            if surface.nodes_recipe != before:
                self._follow(material)
        if self.note(material):
            journal.dirty |= _nodes_showing([material])  # Their meshes gain or lose an attribute.

    def note(self, material: Material) -> bool:
        """True if it has just come to read other attributes."""
        uid = material.session_uid
        if not has_surface(material) or is_color_variant(material):
            return False
        self.known.add(uid)
        self.shaders.pop(uid, None)
        if surface_of(material).has_shader:
            self.shaders[uid] = _shader_state(material)
        before = self._attributes.get(uid, set())
        self._attributes[uid] = attributes_read(material)
        return self._attributes[uid] != before

    def on_updated(self, material: Material) -> None:
        if has_surface(material):
            journal.dirty.add(material.session_uid)
        self._follow(material)

    def check_shaders(self) -> bool:
        materials = lookup.find(bpy.data.materials, self.shaders)
        found = {material.session_uid: _shader_state(material) for material in materials}
        changed = {uid for uid, state in found.items() if state != self.shaders[uid]}
        self.shaders = found
        journal.dirty |= changed
        journal.touch(changed)
        return bool(changed)

    def _follow(self, source: Material) -> None:
        if color_variants.follow(source):
            journal.dirty |= self._animated_nodes


def lacking_export_uvs() -> set[int]:
    """Nodes whose meshes were saved without the map that FBX and OBJ need."""
    uids = _nodes_showing(
        [material for material in bpy.data.materials if exported_uv_map(material)]
    )
    nodes = (obj for obj in lookup.find(bpy.data.objects, uids) if obj.type == "MESH")
    return {obj.session_uid for obj in nodes if EXPORT_UV_MAP not in mesh_of(obj).uv_layers}


def _nodes_showing(materials: list[Material]) -> set[int]:
    """As a primitive's own material, or in a slot of its mesh."""
    users = _users(materials)
    users |= _users([user for user in users if isinstance(user, Mesh)])
    return journal.nodes & {user.session_uid for user in users}


def _users(blocks: list[Any]) -> set[ID]:
    return set().union(*bpy.data.user_map(subset=blocks).values()) if blocks else set()


def _shader_state(material: Material) -> Any:
    try:
        return surface_of(material).has_shader and surface_of(material).read_shader()
    except ShaderError as error:
        return str(error)


def _is_dragging_in_a_node_editor() -> bool:
    """The drag may hold one of our nodes. Its end updates the material again."""
    windows = bpy.context.window_manager.windows
    operators = (operator for window in windows for operator in window.modal_operators if operator)
    return any(operator.bl_idname.startswith("NODE_OT_") for operator in operators)
