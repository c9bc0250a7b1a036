"""Tells which of Blender's Python tools is stepping through the frames, from the call stack.

No version from 4.2 to 5.2 announces that an exporter or Bake Action is running.
"""

import inspect
import traceback
from typing import NamedTuple

from bpy.types import Object
from bpy_extras.io_utils import ExportHelper


class Bake(NamedTuple):
    objects: list[Object]
    is_visual: bool
    clears_parents: bool


def is_exporting() -> bool:
    frames = (frame for frame, _ in traceback.walk_stack(inspect.currentframe()))
    calls = (frame for frame in frames if frame.f_code.co_name == "execute")
    return any(isinstance(frame.f_locals.get("self"), ExportHelper) for frame in calls)


def running_bake() -> Bake | None:
    for frame, _ in traceback.walk_stack(inspect.currentframe()):
        if frame.f_code.co_name == "bake_action_objects_iter":
            options, pairs = frame.f_locals["bake_options"], frame.f_locals["object_action_pairs"]
            objects = [obj for obj, _action in pairs if options.do_object]
            return Bake(objects, options.do_visual_keying, options.do_parents_clear)
    return None
