import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ptareport.present import numbers
from ptareport.results.series import Estimate


@pytest.mark.parametrize(
    ("value", "decimals", "rule", "shown"),
    [
        (0.674, 0, None, "67%"),
        (0.004, 0, None, "<1%"),
        (0.996, 0, None, ">99%"),
        (1.0, 1, None, ">99.9%"),
        (0.797, 0, 0.8, "79.7%"),
        (0.8004, 0, 0.8, "80.04%"),
        (0.8, 0, 0.8, "80%"),
        (0.997, 0, 0.99, ">99%"),
        (0.997, 0, 0.999, "99.7%"),
        (0.9746, 0, 0.975, "97%"),
        (0.002, 0, 0.8, "<1%"),
    ],
)
def test_percent(value, decimals, rule, shown):
    assert numbers.percent(value, decimals, rule) == shown


@settings(derandomize=True, max_examples=500)
@given(st.integers(0, 100_000), st.integers(1, 999))
def test_a_percentage_is_shown_on_its_own_side_of_the_rule(count, thousandths):
    shown = numbers.percent(count / 100_000, 0, thousandths / 1000)
    read = float(shown.strip("<>%")) + {"<": -1e-6, ">": 1e-6}.get(shown[0], 0)
    assert (read >= thousandths / 10 - 1e-9) == (count >= 100 * thousandths)


@pytest.mark.parametrize(("error", "decimals"), [(2.3, 0), (0.5, 0), (0.3, 1), (0.001, 1), (0, 1)])
def test_digits_follow_the_error(error, decimals):
    assert numbers.decimals_for(error, 1) == decimals


def test_a_bound_is_rounded_away_from_certainty():
    assert numbers.bounded(Estimate(0.0, bound=0.0031)) == "<0.4%"
    assert numbers.bounded(Estimate(1.0, bound=0.607)) == ">60%"


@pytest.mark.parametrize(
    ("value", "error", "shown"),
    [(112.46, 6, "110"), (112.46, 0.01, "112.5"), (-0.012345, None, "−0.0123"), (0, 1, "0")],
)
def test_measured(value, error, shown):
    assert numbers.measured(value, error) == shown


def test_a_hundred_patients_are_always_a_hundred():
    assert numbers.per_hundred([0.335, 0.333, 0.332]) == [34, 33, 33]
