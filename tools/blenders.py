"""Finds a Blender, or sets one up: Debian's, or an official build from PyPI."""

import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "scene-node"
OLDEST = (4, 2)
SUITES = ("stable", "unstable")
OFFICIAL_VERSIONS = ("4.2", "4.5", "5.0")
OFFICIAL_PYTHON = "3.11"
IS_EMULATED = platform.machine() != "x86_64"  # PyPI has no official build for Linux on Arm.
WHERE_TO_GET_ONE = (
    "Get Blender 4.2 or newer from https://www.blender.org/download/ and install it, "
    "or set BLENDER to its executable."
)
DEBIAN_PACKAGES = (
    "blender,python3-numpy,python3-cattr,python3-requests,"
    "libgl1-mesa-dri,libegl1,libegl-mesa0,libglx-mesa0,mesa-vulkan-drivers,xvfb"
)
# The official builds need Python 3.11, which is Debian 12's.
OFFICIAL_PACKAGES = (
    "python3,libstdc++6,libgomp1,libx11-6,libxrender1,libxxf86vm1,libxfixes3,libxi6,libxt6,"
    "libxkbcommon0,libsm6,libice6,libgl1,libegl1,libegl-mesa0,libgl1-mesa-dri"
)


class SetupError(Exception):
    """The machine lacks something that the command needs."""


@dataclass(frozen=True)
class Blender:
    executable: str
    sandbox: tuple[str, ...] = ()  # A prefix that runs a program inside a Debian root.
    is_module: bool = False  # The official `bpy` module, which has no window.

    @property
    def command(self) -> list[str]:
        return [*self.sandbox, self.executable]

    def version(self) -> tuple[int, int]:
        """(0, 0) for a program that is not a working Blender."""
        result = subprocess.run([*self.command, "--version"], capture_output=True)
        match = re.search(rb"Blender (\d+)\.(\d+)", result.stdout)
        return (int(match[1]), int(match[2])) if match else (0, 0)


def find() -> Blender:
    """$BLENDER, else an installed Blender, else Debian stable's."""
    if chosen := os.environ.get("BLENDER"):
        if not shutil.which(chosen) or Blender(chosen).version() < OLDEST:
            raise SetupError(f"BLENDER={chosen} is not Blender 4.2 or newer. {WHERE_TO_GET_ONE}")
        return Blender(chosen)
    for path in _usual_places():
        if Blender(path).version() >= OLDEST:
            return Blender(path)
    return from_debian("stable")


def from_debian(suite: str) -> Blender:
    """The Blender of a Debian suite, unpacked into the cache on first use."""
    root = CACHE / f"debian-{suite}"
    with _setting_up(f"Debian {suite}'s Blender"):
        if not root.exists():
            _unpack(suite, root, "--variant=apt", f"--include={DEBIAN_PACKAGES}")
    return Blender("blender", _sandbox(root))


def official(version: str) -> Blender:
    """The Blender Foundation's `bpy` module, behind a script that takes Blender's options."""
    root, folder = CACHE / "official-root", CACHE / f"official-{version}"
    with _setting_up(f"The official Blender {version}"):
        if not root.exists():
            options = ("--variant=extract", "--architectures=amd64")
            _unpack("bookworm", root, *options, f"--include={OFFICIAL_PACKAGES}")
        if IS_EMULATED and not (root / "qemu").exists():
            apt_install("qemu-user-static")
            shutil.copy("/usr/bin/qemu-x86_64-static", root / "qemu")
        pip_install(folder, OFFICIAL_PYTHON, f"bpy=={version}.*", "numpy<2", for_x86=True)
    launcher = folder / "blender"
    script = (CHECKOUT / "tools" / "module_launcher.py").read_text(encoding="utf-8")
    emulator = "/qemu " if IS_EMULATED else ""
    launcher.write_text(f"#!{emulator}/usr/bin/python{OFFICIAL_PYTHON}\n{script}", encoding="utf-8")
    launcher.chmod(0o755)
    return Blender(str(launcher), _sandbox(root), is_module=True)


