"""Tells when others are reading the file, so that nothing may be written to it.

An interactive render reads from its own thread. An exporter holds references, and swaps actions
about for a while, which must not be taken for the user's edits.
"""

import inspect
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

import bpy
from bpy_extras.io_utils import ExportHelper

POLL_SECONDS = 0.1  # Nothing announces on the main thread that one has finished.
_requests = 0


def is_rendering() -> bool:
    """Only a render in the window counts. One from a script runs on the main thread."""
    return bpy.app.is_job_running("RENDER")


def are_at_work() -> bool:
    return is_job_running() or (not _requests and _is_exporting())


def is_job_running() -> bool:
    """USD and Alembic exports are jobs too. They lock the interface, and call our handlers."""
    is_main_thread = threading.get_ident() == threading.main_thread().ident
    return not is_main_thread or is_rendering() or bpy.data.window_managers[0].is_interface_locked


@contextmanager
def requested() -> Iterator[None]:
    """For a command or a property's edit. An exporter that makes one means to export the result."""
    global _requests
    _requests += 1
    try:
        yield
    finally:
        _requests -= 1


def _is_exporting() -> bool:
    frames = (frame for frame, _ in traceback.walk_stack(inspect.currentframe()))
    calls = (frame for frame in frames if frame.f_code.co_name == "execute")
    return any(isinstance(frame.f_locals.get("self"), ExportHelper) for frame in calls)
