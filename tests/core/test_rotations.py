from math import pi

import numpy as np
from hypothesis import example, given
from mathutils import Euler, Matrix, Quaternion, Vector
from strategies import angles, directions, euler_orders, vectors
from support import close

from bl_ext.user_default.scene_node.addon.core import rotations
from bl_ext.user_default.scene_node.addon.core.arrays import unit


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


def test_a_zero_axis_does_not_turn():
    close(rotations.axis_angle((0, 0, 0), 1), np.eye(3))


def test_whole_arrays_give_the_same_as_one_at_a_time():
    values = np.random.default_rng(0).normal(size=(2, 5, 4))
    for mode, width in (("ZXY", 3), ("QUATERNION", 4), ("AXIS_ANGLE", 4)):
        together = rotations.from_channels(mode, values[..., :width])
        close(together[1, 3], rotations.from_channels(mode, values[1, 3, :width]), 1e-12)


@given(directions, directions)
@example((1, 2, 3), (-1, -2, -3))
@example((0, 0, 1), (0, 0, 2))
def test_one_pair_turns_by_the_angle_between_them(source, target):
    turn = rotations.between(source, target)
    close(turn @ unit(source), unit(target))
    close((np.trace(turn) - 1) / 2, np.cos(Vector(source).angle(target)), 1e-4)


@given(angles)
def test_two_pairs_recover_the_whole_rotation(values):
    turn = rotations.euler(values)
    forward, up = np.array([1, 2, 0.0]), np.array([0, 1, 3.0])
    close(rotations.between_pairs(forward, up, turn @ forward, turn @ up), turn)


def test_two_parallel_vectors_still_give_a_rotation():
    turn = rotations.between_pairs((1, 0, 0), (2, 0, 0), (0, 1, 0), (0, 1, 0))
    close(turn @ turn.T, np.eye(3))
    close(turn[:, 0], rotations.euler((0, 0, pi / 2))[:, 0])
