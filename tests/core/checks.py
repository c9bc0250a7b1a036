"""Comparing numbers. The tests in Blender use it too."""

import numpy as np


def close(actual, expected, tolerance=1e-5):
    np.testing.assert_allclose(
        np.array(actual), np.array(expected), rtol=0, atol=tolerance, equal_nan=False
    )
