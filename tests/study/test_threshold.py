import pytest
from spec.sample import ANALYSIS, planned, problem

pytestmark = pytest.mark.usefixtures("folder")
SWEEP = ANALYSIS + "sweep: {target: efficacy, from: 1, to: 2}"


@pytest.mark.parametrize(
    ("target", "stated", "swept"), [("y >= limit", 30, "y >= (1.5)"), ("-3 < y - 1  # 3", -3, "(1.5) < y - 1  # 3")]
)
def test_only_the_threshold_is_replaced(target, stated, swept):
    threshold = planned(SWEEP, f"population.targets.efficacy={target}").threshold
    assert (threshold.stated, threshold.changes(1.5)) == (stated, {"population.targets.efficacy": swept})


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (["sweep.target=eficacy"], "Did you mean 'efficacy'?"),
        (["sweep.constant=limit"], "either"),
        (["sweep.to=1"], "above 'from'"),
        (["sweep={constant: limt, from: 1, to: 2}"], "Did you mean 'limit'?"),
        (["sweep={constant: limit, from: 1, to: 2}", "population.targets.efficacy=y > 1"], "Nothing reads"),
        (["population.targets.efficacy=1 < y < 2"], "exactly one numeric threshold"),
        (["pta.targets.efficacy=mean > 1"], "both have a target"),
        (["population.confidence=null"], "decision rule"),
    ],
)
def test_refusals(settings, words):
    assert words in problem(SWEEP, *settings)
