"""Blender's own undo is enough, even for what is derived after its step has been taken."""

from functools import partial

import bpy
import pytest
from support import (
    BLUE,
    RED,
    as_command,
    centre,
    close,
    curves,
    drive,
    evaluated,
    go_to,
    key,
    plain_object,
    shape_node,
    vertices,
)

from bl_ext.user_default.scene_node import api

HEIGHTS = {1: (1, 1, 1), 5: (1, 1, 3)}


def node():
    return bpy.data.objects["Node"]


def top():
    return vertices(node())[:, 2].max()


def key_height():
    key(node().scene_node.primitives[0], "scale", HEIGHTS)


def after_each(steps, measure):
    return [(getattr(bpy.ops.ed, step)(), measure())[1] for step in steps.split()]


@pytest.mark.tour
def test_undoing_edits_of_a_primitives_keys():
    def stretch(height):
        curves(node())[2].keyframe_points[1].co.y = height

    shape_node()
    key_height()
    go_to(5)
    blocks = node().data, node().data.shape_keys
    bpy.ops.ed.undo_push()
    for height in (7, 8):
        as_command(partial(stretch, height))
        close(top(), height)
    assert (node().data, node().data.shape_keys) == blocks
    close(after_each("undo undo redo undo", top), (7, 3, 7, 3))


@pytest.mark.parametrize(("field", "keys"), [("scale", HEIGHTS), ("color", {1: RED, 5: BLUE})])
def test_undoing_a_first_key_leaves_no_data_block_behind(field, keys):
    def blocks():
        vertices(node())
        return len(bpy.data.shape_keys), len(bpy.data.actions), len(bpy.data.materials)

    shape_node()
    before = blocks()
    bpy.ops.ed.undo_push()
    as_command(lambda: plain_object("Bystander"))
    as_command(lambda: key(node().scene_node.primitives[0], field, keys))
    after = blocks()
    assert after != before
    assert after_each("undo redo undo undo", blocks) == [before, after, before, before]


def test_an_undo_keeps_the_blocks_that_did_not_change():
    """Blender's slow undo, with Global Undo off, would read the whole file again."""
    bystander = plain_object("Bystander")
    shape_node()
    go_to(5)
    bpy.ops.ed.undo_push()
    as_command(key_height)
    close([top(), *after_each("undo redo", top)], (3, 1, 3))
    assert bystander.name == "Bystander"


def test_undo_history_jumps_past_derived_blocks():
    shape_node()
    go_to(5)
    bpy.ops.ed.undo_push()
    for step in (
        lambda: setattr(node().location, "x", 1),
        key_height,
        lambda: api.set_pivot(node(), (1, 1, 1)),
    ):
        as_command(step)
        top()
    bpy.ops.ed.undo_history(item=1)
    close((centre(node()), (0, 0, top())), ((1, 0, 0), (0, 0, 1)))
    bpy.ops.ed.undo_history(item=3)
    close((centre(node()), (0, 0, top())), ((1, 0, 0), (0, 0, 3)))


@pytest.mark.parametrize("field", ["scale", "pivot", "color"])
def test_undo_after_derived_blocks_have_come_back_at_other_addresses(field):
    """Undo knows blocks by address, and it takes a few rounds for two of them to swap."""
    owner = shape_node(rotation=(0, 0, 1)).scene_node
    if field == "pivot":
        drive(owner, "pivot", 0, "0.5")
    else:
        key(owner.primitives[0], field, {1: RED, 5: BLUE} if field == "color" else HEIGHTS)

    def edit():
        if field == "pivot":
            node().animation_data.drivers[0].driver.expression = "0.25"
        else:
            curves(node())[2].keyframe_points[1].co.y = 0.5

    def look():
        return [*vertices(node()).ravel(), *evaluated(node().data.materials[0]).diffuse_color]

    go_to(5)
    expected = look()
    for _ in range(40):
        bpy.ops.ed.undo_push()
        as_command(edit)
        assert look() != pytest.approx(expected)
        bpy.ops.ed.undo()
        close(look(), expected, 1e-3)
        as_command(lambda: None)
        bpy.ops.ed.undo()
        close(look(), expected, 1e-3)
        assert not api.is_mesh_node(node())
