"""The SCENE_NODE render engine: the viewport's picture, anti-aliased, with ordinary meshes too."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import bpy
import numpy as np
from bpy.types import Context, Depsgraph, Panel, RenderEngine, Scene

from ..core import matrices
from ..core.arrays import Array
from ..core.arrays import floats
from ..read.parts import Numbers
from .arrangement import View
from .film import Film
from .layout import Filter
from .painter import Painter, Upload
from .picture import Picture
from ..workarounds.shader_cache import FOR_RENDERS, FOR_VIEWPORTS, ShaderCache

ENGINE = "SCENE_NODE"
_WORKBENCH_ONLY = (
    "RENDER_PT_opengl_lighting",
    "RENDER_PT_opengl_color",
    "RENDER_PT_opengl_options",
)


class _Studio:
    """What one render or one Rendered view keeps between frames."""

    def __init__(self, shaders: ShaderCache) -> None:
        self.shaders, self.painter = shaders, Painter(shaders)
        self.picture = Picture(self.painter.library)
        self.upload: Upload | None = None
        self.film: Film | None = None
        self.shot: Any = None

    def prepare(
        self, depsgraph: Depsgraph, wanted: Filter, shown: Any, view: View, size: tuple[int, int]
    ) -> None:
        self.picture.update(depsgraph, wanted, shown)
        self.upload = self.painter.upload(
            self.picture, view, self.upload, np.ones(len(self.picture.matrices), bool)
        )
        if self.film is None or self.film.size != size:
            self.film = Film(size, self.shaders)
        shot = (self.picture.version, view.view.tobytes(), view.projection.tobytes())
        if shot != self.shot:
            self.shot, self.film.exposures = shot, 0

    def problem(self) -> str:
        for material, problem in self.painter.programs.problems.items():
            return f"The shader of '{self.picture.appearances[material].name}' is broken. {problem}"
        return self.picture.layout.problem

    def draw(self, view: View) -> None:
        self.painter.draw(self.picture, self.upload, view, self.upload.calls)


class SceneNodeEngine(RenderEngine):
    bl_idname = ENGINE
    bl_label = "Scene Node"
    bl_use_gpu_context = True
    bl_use_eevee_viewport = True
    bl_use_shading_nodes_custom = False
    bl_use_postprocess = True

    @cached_property
    def _render_studio(self) -> _Studio:
        return _Studio(FOR_RENDERS)

    @cached_property
    def _view_studio(self) -> _Studio:
        return _Studio(FOR_VIEWPORTS)

    def render(self, depsgraph: Depsgraph) -> None:  # type: ignore[override]
        scene, studio = depsgraph.scene_eval, self._render_studio
        size, zoom = _render_region(scene.render, (self.resolution_x, self.resolution_y))
        view = self._camera_view(depsgraph)
        view = view._replace(projection=zoom @ view.projection, height=size[1])
        studio.prepare(depsgraph, Filter(lambda obj: obj.visible_camera, bool), None, view, size)
        samples = _sample_count(scene.display.render_aa)
        for done in range(samples):
            if self.test_break():
                return
            studio.film.expose(studio.draw, view, _background(scene), samples)
            if message := studio.problem():
                self.error_set(message)
                self.report({"ERROR"}, message)
                return
            self.update_progress((done + 1) / samples)
        result: Any = self.begin_result(0, 0, *size, view=self.active_view_get())
        result.layers[0].passes["Combined"].rect.foreach_set(studio.film.pixels())
        self.end_result(result)

    def view_update(self, context: Context, depsgraph: Depsgraph) -> None:
        """Blender requires it. `view_draw` finds out for itself what has changed."""

    def view_draw(self, context: Any, depsgraph: Depsgraph) -> None:
        scene, studio, space = depsgraph.scene_eval, self._view_studio, context.space_data
        view = View(
            floats(context.region_data.view_matrix),
            floats(context.region_data.window_matrix),
            context.region.height,
        )
        size = (context.region.width, context.region.height)
        wanted = Filter(bool, lambda obj: obj.visible_in_viewport_get(space))
        shown = bool(space.local_view), space.show_object_viewport_mesh
        studio.prepare(depsgraph, wanted, shown, view, size)
        samples = _sample_count(scene.display.viewport_aa)
        if studio.film.exposures < samples:
            studio.film.expose(studio.draw, view, _background(scene), samples)
        if studio.film.exposures < samples:
            self.tag_redraw()
        studio.film.show()

    def _camera_view(self, depsgraph: Depsgraph) -> View:
        camera: Any = (self.camera_override or depsgraph.scene_eval.camera).evaluated_get(depsgraph)
        render = depsgraph.scene_eval.render
        projection = camera.calc_matrix_camera(
            depsgraph,
            x=render.resolution_x,
            y=render.resolution_y,
            scale_x=render.pixel_aspect_x,
            scale_y=render.pixel_aspect_y,
        )
        view = camera.matrix_world.normalized().inverted_safe()
        return View(floats(view), floats(projection), self.resolution_y)


def _render_region(render: Any, frame: tuple[int, int]) -> tuple[tuple[int, int], Array]:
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


def _background(scene: Scene) -> Numbers:
    if scene.render.film_transparent:
        return (0, 0, 0, 0)
    return (*(scene.world.color[:] if scene.world else (0, 0, 0)), 1)


def _for_borrowed_panels(change: Callable[[set[str], str], None]) -> None:
    """Our engine has the settings of Workbench, less its lighting."""
    for panel in Panel.__subclasses__():
        engines: set[str] = getattr(panel, "COMPAT_ENGINES", set())
        if "BLENDER_WORKBENCH" in engines and panel.__name__ not in _WORKBENCH_ONLY:
            change(engines, ENGINE)


def register() -> None:
    bpy.utils.register_class(SceneNodeEngine)
    _for_borrowed_panels(set.add)


def unregister() -> None:
    _for_borrowed_panels(set.discard)
    bpy.utils.unregister_class(SceneNodeEngine)
