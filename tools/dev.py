"""Builds, shows and tests Scene Node in a real Blender."""

import argparse
import os
import shutil
import subprocess
import sys
from collections.abc import Callable

import blenders
import display
from blenders import CHECKOUT, SetupError
from install import BUILD, TESTS, ZIP, Profile, packages

DEMO = CHECKOUT / "examples" / "robot_arm.blend"
RUNNER = CHECKOUT / "tools" / "in_blender.py"


def build(profile: Profile, _arguments: list[str]) -> int:
    """Build the zip that artists install."""
    print(f"Built {shutil.copy(profile.build(), ZIP)}")
    return 0


def demo(profile: Profile, _arguments: list[str]) -> int:
    """Open the robot arm, or render it where there is no display."""
    profile.install()
    if display.available() and not profile.blender.is_module:
        return profile.run(DEMO)
    picture = BUILD / "demo.png"
    render = (
        f"import bpy; bpy.context.scene.render.filepath = {str(picture)!r};"
        "bpy.ops.render.render(write_still=True)"
    )
    status = profile.run("--background", DEMO, "--engine", "SCENE_NODE", "--python-expr", render)
    if status == 0:
        print(f"There is no display, so the scene was rendered to {picture}")
    return status


def test(profile: Profile, arguments: list[str]) -> int:
    """Run the tests against the installed zip. Further arguments go to pytest."""
    profile.install()
    runner = ("--python", str(RUNNER), "--", str(profile.test_packages()), *arguments)
    statuses = [profile.run("--background", *runner)]
    if not profile.blender.is_module:
        statuses.append(profile.run_in_window(*runner))
    if not arguments:
        statuses.append(core([]))
    # Paths or -k may leave one of the runs with nothing to do.
    nothing_selected = 5
    ran = [status for status in statuses if not (arguments and status == nothing_selected)]
    return int(not ran or any(ran))


def core(arguments: list[str]) -> int:
    """Run the tests of addon/core, with no Blender. Further arguments go to pytest."""
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    paths = (packages(TESTS / "core" / "requirements.txt", python), CHECKOUT)
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, paths))}
    command = [sys.executable, "-m", "pytest", "--confcutdir=.", *arguments]
    return subprocess.run(command, cwd=TESTS / "core", env=environment).returncode


def examples(profile: Profile, _arguments: list[str]) -> int:
    """Save examples/*.blend again from their scripts. Use --official 4.2."""
    profile.install()
    return profile.run("--background", "--python", CHECKOUT / "examples" / "build.py")


def pictures(profile: Profile, _arguments: list[str]) -> int:
    """Make the manual's pictures again."""
    profile.install()
    script = (
        "--python",
        str(CHECKOUT / "tools" / "pictures.py"),
        "--",
        str(profile.test_packages()),
    )
    return profile.run("--background", *script) or profile.run_in_window(*script)


def bench(profile: Profile, arguments: list[str]) -> int:
    """Time Scene Node beside Blender's own objects. Further arguments pick rows by name."""
    profile.install()
    script = ("--python", str(CHECKOUT / "benchmarks" / "run.py"), "--", *arguments)
    peers = {"THREE_JS_MS": _time_three_js()} if shutil.which("npm") else {}
    return profile.run("--background", *script, **peers) or profile.run_in_window(*script)


def _time_three_js() -> str:
    folder = blenders.CACHE / "three"
    if not (folder / "node_modules" / "three").exists():
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run(
            [str(shutil.which("npm")), "install", "--silent", "--prefix", folder, "three"],
            check=True,
        )
    script = shutil.copy(CHECKOUT / "benchmarks" / "three.mjs", folder)
    return subprocess.check_output(["node", script], encoding="utf-8")


COMMANDS: list[Callable[[Profile, list[str]], int]] = [build, demo, test, bench, examples, pictures]


def main() -> int:
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True, metavar="command")
    for command in COMMANDS:
        sub = commands.add_parser(command.__name__, help=command.__doc__, allow_abbrev=False)
        choice = sub.add_mutually_exclusive_group()
        choice.add_argument("--debian", choices=blenders.SUITES, help="use this suite's Blender")
        choice.add_argument(
            "--official", choices=blenders.OFFICIAL_VERSIONS, help="use this build, with no window"
        )
        sub.set_defaults(command=command)
    commands.add_parser("core", help=core.__doc__).set_defaults(command=core)
    options, arguments = parser.parse_known_args()
    if arguments and options.command not in (test, bench, core):
        parser.error(f"unrecognized arguments: {' '.join(arguments)}")
    try:
        if options.command is core:
            return core(arguments)
        if options.official:
            blender = blenders.official(options.official)
        else:
            blender = blenders.from_debian(options.debian) if options.debian else blenders.find()
        return int(options.command(Profile(blender), arguments))
    except SetupError as error:
        print(error, file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
