"""Everything that the add-on gives Blender, and its removal in the reverse order."""

import bpy
from bpy.props import PointerProperty
from bpy.types import Material, Mesh, Object, Scene

from .properties.node import DerivedState, SceneNode
from .properties.primitive import Anchor, NodePrimitive, Unplaced
from .properties.settings import SceneSettings
from .properties.stamps import ColorVariantStamp, MeshStamp, PlaceStamp, SlotStamp
from .properties.surface import ShaderTexture, ShaderUniforms, Surface, SurfaceLayer
from .render import engine
from .sync import handlers, jobs
from .ui.operators import building, rigging
from .ui.operators import pivots as pivot_commands
from .ui.operators import surfaces as surface_commands
from .ui.panels import inspector, menus, sidebar
from .ui.panels import surfaces as surface_panels
from .ui.tools import pivot_tool, primitive_tool, texture_tool, toolbar
from .viewport import solid

_CLASSES: tuple[type, ...] = (
    Anchor,
    Unplaced,
    NodePrimitive,
    SurfaceLayer,
    ShaderTexture,
    ShaderUniforms,
    Surface,
    SlotStamp,
    MeshStamp,
    DerivedState,
    SceneNode,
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
)
_POINTERS = (
    (Object, "scene_node", SceneNode),
    (Scene, "scene_node", SceneSettings),
    (Mesh, "scene_node", MeshStamp),
    (Material, "scene_node", Surface),
    (Material, "scene_node_tint", ColorVariantStamp),
)
_MODULES = (engine, solid, menus, toolbar, handlers)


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
    if jobs.is_running():
        bpy.app.timers.register(_unregister_after_render, persistent=True)
    else:
        _remove_everything()


def _unregister_after_render() -> float | None:
    if jobs.is_running():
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
