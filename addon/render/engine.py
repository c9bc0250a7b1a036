"""The SCENE_NODE render engine: what Solid view draws, anti-aliased, with ordinary meshes too."""

from functools import cached_property

import bpy
import numpy as np
from bpy.types import Context, Depsgraph, Panel, RenderEngine, RenderSettings, SpaceView3D

from ..core import matrices
from ..core.arrays import Array, floats
from ..workarounds.shader_cache import FOR_RENDERS, FOR_VIEWPORTS
from .accumulation import Accumulator
from .draw_calls import View
from .instances import Filter

ENGINE = "SCENE_NODE"
_WORKBENCH_ONLY = [f"RENDER_PT_opengl_{name}" for name in ("lighting", "color", "options")]


class SceneNodeEngine(RenderEngine):
    bl_idname = ENGINE
    bl_label = "Scene Node"
    bl_use_gpu_context = True
    bl_use_eevee_viewport = True
    bl_use_shading_nodes_custom = False
    bl_use_postprocess = True

    @cached_property
    def _for_render(self) -> Accumulator:
        return Accumulator(FOR_RENDERS)

    @cached_property
    def _for_viewport(self) -> Accumulator:
        return Accumulator(FOR_VIEWPORTS)

    def render(self, depsgraph: Depsgraph) -> None:  # type: ignore[override]
        scene, image, view = depsgraph.scene_eval, self._for_render, self._camera_view(depsgraph)
        image.update(depsgraph, Filter(lambda obj: obj.visible_camera, bool), view)
        total = _sample_count(scene.display.render_aa)
        while image.samples < total:
            if self.test_break():
                return
            image.add_sample(scene, total)
            if message := image.problem():
                self.error_set(message)
                self.report({"ERROR"}, message)
                return
            self.update_progress(image.samples / total)
        result = self.begin_result(0, 0, *view.size, view=self.active_view_get())
        combined = result.layers[0].passes["Combined"]  # type: ignore[union-attr]
        combined.rect.foreach_set(image.pixels())  # type: ignore[arg-type]
        self.end_result(result)

    def view_update(self, context: Context | None, depsgraph: Depsgraph | None) -> None:
        """Blender requires it. `view_draw` finds out for itself what has changed."""

    def view_draw(self, context: Context | None, depsgraph: Depsgraph | None) -> None:
        region, space = (context.region, context.space_data) if context else (None, None)
        if not (depsgraph and region and isinstance(space, SpaceView3D)):
            return
        scene, image, size = depsgraph.scene_eval, self._for_viewport, (region.width, region.height)
        view = View(floats(region.data.view_matrix), floats(region.data.window_matrix), size)
        key = bool(space.local_view), space.show_object_viewport_mesh
        image.update(depsgraph, Filter(bool, lambda o: o.visible_in_viewport_get(space), key), view)
        total = _sample_count(scene.display.viewport_aa)
        if image.samples < total:
            image.add_sample(scene, total)
        if image.samples < total:
            self.tag_redraw()
        image.show()

    def _camera_view(self, depsgraph: Depsgraph) -> View:
        camera = self.camera_override or depsgraph.scene_eval.camera
        if camera is None:
            raise RuntimeError("The scene has no camera")
        camera, render = camera.evaluated_get(depsgraph), depsgraph.scene_eval.render
        projection = camera.calc_matrix_camera(
            depsgraph,
            x=render.resolution_x,
            y=render.resolution_y,
            scale_x=render.pixel_aspect_x,
            scale_y=render.pixel_aspect_y,
        )
        size, zoom = _render_region(render, (self.resolution_x, self.resolution_y))
        view = camera.matrix_world.normalized().inverted_safe()
        return View(floats(view), zoom @ floats(projection), size)


def _render_region(render: RenderSettings, frame: tuple[int, int]) -> tuple[tuple[int, int], Array]:
    """Its size in pixels, and the matrix from the whole frame's clip space to its own."""
    if not render.use_border:
        return frame, np.eye(4)
    corners = [render.border_min_x, render.border_min_y, render.border_max_x, render.border_max_y]
    pixels = (np.array(corners, np.float32).reshape(2, 2) * np.array(frame, np.float32)).astype(int)
    low, high = pixels / frame
    zoom = matrices.scaling([*(1 / (high - low)), 1]) @ matrices.translation([*(1 - low - high), 0])
    return tuple((pixels[1] - pixels[0]).tolist()), zoom


def _sample_count(setting: str) -> int:
    return {"OFF": 1, "FXAA": 4}.get(setting) or int(setting)


def _engines_of_panels() -> list[set[str]]:
    """Our engine has the settings of Workbench, less its lighting."""
    panels = (panel for panel in Panel.__subclasses__() if panel.__name__ not in _WORKBENCH_ONLY)
    found = (getattr(panel, "COMPAT_ENGINES", set[str]()) for panel in panels)
    return [engines for engines in found if "BLENDER_WORKBENCH" in engines]


def register() -> None:
    bpy.utils.register_class(SceneNodeEngine)
    for engines in _engines_of_panels():
        engines.add(ENGINE)


def unregister() -> None:
    for engines in _engines_of_panels():
        engines.discard(ENGINE)
    bpy.utils.unregister_class(SceneNodeEngine)
