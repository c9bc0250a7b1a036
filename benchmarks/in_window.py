"""Playback and interaction in a real Solid viewport. Each `yield` is a turn of the event loop."""

from collections.abc import Callable, Generator
from functools import partial
from time import perf_counter
from typing import Any

import bpy
import gpu
import numpy as np
import scenes
from meter import Meter, metered
from report import is_wanted, require_same_coverage, row

from bl_ext.user_default.scene_node import api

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
        self.meter: Meter | None = None
        self.python: list[float] = []  # Its reading at each redraw.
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
        if self.meter:
            self.python.append(self.meter.take())

    def wiggle(self, step: int) -> None:
        self.event("MOUSEMOVE", "NOTHING", step % 2 * 4 + 4)

    def event(self, kind: str, value: str = "PRESS", dx: int = 0) -> None:
        x, y = self.region.x + self.region.width // 2, self.region.y + self.region.height // 2
        self.window.event_simulate(kind, value, x=x + dx, y=y)

    def redraws(self, step: Callable[[int], object] = lambda _: None) -> Steps:
        """The median time between redraws: of five or more in two seconds, or of two slow ones."""
        self.stamps.clear()
        self.python.clear()
        deadline = perf_counter() + 300
        while not self._has_enough():
            if perf_counter() > deadline:
                raise TimeoutError("The viewport is not redrawing")
            step(len(self.stamps))
            yield
        return 1000 * float(np.median(np.diff(self.stamps[1:])))

    def _has_enough(self) -> bool:
        seconds = self.stamps[-1] - self.stamps[1] if len(self.stamps) > 3 else 0
        return seconds > (2 if len(self.stamps) > 6 else 15)

    def tap(self, *keys: str) -> Steps:
        for key in keys:
            self.event(key)
            self.event(key, "RELEASE")
            yield


def _playing(screen: Screen, _nodes: list[Any]) -> Steps:
    yield from screen.tap("LEFT_SHIFT", "SPACE")
    time = yield from screen.redraws()
    screen.wants_coverage = True
    while screen.wants_coverage:
        yield
    yield from screen.tap("SPACE")
    return time


def _scrubbing(screen: Screen, _nodes: list[Any]) -> Steps:
    timeline = next(a for a in screen.window.screen.areas if a.type == "DOPESHEET_EDITOR").regions[
        -1
    ]
    x, y = timeline.x + 200, timeline.y + timeline.height - 8
    send = screen.window.event_simulate
    send("MOUSEMOVE", "NOTHING", x=x, y=y)
    yield
    send("LEFTMOUSE", "PRESS", x=x, y=y)
    time = yield from screen.redraws(
        lambda n: send("MOUSEMOVE", "NOTHING", x=x + n % 2 * 20 + 20, y=y)
    )
    send("LEFTMOUSE", "RELEASE", x=x, y=y)
    screen.event("MOUSEMOVE", "NOTHING")
    yield
    return time


def _orbiting(screen: Screen, _nodes: list[Any]) -> Steps:
    screen.event("MIDDLEMOUSE")
    time = yield from screen.redraws(screen.wiggle)
    screen.event("MIDDLEMOUSE", "RELEASE")
    return time


def _dragging(screen: Screen, nodes: list[Any]) -> Steps:
    nodes[1].select_set(True)
    screen.window.view_layer.objects.active = nodes[1]
    yield from screen.tap("G")
    time = yield from screen.redraws(screen.wiggle)
    yield from screen.tap("ESC", "LEFT_SHIFT")
    return time


def _resizing(screen: Screen, nodes: list[Any]) -> Steps:
    """As a slider does. A joined mesh has no shapes, so there it is the whole object."""
    node = nodes[1].instance_collection.objects[0] if nodes[1].instance_collection else nodes[1]
    is_ours = api.is_node(node)
    shapes = [obj for obj in node.children if obj.data]
    shapes = scenes.single_user(node).scene_node.primitives if is_ours else shapes
    shape = shapes[0] if shapes else node
    size = shape.scale.x
    return (
        yield from screen.redraws(lambda n: setattr(shape, "scale", (size * (1 - n / 999),) * 3))
    )


def _resting(screen: Screen, _nodes: list[Any]) -> Steps:
    return (yield from screen.redraws(lambda _: screen.area.tag_redraw()))


_WORK = {
    "Playback": _playing,
    "Scrub": _scrubbing,
    "Orbit": _orbiting,
    "Drag": _dragging,
    "Resize": _resizing,
    "At rest": _resting,
}


def _measure(build: Callable[[str], Any], kind: str, count: int) -> Steps:
    scenes.start()
    nodes, screen, times = build(kind), Screen(count), {}
    screen.event("MOUSEMOVE", "NOTHING")
    for name, work in list(_WORK.items())[: 1 if kind == "joined" else None]:
        times[name] = yield from work(screen, nodes)
    screen.close()
    return times, screen.coverage


def _robot() -> Steps:
    scenes.start()
    nodes = scenes.build("ours", 30, 3)
    screen = Screen(30)
    screen.event("MOUSEMOVE", "NOTHING")
    yield from _playing(screen, nodes)  # Shaders compile once.
    with metered() as meter:
        for name in ("Playback", "Scrub", "Orbit", "Drag"):
            screen.meter = meter
            yield from _WORK[name](screen, nodes)
            row(f"Robot, 30 x 3: Python in {name}", float(np.median(screen.python)))
    screen.close()


def _sidebar() -> Steps:
    for size in (30, 3000):
        scenes.start()
        nodes = scenes.build("ours", size, 3, keyed=False)
        screen = Screen(size)
        yield from screen.tap("LEFT_SHIFT")
        screen.area.spaces.active.show_region_ui = True
        yield from screen.tap("LEFT_SHIFT", "LEFT_SHIFT")
        sidebar = next(region for region in screen.area.regions if region.type == "UI")
        sidebar.active_panel_category = "Scene Node"
        for title, active in (("no node", None), ("a node", nodes[5])):
            screen.window.view_layer.objects.active = active
            yield from screen.tap("LEFT_SHIFT", "LEFT_SHIFT")
            with metered(panels_only=True) as meter:
                for _ in range(5):
                    sidebar.tag_redraw()
                    yield
                row(f"Sidebar among {size:,}, {title} active", meter.take() / 5)
        screen.close()


def run() -> Steps:
    print(f"BENCH Renderer: {gpu.platform.renderer_get()}", flush=True)
    if is_wanted("Robot"):
        yield from _robot()
    if is_wanted("Sidebar"):
        yield from _sidebar()
    for name, (build, count) in SCENES.items():
        if not is_wanted(f"Playback {name}"):
            continue
        results = {}
        for kind in ("ours", "native", "joined"):
            results[kind] = yield from _measure(build, kind, count)
        require_same_coverage(name, results["ours"][1], results["native"][1])
        for work, ours in results.pop("ours")[0].items():
            row(
                f"{work} {name}",
                ours,
                **{k: r[0][work] for k, r in results.items() if work in r[0]},
            )
