"""Everything that the add-on gives Blender, and its removal in the reverse order."""

from typing import Any

import bpy
from bpy.props import PointerProperty
from bpy.types import Material, Mesh, Object, Scene

from . import sync, write_ban
from .draw import engine, viewport
from .model import readers
from .model.node import DerivedState, SceneNode
from .model.primitive import Anchor, NodePrimitive, Unplaced
from .model.settings import SceneSettings
from .model.stamps import MeshStamp, PlaceStamp, SlotStamp, TintStamp
from .model.surface import ShaderTexture, ShaderUniforms, Surface, SurfaceLayer
from .ui import (
    apply_menu,
    building,
    inputs,
    inspector,
    menus,
    mode_switch,
    pivot_commands,
    pivot_tool,
    primitive_tool,
    rigging,
    sidebar,
    surface_commands,
    surface_panels,
    texture_tool,
)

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
    TintStamp,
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
    (Material, "scene_node_tint", TintStamp),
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
    if readers.is_rendering():
        bpy.app.timers.register(_unregister_after_render, persistent=True)
    else:
        _remove_everything()


@write_ban.lifted
def _unregister_after_render() -> float | None:
    if readers.is_rendering():
        return readers.POLL_SECONDS
    _remove_everything()
    return None


def _remove_everything() -> None:
    for module in reversed(_MODULES):
        module.unregister()
    for owner, name, _group in reversed(_POINTERS):
        delattr(owner, name)
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
