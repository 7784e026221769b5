import inspect

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import brentq, minimize_scalar

from ptareport.errors import DomainError
from ptareport.language.shapes import SHAPES

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")  # the evaluator silences floating-point warnings

# DoseFinding's arguments in its order, and the response at the dose, worked out on paper.
EXAMPLES = {
    "linear": ({"dose": 4, "e0": 1, "delta": 0.5}, 3),
    "linlog": ({"dose": 7, "e0": 1, "delta": 2 / np.log(2), "off": 1}, 7),
    "quadratic": ({"dose": 4, "e0": 1, "b1": 2, "b2": -0.25}, 5),
    "emax": ({"dose": 30, "e0": 1, "eMax": 8, "ed50": 10}, 7),
    "sigEmax": ({"dose": 30, "e0": 1, "eMax": 10, "ed50": 10, "h": 2}, 10),
    "exponential": ({"dose": 2, "e0": 1, "e1": 2, "delta": 1 / np.log(3)}, 17),
    "logistic": ({"dose": 0, "e0": 1, "eMax": 8, "ed50": 1, "delta": 1 / np.log(3)}, 3),
    "betaMod": ({"dose": 50, "e0": 1, "eMax": 32, "delta1": 1, "delta2": 2, "scal": 100}, 28),
    "linInt": ({"dose": 15, "resp": (1, 5, 3), "nodes": (0, 10, 30)}, 4.5),
}


@pytest.mark.parametrize("name", SHAPES)
def test_arguments_and_value(name):
    arguments, expected = EXAMPLES[name]
    parameters = inspect.signature(SHAPES[name]).parameters
    assert list(parameters) == list(arguments)
    assert all(parameter.default is parameter.empty for parameter in parameters.values())
    assert SHAPES[name](**arguments) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "shape", "target_dose", "ed50"),
    [
        ("linear", (), 112.5, 75),
        ("emax", (25,), 45, 18.75),
        ("logistic", (50, 10.88111), 62.0952, 50.2154),
        ("exponential", (85,), 130.2653, 104.5176),
        ("betaMod", (0.33, 2.31, 200), 4.88098, 1.25584),
    ],
)
def test_target_doses_published_for_dosefinding(name, shape, target_dose, ed50):
    """Its targdose example: doses from 0 to 150, a largest effect of 0.4, and the doses for effects of 0.3 and 0.2."""

    def effect(dose):
        return SHAPES[name](dose, 0, 1, *shape) - SHAPES[name](0.0, 0, 1, *shape)

    best = max(150, minimize_scalar(lambda dose: -effect(dose), bounds=(0, 150)).x, key=effect)
    doses = [brentq(lambda dose, goal: 0.4 * effect(dose) / effect(best) - goal, 0, best, goal) for goal in (0.3, 0.2)]
    assert doses == pytest.approx([target_dose, ed50], rel=5e-6)


def test_limits():
    assert SHAPES["sigEmax"](np.array([0, 9, 10, 11]), 1, 2, 10, 1e4).tolist() == [1, 1, 2, 3]
    assert SHAPES["betaMod"](np.array([0, 50, 100]), 1, 2, 400, 400, 100).tolist() == [1, 3, 1]


@settings(derandomize=True, deadline=None, database=None)
@given(st.dictionaries(st.integers(0, 200), st.floats(-9, 9), min_size=2, max_size=6))
def test_linint_interpolates(points):
    nodes, resp = zip(*sorted(points.items()), strict=True)
    doses = np.linspace(nodes[0], nodes[-1], 41)
    assert SHAPES["linInt"](doses, resp, nodes) == pytest.approx(np.interp(doses, nodes, resp), abs=1e-12)
    assert SHAPES["linInt"](np.array(nodes), resp, nodes).tolist() == list(resp)


@pytest.mark.parametrize("name", SHAPES)
def test_nan_in_gives_nan_out(name):
    arguments = EXAMPLES[name][0] | {"dose": 10}  # at the ED50 or a node, where a NaN could drop out
    for key, value in arguments.items():
        unknown = (*value[:-1], np.nan) if isinstance(value, tuple) else np.nan
        assert np.isnan(SHAPES[name](**arguments | {key: unknown})), key


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("linlog", {"dose": 0, "off": 0}, "off must be above 0"),
        ("emax", {"ed50": -30}, "ed50 must be above 0"),
        ("emax", {"dose": -1}, "dose must not be negative"),
        ("sigEmax", {"h": 0}, "h must be above 0"),
        ("exponential", {"delta": 0}, "delta must not be 0"),
        ("logistic", {"delta": 0}, "delta must not be 0"),
        ("betaMod", {"dose": 101}, "exceed scal"),
        ("betaMod", {"delta2": 0}, "delta2 must be above 0"),
        ("linInt", {"dose": 31}, "between the first and last"),
        ("linInt", {"nodes": (0, 30, 30)}, "must increase"),
        ("linInt", {"nodes": (0, 30)}, "same length"),
    ],
)
def test_impossible_arguments(name, change, cause):
    with pytest.raises(DomainError, match=cause):
        SHAPES[name](**EXAMPLES[name][0] | change)
