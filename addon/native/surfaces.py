"""Brings what is derived from a material's surface up to date."""

from contextlib import suppress

from bpy.types import Material

from ..core.glsl import ShaderError
from ..model.node import FORMAT_VERSION
from ..model.stamps import is_tint
from ..model.surface import has_surface, surface_of
from . import controls, surface_nodes


def is_ours_to_write(material: Material) -> bool:
    is_fixed = material.library or material.override_library or is_tint(material)
    return has_surface(material) and not is_fixed and surface_of(material).version <= FORMAT_VERSION


def refresh(material: Material) -> None:
    if is_ours_to_write(material):
        surface = surface_of(material)
        surface.version = FORMAT_VERSION
        surface_nodes.write(material)
        if surface.has_shader:
            with suppress(ShaderError):  # The panel and the render engine report it.
                controls.write(surface, surface.read_shader())
