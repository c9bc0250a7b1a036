"""Builds the extension zip and installs it in a private Blender profile."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import display
from blenders import CACHE, CHECKOUT, Blender, SetupError

BUILD = CHECKOUT / "build"
ZIP = BUILD / "scene_node.zip"
TEST_REQUIREMENTS = CHECKOUT / "tests" / "requirements.txt"


class Profile:
    """A Blender with empty preferences of its own, so that the user's stay as they are."""

    def __init__(self, blender: Blender) -> None:
        self.blender = blender
        self.folder = BUILD / "profile-{}.{}".format(*blender.version())
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True)
        self.environment = {**os.environ, "BLENDER_USER_RESOURCES": str(self.folder)}

    def run(self, *arguments: str | Path, **variables: str) -> int:
        command = [*self.blender.command, "--python-exit-code", "1", *arguments]
        return subprocess.run(command, env=self.environment | variables, cwd=CHECKOUT).returncode

    def run_in_window(self, *arguments: str | Path) -> int:
        """Runs with simulated input, in a window of a known size."""
        geometry = ("--window-geometry", "0", "0", str(display.WIDTH), str(display.HEIGHT))
        with display.screen(self.blender) as variables:
            return self.run("--enable-event-simulate", *geometry, *arguments, **variables)

    def output(self, *arguments: str | Path) -> str:
        command = [*self.blender.command, *arguments]
        result = subprocess.run(
            command, env=self.environment, cwd=CHECKOUT, capture_output=True, text=True
        )
        if result.returncode:
            raise SetupError(f"Blender failed on {arguments}:\n{result.stdout}{result.stderr}")
        return result.stdout

    def build(self) -> Path:
        self.output("-c", "extension", "build", "--output-filepath", ZIP)
        self.output("-c", "extension", "validate", ZIP)
        return ZIP

    def install(self) -> None:
        self.output("-c", "extension", "install-file", "-r", "user_default", "-e", self.build())
        self.output(
            "--background",
            "--python-expr",
            "import bpy; bpy.context.preferences.view.show_splash = False;"
            "bpy.ops.wm.save_userpref()",
        )

    def test_packages(self) -> Path:
        """A folder with pytest and the rest, built for this Blender's Python."""
        report = self.output(
            "--background",
            "--python-expr",
            "import sys; print('Python %d.%d' % sys.version_info[:2])",
        )
        python = re.findall(r"^Python (\S+)$", report, re.MULTILINE)[0]
        digest = hashlib.sha256(TEST_REQUIREMENTS.read_bytes()).hexdigest()[:8]
        folder = CACHE / f"test-packages-{python}-{digest}"
        if not folder.exists():
            partial = folder.with_name(f"{folder.name}.partial")
            shutil.rmtree(partial, ignore_errors=True)
            pip = [sys.executable, "-m", "pip", "install", "--quiet", "--only-binary=:all:"]
            pip += [
                "--python-version",
                python,
                "--target",
                str(partial),
                "-r",
                str(TEST_REQUIREMENTS),
            ]
            if subprocess.run(pip).returncode:
                raise SetupError(f"pip could not install {TEST_REQUIREMENTS}.")
            partial.rename(folder)
        return folder
