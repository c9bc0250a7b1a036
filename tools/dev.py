"""Builds, shows and tests Scene Node in a real Blender."""

import argparse
import shutil
import subprocess
import sys
from collections.abc import Callable

import blenders
import display
from blenders import CHECKOUT, SetupError
from install import BUILD, Profile

DEMO = CHECKOUT / "examples" / "robot_arm.blend"
RUNNER = CHECKOUT / "tools" / "in_blender.py"


def build(profile: Profile, _arguments: list[str]) -> int:
    """Build the zip that artists install."""
    print(f"Built {profile.build()}")
    return 0


def demo(profile: Profile, _arguments: list[str]) -> int:
    """Open the robot arm, or render it where there is no display."""
    profile.install()
    if display.available():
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
    statuses = [profile.run("--background", *runner), profile.run_in_window(*runner)]
    # Paths or -k may leave one of the two runs with nothing to do.
    nothing_selected = 5
    ran = [status for status in statuses if not (arguments and status == nothing_selected)]
    return int(not ran or any(ran))


def examples(profile: Profile, _arguments: list[str]) -> int:
    """Save examples/*.blend again from their scripts. Use the oldest Blender."""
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
    return subprocess.check_output(["node", script], text=True)


COMMANDS: list[Callable[[Profile, list[str]], int]] = [build, demo, test, bench, examples, pictures]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True, metavar="command")
    for command in COMMANDS:
        sub = commands.add_parser(command.__name__, help=command.__doc__, allow_abbrev=False)
        sub.add_argument("--debian", choices=blenders.SUITES, help="use this suite's Blender")
        sub.set_defaults(command=command)
    options, arguments = parser.parse_known_args()
    if arguments and options.command not in (test, bench):
        parser.error(f"unrecognized arguments: {' '.join(arguments)}")
    try:
        blender = blenders.from_debian(options.debian) if options.debian else blenders.find()
        return int(options.command(Profile(blender), arguments))
    except SetupError as error:
        print(error, file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
