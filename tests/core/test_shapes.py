from collections import Counter
from math import pi

import numpy as np
import pytest
from checks import close

from addon.core import matrices, shapes
from addon.core.arrays import length, unit

FINE = {"segments": 256, "rings": 128}
SOLIDS = {
    "cube": (shapes.cube(), 8),
    "rounded cube": (shapes.cube(bevel=0.5, bevel_segments=64), 1 + 3 + 0.75 * pi + pi / 6),
    "ball of a cube": (shapes.cube(bevel=1, bevel_segments=64), 4 / 3 * pi),
    "sphere": (shapes.sphere(**FINE), 4 / 3 * pi),
    "cylinder": (shapes.cylinder(segments=256), 2 * pi),
    "wedge": (shapes.cylinder(segments=256, sweep=1.5 * pi), 1.5 * pi),
    "cone": (shapes.cone(segments=256), 2 / 3 * pi),
    "frustum": (shapes.cone(segments=256, top_radius=0.5), 2 / 3 * pi * 1.75),
    "capsule": (shapes.capsule(**FINE), pi / 4 + pi / 6),
    "ball of a capsule": (shapes.capsule(cap_radius=1, **FINE), 4 / 3 * pi),
    "torus": (shapes.torus(**FINE), 2 * pi**2 / 16),
}


def corners_of_triangles(shape):
    return shape.positions[shape.corners][shape.triangles()]


def volume(shape):
    return np.linalg.det(corners_of_triangles(shape)).sum() / 6


@pytest.mark.parametrize("name", SOLIDS)
def test_solids_are_closed_and_have_their_volume(name):
    shape, expected = SOLIDS[name]
    assert volume(shape) == pytest.approx(expected, rel=2e-3)
    triangles = shape.corners[shape.triangles()]
    edges = Counter(zip(triangles.ravel(), np.roll(triangles, -1, 1).ravel(), strict=True))
    assert all(count == 1 and edges[end, start] == 1 for (start, end), count in edges.items())


@pytest.mark.parametrize("name", SOLIDS)
def test_normals_and_uvs_follow_the_faces(name):
    shape = SOLIDS[name][0]
    a, b, c = corners_of_triangles(shape).transpose(1, 0, 2)
    facing = np.sum(unit(np.cross(b - a, c - a))[:, None] * shape.normals[shape.triangles()], -1)
    assert facing.min() > 0.99
    close(length(shape.normals), 1)
    uvs = shape.uvs[shape.triangles()]
    assert np.linalg.det(uvs[:, 1:] - uvs[:, :1]).min() > 0, "a texture would be mirrored"
    assert -1e-9 <= shape.uvs.min() < shape.uvs.max() <= 1 + 1e-9


@pytest.mark.parametrize(
    ("name", "half_size"),
    [
        *((name, (1, 1, 1)) for name in ("CUBE", "SPHERE", "CYLINDER", "CONE")),
        ("CAPSULE", (0.5, 0.5, 1)),
        ("TORUS", (1.25, 1.25, 0.25)),
        ("PLANE", (1, 1, 0)),
    ],
)
def test_default_sizes(name, half_size):
    positions = shapes.BUILDERS[name]().positions
    close(positions.max(axis=0), half_size)
    close(-positions.min(axis=0), half_size)


def test_flat_shading_gives_each_face_one_normal():
    shape = shapes.sphere(segments=8, rings=4, smooth=False)
    assert not shape.smooth.any()
    close(shape.normals, np.repeat(shape.normals[shape.face_starts], shape.face_sizes, axis=0))


def test_resolution():
    assert len(shapes.plane(columns=3, rows=5).positions) == 4 * 6
    assert len(shapes.sphere().positions) == 482
    assert shapes.cylinder(segments=6, caps=False).face_sizes.tolist() == [4] * 6


def test_p8_a_mirrored_shape_still_faces_outward():
    shape = shapes.cone().transformed(matrices.scaling((-1, 2, 1)))
    assert volume(shape) == pytest.approx(2 * volume(shapes.cone()))
    outward = shape.positions[shape.corners] - (0, 0, -0.5)
    assert np.sum(shape.normals * outward, axis=1).min() > 0
