import numpy as np
import pytest

from ptareport.errors import DomainError
from ptareport.language.pk import pk

VALID = {"dose": 100, "cl": 1, "v": 10, "q": 2, "v2": 20, "tau": 8, "doses": 3}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *((name, 0) for name in ("cl", "v", "q", "v2", "ka", "tau", "doses")),
        *((name, -1) for name in ("dose", "duration", "f", "lag", "loading")),
        ("doses", 2.5),
        ("duration", 8.1),
        ("cl", np.inf),
    ],
)
def test_impossible_values_are_located(name, value):
    with pytest.raises(DomainError, match=f"^{name} must") as caught:
        pk(**VALID | {name: np.array([1, value, np.nan])})
    assert caught.value.where.tolist() == [False, True, False]


@pytest.mark.parametrize(("q", "v2"), [(2, 20), (50, 1), (1e-9, 1e3), (1e6, 1e-3)])
def test_phases_keep_the_moments_of_the_model(q, v2):
    profile = pk(1, cl=3, v=10, q=q, v2=v2)
    rates, weights = np.array(profile.rates), np.array(profile.weights)
    # A unit bolus starts at 1 / V, and has the area 1 / CL and the first moment Vss / CL^2.
    moments = [np.sum(weights / rates**order) for order in range(3)]
    assert moments == pytest.approx([1 / 10, 1 / 3, (10 + v2) / 9], rel=1e-13)
