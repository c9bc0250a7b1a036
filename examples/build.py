"""Saves every example's .blend from its script: `python tools/dev.py examples`."""

import sys
from pathlib import Path

import bpy

FOLDER = Path(__file__).parent
sys.path.insert(0, str(FOLDER))
import lessons_hierarchies  # noqa: E402
import lessons_surfaces  # noqa: E402
import lessons_transforms  # noqa: E402
import robot_arm  # noqa: E402
import rolling_wheel  # noqa: E402
import tumbling_box  # noqa: E402

_LESSONS = (*lessons_transforms.LESSONS, *lessons_hierarchies.LESSONS, *lessons_surfaces.LESSONS)
SCRIPTS = {module.__name__: module.build for module in (robot_arm, tumbling_box, rolling_wheel)}
SCRIPTS |= {f"{number:02}_{lesson.__name__}": lesson for number, lesson in enumerate(_LESSONS, 1)}
NAMES = tuple(SCRIPTS)


def build(name: str) -> None:
    """Replaces the open file with a freshly built example."""
    bpy.ops.wm.read_homefile(use_empty=True)
    SCRIPTS[name]()
    bpy.context.scene.frame_set(bpy.context.scene.frame_current)


if __name__ == "__main__":
    bpy.context.preferences.filepaths.save_version = 0
    for example in NAMES:
        build(example)
        bpy.ops.wm.save_as_mainfile(filepath=str(FOLDER / f"{example}.blend"), compress=True)
