"""Blender prints a compile error to the console and raises only "see console". This reads it."""

import os
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress

from gpu.types import GPUShader

from ..core import compile_errors
from ..core.glsl import ShaderError


def compile_reporting(code: str, build: Callable[[str], GPUShader]) -> GPUShader:
    """`build` compiles the artist's code with ours. Raises `ShaderError` with the artist's line."""
    shader, log = _attempt(code, build)
    if shader is None:
        raise ShaderError(
            compile_errors.describe(code, lambda c: log if c == code else _attempt(c, build)[1])
        )
    return shader


def _attempt(code: str, build: Callable[[str], GPUShader]) -> tuple[GPUShader | None, str]:
    sys.stdout.flush()
    shader = None
    with tempfile.TemporaryFile() as log:
        saved = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
        try:
            for descriptor in saved:
                os.dup2(log.fileno(), descriptor)
            with suppress(Exception):  # Blender raises nothing more specific.
                # Without the source number 0, Blender 4.5 leaves the line out of some messages.
                shader = build(f"\n#line 1 0\n{code}\n")
        finally:
            for descriptor, copy in saved.items():
                os.dup2(copy, descriptor)
                os.close(copy)
        log.seek(0)
        return shader, log.read().decode(errors="replace")
