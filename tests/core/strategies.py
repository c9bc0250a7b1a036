"""Hypothesis strategies for transforms."""

from hypothesis import strategies as st

from bl_ext.user_default.scene_node.addon.core import matrices


def _triples(least, most):
    return st.tuples(*[st.floats(least, most).map(lambda value: round(value, 4))] * 3)


vectors = _triples(-10, 10)
directions = vectors.filter(lambda v: max(map(abs, v)) > 0.1)
angles = _triples(-7, 7)
positive_scales = _triples(0.1, 5)
scales = _triples(-5, 5).filter(lambda v: min(map(abs, v)) > 0.1)
euler_orders = st.sampled_from(["XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"])
orders = st.sampled_from(matrices.ORDERS)
