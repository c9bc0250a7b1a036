"""Runs inside Blender: `python tools/dev.py bench [names of rows]`."""

import os
import sys
import traceback
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).parent))
import in_background
import in_window


def main() -> None:
    if bpy.app.background:
        in_background.run()
        return
    steps = in_window.run()

    def resume() -> float:
        try:
            next(steps)
        except StopIteration:
            os._exit(0)
        except Exception:
            traceback.print_exc()
            os._exit(1)
        return 0.001

    bpy.app.timers.register(resume, first_interval=0.5, persistent=True)


main()
