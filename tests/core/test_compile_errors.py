"""The artist's line is found in logs of any layout. These are written after several drivers'."""

import pytest

from addon.core.compile_errors import describe

CODE = "vec4 MyFrag() {\n  float big = 43758.5;\n  return big * wrong;\n}"
LOGS = {
    "mesa": "0:12(7): warning: unused\n0:{line}(10): error: no such name\n",
    "nvidia": "0({line}) : error C1008: no such name\n",
    "amd": "ERROR: 0:{line}: no such name\nERROR: 1 compilation errors.",
    "metal": "program_source:{line}:10: error: no such name\n",
    "gutter": "ERROR (gpu.shader):\n {line} | x = 43758.5;\n | \x1b[31mError\x1b[0m: no such name",
    "both": "00:14.893 gpu.shader | ERROR\n {other} | x\n | :{line}:10: Error: no such name",
}


def compiler(layout, offset):
    def log_of(code):
        line = code[: code.index("wrong")].count("\n") + 1 + offset
        return layout.format(line=line, other=line + 300)

    return log_of


@pytest.mark.parametrize("offset", [0, 425])
@pytest.mark.parametrize("driver", LOGS)
def test_the_line_is_the_artists(driver, offset):
    assert describe(CODE, compiler(LOGS[driver], offset)) == "Line 3: no such name"


def test_a_log_with_no_line_gives_no_wrong_one():
    assert describe(CODE, lambda _: "Error: no such name") == "no such name"
    assert "system console" in describe(CODE, lambda _: "")
