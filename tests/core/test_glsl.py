import pytest

from addon.core.glsl import ShaderError, Uniform, parse

FRAG = "vec4 MyFrag() { return vec4(1.0); }\n"


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("uniform float a;", ("a", "float", (0,), None, False)),
        (
            "uniform highp float a = -1.5e1f; // Range(-20, .5)",
            ("a", "float", (-15,), (-20, 0.5), False),
        ),
        ("uniform bool a = true;", ("a", "bool", (1,), None, False)),
        (
            "layout(location = 2) uniform int a=3; /* range(1,9) */",
            ("a", "int", (3,), (1, 9), False),
        ),
        ("uniform vec3 a = vec3(0.5); // a colour", ("a", "vec3", (0.5,) * 3, None, True)),
        ("uniform vec2\n  a = vec2(1, 2),\n  b;", ("a", "vec2", (1, 2), None, False)),
    ],
)
def test_uniform_lines(line, expected):
    shader = parse(f"{line}\n{FRAG}")
    assert shader.numbers[0] == Uniform(*expected)
    assert shader.code.splitlines()[line.count("\n") + 1] == FRAG.strip()


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_files_as_people_save_them(newline):
    lines = [
        "\ufeff#version 330 core",
        "precision mediump float;",
        "// uniform int 色; é",
        "/* ü",
        "*/",
    ]
    lines += ["uniform mat4 MyXformMat;", "uniform\xa0sampler2D map;", FRAG]
    shader = parse(newline.join(lines))
    assert (shader.numbers, shader.textures, shader.has_vert) == ((), ("map",), False)
    assert [line.strip() for line in shader.code.splitlines()] == [""] * 7 + [FRAG.strip()]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"\nuniform mat3 m;\n{FRAG}", "Line 2: a uniform is one"),
        (f"\n\nuniform float a[3];\n{FRAG}", "Line 3: a uniform is one"),
        (f"uniform float a = 1.0\n{FRAG}", "Line 1"),
        (f"uniform vec3 a = vec3(1, 2);\n{FRAG}", "Line 1: the default of 'a'"),
        (f"uniform int a;\nuniform int a;\n{FRAG}", "Line 2: 'a' is declared twice"),
        (f"{FRAG}float x = 1 − 2;", "Line 2: '−' is not"),
        ("void main() {}", "must define"),
    ],
)
def test_errors_name_the_line(text, message):
    with pytest.raises(ShaderError, match=message):
        parse(text)
