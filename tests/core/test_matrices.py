from math import radians

import numpy as np
import pytest
from checks import close
from hypothesis import given
from pxr import Gf, Usd, UsdGeom
from strategies import angles, euler_orders, orders, positive_scales, scales, vectors

from addon.core import matrices, rotations
from addon.core.decomposition import decompose, fit_affine
from addon.core.hierarchy import ROOT, Hierarchy

STILL = np.eye(3)


@given(vectors, angles, scales, vectors, euler_orders)
def test_pivots_match_openusd(location, turn, scale, pivot, order):
    stage = Usd.Stage.CreateInMemory()
    prim = UsdGeom.Xform.Define(stage, "/Node")
    UsdGeom.XformCommonAPI(prim).SetXformVectors(
        Gf.Vec3d(*location),
        Gf.Vec3f(*np.degrees(turn)),
        Gf.Vec3f(*scale),
        Gf.Vec3f(*pivot),
        getattr(UsdGeom.XformCommonAPI, f"RotationOrder{order}"),
        Usd.TimeCode.Default(),
    )
    theirs = np.array(prim.GetLocalTransformation()).T
    rotation = rotations.euler(turn, order)
    close(matrices.compose(location, rotation, scale, pivot=pivot), theirs, 1e-4)
    linear = matrices.node_linear(rotation, scale, STILL)
    close(matrices.node_local(location, linear, pivot), theirs, 1e-4)


@given(vectors, angles, scales, vectors, angles)
def test_a_node_is_its_factors_multiplied_out(offset, turn, scale, pivot, tilt):
    hinge = matrices.hinge(pivot, tilt)
    middle = matrices.compose((0, 0, 0), rotations.euler(turn), scale)
    expected = matrices.translation(offset) @ hinge @ middle @ np.linalg.inv(hinge)
    linear = matrices.node_linear(rotations.euler(turn), scale, rotations.euler(tilt))
    close(matrices.node_local(offset, linear, pivot), expected)
    close(matrices.rigid_inverse(hinge), np.linalg.inv(hinge))


@given(vectors, angles, scales, vectors, orders)
def test_reversed_factors_are_the_inverse(location, turn, scale, pivot, order):
    arguments = (location, rotations.euler(turn), scale)
    forward = matrices.compose(*arguments, pivot=pivot, order=order)
    close(matrices.compose_inverse(*arguments, pivot=pivot, order=order) @ forward, np.eye(4))


def test_n2_the_order_matters():
    for order, expected in (("TRS", (3, 0, 0)), ("SRT", (4, 0, 0))):
        matrix = matrices.compose((1, 0, 0), STILL, (2, 2, 2), order=order)
        close(matrices.points(matrix, (1, 0, 0)), expected)
        close(matrices.directions(matrix, (1, 0, 0)), (2, 0, 0))


@given(vectors, angles, scales)
def test_n3_undoing_one_factor_at_a_time(location, turn, scale):
    rotation = rotations.euler(turn)
    factors = matrices.factors(location, rotation, scale)
    undo = matrices.factors(np.negative(location), rotation.T, np.reciprocal(scale))
    matrix = matrices.compose(location, rotation, scale)
    for letter, left in (("T", factors["R"] @ factors["S"]), ("R", factors["S"]), ("S", np.eye(4))):
        matrix = undo[letter] @ matrix
        close(matrix, left)


def test_n6_normals_use_the_inverse_transpose():
    stretch = matrices.scaling((2, 1, 1))
    close(matrices.normals(stretch, (1, -1, 0)), (0.4472, -0.8944, 0), 1e-4)
    close(matrices.directions(stretch, (1, -1, 0)) / 5**0.5, (0.8944, -0.4472, 0), 1e-4)


@given(angles, scales)
def test_the_normal_matrix_is_a_positive_multiple_of_the_inverse_transpose(turn, scale):
    matrix = matrices.compose((1, 2, 3), rotations.euler(turn), scale)
    expected = np.linalg.inv(matrix[:3, :3]).T * abs(np.prod(scale))
    close(matrices.normal_matrix(matrix), expected)


