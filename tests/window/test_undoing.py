"""Blender's own undo, redo, Undo History and Adjust Last Operation, on nodes."""

import os
import random

import bpy
import numpy as np
import pytest
from support import GREEN, RED, close, curves, go_to, hue, key, select, shape_node, vertices

from bl_ext.user_default.scene_node import api

FRAMES = (1, 6, 11)
MOST_UNDONE = 12  # Well inside the 32 steps that Blender keeps.


def current():
    """References do not survive undo."""
    return bpy.data.objects["Node"]


def primitive():
    return current().scene_node.primitives[0]


def motion():
    """The node's vertices on each of `FRAMES`."""
    found, frame = [], bpy.context.scene.frame_current
    for other in FRAMES:
        go_to(other)
        found.append(vertices(current()))
    go_to(frame)
    return np.array(found)


@pytest.fixture
def keyed(window):
    """A cube that grows from a height of 2 to 6, and turns a quarter about its centre."""
    node = shape_node(primitive={"color": RED})
    key(node.scene_node.primitives[0], "scale", {1: (1, 1, 1), 11: (1, 1, 3)}, "LINEAR")
    key(node, "rotation_euler", {1: (0, 0, 0), 11: (0, 0, np.pi / 2)}, "LINEAR")
    go_to(1)
    select(node)
    window.checkpoint()


def set_last_height(window, height):
    curves(current(), "scene_node.primitives[0].scale")[2].keyframe_points[-1].co.y = height
    window.checkpoint()


def heights():
    return motion()[..., 2].max(axis=1)


def test_undo_and_redo_of_the_first_keys_on_a_primitive(window):
    select(shape_node())
    window.checkpoint()
    key(primitive(), "scale", {1: (1, 1, 1), 11: (1, 1, 3)}, "LINEAR")
    window.checkpoint()
    for _ in range(2):
        window.undo()
        close(heights(), (1, 1, 1))
        window.redo()
        close(heights(), (1, 2, 3))


def test_undo_and_redo_of_moved_keys(window, keyed):
    for height in (5, 7):
        set_last_height(window, height)
    for press, last in ((window.undo, 5), (window.undo, 3), (window.redo, 5), (window.redo, 7)):
        press()
        close(heights(), (1, (1 + last) / 2, last))


def test_undo_history_jumps_over_several_edits(window, keyed):
    for height in (5, 7, 9):
        set_last_height(window, height)
    for item, last in ((1, 3), (3, 7), (2, 5), (4, 9)):  # Item 0 is the empty file.
        with window.context():
            bpy.ops.ed.undo_history(item=item)
        window.wait()
        close(heights(), (1, (1 + last) / 2, last))


def test_undo_and_redo_of_a_pivot(window, keyed):
    before = motion()
    window.run(bpy.ops.scene_node.snap_pivot, side=(1, 1, 0))
    for _ in range(2):
        close(motion()[-1], before[-1] + (2, 0, 0))
        window.undo()
        close(motion(), before)
        window.redo()


def test_adjusting_the_last_pivot_starts_from_the_state_before_it(window, keyed):
    before = motion()
    window.run(bpy.ops.scene_node.snap_pivot, side=(1, 1, 0))
    for side, shift in (((-1, -1, 0), (-2, 0, 0)), ((1, 0, 0), (1, -1, 0))):
        bpy.context.window_manager.operators[-1].properties.side = side
        window.run(bpy.ops.ed.undo_redo)
        close(motion()[[0, -1]], [before[0], before[-1] + shift])
    window.undo()
    close(motion(), before)


def test_adjusting_a_move_does_not_lose_the_key_edit_before_it(window, keyed):
    set_last_height(window, 5)
    window.run(bpy.ops.transform.translate, value=(0, 0, 1))
    for distance in (2, 3, 4):
        bpy.context.window_manager.operators[-1].properties.value.z = distance
        window.run(bpy.ops.ed.undo_redo)
        close(heights(), np.add((1, 3, 5), distance))


def test_undo_and_redo_of_a_colour(window, keyed):
    before = motion()
    window.space.shading.color_type = "MATERIAL"
    primitive().color = GREEN
    window.checkpoint()
    for press, color, name in ((window.undo, RED, "R"), (window.redo, GREEN, "G")):
        press()
        assert hue(window.colors_at((0.5, 0.5, 1))[0]) == name
        close(current().active_material.diffuse_color, color)
        close(motion(), before)


