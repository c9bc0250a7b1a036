"""The built-in shapes, at Blender's default sizes.

Each function's keywords are the `NodePrimitive` properties that the shape reads.
"""

import inspect
from collections.abc import Callable
from functools import lru_cache
from math import pi, tau

import numpy as np

from . import rotations
from .arrays import Array, Values, floats, unit
from .geometry import Faces, Geometry, grid, weld


def cube(*, bevel: float = 0.0, bevel_segments: int = 4, smooth: bool = True) -> Geometry:
    """Each side carries the whole UV square. `bevel` is the radius of the edges."""
    inner = 1 - bevel
    # Each side holds half of a rounded edge, and the tangent spaces its steps evenly.
    edge = inner + bevel * np.tan(np.linspace(0, pi / 4, (bevel_segments + 1) // 2 + 1))
    steps = np.concatenate([-edge[::-1], edge]) if bevel else np.array([-1.0, 1.0])
    flat = _plane_points(steps, steps)
    top = flat + (0, 0, 1)
    core = np.clip(top, -inner, inner)
    normals = unit(top - core)
    turns = [(pi / 2, 0, k * pi / 2) for k in range(4)] + [(0, 0, 0), (pi, 0, 0)]
    sides = [
        grid((core + bevel * normals) @ turn.T, _square_uvs(flat), normals @ turn.T)
        for turn in rotations.euler(turns)
    ]
    return weld(sides, smooth=smooth and bevel > 0, custom_normals=True)


def sphere(*, segments: int = 32, rings: int = 16, smooth: bool = True) -> Geometry:
    outline = _arc(-pi / 2, pi / 2, rings)
    return weld([_lathe(outline, outline, segments)], smooth=smooth)


def cylinder(
    *, segments: int = 32, sweep: float = tau, caps: bool = True, smooth: bool = True
) -> Geometry:
    """A sweep short of a full turn leaves a wedge, which `caps` closes too."""
    return weld(_frustum(1.0, segments, sweep, caps=caps), smooth=smooth)


def cone(
    *, segments: int = 32, top_radius: float = 0.0, caps: bool = True, smooth: bool = True
) -> Geometry:
    return weld(_frustum(top_radius, segments, tau, caps=caps), smooth=smooth, custom_normals=True)


def capsule(
    *, segments: int = 32, rings: int = 16, cap_radius: float = 0.5, smooth: bool = True
) -> Geometry:
    """Two units tall, ends included."""
    lower, upper = _arc(-pi / 2, 0, (rings + 1) // 2), _arc(0, pi / 2, (rings + 1) // 2)
    centre = np.array([0, 1 - cap_radius])
    outline = np.concatenate([lower * cap_radius - centre, upper * cap_radius + centre])
    return weld([_lathe(outline, np.concatenate([lower, upper]), segments)], smooth=smooth)


def torus(
    *, segments: int = 32, rings: int = 16, tube_radius: float = 0.25, smooth: bool = True
) -> Geometry:
    circle = _arc(-pi, pi, rings)
    return weld([_lathe(circle * tube_radius + (1, 0), circle, segments)], smooth=smooth)


def plane(*, columns: int = 1, rows: int = 1) -> Geometry:
    points = _plane_points(np.linspace(-1, 1, columns + 1), np.linspace(-1, 1, rows + 1))
    return weld([grid(points, _square_uvs(points))], smooth=False)


BUILDERS: dict[str, Callable[..., Geometry]] = {
    builder.__name__.upper(): builder
    for builder in (cube, sphere, cylinder, cone, capsule, torus, plane)
}
PARAMETERS = {
    name: (*inspect.signature(builder).parameters, *["smooth_edges"] * (builder is not plane))
    for name, builder in BUILDERS.items()
}


@lru_cache(maxsize=64)
def build(shape: str, values: tuple[float, ...]) -> Geometry:
    """`values` follow PARAMETERS[shape]. The result is shared, so do not write to it."""
    named = dict(zip(PARAMETERS[shape], values, strict=True))
    is_rounded = named.pop("smooth_edges", False) and named["smooth"]
    built = BUILDERS[shape](**named)
    return built.smoothed() if is_rounded else built


def coarser(shape: str, values: tuple[float, ...], segments: int) -> tuple[float, ...]:
    """The values for the same smooth shape with at most this many steps round a circle."""
    named = dict(zip(PARAMETERS[shape], values, strict=True))
    rings = segments if shape == "TORUS" else segments // 2
    most = {"segments": segments, "rings": rings, "bevel_segments": segments // 4}
    return (
        tuple(min(v, most.get(name, v)) for name, v in named.items())
        if named.get("smooth")
        else values
    )


def _arc(start: float, end: float, steps: int) -> Array:
    angles = np.linspace(start, end, steps + 1)
    return np.stack([np.cos(angles), np.sin(angles)], axis=-1)


def _plane_points(xs: Array, ys: Array) -> Array:
    x, y = np.meshgrid(xs, ys)
    return np.stack([x, y, np.zeros_like(x)], axis=-1)


def _square_uvs(points: Array) -> Array:
    return points[..., :2] / 2 + 0.5


def _lathe(outline: Values, normals: Values, segments: int, sweep: float = tau) -> Faces:
    """Spins (radius, height) pairs about Z. V follows the outline's length."""
    outline, around = floats(outline), _arc(0, sweep, segments)

    def spun(pairs: Array) -> Array:
        heights = np.broadcast_to(pairs[:, None, 1:], (len(pairs), len(around), 1))
        return np.concatenate([pairs[:, None, :1] * around, heights], axis=-1)

    distances = np.append(0, np.cumsum(np.linalg.norm(np.diff(outline, axis=0), axis=1)))
    uvs = _plane_points(np.linspace(0, 1, segments + 1), distances / distances[-1])[..., :2]
    return grid(spun(outline), uvs, spun(unit(normals)))


def _frustum(top_radius: float, segments: int, sweep: float, *, caps: bool) -> list[Faces]:
    # A property's single-precision "full turn" is a little off.
    is_whole = sweep > tau - 1e-6
    sweep = tau if is_whole else sweep
    side = _lathe([(1, -1), (top_radius, 1)], [(2, 1 - top_radius)] * 2, segments, sweep)
    if not caps:
        return [side]
    rim = _arc(0, sweep, segments)
    outline = rim[:-1] if is_whole else np.vstack([(0, 0), rim])
    backwards = np.roll(outline[::-1], 1, axis=0)
    faces = [
        side,
        Faces(_lifted(outline * top_radius, 1), _square_uvs(outline)[None]),
        Faces(_lifted(backwards, -1), _square_uvs(backwards * (1, -1))[None]),
    ]
    if not is_whole:
        square = _square_uvs(_plane_points(np.array([-1, 1]), np.array([-1, 1])))
        walls = np.array([[(0, 0), rim[0]], [rim[-1], (0, 0)]])
        faces += [grid(np.concatenate([_lifted(w, -1), _lifted(w, 1)]), square) for w in walls]
    return faces


def _lifted(points: Array, height: float) -> Array:
    return np.column_stack([points, np.full(len(points), height)])[None]
