"""Finds the artist's line number in a shader compiler's log, however the log is laid out.

Every driver words its log differently, and Blender adds an offset of its own. So the code is
compiled again further down the page, and the number that moves with it is the line. An error on a
known line then gives the offset.
"""

import re
from collections.abc import Callable

_SHIFT = 5003  # Lines. An unlikely difference between any two other numbers.
_WRONG_ON_LINE_ONE = "float sn_wrong = sn_undeclared;"
_ERROR = re.compile(r"\berror(?: \w+)?: +(.+)", re.IGNORECASE)
_COLOR_CODE = re.compile(r"\x1b\[[\d;]*m")


def describe(code: str, log_of: Callable[[str], str]) -> str:
    """The first error in some code. `log_of` compiles code, and returns what was printed."""
    message, line = _first_error(code, log_of)
    if not message:
        return "The shader does not compile. The system console has the compiler's message"
    first_line = _first_error(_WRONG_ON_LINE_ONE, log_of)[1]
    if line is None or first_line is None:
        return message
    if line - first_line > code.count("\n"):  # In the code of ours that follows theirs.
        return f"Check the braces, and that MyVert and MyFrag return vec4: {message}"
    return f"Line {line - first_line + 1}: {message}"


def _first_error(code: str, log_of: Callable[[str], str]) -> tuple[str, int | None]:
    """Its message, and its line as the log counts them."""
    message, numbers = _read(log_of(code))
    moved = (number - _SHIFT for number in reversed(_read(log_of("\n" * _SHIFT + code))[1]))
    return message, next((number for number in moved if number in numbers), None)


def _read(log: str) -> tuple[str, list[int]]:
    """The first error's message, and every number up to the end of it."""
    log = _COLOR_CODE.sub("", log)
    error = _ERROR.search(log)
    if not error:
        return "", []
    message = re.sub(r"^[\d:() ]+: ", "", error[1]).strip()  # Some drivers put the place here.
    return message, [int(digits) for digits in re.findall(r"\d+", log[: error.end()])]
