import pytest
from spec.sample import ANALYSIS, problem

pytestmark = pytest.mark.usefixtures("folder")
MANY = ["draws={scale: log, size: 200000, estimates: {slope: {value: 1, se: 1}, sd: {value: 1, se: 1}}}"]
MANY += ["doses={from: 1, to: 1000, step: 1}"]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (["population.targets.efficacy=dose > 1"], "No target depends on any column"),
        (["population.targets.efficacy=600 <= y <= 400"], "lower limit is above"),
        (["population.reference=15"], "not one of the doses"),
        (["constants={base: 2, limit: 30, seed: 3}"], "top level"),
        (["doses=[{dose: 1}]", "pta={targets: {t: mean > 1}, effective_doses: {response: mean}}"], "plain doses"),
        (
            ["doses=[{dose: 1, duration: 3}]", "population.targets.safety=cmax(pk(dose, 1, 1)) < 1"],
            "never reads it",
        ),
        (MANY, "100,000,000"),
        ([*MANY, "doses.to=100", "population.patients=1e6"], "200,000,000,000"),
        (
            [*MANY, "population=null", "pta.targets.t=mean > 1", "scenarios.a={from: 1, to: 11, step: 1}"],
            "2,000,000,000",
        ),
    ],
)
def test_refusals(settings, words):
    assert words in problem(ANALYSIS, *settings)
