import numpy as np
import pytest
from analyses import findings, run
from pytest import approx

from ptareport.results.compare import agreement, decisive, differences, overall_agreement


def analysed(shift=0, confidence=0.8, **analysis):
    """A dose less `shift` is its own probability in percent, with an error of about 2 points."""
    section = {"targets": {"t": "x + shift < dose"}, "confidence": confidence}
    analysis = {"doses": [70, 90, 110], "constants": {"shift": shift}, "pta": section} | analysis
    return run({"x": np.arange(400) / 4}, **analysis)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (0, 2, "same"),
        (0, 20, "differs"),
        (0, 10, "unclear"),
        (-20, 10, "differs"),
        (0, 60, "differs"),
        (50, 60, "same"),
        (30, 60, "unclear"),
    ],
)
def test_agreement_allows_for_close_calls(first, second, expected):
    one, other = analysed(first).record, analysed(second).record
    assert agreement(one, other, {}) == agreement(other, one, {}) == expected


def test_doses_are_matched_by_label_not_position():
    base, other = analysed().record, analysed(doses=[10, 20, 90]).record
    assert agreement(base, other, {}) == "same"
    assert [(found.dose.label, found.change) for found in differences(base, other)] == [("90", 0)]


def test_without_a_rule_or_a_common_scenario_nothing_is_compared():
    base = analysed().record
    assert overall_agreement(base, analysed(confidence=None).record) == "incomparable"
    assert overall_agreement(base, analysed(constants={}, scenarios={"shift": [0]}).record) == "incomparable"


def test_one_scenario_that_differs_is_enough():
    base, other = (
        analysed(confidence=least, constants={}, scenarios={"shift": [0, 90]}).record for least in (0.8, 0.6)
    )
    assert agreement(base, other, {"shift": 90}) == "same"
    assert overall_agreement(base, other) == "differs"


def test_a_change_is_set_against_both_errors():
    low, middle, high = differences(analysed().record, analysed(5).record)
    assert (low.change, low.error) == approx((-0.05, np.sqrt((0.7 * 0.3 + 0.65 * 0.35) / 400)))
    assert [found.beyond_error for found in (low, middle, high)] == [False, True, False]


def test_the_decisive_series_are_those_of_the_joint():
    section = {"targets": {"a": "y >= 0", "b": "y <= 9"}, "fraction": 0.5}
    assert decisive(analysed(model="y ~ normal(x, 1)", population=section).record) == [
        ("pta", "t", "probability"),
        ("population", "joint", "mean"),
        ("population", "joint", "prob_fraction_met"),
    ]


def test_only_a_clear_change_of_dose_makes_the_verdict_sensitive():
    departures = {name: {"constants.shift": shift} for name, shift in (("slight", 2), ("close", 10), ("large", 20))}
    assert findings(analysed(sensitivity=departures))["verdict_sensitive"].data == {"names": ["large"]}
