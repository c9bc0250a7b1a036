"""The tutorial, the inspector, and every panel and menu, in the real window."""

import bpy
import fixtures_v1
import numpy as np
import pytest
from support import centre, close, plain_cube, plain_object, select, shape_node
from tutorial import follow

from bl_ext.user_default.scene_node import api
from bl_ext.user_default.scene_node.addon import registration
from bl_ext.user_default.scene_node.addon.ui.panels.menus import EXAMPLES
from bl_ext.user_default.scene_node.addon.ui.panels.sidebar import SidebarPanel


def test_the_tutorial(window):
    assert list(follow(window)) == ["tutorial_door", "tutorial_texture"]


def test_every_panel_and_menu_draws(window):
    with window.context():
        fixtures_v1.build()
    node = bpy.data.objects["Everything"]
    api.attach_to_point(node, 0, (1, 1, 1))
    node.scene_node.active_index = 0
    select(node)
    classes = [c for c in registration._CLASSES if issubclass(c, bpy.types.Panel | bpy.types.Menu)]
    assert [cls for cls in classes if not draws(window, cls)] == []


def draws(window, cls):
    """In a popover, since most panels start closed. Returns whether `draw` ran to its end."""
    finished = []

    def draw(popover, context):
        assert not hasattr(cls, "poll") or cls.poll(context)
        members = {"layout": popover.layout, "split_layout": SidebarPanel.split_layout}
        cls.draw(type("Holder", (), members)(), context)
        finished.append(cls)

    with window.context():
        bpy.context.window_manager.popover(draw, ui_units_x=14)
    window.wait()
    window.press("ESC")
    return bool(finished)


@pytest.mark.parametrize("kind", ["adopted", "edited"])
def test_the_sidebar_of_a_mesh_node(window, kind):
    with window.context():
        node = api.adopt(plain_cube())[0] if kind == "adopted" else shape_node()
    select(node)
    window.show_sidebar()
    window.press("TAB", "A")
    window.run(bpy.ops.mesh.subdivide)
    for mode in ("EDIT", "OBJECT"):
        assert (node.mode, api.is_mesh_node(node)) == (mode, True)
        with window.context():
            panels = [cls for cls in registration._CLASSES if issubclass(cls, SidebarPanel)]
            shown = [cls for cls in panels if not hasattr(cls, "poll") or cls.poll(bpy.context)]
        labels = {cls.bl_label for cls in shown if draws(window, cls)}
        assert len(labels) == len(shown)
        assert labels & {"Primitives", "Surface", "Transform", "Shape"} == {"Primitives", "Surface"}
        window.press("TAB")


def test_attach_to_point_by_clicking(window):
    node, rider = shape_node(scale=(2, 2, 2)), plain_object("Rider", location=(9, 9, 9))
    select(rider)
    window.run(bpy.ops.scene_node.attach_to_point, "INVOKE_DEFAULT")
    window.click(np.subtract(window.pixel_of((2, 2, 2)), 3))
    node.scene_node.primitives[0].scale.x = 2
    window.wait()
    close(rider.matrix_world.translation, (4, 2, 2))
    close(centre(node), 0)


@pytest.mark.parametrize("switch", ["show_step", "show_undone", "show_local"])
def test_each_ghost_is_drawn(window, switch):
    select(
        shape_node(
            parent=api.add_node(origin=(0, 9, 0)) if switch == "show_local" else None,
            origin=(0, 0, 0) if switch == "show_local" else (4, 0, 0),
        )
    )
    x, y = window.pixel_of((-1, 0.5, 0))
    before = window.screenshot()
    setattr(bpy.context.scene.scene_node, switch, True)
    assert np.abs(window.screenshot() - before)[y - 3 : y + 3, x - 3 : x + 3].max() > 0.2


def test_opening_an_example_asks_about_unsaved_work_first(window):
    window.run(bpy.ops.scene_node.add_node)
    window.run(
        bpy.ops.wm.read_homefile, "INVOKE_DEFAULT", filepath=str(EXAMPLES / "robot_arm.blend")
    )
    assert bpy.data.objects.keys() == ["Cube"]
    window.press("D")  # Don't Save.
    window.wait()
    assert ("Gripper" in bpy.data.objects, bpy.data.filepath) == (True, "")
