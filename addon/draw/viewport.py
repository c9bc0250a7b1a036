"""Paints nodes over their real meshes in Solid view."""

from typing import Any

import bpy
import gpu
from bpy.types import SpaceView3D

from ..core.arrays import floats
from ..model.changes import journal
from ..model.node import is_node
from . import notes, overlays
from .layout import Filter
from .painter import Painter, Upload, View
from .picture import Picture

_DEPTH_BIAS = 2e-6


class _State:
    def __init__(self) -> None:
        self.painter = Painter()
        self.pictures: dict[int, Picture] = {}  # By the address of the editor.
        self.uploads: dict[int, Upload] = {}  # By the address of the region.
        self.scene_layer: Any = None


_state = _State()
_handles: list[Any] = []


def release() -> None:
    global _state
    _state = _State()


def is_painted(space: SpaceView3D) -> bool:
    shading = space.shading
    is_x_ray = shading.show_xray and shading.xray_alpha < 1
    return shading.type == "SOLID" and not is_x_ray and space.show_object_viewport_mesh


def visible_in(space: SpaceView3D) -> Filter:
    def is_visible(instance: Any) -> bool:
        owner = instance.parent if instance.is_instance else instance.object
        return owner.visible_in_viewport_get(space)

    return is_visible


def _painted_in(space: SpaceView3D) -> Filter:
    is_visible = visible_in(space)

    def wanted(instance: Any) -> bool:
        obj = instance.object
        owner = instance.parent if instance.is_instance else obj
        is_plain = all(
            o.display_type in ("SOLID", "TEXTURED") and not o.show_in_front for o in {obj, owner}
        )
        return is_plain and obj.mode == "OBJECT" and is_node(obj) and is_visible(instance)

    return wanted


def _before_view() -> None:
    # Blender draws the scene and its overlays into separate layers, and gives POST_VIEW handlers
    # the overlays' one. Painting on the scene's leaves outlines and the 3D cursor on top.
    _state.scene_layer = gpu.state.active_framebuffer_get()


def _after_view() -> None:
    layer, _state.scene_layer = _state.scene_layer, None
    context: Any = bpy.context
    space, region = context.space_data, context.region_data
    if layer is None or not journal.nodes or not is_painted(space) or region.use_clip_planes:
        return
    if space.as_pointer() not in _state.pictures:
        _forget_closed_editors()
        _state.pictures[space.as_pointer()] = Picture(_state.painter.library)
    picture = _state.pictures[space.as_pointer()]
    revision = (journal.revision, context.view_layer.name, bool(space.local_view))
    picture.update(context.evaluated_depsgraph_get(), _painted_in(space), revision)
    view = View(
        floats(gpu.matrix.get_model_view_matrix()),
        floats(gpu.matrix.get_projection_matrix()),
        _DEPTH_BIAS,
    )
    upload = _state.painter.upload(picture, view, _state.uploads.get(region.as_pointer()))
    _state.uploads[region.as_pointer()] = upload
    with layer.bind():
        _state.painter.draw(picture, upload, view)


def _forget_closed_editors() -> None:
    windows = bpy.context.window_manager.windows
    spaces = {area.spaces.active.as_pointer() for w in windows for area in w.screen.areas}
    _state.pictures = {key: value for key, value in _state.pictures.items() if key in spaces}
    _state.uploads.clear()


def register() -> None:
    stages: Any = (
        (_before_view, "PRE_VIEW"),
        (_after_view, "POST_VIEW"),
        (overlays.draw, "POST_VIEW"),
        (notes.draw, "POST_PIXEL"),
    )
    _handles.extend(SpaceView3D.draw_handler_add(draw, (), "WINDOW", when) for draw, when in stages)


def unregister() -> None:
    while _handles:
        SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
    release()
