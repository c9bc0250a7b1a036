"""Reads an artist's shader: its `uniform` lines become controls, and the rest stays on its line."""

import re
from functools import lru_cache
from typing import NamedTuple

MOST_NUMBERS, MOST_TEXTURES = 32, 8
_SIZES = {"float": 1, "int": 1, "bool": 1, "vec2": 2, "vec3": 3, "vec4": 4, "sampler2D": 0}
# The shader is given these, so declaring them is harmless.
_PROVIDED = {"MyXformMat", "MyNormalMat", "MyViewMat", "MyProjMat", "MyColor", "MyTime"}
_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_PREAMBLE = re.compile(r"^[ \t]*#[ \t]*version\b[^\n]*|\bprecision\s+\w+\s+\w+\s*;", re.MULTILINE)
_UNIFORM = re.compile(r"(?:layout\s*\([^)]*\)\s*)?\buniform\s+(?:\w+p\s+)?(\w+)([^;]*);")
_DECLARATOR = re.compile(r"\s*(\w+)\s*(?:=\s*((?:[^,(]|\([^()]*\))+))?(?:,|$)")
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_RANGE = re.compile(rf"range\s*\(\s*({_NUMBER})\s*,\s*({_NUMBER})\s*\)", re.IGNORECASE)


class ShaderError(ValueError):
    """The message starts with the user's own line number, where there is one."""


class Uniform(NamedTuple):
    name: str
    kind: str
    default: tuple[float, ...]
    limits: tuple[float, float] | None
    is_color: bool


class Shader(NamedTuple):
    code: str
    numbers: tuple[Uniform, ...]
    textures: tuple[str, ...]
    has_vert: bool
    has_frag: bool


@lru_cache(maxsize=64)
def parse(text: str) -> Shader:
    text = "\n".join(re.split(r"\r\n?|\n", text.replace("\ufeff", "").replace("\xa0", " ")))
    code = _PREAMBLE.sub(_blanked, _COMMENT.sub(_blanked, text))
    if stray := re.search(r"[^\t\n\x20-\x7e]", code):
        raise _error(code, stray.start(), f"{stray[0]!r} is not a character of GLSL")
    uniforms: dict[str, Uniform] = {}

    def as_globals(match: re.Match[str]) -> str:
        remark = text[match.end() :].partition("\n")[0]
        found = [u for u in _declared(code, match, remark) if u.name not in _PROVIDED]
        for uniform in found:
            if uniforms.setdefault(uniform.name, uniform) is not uniform:
                raise _error(code, match.start(), f"'{uniform.name}' is declared twice")
        variables = "".join(f"{u.kind} {u.name};" for u in found if u.default)
        return variables + "\n" * match[0].count("\n")

    body = _UNIFORM.sub(as_globals, code)
    numbers = tuple(uniform for uniform in uniforms.values() if uniform.default)
    textures = tuple(name for name, uniform in uniforms.items() if not uniform.default)
    if len(numbers) > MOST_NUMBERS or len(textures) > MOST_TEXTURES:
        raise ShaderError(f"A shader can have {MOST_NUMBERS} uniforms and {MOST_TEXTURES} samplers")
    has_vert, has_frag = (bool(re.search(rf"\b{f}\s*\(", body)) for f in ("MyVert", "MyFrag"))
    if not (has_vert or has_frag):
        raise ShaderError("The shader must define vec4 MyVert() or vec4 MyFrag(), in UTF-8 text")
    return Shader(body, numbers, textures, has_vert, has_frag)


def _blanked(match: re.Match[str]) -> str:
    return re.sub(r"[^\n]", " ", match[0])


def _error(code: str, position: int, message: str) -> ShaderError:
    line = code.count("\n", 0, position) + 1
    return ShaderError(f"Line {line}: {message}")


def _declared(code: str, match: re.Match[str], remark: str) -> list[Uniform]:
    kind, rest = match[1], match[2].strip()
    if rest in _PROVIDED:
        return []
    declarators = list(_DECLARATOR.finditer(rest))
    if kind not in _SIZES or not rest or "".join(d[0] for d in declarators) != rest:
        kinds = ", ".join(_SIZES)
        raise _error(code, match.start(), f"a uniform is one {kinds}, and ends with a semicolon")
    span = _RANGE.search(remark)
    limits = (float(span[1]), float(span[2])) if span else None
    is_color = _SIZES[kind] > 2 and bool(re.search(r"\bcolou?r\b", remark, re.IGNORECASE))
    found = []
    for name, value in (declarator.groups("0") for declarator in declarators):
        words = (
            re.sub(r"^\w+\s*\(|\)$", "", value.strip()).replace("true", "1").replace("false", "0")
        )
        numbers = [word.strip().rstrip("fF") for word in words.split(",")]
        size = _SIZES[kind]
        if len(numbers) not in (1, size) or not all(re.fullmatch(_NUMBER, n) for n in numbers):
            raise _error(code, match.start(), f"the default of '{name}' must be plain numbers")
        default = tuple(map(float, numbers * size))[:size]
        found.append(Uniform(name, kind, default, limits and (min(limits), max(limits)), is_color))
    return found
