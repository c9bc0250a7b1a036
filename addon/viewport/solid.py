"""Paints nodes over their real meshes in Solid view."""

from typing import Any

import bpy
import gpu
import numpy as np
from bpy.types import AssetShelf, SpaceView3D

from ..core.arrays import floats
from ..properties.edits import journal
from ..properties.node import is_node, is_stand_in
from . import ghosts
from . import notes
from . import overlays
from . import veil
from ..render.arrangement import View
from ..render.layout import Filter
from ..render.painter import Painter, Upload
from ..render.picture import Picture
from ..workarounds.shader_cache import FOR_VIEWPORTS

_DEPTH_BIAS = 2e-6
# Below this, real meshes cost too little to be worth losing the outlines that overlap them.
_MANY_PRIMITIVES = 200
_VERY_MANY_PRIMITIVES = 2000  # From here on, an edit or a step to another frame counts as moving.
_SETTLE_SECONDS = 1.0  # Then a view that has stopped moving gets its outlines back.
_CONTINUOUS = ("VIEW3D_OT_rotate", "VIEW3D_OT_move", "VIEW3D_OT_zoom", "TRANSFORM_OT_")


class _Editor:
    """What is kept for one 3D viewport."""

    def __init__(self, painter: Painter) -> None:
        self.picture = Picture(painter.library)
        self.uploads: dict[int, Upload] = {}  # By the address of the region.
        self.is_current = False  # The picture has been updated for the redraw under way.
        self.seen_from: Any = None
        self._plan: tuple[Any, veil.Plan] | None = None

    def update(self, context: Any, space: SpaceView3D) -> None:
        shown = context.view_layer.as_pointer(), bool(space.local_view)
        self.picture.update(context.evaluated_depsgraph_get(), _painted_in(space), shown)

    def plan(self, context: Any, *, everything: bool) -> veil.Plan:
        key = (self.picture.layout, self.picture.uncovered.tobytes(), everything)
        if not self._plan or self._plan[0] != key:
            depsgraph = context.evaluated_depsgraph_get()
            self._plan = key, veil.plan(self.picture, depsgraph, everything=everything)
        return self._plan[1]


class _State:
    def __init__(self) -> None:
        self.painter = Painter(FOR_VIEWPORTS)
        self.editors: dict[int, _Editor] = {}  # By the address of the space.
        self.scene_layer: Any = None
        self.veil = veil.Veil()
        self.queue: list[veil.Plan | None] = []  # For each region that is about to be drawn.
        self.veiled: veil.Plan | None = None


_state = _State()
_handles: list[Any] = []


class SCENE_NODE_AST_before_redraw(AssetShelf):
    """Never shown. Its poll is Blender's only call into Python between input and drawing."""

    bl_space_type = "VIEW_3D"

    @classmethod
    def poll(cls, context: Any) -> bool:
        if journal.nodes and context.region and context.region.type == "ASSET_SHELF":
            _before_window(context)
        return False


def release() -> None:
    global _state
    _state = _State()


def lift_veil() -> None:
    _state.veil.lift()
    _state.queue, _state.veiled = [], None


def shader_problem(material_uid: int) -> str:
    return _state.painter.programs.problems.get(material_uid, "")


def is_painted(space: SpaceView3D) -> bool:
    shading = space.shading
    is_x_ray = shading.show_xray and shading.xray_alpha < 1
    is_clipped = space.region_3d.use_clip_planes
    return (
        shading.type == "SOLID" and space.show_object_viewport_mesh and not (is_x_ray or is_clipped)
    )


def _painted_in(space: SpaceView3D) -> Filter:
    def accepts(obj: Any) -> bool:
        is_ours = is_node(obj) or is_stand_in(obj)
        return is_ours and _is_plain(obj) and obj.mode in ("OBJECT", "EDIT")

    return Filter(accepts, lambda obj: obj.visible_in_viewport_get(space) and _is_plain(obj))


def _is_plain(obj: Any) -> bool:
    return obj.display_type in ("SOLID", "TEXTURED") and not obj.show_in_front


def _before_window(context: Any) -> None:
    areas = [area for area in context.screen.areas if area.type == "VIEW_3D"]
    if not areas or context.area != areas[0]:
        return
    lift_veil()
    operators = (operator.bl_idname for operator in context.window.modal_operators if operator)
    is_moving = context.screen.is_animation_playing or any(
        n.startswith(_CONTINUOUS) for n in operators
    )
    plans = [_plan_for(context, area.spaces.active, is_moving=is_moving) for area in areas]
    if any(plans):
        # All are redrawn, so that we know the order and the veil is sure to be lifted.
        for area, plan in zip(areas, plans, strict=True):
            for region in (region for region in area.regions if region.type == "WINDOW"):
                region.tag_redraw()
                _state.queue.append(plan)
        _veil_next(context)
        if not bpy.app.timers.is_registered(lift_veil):
            bpy.app.timers.register(lift_veil)  # In case a region is too small to be drawn.


