"""Timing, and printing rows as they are measured."""

import sys
from collections.abc import Callable
from time import perf_counter

import numpy as np

WANTED = sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else []


def is_wanted(name: str) -> bool:
    return not WANTED or any(word.lower() in name.lower() for word in WANTED)


def milliseconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The median."""
    times = []
    for _ in range(repeats):
        start = perf_counter()
        work()
        times.append(perf_counter() - start)
    return 1000 * float(np.median(times))


def row(name: str, ours: float, unit: str = "ms", **peers: float) -> None:
    """A ratio above 1 means that ours is the faster or the smaller."""
    others = "".join(
        f" | {peer} {value:.1f} ({value / ours:.2f}x)" for peer, value in peers.items()
    )
    print(f"BENCH {name:<42} ours {ours:.2f} {unit}{others}", flush=True)


def require_same_coverage(name: str, ours: np.ndarray, theirs: np.ndarray) -> None:
    """The two are lit differently, so compare where they drew, in blocks of pixels."""

    def blocks(mask: np.ndarray) -> np.ndarray:
        height, width = (size // 16 * 16 for size in mask.shape)
        return mask[:height, :width].reshape(height // 16, 16, -1, 16).mean(axis=(1, 3))

    difference = np.abs(blocks(ours) - blocks(theirs)).sum() / max(blocks(theirs).sum(), 1)
    if difference > 0.2 or not ours.any():
        raise RuntimeError(f"{name}: the two pictures differ by {difference:.0%}")
