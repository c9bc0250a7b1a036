"""Builds the extension zip and installs it in a private Blender profile."""

import hashlib
import os
import re
import shutil
import subprocess
from pathlib import Path

import display
from blenders import CACHE, CHECKOUT, OFFICIAL_PYTHON, Blender, SetupError, pip_install

BUILD = CHECKOUT / "build"
ZIP = BUILD / "scene_node.zip"
TESTS = CHECKOUT / "tests"


class Profile:
    """A Blender with empty preferences of its own, so that the user's stay as they are."""

    def __init__(self, blender: Blender) -> None:
        self.blender = blender
        self.folder = BUILD / "profile-{}.{}".format(*blender.version())
        self.zip = self.folder / ZIP.name  # Its own, so that two Blenders can be tested at once.
        self.python = ""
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
            command,
            env=self.environment,
            cwd=CHECKOUT,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        if result.returncode:
            raise SetupError(f"Blender failed on {arguments}:\n{result.stdout}{result.stderr}")
        return result.stdout

    def build(self) -> Path:
        self.output("-c", "extension", "build", "--output-filepath", self.zip)
        self.output("-c", "extension", "validate", self.zip)
        return self.zip

    def install(self) -> None:
        if self.blender.is_module:  # Its installer needs a Python that it can start.
            shutil.unpack_archive(self.build(), self.folder / "extensions/user_default/scene_node")
            self.python = OFFICIAL_PYTHON
            return
        self.output("-c", "extension", "install-file", "-r", "user_default", "-e", self.build())
        report = self.output(
            "--background",
            "--python-expr",
            "import bpy, sys; bpy.context.preferences.view.show_splash = False;"
            "bpy.ops.wm.save_userpref(); print('Python %d.%d' % sys.version_info[:2])",
        )
        self.python = re.findall(r"^Python (\S+)$", report, re.MULTILINE)[0]

    def test_packages(self) -> Path:
        """A folder with pytest and the rest, built for the Python that `install` found."""
        return packages(TESTS / "requirements.txt", self.python, for_x86=self.blender.is_module)


def packages(requirements: Path, python: str, *, for_x86: bool = False) -> Path:
    digest = hashlib.sha256(requirements.read_bytes()).hexdigest()[:8]
    folder = CACHE / f"packages-{python}-{digest}{'-x86' * for_x86}"
    pip_install(folder, python, "-r", str(requirements), for_x86=for_x86)
    return folder
