"""A screen for Blender's window: the user's own, or Xvfb."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from blenders import Blender, SetupError, apt_install

WIDTH, HEIGHT = 1280, 800


def available() -> bool:
    if sys.platform in ("win32", "darwin"):
        return True
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


@contextmanager
def screen(blender: Blender) -> Iterator[dict[str, str]]:
    """Yields the environment variables that put a window on a screen."""
    if available():
        yield {}
        return
    if not blender.sandbox and not shutil.which("Xvfb"):
        if not shutil.which("apt-get"):
            raise SetupError("There is no display. Install Xvfb to run the window tests.")
        apt_install("xvfb")
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        command = [
            *blender.sandbox,
            "Xvfb",
            "-displayfd",
            "1",
            "-fbdir",
            folder,
            "-nolisten",
            "tcp",
        ]
        command += ["-nocursor", "-screen", "0", f"{WIDTH}x{HEIGHT}x24"]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, encoding="utf-8"
        ) as server:
            try:
                number = server.stdout.readline().strip() if server.stdout else ""
                if not number:
                    raise SetupError("Xvfb did not start.")
                # Blender's own screenshots are black under Xvfb, so tests read this file.
                yield {"DISPLAY": f":{number}", "XVFB_SCREEN": f"{folder}/Xvfb_screen0"}
            finally:
                server.terminate()
