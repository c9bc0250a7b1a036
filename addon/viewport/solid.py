"""Draws nodes over their real meshes in Solid view, and holds every draw handler."""

from collections.abc import Callable, Hashable

import bpy
import gpu
import numpy as np
from bpy.types import Context, Object, Region, Space, SpaceView3D
from gpu.types import GPUFrameBuffer

from ..core.arrays import floats
from ..properties.node import is_node
from ..properties.surface import has_surface, surface_of
from ..read import generated
from ..read.cache import cache
from ..render.contents import ContentCache
from ..render.draw_calls import View
from ..render.draw_list import DrawList
from ..render.instances import Filter
from ..render.programs import Programs, bound
from ..render.scene_data import SceneData
from ..workarounds import before_redraw
from ..workarounds.shader_cache import FOR_VIEWPORTS
from . import ghosts, hiding, overlays

_DEPTH_BIAS = 3 * 2 / 2**24  # Three steps of the depth buffer, to win against the real mesh.
# Below this, real meshes cost too little to be worth losing the outlines that overlap them.
_MANY_PRIMITIVES = 200
_VERY_MANY_PRIMITIVES = 2000  # From here on, an edit or a step to another frame counts as moving.
_SETTLE_SECONDS = 1.0  # Then a view that has stopped moving gets its outlines back.
_CONTINUOUS = ("VIEW3D_OT_rotate", "VIEW3D_OT_move", "VIEW3D_OT_zoom", "TRANSFORM_OT_")


class _Viewport:
    def __init__(self, context: Context, space: SpaceView3D) -> None:
        self.scene = SceneData(_state.contents)
        self._draw_lists: dict[int, DrawList] = {}  # By the address of the region.
        self._seen_from: Hashable = None
        self._plan: tuple[Hashable, hiding.Plan] | None = None
        self._is_current = False  # It has been updated for the redraw under way.
        self._update(context, space)

    def plan(self, context: Context, space: SpaceView3D, *, is_moving: bool) -> hiding.Plan | None:
        """Which real meshes to hide for the coming redraw."""
        view, scene, before = space.region_3d, self.scene, self._seen_from
        self._seen_from = (view.view_distance, view.view_location[:], view.view_rotation[:])
        # The wheel and the numpad move the view with no modal operator.
        is_moving |= before not in (None, self._seen_from)
        count = len(scene.instances.table.owners)
        is_moving |= count >= _VERY_MANY_PRIMITIVES and scene.is_behind(context.scene)
        everything = is_moving and count >= _MANY_PRIMITIVES
        if everything:
            _redraw_soon(_SETTLE_SECONDS)
        elif not scene.uncovered.size:
            return None
        self._update(context, space)
        key = (scene.instances, scene.uncovered.tobytes(), everything)
        if not self._plan or self._plan[0] != key:
            depsgraph = context.evaluated_depsgraph_get()
            self._plan = key, hiding.plan(scene, depsgraph, everything=everything)
        return self._plan[1]

    def draw(self, space: SpaceView3D, region: Region, layer: GPUFrameBuffer) -> None:
        context, scene, programs, plan = bpy.context, self.scene, _state.programs, _state.hidden
        problems = dict(programs.problems)
        if not self._is_current:
            self._update(context, space)
        self._is_current = False
        size, projection = (region.width, region.height), floats(gpu.matrix.get_projection_matrix())
        view = View(floats(gpu.matrix.get_model_view_matrix()), projection, size, _DEPTH_BIAS)
        hidden = np.zeros(len(scene.matrices), bool)
        simplifies = len(scene.instances.table.owners) >= _MANY_PRIMITIVES
        if plan and len(plan.instances) == len(hidden):
            hidden, simplifies = plan.instances, True
        draw_list = self._draw_lists.get(region.as_pointer(), DrawList())
        draw_list = draw_list.updated(scene, view, hidden if simplifies else None)
        self._draw_lists[region.as_pointer()] = draw_list
        with bound(layer):
            draw_list.draw(programs, scene, view, hidden=False)
        # Where Blender drew no mesh, its background is on the overlay layer, and is covered there.
        draw_list.draw(programs, scene, view, hidden=True)
        if space.overlay.show_overlays:
            overlays.draw_primitives(context, scene, hidden)
        if problems != programs.problems:
            _redraw_soon()

    def _update(self, context: Context, space: SpaceView3D) -> None:
        key = context.view_layer.as_pointer(), bool(space.local_view)
        wanted = Filter(_is_ours, lambda o: o.visible_in_viewport_get(space) and _is_plain(o), key)
        was_covered = not self.scene.uncovered.size
        self.scene.update(context.evaluated_depsgraph_get(), wanted)
        self._is_current = True
        if was_covered and self.scene.uncovered.size:
            _redraw_soon()  # It is too late to hide their real meshes for this redraw.


class _State:
    def __init__(self) -> None:
        self.contents, self.programs = ContentCache(), Programs(FOR_VIEWPORTS)
        self.viewports: dict[int, _Viewport] = {}  # By the address of the space.
        self.scene_layer: GPUFrameBuffer | None = None
        self.queue: list[hiding.Plan | None] = []  # For each region that is about to be drawn.
        self.hidden: hiding.Plan | None = None
        self.restores: list[Callable[[], None]] = []


