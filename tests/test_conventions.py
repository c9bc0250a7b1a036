"""The core's rotations and matrices mean what Blender's do."""

from hypothesis import example, given
from mathutils import Euler, Matrix, Quaternion
from strategies import angles, directions, euler_orders, scales, vectors
from support import close

from bl_ext.user_default.scene_node.addon.core import matrices, rotations


@given(vectors, angles, scales)
def test_trs_matches_mathutils(location, turn, scale):
    ours = matrices.compose(location, rotations.euler(turn), scale)
    close(ours, Matrix.LocRotScale(location, Euler(turn), scale))


@given(angles, euler_orders)
def test_euler_matches_mathutils(values, order):
    close(rotations.euler(values, order), Euler(values, order).to_matrix())


@given(vectors, angles)
@example((0, 0, 0), (0, 0, 0))
def test_quaternion_matches_mathutils(xyz, others):
    wxyz = (others[0], *xyz)
    close(rotations.quaternion(wxyz), Quaternion(wxyz).normalized().to_matrix())


@given(directions, angles)
def test_axis_angle_matches_mathutils(axis, values):
    close(rotations.axis_angle(axis, values[0]), Matrix.Rotation(values[0], 3, axis))
