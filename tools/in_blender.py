"""Runs pytest inside Blender: `blender --python in_blender.py -- PACKAGES [pytest arguments]`.

In the background it runs the tests outside tests/window. In a window it runs those inside, in a
greenlet that hands control back to Blender's event loop whenever a test waits.
"""

import os
import sys
from pathlib import Path

import bpy


def finish(status: int) -> None:
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)  # Blender offers no other way to quit a window with a status.


def main() -> None:
    packages, *arguments = sys.argv[sys.argv.index("--") + 1 :]
    sys.path.insert(0, packages)
    os.chdir(Path(__file__).parents[1] / "tests")
    arguments = [argument.removeprefix("tests/") for argument in arguments]
    import greenlet
    import pytest

    if bpy.app.background:
        finish(pytest.main(arguments))

    tests = greenlet.greenlet(lambda: finish(pytest.main(arguments)))

    def resume() -> float:
        tests.switch()
        return 0.001

    bpy.app.timers.register(resume, first_interval=0.5, persistent=True)


main()
