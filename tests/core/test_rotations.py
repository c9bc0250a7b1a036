from math import pi

import numpy as np
from checks import close
from hypothesis import example, given
from strategies import angles, directions

from addon.core import rotations
from addon.core.arrays import unit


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
    close((np.trace(turn) - 1) / 2, unit(source) @ unit(target), 1e-4)


@given(angles)
def test_two_pairs_recover_the_whole_rotation(values):
    turn = rotations.euler(values)
    forward, up = np.array([1, 2, 0.0]), np.array([0, 1, 3.0])
    close(rotations.between_pairs(forward, up, turn @ forward, turn @ up), turn)


def test_two_parallel_vectors_still_give_a_rotation():
    turn = rotations.between_pairs((1, 0, 0), (2, 0, 0), (0, 1, 0), (0, 1, 0))
    close(turn @ turn.T, np.eye(3))
    close(turn[:, 0], rotations.euler((0, 0, pi / 2))[:, 0])
