"""Solid view shows what it shows without the add-on. Any colour on screen came from our GLSL."""

from contextlib import contextmanager
from itertools import product
from pathlib import Path

import bpy
import numpy as np
import pytest
from colors import crowd, hue_map, hues
from mathutils import Matrix, Vector
from support import (
    BLUE,
    GREEN,
    RED,
    WHITE,
    close,
    degrees,
    select,
    shape_node,
)

from bl_ext.user_default.scene_node import api
from bl_ext.user_default.scene_node.addon.viewport import solid


@pytest.fixture(autouse=True)
def _grey_meshes(window):
    window.space.shading.color_type = "SINGLE"


@contextmanager
def without_our_drawing():
    solid.unregister()
    try:
        yield
    finally:
        solid.register()


@pytest.mark.parametrize("shape", ["CUBE", "SPHERE", "CYLINDER"])
@pytest.mark.parametrize("others", [0, 200])
def test_a_decal_five_centimetres_off_a_node_shows_from_thirty_metres(window, shape, others):
    """Among many primitives, a round one of this size is drawn coarser and a little larger."""
    crowd(others)
    shape_node(shape, primitive={"color": RED, "scale": (0.5,) * 3}, origin=(0, 4, -0.5))
    with window.context():
        bpy.ops.mesh.primitive_plane_add(size=0.5, location=(0, 4, 0.05))
    bpy.context.view_layer.objects.active.color = GREEN
    select()
    window.space.shading.color_type = "OBJECT"
    window.look(distance=30, target=(0, 4, 0), perspective="PERSP")
    window.pause(1.2)
    ours = hue_map(window.around((0, 4, 0), 20))
    with without_our_drawing():
        blenders = hue_map(window.around((0, 4, 0), 20))
    assert min((blenders == "G").sum(), (ours == "R").sum()) > 100
    assert ((ours == "G") == (blenders == "G")).all()


@pytest.mark.parametrize("place", [(0, 0, 0), (900, -700, 9)])
@pytest.mark.parametrize("distance", [4, 120])
@pytest.mark.parametrize("perspective", ["ORTHO", "PERSP"])
def test_no_speckles_on_a_floor_at_a_slant(window, place, distance, perspective):
    """The pivot and the two rotations make our matrices round differently from the real mesh."""
    size = distance / 3
    floor = {"color": RED, "scale": (size, size, 0.1 * size), "rotation": (0.02, 0.03, 0.4)}
    shape_node(primitive=floor, rotation=degrees(3, 4, 25), origin=place, pivot=(0.3, 0.2, 0.1))
    window.space.shading.single_color = (0, 1, 0)
    window.look(degrees(72, 0, 10), distance, place, perspective)
    found = hue_map(window.around(place, 150))
    is_floor = found != ""  # On its silhouette, rounding can give a pixel to either mesh.
    is_inside = is_floor[:-2, 1:-1] & is_floor[2:, 1:-1] & is_floor[1:-1, :-2] & is_floor[1:-1, 2:]
    inside = found[1:-1, 1:-1][is_inside]
    assert ((inside == "R").sum() > 20_000, (inside == "G").sum()) == (True, 0)


def test_a_node_with_a_vertex_shader_shows_once_in_pose_mode(window):
    material = api.add_surface(color=RED)
    code = "vec4 MyVert() { MyPosition.x += 3.0; return MyDefaultVert(); }"
    api.new_shader(material).from_string(code)
    shape_node(primitive={"material": material, "color": WHITE})
    window.space.shading.single_color = (0, 1, 0)
    window.run(bpy.ops.object.armature_add, location=(-3, 0, 0))
    window.run(bpy.ops.object.mode_set, mode="POSE")
    window.screenshot()
    assert window.active.mode == "POSE"
    assert hues(window, (0.5, 0.5, 1), (3.5, 0.5, 1)) == ["", "R"]


@pytest.mark.parametrize("overlay", ["show_axes", "show_undone"])
def test_lesson_5_has_no_stray_lines(window, overlay):
    """Every pixel that an overlay adds is on the brick, a ghost of it, or one of their axes."""
    lesson = Path(api.__file__).parents[1] / "examples" / "05_undoing_a_transform.blend"
    bpy.ops.wm.open_mainfile(filepath=str(lesson), load_ui=False)
    window.look(degrees(65, 0, 20), 16, (2, 0, 1))
    settings = bpy.context.scene.scene_node
    settings.show_axes = settings.show_undone = False
    before = window.screenshot()
    setattr(settings, overlay, True)
    changed = np.argwhere(np.abs(window.screenshot() - before).max(axis=2) > 0.1)[:, ::-1]
    brick = bpy.data.objects["Brick"]
    turn, scale = brick.rotation_euler.to_matrix().to_4x4(), Matrix.Diagonal((*brick.scale, 1))
    axes = [((0, 0, 0), tip) for tip in np.eye(3)]
    corners = list(product((-1, 1), repeat=3))
    edges = [
        (a, b) for a, b in product(corners, corners) if np.subtract(a, b).tolist().count(0) == 2
    ]
    frames, segments = [brick.matrix_world], axes
    if overlay == "show_undone":
        frames, segments = [turn @ scale, scale, Matrix()], axes + edges
    ends = [[window.pixel_of(m @ Vector(p)) for p in s] for m, s in product(frames, segments)]
    expected = np.concatenate([np.linspace(*pair, 150) for pair in ends])
    distances = np.linalg.norm(changed[:, None] - expected[None, :], axis=2)
    assert distances.min(axis=1).max() < 4
    assert np.median(distances.min(axis=0)) < 2


def test_an_adopted_mesh_keeps_blenders_shading_and_outline(window):
    window.run(bpy.ops.mesh.primitive_monkey_add, size=4, rotation=degrees(-70, 0, 20))
    monkey = window.active
    window.space.shading.single_color, window.space.shading.show_cavity = (0, 1, 0), True
    bpy.context.scene.scene_node.show_pivots = False
    plain = window.around((0, 0, 0), 200)
    with window.context():
        api.adopt([monkey])
    assert api.is_mesh_node(monkey)
    is_outline, is_surface = plain[..., 0] > 0.9, hue_map(plain) == "G"
    assert min(is_outline.sum(), is_surface.sum()) > 300
    close(window.around((0, 0, 0), 200), plain, 1 / 255)
    monkey.data.materials.append(api.add_surface(color=BLUE))
    assert hues(window, (0.3, 0.3, 1)) == ["B"]