_state = _State()
_handles: list[object] = []


def release() -> None:
    global _state
    _state = _State()


def show_real_meshes() -> None:
    _restore_flags()
    _state.queue, _state.hidden = [], None


def shader_problem(material_uid: int) -> str:
    return _state.programs.problems.get(material_uid, "")


def redraw_all() -> None:
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            area.tag_redraw()


def _redraw_soon(seconds: float = 0) -> None:
    if bpy.app.timers.is_registered(redraw_all):
        bpy.app.timers.unregister(redraw_all)
    bpy.app.timers.register(redraw_all, first_interval=seconds)


def _is_solid(space: SpaceView3D) -> bool:
    """X-ray and clipping are left to Blender."""
    shading = space.shading
    is_cut = (shading.show_xray and shading.xray_alpha < 1) or space.region_3d.use_clip_planes
    return shading.type == "SOLID" and space.show_object_viewport_mesh and not is_cut


def _is_ours(obj: Object) -> bool:
    """Blender draws an artist's mesh itself, unless it has a surface that only GLSL can show."""
    if not (is_node(obj) and _is_plain(obj) and obj.mode in ("OBJECT", "EDIT")):
        return False
    materials = (slot.material for slot in obj.material_slots)
    surfaces = (surface_of(m) for m in materials if m and has_surface(m))
    return generated.is_shape_node(obj.original) or any(each.is_in_use for each in surfaces)


def _is_plain(obj: Object) -> bool:
    return obj.display_type in ("SOLID", "TEXTURED") and not obj.show_in_front


def _before_window(context: Context) -> None:
    window = context.window
    areas = [area for area in window.screen.areas if area.type == "VIEW_3D"] if window else []
    if not (window and cache.nodes and areas) or context.area != areas[0]:
        return
    show_real_meshes()
    is_dragging = any(o and o.bl_idname.startswith(_CONTINUOUS) for o in window.modal_operators)
    is_moving = is_dragging or window.screen.is_animation_playing
    plans = [_plan_for(context, area.spaces.active, is_moving=is_moving) for area in areas]
    if any(plans):
        # All are redrawn, so that we know the order and the meshes are sure to be shown again.
        for area, plan in zip(areas, plans, strict=True):
            for region in (region for region in area.regions if region.type == "WINDOW"):
                region.tag_redraw()
                _state.queue.append(plan)
        _hide_next()
        if not bpy.app.timers.is_registered(show_real_meshes):
            bpy.app.timers.register(show_real_meshes)  # In case a region is too small to be drawn.


def _plan_for(context: Context, space: Space | None, *, is_moving: bool) -> hiding.Plan | None:
    if not (isinstance(space, SpaceView3D) and _is_solid(space)):
        return None
    viewport = _state.viewports.get(space.as_pointer())
    return viewport.plan(context, space, is_moving=is_moving) if viewport else None


def _hide_next() -> None:
    _restore_flags()
    plan = _state.queue.pop(0) if _state.queue else None
    _state.restores = hiding.hide(bpy.context.evaluated_depsgraph_get(), plan) if plan else []
    _state.hidden = plan if _state.restores else None


def _restore_flags() -> None:
    while _state.restores:
        _state.restores.pop()()


def _before_view() -> None:
    _restore_flags()
    # Blender draws the scene and its overlays into separate layers, and gives POST_VIEW handlers
    # the overlays' one. Drawing on the scene's leaves outlines and the 3D cursor on top.
    _state.scene_layer = gpu.state.active_framebuffer_get()


def _after_view() -> None:
    layer, _state.scene_layer = _state.scene_layer, None
    context, space, region = bpy.context, bpy.context.space_data, bpy.context.region
    if not (cache.nodes and region and isinstance(space, SpaceView3D)):
        return
    if layer is not None and _is_solid(space):
        if space.as_pointer() not in _state.viewports:
            areas = (area for w in context.window_manager.windows for area in w.screen.areas)
            shown = {area.spaces.active.as_pointer() for area in areas if area.spaces.active}
            for closed in _state.viewports.keys() - shown:
                del _state.viewports[closed]
            _state.viewports[space.as_pointer()] = _Viewport(context, space)
        _state.viewports[space.as_pointer()].draw(space, region, layer)
    if space.overlay.show_overlays:
        overlays.draw_nodes(context, region)
        ghosts.draw(context)


def _after_region() -> None:
    area, space = bpy.context.area, bpy.context.space_data
    if cache.nodes and area and isinstance(space, SpaceView3D) and space.overlay.show_overlays:
        overlays.draw_notes(area)
    _hide_next()


def register() -> None:
    add = SpaceView3D.draw_handler_add
    _handles.append(add(_before_view, (), "WINDOW", "PRE_VIEW"))
    _handles.append(add(_after_view, (), "WINDOW", "POST_VIEW"))
    _handles.append(add(_after_region, (), "WINDOW", "POST_PIXEL"))
    before_redraw.register(_before_window)


def unregister() -> None:
    show_real_meshes()
    before_redraw.unregister()
    for timer in filter(bpy.app.timers.is_registered, (show_real_meshes, redraw_all)):
        bpy.app.timers.unregister(timer)
    while _handles:
        SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
    release()
