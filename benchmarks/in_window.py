"""Playback and interaction in a real Solid viewport. Each `yield` is a turn of the event loop."""

from collections.abc import Callable, Generator
from functools import partial
from time import perf_counter
from typing import Any

import bpy
import gpu
import numpy as np
import scenes
from report import is_wanted, require_same_coverage, row

from bl_ext.user_default.scene_node.addon.draw import viewport

Steps = Generator[None, None, Any]
SCENES = {
    "1,000 x 3": (partial(scenes.build, nodes=1000, each=3), 1000),
    "3,000 x 3": (partial(scenes.build, nodes=3000, each=3), 3000),
    "1,000 x 30": (partial(scenes.build, nodes=1000, each=30), 1000),
    "1,000 instances x 100": (partial(scenes.build_instances, copies=1000, each=100), 1000),
}


class Screen:
    """Counts the redraws of the viewport, and waits for each one's pixels."""

    def __init__(self, count: int) -> None:
        self.window = bpy.context.window_manager.windows[0]
        self.area = next(area for area in self.window.screen.areas if area.type == "VIEW_3D")
        self.region = self.area.regions[-1]
        space = self.area.spaces.active
        bpy.context.preferences.system.viewport_aa = "OFF"
        space.shading.show_object_outline = space.show_gizmo = False
        for name in ("floor", "axis_x", "axis_y", "text", "cursor", "relationship_lines", "extras"):
            setattr(space.overlay, f"show_{name}", False)
        view = space.region_3d
        view.view_rotation, view.view_location = (0.95, 0.31, 0, 0), (0, 0, 0)
        view.view_distance = scenes.SPACING * count**0.5 * 2.6
        self.stamps: list[float] = []
        self.coverage = np.zeros((1, 1), bool)
        self.wants_coverage = False
        self._handle = space.draw_handler_add(self._drawn, (), "WINDOW", "POST_VIEW")

    def close(self) -> None:
        bpy.types.SpaceView3D.draw_handler_remove(self._handle, "WINDOW")

    def _drawn(self) -> None:
        size = (self.region.width, self.region.height) if self.wants_coverage else (1, 1)
        depth = gpu.state.active_framebuffer_get().read_depth(0, 0, *size)
        if self.wants_coverage:
            depth.dimensions = size[0] * size[1]
            self.coverage, self.wants_coverage = np.array(depth).reshape(size[::-1]) < 1, False
        self.stamps.append(perf_counter())

    def event(self, kind: str, value: str = "PRESS", dx: int = 0) -> None:
        x, y = self.region.x + self.region.width // 2, self.region.y + self.region.height // 2
        self.window.event_simulate(kind, value, x=x + dx, y=y)

    def redraws(self, step: Callable[[int], object] = lambda _: None) -> Steps:
        """The median time between redraws, over at least five of them and two seconds."""
        self.stamps.clear()
        deadline = perf_counter() + 300
        while len(self.stamps) < 7 or self.stamps[-1] - self.stamps[1] < 2:
            if perf_counter() > deadline:
                raise TimeoutError("The viewport is not redrawing")
            step(len(self.stamps))
            yield
        return 1000 * float(np.median(np.diff(self.stamps[1:])))

    def tap(self, *keys: str) -> Steps:
        for key in keys:
            self.event(key)
            self.event(key, "RELEASE")
            yield


def _measure(build: Callable[[str], Any], kind: str, count: int, *, interact: bool) -> Steps:
    scenes.start()
    nodes = build(kind)
    screen = Screen(count)
    screen.event("MOUSEMOVE", "NOTHING")
    yield from screen.tap("LEFT_SHIFT", "SPACE")
    times = {"Playback": (yield from screen.redraws())}
    screen.wants_coverage = True
    while screen.wants_coverage:
        yield
    yield from screen.tap("SPACE")
    if interact:
        timeline = next(
            a for a in screen.window.screen.areas if a.type == "DOPESHEET_EDITOR"
        ).regions[-1]
        x, y = timeline.x + 200, timeline.y + timeline.height - 8
        send = screen.window.event_simulate
        send("MOUSEMOVE", "NOTHING", x=x, y=y)
        yield
        send("LEFTMOUSE", "PRESS", x=x, y=y)
        times["Scrub"] = yield from screen.redraws(
            lambda n: send("MOUSEMOVE", "NOTHING", x=x + n % 2 * 20 + 20, y=y)
        )
        send("LEFTMOUSE", "RELEASE", x=x, y=y)
        screen.event("MOUSEMOVE", "NOTHING")
        yield
        screen.event("MIDDLEMOUSE")
        times["Orbit"] = yield from screen.redraws(
            lambda n: screen.event("MOUSEMOVE", "NOTHING", n % 2 * 4 + 4)
        )
        screen.event("MIDDLEMOUSE", "RELEASE")
        nodes[1].select_set(True)
        yield from screen.tap("G")
        times["Drag"] = yield from screen.redraws(
            lambda n: screen.event("MOUSEMOVE", "NOTHING", n % 2 * 4 + 4)
        )
        yield from screen.tap("ESC", "LEFT_SHIFT")
    screen.close()
    return times, screen.coverage


def _robot() -> Steps:
    """Python's share of a frame: our draw handlers, less the GPU calls inside them."""
    scenes.start()
    scenes.build("ours", 30, 3)
    screen, spent = Screen(30), []
    paint, draw = viewport._paint, viewport.Painter.draw

    def timed(function: Any, sign: int, *arguments: Any) -> None:
        start = perf_counter()
        function(*arguments)
        spent.append(sign * (perf_counter() - start))

    viewport._paint = partial(timed, paint, 1)
    viewport.Painter.draw = lambda *arguments: timed(draw, -1, *arguments)
    screen.event("MOUSEMOVE", "NOTHING")
    yield from screen.tap("LEFT_SHIFT", "SPACE", "LEFT_SHIFT", "LEFT_SHIFT")
    spent.clear()
    yield from screen.redraws()
    row("Robot, 30 x 3: Python for each frame", 1000 * sum(spent) / len(screen.stamps))
    yield from screen.tap("SPACE")
    viewport._paint, viewport.Painter.draw = paint, draw
    screen.close()


def run() -> Steps:
    print(f"BENCH Renderer: {gpu.platform.renderer_get()}", flush=True)
    if is_wanted("Robot"):
        yield from _robot()
    for name, (build, count) in SCENES.items():
        if not is_wanted(f"Playback {name}"):
            continue
        results = {}
        for kind in ("ours", "native", "joined"):
            # The native instances take ten seconds a redraw on a software renderer.
            interact = kind != "joined" and "instances" not in name
            results[kind] = yield from _measure(build, kind, count, interact=interact)
        require_same_coverage(name, results["ours"][1], results["native"][1])
        for work, ours in results.pop("ours")[0].items():
            row(
                f"{work} {name}",
                ours,
                **{k: r[0][work] for k, r in results.items() if work in r[0]},
            )
