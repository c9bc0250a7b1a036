"""World matrices for a forest of any depth, parents first and with no recursion."""

from collections.abc import Iterator
from itertools import pairwise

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
        self.depths = (parents != ROOT).astype(np.intp)
        for rows, ancestors in _doublings(parents):
            self.depths[rows] += self.depths[ancestors]
        # Sorted by depth, the nodes of each step are one run.
        self._order = np.argsort(self.depths, kind="stable")
        self._places = np.argsort(self._order)
        self._is_sorted = bool((np.diff(self.depths) >= 0).all())
        parents = np.where(parents == ROOT, ROOT, self._places[parents])[self._order]
        ends = np.cumsum(np.bincount(self.depths)).tolist()
        if len(ends) <= _MOST_LEVELS:
            self._steps = [(slice(*run), parents[slice(*run)]) for run in pairwise(ends)]
        else:
            self._steps = [(slice(rows[0], None), above) for rows, above in _doublings(parents)]

    def world(self, local: Array) -> Array:
        """For affine matrices. Each of their entries is worked on as one row across the nodes."""
        world = local.transpose(1, 2, 0).copy()
        top = world[:3] if self._is_sorted else _gathered(world[:3], self._order)
        for run, ancestors in self._steps:
            above = _gathered(top, ancestors)
            product = np.einsum("ijn,jkn->ikn", above[:, :3], top[..., run])
            product[:, 3] += above[:, 3]
            top[..., run] = product
        if not self._is_sorted:
            world[:3] = _gathered(top, self._places)
        return world.transpose(2, 0, 1)


def _gathered(entries: Array, nodes: Array) -> Array:
    return entries.take(nodes, axis=2, mode="wrap")  # The mode only saves checking the indices.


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