def _plan_for(context: Any, space: SpaceView3D, *, is_moving: bool) -> veil.Plan | None:
    editor = _state.editors.get(space.as_pointer())
    if editor is None or editor.picture.layout is None or not is_painted(space):
        return None
    view = space.region_3d
    seen_from = (view.view_distance, view.view_location[:], view.view_rotation[:])
    # The wheel and the numpad move the view with no modal operator.
    is_moving |= editor.seen_from not in (None, seen_from)
    editor.seen_from = seen_from
    count = editor.picture.primitive_count
    is_moving |= count >= _VERY_MANY_PRIMITIVES and editor.picture.is_behind(context.scene)
    everything = is_moving and count >= _MANY_PRIMITIVES
    if not everything and not editor.picture.uncovered.size:
        return None
    if everything:
        _redraw_soon(_SETTLE_SECONDS)
    editor.update(context, space)
    editor.is_current = True
    return editor.plan(context, everything=everything)


def _veil_next(context: Any) -> None:
    plan = _state.queue.pop(0) if _state.queue else None
    is_lowered = plan and _state.veil.lower(context.evaluated_depsgraph_get(), plan)
    _state.veiled = plan if is_lowered else None


def _before_view() -> None:
    _state.veil.lift()
    # Blender draws the scene and its overlays into separate layers, and gives POST_VIEW handlers
    # the overlays' one. Painting on the scene's leaves outlines and the 3D cursor on top.
    _state.scene_layer = gpu.state.active_framebuffer_get()


def _after_view() -> None:
    layer, _state.scene_layer = _state.scene_layer, None
    context: Any = bpy.context
    if layer is not None and journal.nodes and is_painted(context.space_data):
        _paint(context, layer)


def _paint(context: Any, scene_layer: Any) -> None:
    space, region, painter = context.space_data, context.region.as_pointer(), _state.painter
    if space.as_pointer() not in _state.editors:
        windows = context.window_manager.windows
        in_use = {area.spaces.active.as_pointer() for w in windows for area in w.screen.areas}
        _state.editors = {key: kept for key, kept in _state.editors.items() if key in in_use}
        _state.editors[space.as_pointer()] = _Editor(painter)
    editor = _state.editors[space.as_pointer()]
    picture, problems = editor.picture, dict(painter.programs.problems)
    if not editor.is_current:
        was_covered = picture.layout is None or not picture.uncovered.size
        editor.update(context, space)
        if was_covered and picture.uncovered.size:
            _redraw_soon()
    editor.is_current = False
    view = View(
        floats(gpu.matrix.get_model_view_matrix()),
        floats(gpu.matrix.get_projection_matrix()),
        context.region.height,
        _DEPTH_BIAS,
    )
    plan = _state.veiled
    veiled = plan.instances if plan and len(plan.instances) == len(picture.matrices) else None
    is_large = picture.primitive_count >= _MANY_PRIMITIVES
    for_this_view = np.zeros(len(picture.matrices), bool) if veiled is None and is_large else veiled
    previous = editor.uploads.get(region)
    upload = editor.uploads[region] = painter.upload(picture, view, previous, for_this_view)
    with scene_layer.bind():
        painter.draw(picture, upload, view, [call for call in upload.calls if not call.is_veiled])
    # Where Blender drew no mesh, its background is on the overlay layer, and must be covered there.
    painter.draw(picture, upload, view, [call for call in upload.calls if call.is_veiled])
    overlays.draw_for_picture(picture, veiled)
    if problems != painter.programs.problems:
        _redraw_soon()


def _after_region() -> None:
    notes.draw()
    _veil_next(bpy.context)


def redraw_all() -> None:
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            area.tag_redraw()


def _redraw_soon(seconds: float = 0) -> None:
    if bpy.app.timers.is_registered(redraw_all):
        bpy.app.timers.unregister(redraw_all)
    bpy.app.timers.register(redraw_all, first_interval=seconds)


def register() -> None:
    stages: Any = (
        (_before_view, "PRE_VIEW"),
        (_after_view, "POST_VIEW"),
        (overlays.draw, "POST_VIEW"),
        (ghosts.draw, "POST_VIEW"),
        (_after_region, "POST_PIXEL"),
    )
    _handles.extend(SpaceView3D.draw_handler_add(draw, (), "WINDOW", when) for draw, when in stages)
    bpy.utils.register_class(SCENE_NODE_AST_before_redraw)


def unregister() -> None:
    lift_veil()
    bpy.utils.unregister_class(SCENE_NODE_AST_before_redraw)
    for timer in filter(bpy.app.timers.is_registered, (lift_veil, redraw_all)):
        bpy.app.timers.unregister(timer)
    while _handles:
        SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
    release()
