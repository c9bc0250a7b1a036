"""Choosing frames so that straight lines between them follow a function of time."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .arrays import Array

HALVINGS = 6
_SHORTEST_GAP = 0.011  # Blender merges keys that are closer.


class Samples(NamedTuple):
    frames: Array
    values: Array  # (frame, channel)
    jumps: Array  # True where a value holds until the next frame.


def starting_frames(keys: Array, first: float, last: float) -> Array:
    """Every whole frame, every key, and the points halfway between keys that have room for one."""
    whole = np.arange(np.ceil(first), np.floor(last) + 1)
    middles = ((keys[1:] + keys[:-1]) / 2)[np.diff(keys) > 2 * _SHORTEST_GAP]
    frames = np.concatenate([whole, keys, middles, (first, last)])
    return np.unique(frames.astype(np.float32)).astype(np.float64)


def follow(evaluate: Callable[[Array], Array], frames: Array, tolerance: float) -> Samples:
    """Halves each gap until its middle is within `tolerance`, or it proves to be a step."""
    for halving in range(HALVINGS + 1):
        with_middles = np.interp(np.arange(2 * len(frames) - 1) / 2, np.arange(len(frames)), frames)
        both = evaluate(with_middles)
        values, middles = both[::2], both[1::2]
        errors = np.abs(middles - (values[1:] + values[:-1]) / 2).max(axis=1, initial=0)
        is_coarse = errors > tolerance
        can_split = is_coarse & (np.diff(frames) > 2 * _SHORTEST_GAP)
        if halving == HALVINGS or not can_split.any():
            break
        frames = np.sort(np.concatenate([frames, with_middles[1::2][can_split]]))
    changes = np.abs(np.diff(values, axis=0)).max(axis=1, initial=0)
    jumps = np.append(is_coarse & (errors > 0.45 * changes), False)
    is_still = np.concatenate([[False], changes < tolerance * 1e-6, [False]])
    needed = ~(is_still[:-1] & is_still[1:])
    return Samples(frames[needed], values[needed], jumps[needed])