def test_a_flattened_shape_keeps_its_normal():
    close(matrices.normals(matrices.scaling((1, 1, 0)), (0.6, 0, 0.8)), (0, 0, 1))
    close(matrices.normals(matrices.scaling((0, 0, 0)), (0, 0, 1)), (0, 0, 0))


@given(vectors, angles, positive_scales)
def test_n8_decomposition_gives_the_factors_back(location, turn, scale):
    found = decompose(matrices.compose(location, rotations.euler(turn), scale))
    close(found.location, location)
    close(found.rotation, rotations.euler(turn))
    close(found.scale, scale)
    assert not found.is_sheared
    assert not found.is_mirrored


@given(vectors, angles, scales)
def test_decomposition_handles_mirroring(location, turn, scale):
    matrix = matrices.compose(location, rotations.euler(turn), scale)
    found = decompose(matrix)
    close(matrices.compose(*found[:3]), matrix)
    close(np.linalg.det(found.rotation), 1)
    assert found.is_mirrored == (np.prod(scale) < 0)


def test_p6_decomposition_reports_shear():
    found = decompose(
        matrices.scaling((2, 1, 1)) @ matrices.affine(rotations.euler(np.radians((0, 0, 45))))
    )
    assert found.is_sheared
    close(np.degrees(np.arccos(found.shear)), (90, 90, 126.87), 0.01)


def test_p7_one_flattened_axis_does_not_lose_the_rotation():
    turn = rotations.euler(np.radians((10, 20, 30)))
    close(decompose(matrices.compose((0, 0, 0), turn, (1, 0, 2))).rotation, turn)
    assert np.isfinite(decompose(matrices.scaling((0, 0, 0))).rotation).all()


@pytest.mark.parametrize(
    ("offset", "angle", "scale", "pivot", "uv", "expected"),
    [
        ((0, 0), 0, (2, 2), (0.5, 0.5), (0, 0), (-0.5, -0.5)),
        ((0, 0), 90, (1, 1), (0.5, 0.5), (1, 0.5), (0.5, 1)),
        ((0.1, 0.2), 30, (2, 3), (0, 0), (0.3, 0.7), (-0.43038, 2.31865)),
    ],
)
def test_t1_t2_uv_transforms(offset, angle, scale, pivot, uv, expected):
    close(
        matrices.points(matrices.uv_transform(offset, radians(angle), scale, pivot), uv), expected
    )


@given(vectors, angles, scales)
def test_an_affine_map_is_found_from_its_points(location, turn, scale):
    matrix = matrices.compose(location, rotations.euler(turn), scale)
    before = np.random.default_rng(1).normal(size=(9, 3))
    after = matrices.points(matrix, before)
    close(fit_affine(before, after), matrix)
    after[4, 0] += 0.01
    assert fit_affine(before, after) is None


@pytest.mark.parametrize("reach", [1, 3, 400])
def test_hierarchies_of_any_depth_and_order(reach):
    random, count = np.random.default_rng(reach), 3000
    parents = np.maximum(np.arange(count) - random.integers(1, reach + 1, count), ROOT)
    local = matrices.compose(
        random.normal(size=(count, 3)), rotations.euler(random.normal(size=(count, 3))), (1, 1, 1)
    )
    expected = local.copy()
    for node in np.flatnonzero(parents != ROOT):
        expected[node] = expected[parents[node]] @ local[node]
    order = random.permutation(count)
    shuffled = np.where(parents == ROOT, ROOT, np.argsort(order)[parents])[order]
    close(Hierarchy(shuffled).world(local[order]), expected[order], 1e-8)


def test_a_cycle_is_refused():
    with pytest.raises(ValueError, match="cycle"):
        Hierarchy([ROOT, 2, 3, 1])


def test_single_precision_stays_single_and_agrees_with_double():
    values = np.random.default_rng(0).normal(size=(3, 40, 3)).astype(np.float32)
    plan = Hierarchy((np.arange(40) - 1) // 3)
    single, double = (
        plan.world(matrices.node_local(offsets, rotations.euler(angles), pivots))
        for angles, pivots, offsets in (values, values.astype(np.float64))
    )
    assert (single.dtype, double.dtype) == (np.float32, np.float64)
    close(single, double, 1e-5)
