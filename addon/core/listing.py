"""A chain of matrices as text: a matrix-stack program, NumPy or GLSL."""

from collections.abc import Sequence

from .arrays import Array

Chain = Sequence[tuple[str, Array]]


def stack_listing(chain: Chain) -> list[str]:
    indents = ["  " * min(depth, 8) for depth in range(len(chain) + 1)]
    pushes = [
        f"{indent}push; multiply({name})" for indent, (name, _) in zip(indents, chain, strict=False)
    ]
    return [*pushes, f"{indents[-1]}draw", *(f"{indent}pop" for indent in indents[-2::-1])]


def as_numpy(chain: Chain) -> str:
    lines = ["import numpy as np", "", "world = np.eye(4)"]
    for name, matrix in chain:
        rows = "".join(f"    [{_numbers(row)}],\n" for row in matrix)
        lines.append(f"world = world @ np.array([  # {name!a}\n{rows}])")
    return "\n".join(lines) + "\n"


def as_glsl(chain: Chain) -> str:
    """GLSL's constructor takes columns."""
    lines = ["mat4 world = mat4(1.0);"]
    for name, matrix in chain:
        columns = ",\n".join(f"    vec4({_numbers(column)})" for column in matrix.T)
        lines.append(f"world = world * mat4(  // {name!a}\n{columns});")
    return "\n".join(lines) + "\n"


def _numbers(values: Array) -> str:
    return ", ".join(repr(round(value, 6) + 0.0) for value in values.tolist())
