"""World matrices for a forest of any depth, parents first and with no recursion."""

from collections.abc import Iterator

import numpy as np

from .arrays import Array, Values

ROOT = -1
_MOST_LEVELS = 64


class Hierarchy:
    """A plan for one array of parent indices, to be used for any number of poses.

    A shallow forest is multiplied a level at a time. A deep one doubles each node's reach
    at every step, so that a chain of 10,000 takes 14 steps.
    """

    def __init__(self, parents: Values) -> None:
        parents = np.asarray(parents, dtype=np.intp)
        self._steps = list(_doublings(parents))
        self.depths = (parents != ROOT).astype(np.intp)
        for rows, ancestors in self._steps:
            self.depths[rows] += self.depths[ancestors]
        deepest = self.depths.max(initial=0)
        if deepest <= _MOST_LEVELS:
            levels = (np.flatnonzero(self.depths == depth) for depth in range(1, deepest + 1))
            self._steps = [(rows, parents[rows]) for rows in levels]

    def world(self, local: Array) -> Array:
        world = local.copy()
        for rows, ancestors in self._steps:
            world[rows] = world.take(ancestors, axis=0) @ world.take(rows, axis=0)
        return world


def _doublings(parents: Array) -> Iterator[tuple[Array, Array]]:
    reach = parents.copy()
    for _ in range(len(parents).bit_length() + 1):
        rows = np.flatnonzero(reach != ROOT)
        if not rows.size:
            return
        ancestors = reach[rows]
        yield rows, ancestors
        reach[rows] = reach[ancestors]
    raise ValueError("The parents form a cycle")
