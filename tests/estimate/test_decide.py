import numpy as np
import pytest
from analyses import evenly, findings, numbers, run

RISING = {"targets": {"t": "x < dose"}, "confidence": 0.8}
PERCENTILES = {"x": np.arange(400) / 4}
"""A dose is then its own probability in percent, with an error of about 2 points near the rule."""


@pytest.mark.parametrize(
    ("doses", "outcome", "chosen", "by_estimate", "status"),
    [
        ([75, 84, 100], "qualifies", 1, 1, ["fails", "meets", "meets"]),
        ([76, 90], "close", None, 1, ["close", "meets"]),
        ([80, 83], "close", None, 0, ["close", "close"]),
        ([0, 75], "none", None, None, ["fails", "fails"]),
    ],
)
def test_a_verdict_needs_two_errors_of_margin(doses, outcome, chosen, by_estimate, status):
    [verdict] = run(PERCENTILES, doses=doses, pta=RISING).record.verdicts
    assert (verdict.outcome, verdict.chosen, verdict.by_estimate, verdict.status) == (
        outcome,
        chosen,
        by_estimate,
        status,
    )


@pytest.mark.parametrize(
    ("size", "dose", "confidence", "status"),
    [(13, 99, 0.8, "close"), (14, 99, 0.8, "meets"), (13, 0, 0.2, "close"), (14, 0, 0.2, "fails")],
)
def test_all_or_none_of_a_few_draws_is_judged_by_its_bound(size, dose, confidence, status):
    """0.8^13 is above 5%, and 0.8^14 below."""
    results = run({"x": np.arange(size)}, doses=dose, pta=RISING | {"confidence": confidence})
    assert results.record.verdicts[0].status == [status]


def test_no_rule_gives_no_recommendation():
    section = {"targets": {"t": "y >= 0"}, "fraction": 0.5}
    results = run(PERCENTILES, model="y ~ normal(x, 1)", pta={"targets": {"t": "x < dose"}}, population=section)
    assert results.verdicts()[["outcome", "chosen"]].to_numpy().tolist() == [["no_rule", None]]


def test_a_dose_must_pass_both_rules():
    results = run(
        {"m": 0.1 * evenly(1000)},
        doses=[1, 2, 3],
        model="y ~ normal(m + dose, 1)",
        pta={"targets": {"t": "m + dose >= 1.5"}, "confidence": 0.8},
        population={"targets": {"t": "y <= 2.5"}, "fraction": 0.5, "confidence": 0.8},
    )
    assert results.record.verdicts[0].status == ["fails", "meets", "fails"]


def test_fixed_parameters_are_judged_on_the_share_itself():
    section = {"targets": {"t": "y == 1"}, "fraction": 0.9, "confidence": 0.99}
    results = run(doses=[0.899, 0.9], model="y ~ bernoulli(dose)", population=section)
    assert results.record.verdicts[0].status == ["fails", "meets"]
    rough = run(doses=0.9, model="y ~ bernoulli(dose)", population=section | {"sampling": "plain", "patients": 200})
    assert rough.record.verdicts[0].outcome == "close"


def test_a_fixed_response_meets_its_target_or_not():
    assert run(constants={"x": 1.5}, doses=[1, 2], pta=RISING).record.verdicts[0].status == ["fails", "meets"]


@pytest.mark.parametrize(("studied", "level", "doses"), [([0, 92], "caution", [2]), ([0, 60], "verdict", [1, 2])])
def test_extrapolation_touches_the_verdict_only_at_the_chosen_dose(studied, level, doses):
    finding = findings(run(PERCENTILES, doses=[50, 90, 95], studied_doses=studied, pta=RISING))["extrapolated"]
    assert (finding.level, finding.data) == (level, {"doses": doses})


def test_coverage_of_mics_stops_at_the_first_gap():
    section = {"targets": {"t": "dose >= mic and mic != 4"}, "confidence": 0.8}
    results = run(doses=[0.5, 1, 16], scenarios={"mic": [8, 1, 2, 4]}, pta=section)
    np.testing.assert_equal(numbers(results, "coverage", "highest_mic"), [np.nan, 1, 2])