@contextmanager
def _setting_up(name: str) -> Iterator[None]:
    if not shutil.which("apt-get"):
        raise SetupError(f"{name} can only be set up on a system like Debian. {WHERE_TO_GET_ONE}")
    try:
        if not shutil.which("bwrap"):
            apt_install("bubblewrap")
        yield
    except subprocess.CalledProcessError as error:
        raise SetupError(f"{name} could not be set up: {error} {WHERE_TO_GET_ONE}") from error


def pip_install(folder: Path, python: str, *requirements: str, for_x86: bool = False) -> None:
    """Fills a folder with packages for another Python, unless that has been done."""
    if folder.exists():
        return
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--only-binary=:all:"]
    pip += ["--python-version", python, *requirements]
    if for_x86:
        pip += ["--platform", "manylinux_2_28_x86_64", "--platform", "manylinux2014_x86_64"]
    CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
        partial = Path(scratch) / folder.name
        if subprocess.run([*pip, "--target", partial]).returncode:
            raise SetupError(f"pip could not install {' '.join(requirements)}.")
        if not folder.exists():  # Another run may have been quicker.
            partial.rename(folder)


def apt_install(*packages: str) -> None:
    print(f"Installing {', '.join(packages)} with apt-get.", flush=True)
    apt = ["apt-get"] if os.geteuid() == 0 else ["sudo", "apt-get"]
    subprocess.run([*apt, "update", "-qq"], check=True)
    subprocess.run([*apt, "install", "-y", "-qq", *packages], check=True)


def _usual_places() -> list[str]:
    if sys.platform == "win32":
        programs = Path(os.environ["PROGRAMFILES"])
        found = [
            *sorted(programs.glob("Blender Foundation/*/blender.exe"), reverse=True),
            *programs.parent.glob("*/Steam/steamapps/common/Blender/blender.exe"),
        ]
    elif sys.platform == "darwin":
        folders = (Path("/Applications"), Path.home() / "Applications")
        found = [p for f in folders for p in f.glob("Blender*.app/Contents/MacOS/Blender")]
    else:
        found = sorted(Path("/opt").glob("blender*/blender"), reverse=True)
    return [str(path) for path in (shutil.which("blender"), *found) if path]


def _unpack(suite: str, root: Path, *options: str) -> None:
    if not shutil.which("mmdebstrap"):
        apt_install("mmdebstrap", "debian-archive-keyring", "uidmap")
    print(f"Unpacking Debian {suite} into {root} (once; up to 1.4 GB).", flush=True)
    partial = root.with_suffix(".partial")
    archive = root.with_suffix(".tar")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(parents=True)
    command = ["mmdebstrap", "--quiet", *options]
    setting = subprocess.check_output(
        ["apt-config", "dump", "Acquire::Check-Valid-Until"], encoding="utf-8"
    )
    if setting.strip():
        command.append(f"--aptopt={setting.strip()}")
    # Going through an archive leaves files that the user owns, with or without root.
    try:
        subprocess.run([*command, suite, archive], check=True)
        subprocess.run(["tar", "-xf", archive, "-C", partial, "--exclude=./dev"], check=True)
    finally:
        archive.unlink(missing_ok=True)
    partial.rename(root)


def _sandbox(root: Path) -> tuple[str, ...]:
    command = ["bwrap", "--die-with-parent", "--bind", str(root), "/"]
    command += ["--dev-bind", "/dev", "/dev", "--proc", "/proc", "--ro-bind", "/sys", "/sys"]
    for folder in ("/tmp", "/run", Path.home(), CACHE, CHECKOUT.parent / "shared", CHECKOUT):
        command += ["--bind-try", str(folder), str(folder)]
    return (*command, "--setenv", "PATH", "/usr/bin", "--unsetenv", "LD_LIBRARY_PATH")
