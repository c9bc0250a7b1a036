"""Runs the `bpy` module as if it were `blender --background`, with the options that we use.

`blenders.official` copies it next to the module.
"""

import argparse
import os
import runpy
import sys
import traceback

import bpy


def parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("file", nargs="?")
    for names in (("-b", "--background"), ("-Y", "--disable-autoexec"), ("-a", "--render-anim")):
        parser.add_argument(*names, action="store_true")
    for name in ("--factory-startup", "--version"):
        parser.add_argument(name, action="store_true")
    for name in ("--python", "--python-expr", "--python-exit-code", "--engine"):
        parser.add_argument(name)
    parser.add_argument("-o", "--render-output")
    parser.add_argument("-c", "--command", nargs=argparse.REMAINDER)
    return parser.parse_args(arguments[: [*arguments, "--"].index("--")])


def run(options: argparse.Namespace) -> int:
    bpy.app.binary_path = __file__  # So that a test can start a second one.
    if options.version:
        print("Blender", bpy.app.version_string)
        return 0
    if options.command:
        from bl_pkg.bl_extension_cli import cli_extension_handler

        return int(cli_extension_handler(options.command[1:]))
    if not options.factory_startup:  # The module reads no preferences, which would enable it.
        bpy.ops.preferences.addon_enable(module="bl_ext.user_default.scene_node")
    if options.file:
        bpy.ops.wm.open_mainfile(filepath=options.file, use_scripts=not options.disable_autoexec)
    render = bpy.context.scene.render
    if options.engine:
        render.engine = options.engine
    if options.render_output:
        render.filepath = options.render_output
    if options.python:
        runpy.run_path(options.python, run_name="__main__")
    if options.python_expr:
        exec(options.python_expr, {})
    if options.render_anim:
        bpy.ops.render.render(animation=True)
    return 0


if __name__ == "__main__":
    try:
        status = run(parse(sys.argv[1:]))
    except Exception:
        traceback.print_exc()
        status = 1
    sys.stdout.flush()
    os._exit(status)  # The module can crash as Python shuts down.
