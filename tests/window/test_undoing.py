"""Once an undo has read everything again, those that go back one step are quick again."""

import bpy
import pytest
from support import centre, close, curves, is_quick, keyed_node_and_bystander, plain_object, select


@pytest.fixture
def moved_four_times(window):
    keyed_node_and_bystander()
    select(bpy.data.objects["Node"])
    window.checkpoint()
    curves(bpy.data.objects["Node"])[2].keyframe_points[0].co.y = 5
    window.checkpoint()
    assert not is_quick(window.undo)
    for _ in range(4):
        window.run(bpy.ops.transform.translate, value=(1, 0, 0))


def place():
    return centre(bpy.data.objects["Node"])[0]


def test_the_undo_key_is_quick_until_it_reaches_an_earlier_step(window, moved_four_times):
    keys = (window.undo, window.redo, *[window.undo] * 4)
    found = [(is_quick(press), place()) for press in keys]
    close(found, [(True, 3), (True, 4), (True, 3), (True, 2), (True, 1), (False, 0)])


def test_adjusting_the_last_operation_is_quick(window, moved_four_times):
    for distance in range(2, 9):
        bpy.context.window_manager.operators[-1].properties.value.x = distance
        assert is_quick(lambda: window.run(bpy.ops.ed.undo_redo))
        close(place(), 3 + distance)


def test_an_operator_with_a_setting_called_properties_is_counted(window, moved_four_times):
    select(plain_object("Other", location=(1, 0, 0)))
    window.run(bpy.ops.object.transform_apply)
    assert is_quick(window.undo)


def test_undo_history_is_not_taken_for_an_earlier_press_of_z(window, moved_four_times):
    window.press("Z", "ESC")
    with window.context():
        assert not is_quick(lambda: bpy.ops.ed.undo_history(item=2))
