"""Makes the manual's pictures with the real product: `python tools/dev.py pictures`.

In the background it renders the examples. In a window it follows the tutorial.
"""

import os
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy
import numpy as np

CHECKOUT = Path(__file__).parents[1]
PICTURES = CHECKOUT / "docs" / "pictures"


def render_examples() -> None:
    for path in sorted((CHECKOUT / "examples").glob("*.blend")):
        bpy.ops.wm.open_mainfile(filepath=str(path))
        render = bpy.context.scene.render
        render.resolution_percentage, render.image_settings.file_format = 35, "JPEG"
        render.filepath, render.use_stamp_filename = str(PICTURES / f"{path.stem}.jpg"), False
        bpy.ops.render.render(write_still=True)


def render_animation() -> None:
    from PIL import Image

    bpy.ops.wm.open_mainfile(filepath=str(CHECKOUT / "examples" / "robot_arm.blend"))
    scene, folder = bpy.context.scene, Path(bpy.app.tempdir)
    scene.frame_step, scene.render.resolution_percentage = 2, 50
    scene.render.dither_intensity, scene.render.filepath = 0, str(folder / "frame")
    bpy.ops.render.render(animation=True)
    first, *rest = (Image.open(path).convert("RGB") for path in sorted(folder.glob("frame*.png")))
    first.save(PICTURES / "robot_arm.webp", save_all=True, append_images=rest, duration=83, loop=0)


def photograph_window() -> None:
    import greenlet
    from driver import Window
    from PIL import Image
    from tutorial import follow

    def save_each(steps: Iterator[str], window: Any) -> None:
        for name in steps:
            pixels = (window.screenshot()[::-1] * 255).astype(np.uint8)
            Image.fromarray(pixels).save(PICTURES / f"{name}.jpg", quality=85)

    def run() -> None:
        try:
            bpy.ops.wm.read_homefile(use_empty=True)
            window = Window()
            save_each(follow(window), window)
        except Exception:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)

    steps = greenlet.greenlet(run)
    bpy.app.timers.register(lambda: steps.switch() or 0.001, first_interval=0.5, persistent=True)


sys.path[:0] = [sys.argv[-1], str(CHECKOUT / "tests"), str(CHECKOUT / "tests" / "window")]
PICTURES.mkdir(exist_ok=True)
if bpy.app.background:
    render_examples()
    render_animation()
else:
    photograph_window()
