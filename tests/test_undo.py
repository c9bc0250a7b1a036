"""Undo, where a node was given a new mesh after its step had been taken."""

from functools import partial

import bpy
import pytest
from support import (
    as_command,
    centre,
    close,
    curves,
    go_to,
    is_quick,
    key,
    keyed_node_and_bystander,
    move_node,
    plain_object,
    shape_node,
    vertices,
)


@pytest.mark.tour
def test_undoing_an_edit_that_gave_a_node_a_new_mesh_afterwards():
    """The node is the same in both steps, so Blender would keep it, and free its mesh."""

    def top():
        return vertices(bpy.data.objects["Node"])[:, 2].max()

    def stretch(height):
        curves(bpy.data.objects["Node"])[2].keyframe_points[1].co.y = height

    key(shape_node().scene_node.primitives[0], "scale", {1: (1, 1, 1), 5: (1, 1, 3)})
    go_to(5)
    bpy.ops.ed.undo_push()
    for _ in range(3):
        as_command(lambda: plain_object("Bystander"))
    for height in (7, 8):
        as_command(partial(stretch, height))
    heights = [top()]
    for step in (bpy.ops.ed.undo, bpy.ops.ed.undo, bpy.ops.ed.redo, bpy.ops.ed.undo):
        step()
        heights.append(top())
    close(heights, (8, 7, 3, 7, 3))
    assert bpy.context.preferences.edit.use_global_undo


def test_an_ordinary_undo_is_blenders_quick_one():
    keyed_node_and_bystander()
    move_node(times=3)
    assert all(is_quick(step) for step in (bpy.ops.ed.undo, bpy.ops.ed.undo, bpy.ops.ed.redo))
    as_command(lambda: setattr(curves(bpy.data.objects["Node"])[2].keyframe_points[1].co, "y", 5))
    assert not is_quick(bpy.ops.ed.undo)
    move_node(times=bpy.context.preferences.edit.undo_steps + 2)
    assert is_quick(bpy.ops.ed.undo)


def test_undo_history_never_jumps_quickly_past_a_slow_undo():
    """A quick undo would follow the addresses that blocks had in those steps."""
    keyed_node_and_bystander()
    move_node(times=3)
    as_command(lambda: setattr(curves(bpy.data.objects["Node"])[2].keyframe_points[1].co, "y", 5))
    assert not is_quick(bpy.ops.ed.undo)
    move_node(times=3)
    assert not is_quick(lambda: bpy.ops.ed.undo_history(item=1))
    close(centre(bpy.data.objects["Node"]), (1, 0, 0))
