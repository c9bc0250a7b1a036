"""Finds the formula of a function by trying it, so that a driver can repeat it.

Every transform here is linear in each of its inputs, or in the cosine and sine of an angle.
"""

from collections.abc import Callable, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from .arrays import Array


class Term(NamedTuple):
    coefficient: float
    factors: tuple[tuple[str, int], ...]  # A function ("", "cos" or "sin") and its input.


class _Basis(NamedTuple):
    functions: tuple[str | None, ...]
    trials: tuple[float, ...]
    solver: Array  # From the results of the trials to the coefficients of the functions.


_LINE = _Basis((None, ""), (0, 1), np.linalg.inv([[1, 0], [1, 1]]))
_WAVE = _Basis(
    (None, "cos", "sin"), (0, np.pi / 2, np.pi), np.linalg.inv([[1, 1, 0], [1, 0, 1], [1, -1, 0]])
)


def expand(evaluate: Callable[[Array], Array], is_angle: Sequence[bool]) -> list[list[Term]]:
    """The terms of each output. `evaluate` turns rows of inputs into rows of outputs."""
    bases = [_WAVE if each else _LINE for each in is_angle]
    results = evaluate(np.array(list(product(*(basis.trials for basis in bases))), np.float64))
    table = results.reshape(*(len(basis.trials) for basis in bases), -1)
    for axis, basis in enumerate(bases):
        table = np.moveaxis(np.tensordot(basis.solver, table, (1, axis)), 0, axis)
    found: list[list[Term]] = [[] for _ in range(table.shape[-1])]
    for *choices, output in np.argwhere(np.abs(table) > 1e-9 * np.abs(table).max()).tolist():
        functions = (basis.functions[choice] for basis, choice in zip(bases, choices, strict=True))
        factors = tuple((name, i) for i, name in enumerate(functions) if name is not None)
        found[output].append(Term(float(table[(*choices, output)]), factors))
    return found
