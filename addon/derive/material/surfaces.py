"""Brings a material's derived data up to date: its surface's nodes, and its colour variants."""

from collections.abc import Callable
from contextlib import suppress

import bpy
from bpy.types import Material

from ... import compat
from ...core.arrays import digest
from ...core.glsl import ShaderError
from ...properties.stamps import FORMAT_VERSION, is_color_variant
from ...properties.surface import has_surface, surface_of
from ...read.appearance import read_appearance
from ..animation import mirror
from ..run import Run
from . import color_variants, export_nodes, layer_nodes, shading_nodes, uniforms


def is_ours_to_write(material: Material) -> bool:
    is_fixed = material.library or material.override_library or is_color_variant(material)
    return has_surface(material) and not is_fixed and surface_of(material).version <= FORMAT_VERSION


def refresh(material: Material, run: Run) -> bool:
    """True if it has animated colour variants, which wait for their nodes."""
    if is_ours_to_write(material) and not _is_dragging_in_a_node_editor():
        surface = surface_of(material)
        surface.version = FORMAT_VERSION
        _write_nodes(material, run)
        if surface.has_shader:
            with suppress(ShaderError):  # The panel and the render engine report it.
                uniforms.write(surface, surface.read_shader())
    return color_variants.follow(material, run)


def clear(material: Material) -> None:
    """Leaves it pointing at no data-block that we gave it, waiting to be refreshed."""
    if is_color_variant(material):
        color_variants.clear(material)
    elif material.node_tree:
        mirror.clear(material.node_tree)


def _write_nodes(material: Material, run: Run) -> None:
    """The recipe has a word for each set of nodes, and only a set that differs is made again."""
    surface = surface_of(material)
    if not (surface.decides_color or surface.nodes_recipe or shading_nodes.is_needed(material)):
        return
    compat.give_nodes(material)
    words = [*surface.nodes_recipe.split(" "), "", ""][:3]
    color = read_appearance(material).factor if surface.decides_color else None
    steps: tuple[tuple[Callable[[], str], Callable[[Material], object]], ...] = (
        (lambda: layer_nodes.recipe(material), layer_nodes.write),
        (
            lambda: words[0] and digest(words[0], export_nodes.ingredients(material)),
            lambda material: export_nodes.write(material, color),
        ),
        (lambda: shading_nodes.recipe(material, words[0]), shading_nodes.write),
    )
    is_rebuilt = False  # The later sets are linked to the earlier.
    for number, (recipe, make) in enumerate(steps):
        if is_rebuilt or recipe() != words[number]:
            run.late.blocks.add(material)
            make(material)
            words[number], is_rebuilt = recipe(), is_rebuilt or number == 0
    surface.nodes_recipe = " ".join(words).rstrip()


def _is_dragging_in_a_node_editor() -> bool:
    """The drag may hold one of our nodes. Its end updates the material again."""
    windows = bpy.context.window_manager.windows
    operators = (operator for window in windows for operator in window.modal_operators if operator)
    return any(operator.bl_idname.startswith("NODE_OT_") for operator in operators)
