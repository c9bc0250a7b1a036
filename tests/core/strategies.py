"""Hypothesis strategies for transforms."""

from itertools import permutations

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=40,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def _triples(least, most):
    return st.tuples(*[st.floats(least, most).map(lambda value: round(value, 4))] * 3)


vectors = _triples(-10, 10)
directions = vectors.filter(lambda v: max(map(abs, v)) > 0.1)
angles = _triples(-7, 7)
positive_scales = _triples(0.1, 5)
scales = _triples(-5, 5).filter(lambda v: min(map(abs, v)) > 0.1)
euler_orders = st.sampled_from(["XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"])
orders = st.sampled_from(["".join(letters) for letters in permutations("TRS")])
