"""The formulas that drivers are given."""

import numpy as np
import pytest

from addon.core import matrices, polynomials, rotations

FUNCTIONS = {"": float, "cos": np.cos, "sin": np.sin}


@pytest.mark.parametrize("order", matrices.ORDERS)
def test_the_terms_give_the_matrix_anywhere(order):
    def entries(rows):
        location, angles, scale, pivot = np.hsplit(rows, 4)
        turn = rotations.euler(angles)
        return matrices.compose(location, turn, scale, pivot=pivot, order=order).reshape(-1, 16)

    found = polynomials.expand(entries, [number in (3, 4, 5) for number in range(12)])
    inputs = np.random.default_rng(1).normal(scale=5, size=12)
    values = [
        sum(
            c * np.prod([FUNCTIONS[name](inputs[i]) for name, i in factors]) for c, factors in terms
        )
        for terms in found
    ]
    np.testing.assert_allclose(values, entries(inputs[None])[0], atol=1e-9)
    assert max(map(len, found)) <= 21
