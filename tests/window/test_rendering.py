"""Renders that run on their own thread, while the window is in use."""

from contextlib import contextmanager, suppress
from threading import Event

import addon_utils
import bpy
import numpy as np
import pytest
from driver import are_writes_banned, lift_write_ban
from support import (
    RED,
    at,
    centre,
    close,
    curves,
    drive,
    key,
    load_pixels,
    plain_cube,
    select,
    shape_node,
    top_camera,
    vertices,
)

from bl_ext.user_default.scene_node import api
from bl_ext.user_default.scene_node.addon.sync.state import state

MODULE = "bl_ext.user_default.scene_node"


def prepare(engine, frames, path):
    top_camera(size=16)
    scene = bpy.context.scene
    scene.render.engine, scene.frame_end, scene.render.filepath = engine, frames, str(path)
    scene.display.render_aa, scene.render.film_transparent = "OFF", True
    scene.cycles.samples, scene.cycles.use_denoising = 1, False
    bpy.context.preferences.view.render_display_type = "NONE"


def finish(window):
    """Where the render has left writes banned, it does as the sidebar says."""
    window.wait_for_render()
    if are_writes_banned():
        with window.shortcut("scene_node.refresh"):
            window.press("F9")
        lift_write_ban()


@pytest.fixture(autouse=True)
def _no_ban_for_the_next_test(window):
    yield
    window.wait_for_render()
    lift_write_ban()


@pytest.fixture
def stretch_key(window):
    """It adds one to the height of the active node's first primitive."""
    with window.shortcut("wm.context_set_float") as properties:
        properties.data_path = "object.scene_node.primitives[0].scale[2]"
        properties.value, properties.relative = 1, True
        yield "F9"


def test_two_hundred_frames_render_while_the_viewport_is_used(window, tmp_path, stretch_key):
    node = shape_node(primitive={"color": RED})
    key(node, "rotation_euler", {1: (0, 0, 0), 200: (0, 0, 6)})
    api.key_pivot(node, (1, 0, 0), frame=50)
    prepare("SCENE_NODE", 200, tmp_path / "###")
    select(node)
    window.press("F12", ctrl=True)
    turns = 0
    while bpy.app.is_job_running("RENDER"):
        turns += 1
        window.look((turns / 50, 0, 0))
        window.press(stretch_key)
    finish(window)
    assert (len(list(tmp_path.iterdir())), turns > 1) == (200, True)
    close(np.ptp(vertices(node)[:, 2]), 2 * (1 + turns))
    close(centre(node)[2], 0)


def test_drivers_reach_an_interactive_cycles_render(window, tmp_path):
    node = shape_node(rotation=(0, 0, np.pi))
    drive(node.scene_node, "pivot", 0, "frame - 2")
    drive(node.scene_node.primitives[0], "location", 1, "2 * frame - 4")
    prepare("CYCLES", 3, tmp_path / "#")
    window.press("F12", ctrl=True)
    finish(window)
    places = [(-2, 2), (0, 0), (2, -2)]
    frames = [load_pixels(tmp_path / f"{frame}.png") for frame in (1, 2, 3)]
    close([[at(frame, *place)[3] for place in places] for frame in frames], np.eye(3))


def test_a_render_while_a_mesh_that_two_nodes_show_is_in_edit_mode(window, tmp_path):
    with window.context():
        edited = plain_cube(location=(-2, 0, 0))
        api.adopt([edited])
    shape_node("MESH", primitive={"mesh": edited.data}, origin=(2, 0, 0))
    select(edited)
    window.press("TAB")
    assert edited.data.is_editmode
    prepare("SCENE_NODE", 1, tmp_path / "#")
    window.press("F12", ctrl=True)
    finish(window)
    frame = load_pixels(tmp_path / "1.png")
    close([at(frame, x, 0)[3] for x in (-2, 0, 2)], (1, 0, 1))


@contextmanager
def rendering(window, path):
    may_end = Event()
    prepare("SCENE_NODE", 1, path)
    bpy.app.handlers.render_post.append(lambda *_: may_end.wait(30))
    window.press("F12")
    try:
        yield
    finally:
        may_end.set()
    finish(window)


def test_commands_are_refused_during_a_render(window, tmp_path):
    node = shape_node()
    select(node)
    with rendering(window, tmp_path):
        for command in (lambda: api.make_real(node), api.add_node):
            with pytest.raises(api.SceneNodeError, match="A render is running"):
                command()
        window.press("TAB")
    window.press("TAB")
    assert (node.mode, api.is_mesh_node(node)) == ("OBJECT", False)
    assert bpy.data.objects.keys() == ["Camera", "Node"]
    close(vertices(api.make_real(node)[1]).max(), 1)


