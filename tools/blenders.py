"""Finds a Blender, or sets one up from Debian's packages."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "scene-node"
OLDEST = (4, 2)
SUITES = ("stable", "unstable")
WHERE_TO_GET_ONE = (
    "Get Blender 4.2 or newer from https://www.blender.org/download/ and install it, "
    "or set BLENDER to its executable."
)
DEBIAN_PACKAGES = (
    "blender,python3-numpy,python3-cattr,python3-requests,"
    "libgl1-mesa-dri,libegl1,libegl-mesa0,libglx-mesa0,mesa-vulkan-drivers,xvfb"
)


class SetupError(Exception):
    """The machine lacks something that the command needs."""


@dataclass(frozen=True)
class Blender:
    executable: str
    sandbox: tuple[str, ...] = ()  # A prefix that runs a program inside a Debian root.

    @property
    def command(self) -> list[str]:
        return [*self.sandbox, self.executable]

    def version(self) -> tuple[int, int]:
        """(0, 0) for a program that is not a working Blender."""
        result = subprocess.run([*self.command, "--version"], capture_output=True, text=True)
        match = re.search(r"Blender (\d+)\.(\d+)", result.stdout)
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
    if not shutil.which("apt-get"):
        raise SetupError(f"No Blender 4.2 or newer was found. {WHERE_TO_GET_ONE}")
    root = CACHE / f"debian-{suite}"
    try:
        if not shutil.which("bwrap"):
            apt_install("bubblewrap")
        if not root.exists():
            _unpack(suite, root)
    except subprocess.CalledProcessError as error:
        message = f"Debian {suite}'s Blender could not be set up: {error} {WHERE_TO_GET_ONE}"
        raise SetupError(message) from error
    return Blender("blender", _sandbox(root))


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


def _unpack(suite: str, root: Path) -> None:
    if not shutil.which("mmdebstrap"):
        apt_install("mmdebstrap", "debian-archive-keyring", "uidmap")
    print(f"Setting up Debian {suite}'s Blender in {root} (once; about 1.4 GB).", flush=True)
    partial = root.with_suffix(".partial")
    archive = root.with_suffix(".tar")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(parents=True)
    command = ["mmdebstrap", "--quiet", "--variant=apt", f"--include={DEBIAN_PACKAGES}"]
    setting = subprocess.check_output(
        ["apt-config", "dump", "Acquire::Check-Valid-Until"], text=True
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
