"""Saves every example's .blend from its script: `python tools/dev.py examples`."""

import importlib
import sys
from pathlib import Path

import bpy

FOLDER = Path(__file__).parent
sys.path.insert(0, str(FOLDER))
NAMES = ("robot_arm", "tumbling_box", "rolling_wheel")


def build(name: str) -> None:
    """Replaces the open file with a freshly built example."""
    bpy.ops.wm.read_homefile(use_empty=True)
    importlib.import_module(name).build()
    bpy.context.scene.frame_set(bpy.context.scene.frame_current)


if __name__ == "__main__":
    bpy.context.preferences.filepaths.save_version = 0
    for example in NAMES:
        build(example)
        bpy.ops.wm.save_as_mainfile(filepath=str(FOLDER / f"{example}.blend"), compress=True)
