"""Tells when nothing may be written to the file."""

import threading

import bpy

POLL_SECONDS = 0.1  # Nothing announces on the main thread that a job has finished.


def is_main_thread() -> bool:
    return threading.get_ident() == threading.main_thread().ident


def is_running() -> bool:
    """A render in the window, or a USD or Alembic export. Each calls handlers on its thread."""
    is_locked = bpy.data.window_managers[0].is_interface_locked
    return is_locked or bpy.app.is_job_running("RENDER") or not is_main_thread()


def are_writes_refused() -> bool:
    """A render in the window can leave Blender 4.3 and 5.0 refusing all but operators, for good."""
    scene = bpy.data.scenes[0]
    try:
        scene.tag = scene.tag  # It is not saved, and Blender does not react to it.
    except AttributeError:
        return True
    return False
