"""Everything that the add-on gives Blender, and its removal in the reverse order."""

from typing import Any

import bpy
from bpy.props import PointerProperty
from bpy.types import Material, Mesh, Object, Scene

from .sync import refresh
from . import write_ban
from .render import engine
from .viewport import solid
from .sync import jobs
from .properties.node import DerivedState, SceneNode
from .properties.primitive import Anchor, NodePrimitive, Unplaced
from .properties.settings import SceneSettings
from .properties.stamps import MeshStamp, PlaceStamp, SlotStamp, ColorVariantStamp
from .properties.surface import ShaderTexture, ShaderUniforms, Surface, SurfaceLayer
from .ui import apply_menu
from .ui.operators import building
from .ui.tools import toolbar
from .ui.panels import inspector
from .ui.panels import menus
from .ui import mode_switch
from .ui.operators import pivots as pivot_commands
from .ui.tools import pivot_tool
from .ui.tools import primitive_tool
from .ui.operators import rigging
from .ui.panels import sidebar
from .ui.operators import surfaces as surface_commands
from .ui.panels import surfaces as surface_panels
from .ui.tools import texture_tool

_CLASSES: tuple[Any, ...] = (
    Anchor,
    Unplaced,
    NodePrimitive,
    SurfaceLayer,
    ShaderTexture,
    ShaderUniforms,
    Surface,
    DerivedState,
    SceneNode,
    SlotStamp,
    MeshStamp,
    PlaceStamp,
    ColorVariantStamp,
    SceneSettings,
    *building.CLASSES,
    *rigging.CLASSES,
    *pivot_commands.CLASSES,
    *pivot_tool.CLASSES,
    *primitive_tool.CLASSES,
    *sidebar.CLASSES,
    *surface_commands.CLASSES,
    *surface_panels.CLASSES,
    *texture_tool.CLASSES,
    *inspector.CLASSES,
    *menus.CLASSES,
    write_ban.SCENE_NODE_OT_lift_write_ban,
)
_POINTERS: tuple[tuple[Any, str, Any], ...] = (
    (Object, "scene_node", SceneNode),
    (Scene, "scene_node", SceneSettings),
    (Mesh, "scene_node", MeshStamp),
    (Material, "scene_node", Surface),
    (Material, "scene_node_tint", ColorVariantStamp),
)
_MODULES: tuple[Any, ...] = (engine, viewport, menus, inputs, mode_switch, apply_menu, sync)


def register() -> None:
    if bpy.app.timers.is_registered(_unregister_after_render):  # Nothing has been removed yet.
        bpy.app.timers.unregister(_unregister_after_render)
        return
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    for owner, name, group in _POINTERS:
        setattr(owner, name, PointerProperty(type=group, override={"LIBRARY_OVERRIDABLE"}))
    for module in _MODULES:
        module.register()


def unregister() -> None:
    """A render's thread uses our engine and our properties, and a script cannot stop it."""
    if jobs.is_rendering():
        bpy.app.timers.register(_unregister_after_render, persistent=True)
    else:
        _remove_everything()


@write_ban.lifted
def _unregister_after_render() -> float | None:
    if jobs.is_rendering():
        return jobs.POLL_SECONDS
    _remove_everything()
    return None


def _remove_everything() -> None:
    for module in reversed(_MODULES):
        module.unregister()
    for owner, name, _group in reversed(_POINTERS):
        delattr(owner, name)
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
