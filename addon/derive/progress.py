"""The mouse pointer counts, once some work has taken long enough to notice."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

import bpy

_PATIENCE = 0.5  # Seconds.


@contextmanager
def shown(total: int) -> Iterator[Callable[[], None]]:
    """Yields a function to call at each of about `total` steps."""
    manager, start = bpy.context.window_manager, monotonic()
    done, is_shown = 0, False

    def step() -> None:
        nonlocal done, is_shown
        done += 1
        if not is_shown and (is_shown := monotonic() - start > _PATIENCE):
            manager.progress_begin(0, total)
        if is_shown:
            manager.progress_update(min(done, total))

    try:
        yield step
    finally:
        if is_shown:
            manager.progress_end()
