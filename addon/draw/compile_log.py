"""Blender prints a compile error to the console and raises only "see console". This reads it."""

import os
import re
import sys
import tempfile
from typing import Any

import gpu
from gpu.types import GPUShader

from ..core.glsl import ShaderError

_PAST_THE_END = 100_000
_ERROR = re.compile(r"(?:\.glsl:(\d+)(?::\d+)?: )?Error: (.+)")
_GUTTER = re.compile(r"(\d+) \| ")


def numbered(code: str) -> str:
    """The compiler then counts the user's lines as their editor does."""
    return f"\n#line 1\n{code}\n#line {_PAST_THE_END}\n"


def compile_reporting(info: Any) -> GPUShader:
    sys.stdout.flush()
    with tempfile.TemporaryFile() as log:
        saved = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
        try:
            for descriptor in saved:
                os.dup2(log.fileno(), descriptor)
            return gpu.shader.create_from_info(info)
        except Exception as error:  # Blender raises nothing more specific.
            log.seek(0)
            raise ShaderError(_first_error(log.read().decode(errors="replace"))) from error
        finally:
            for descriptor, copy in saved.items():
                os.dup2(copy, descriptor)
                os.close(copy)


def _first_error(log: str) -> str:
    log = re.sub(r"\x1b\[[\d;]*m", "", log)
    error = _ERROR.search(log)
    if not error:
        return "The shader does not compile. The system console has the compiler's message"
    # Older versions give the number only in the margin of the line that they quote.
    line = int(error[1] or ["0", *_GUTTER.findall(log, 0, error.start())][-1])
    is_users = 0 < line < _PAST_THE_END
    place = (
        f"Line {line}" if is_users else "Check the braces, and that MyVert and MyFrag return vec4"
    )
    return f"{place}: {error[2].strip()}"