@pytest.mark.parametrize("back_to_it", ["open", "undo"])
def test_an_edit_during_a_render_is_caught_up_with_later(window, tmp_path, back_to_it):
    node, path = shape_node(), str(tmp_path / "scene.blend")
    empty = api.add_node("Empty", empty=True)
    with rendering(window, tmp_path):
        node.scene_node.primitives[0].scale.z = 3
        empty.scene_node.origin.x = 2
        window.checkpoint()
        bpy.ops.wm.save_as_mainfile(filepath=path)
    if back_to_it == "open":
        bpy.ops.wm.open_mainfile(filepath=path)
    else:
        window.checkpoint()
        window.undo()
    window.wait()
    close(vertices(bpy.data.objects["Node"]).max(), 3)
    close(bpy.data.objects["Empty"].matrix_world.translation, (2, 0, 0))


@pytest.mark.parametrize("engine", ["SCENE_NODE", "CYCLES"])
def test_disabling_the_add_on_waits_for_a_render(window, tmp_path, engine):
    key(shape_node().scene_node.primitives[0], "scale", {1: (1, 1, 1), 60: (2, 1, 1)})
    prepare(engine, 60, tmp_path / "#")
    with window.context():
        bpy.ops.render.render("INVOKE_DEFAULT", animation=True)
    try:
        for switch in (addon_utils.disable, addon_utils.enable, addon_utils.disable):
            switch(MODULE)
        window.wait_for_render()
        lift_write_ban()
        assert not hasattr(bpy.types.Object, "scene_node")
    finally:
        addon_utils.enable(MODULE)
    assert len(list(tmp_path.iterdir())) == 60


@pytest.fixture
def start_under_a_slow_poll():
    """Starts a render whose engine is called while the interface may not write."""
    is_polling, is_crossed, is_rendered = Event(), Event(), Event()

    class TEST_OT_slow(bpy.types.Operator):
        bl_idname, bl_label = "test.slow", "Slow"

        @classmethod
        def poll(cls, context):
            is_polling.set()
            while not (is_crossed.is_set() or is_rendered.wait(0.0001)):
                with suppress(AttributeError):
                    context.scene.tag = False  # Allowed once the engine has been called.
                    is_crossed.set()
            return False

    def start(window):
        bpy.app.handlers.render_pre.append(lambda *_: is_polling.wait(30))
        bpy.app.handlers.render_complete.append(lambda *_: is_rendered.set())
        with window.context():
            bpy.ops.render.render("INVOKE_DEFAULT")
        bpy.ops.test.slow.poll()
        assert is_crossed.is_set() or bpy.app.version >= (5, 0)  # 5.2 has a flag for each thread.

    bpy.utils.register_class(TEST_OT_slow)
    yield start
    bpy.utils.unregister_class(TEST_OT_slow)


@pytest.mark.parametrize("engine", ["SCENE_NODE", "CYCLES"])
def test_nothing_is_lost_where_a_render_leaves_writes_banned(
    window, tmp_path, start_under_a_slow_poll, engine
):
    node = shape_node()
    key(node.scene_node.primitives[0], "scale", {1: (1, 1, 1), 2: (2, 1, 1)})
    select(node)
    prepare(engine, 1, tmp_path)
    window.show_sidebar()
    start_under_a_slow_poll(window)
    window.wait_for_render()
    is_banned = are_writes_banned()
    assert is_banned or bpy.app.version[:2] != (4, 3)
    with window.shortcut("wm.context_set_float") as properties:
        curve = "layers[0].strips[0].channelbags[0]." * (bpy.app.version >= (4, 4)) + "fcurves[0]"
        properties.data_path = f"object.animation_data.action.{curve}.keyframe_points[0].co[1]"
        properties.value = 5
        window.press("F9")
    window.wait()
    assert (curves(node)[0].keyframe_points[0].co.y, state.is_refused) == (5, is_banned)
    close(vertices(node).max(), 1 if is_banned else 5)
    finish(window)
    close(vertices(node).max(), 5)


def test_an_undo_that_stops_a_render_is_caught_up_with(window, tmp_path, start_under_a_slow_poll):
    node = shape_node()
    key(node.scene_node.primitives[0], "scale", {1: (1, 1, 1), 2: (2, 1, 1)})
    prepare("SCENE_NODE", 1, tmp_path)
    window.checkpoint()
    curves(node)[0].keyframe_points[0].co.y = 5
    window.checkpoint()
    start_under_a_slow_poll(window)
    window.undo()
    finish(window)
    close(vertices(bpy.data.objects["Node"]).max(), 1)