class Storm:
    """Random edits, each of which takes one undo step or none."""

    def __init__(self, window, seed):
        self.window, self.random = window, random.Random(seed)

    def point(self):
        return [self.random.uniform(0.5, 2) for _ in range(3)]

    def primitive(self):
        node = self.window.active
        if not api.is_mesh_node(node):
            return self.random.choice(node.scene_node.primitives[:])
        return None

    def key_primitive(self):
        if found := self.primitive():
            name = self.random.choice(("location", "rotation", "scale"))
            key(found, name, {1: self.point(), 11: self.point()})
            go_to(6)
            yield self.window.checkpoint()

    def move_key(self):
        node = self.window.active
        if node.animation_data and node.animation_data.action:
            for curve in curves(node, "scene_node.primitives")[-1:]:
                curve.keyframe_points[-1].co.y += 0.5
                curve.update()
                go_to(6)
                yield self.window.checkpoint()

    def color(self):
        if found := self.primitive():
            found.color = (*np.divide(self.point(), 2), 1)
            yield self.window.checkpoint()

    def pivot(self):
        side = [self.random.randint(-1, 1) for _ in range(3)]
        yield self.window.run(bpy.ops.scene_node.snap_pivot, side=side)

    def turn(self):
        self.window.press("R", "X")
        self.window.type("30")
        yield self.window.press("RET")

    def tab_in_and_out(self):
        yield self.window.press("TAB")
        if self.random.random() < 0.4:
            yield self.window.run(bpy.ops.mesh.primitive_plane_add)
        yield self.window.press("TAB")

    def use_primitives(self):
        if api.is_mesh_node(self.window.active):
            yield self.window.run(bpy.ops.scene_node.use_primitives)

    def duplicate(self):
        if len(bpy.data.objects) < 5:
            self.window.press("D", **{self.random.choice(("shift", "alt")): True})
            self.window.type("3")
            yield self.window.press("RET")

    def delete(self):
        if len(bpy.data.objects) > 1:
            yield self.window.press("DEL")
            yield from self.choose()

    def choose(self):
        name = self.random.choice(bpy.data.objects.keys())
        yield self.window.run(bpy.ops.scene_node.select, name=name)

    def edit(self):
        """Yields after each undo step."""
        if self.window.active is None:
            return "choose", self.choose()
        if self.window.active.mode == "EDIT":
            return "tab_out", (self.window.press("TAB") for _ in range(1))
        names = ("key_primitive", "move_key", "color", "pivot", "turn", "tab_in_and_out")
        name = self.random.choice((*names, "use_primitives", "duplicate", "delete", "choose"))
        return name, getattr(self, name)()


def scene_now():
    """A mesh in Edit Mode has no vertices to read."""
    objects = bpy.context.scene.objects
    return {obj.name: vertices(obj) if obj.mode == "OBJECT" else [] for obj in objects}


def test_an_undo_storm(window):
    """SEED and STEPS choose another storm."""
    seed, preferences = int(os.environ.get("SEED", 0)), bpy.context.preferences.edit
    storm = Storm(window, seed)
    node = shape_node(primitive={"color": RED})
    api.add_primitive(node, "CONE", location=(3, 0, 0), segments=6)
    select(node)
    go_to(6)
    window.checkpoint()
    history, place, log = [scene_now()], 0, []
    while len(log) < int(os.environ.get("STEPS", 200)):
        if storm.random.random() < 0.65:
            name, steps = storm.edit()
            for _ in steps:
                history = [*history[: place + 1], scene_now()][-MOST_UNDONE:]
                place = len(history) - 1
                log.append(name)
                assert preferences.use_global_undo, log
            continue
        goal = min(max(place + storm.random.choice((-4, -2, -1, -1, 1, 3)), 0), len(history) - 1)
        while place != goal:
            press, place = (window.undo, place - 1) if goal < place else (window.redo, place + 1)
            press()
            log.append(press.__name__)
            now, story = scene_now(), f"seed {seed}: {' '.join(log)}"
            assert preferences.use_global_undo, story
            assert now.keys() == history[place].keys(), story
            for name, points in now.items():
                np.testing.assert_allclose(points, history[place][name], atol=1e-4, err_msg=story)
    assert {"undo", "redo", "key_primitive", "tab_in_and_out"} <= set(log)
