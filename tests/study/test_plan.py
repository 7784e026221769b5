import pytest
from PIL import Image
from spec.sample import ANALYSIS, planned, problem, problems

pytestmark = pytest.mark.usefixtures("folder")


def test_each_sensitivity_analysis_starts_from_the_primary_with_its_settings():
    text = ANALYSIS + "sensitivity: {A: {constants.base: 5}, B: {constants.limit: 40}}"
    plan = planned(text, "constants.base=3")
    found = [study.models[0].constants for study in (plan.primary, *plan.sensitivity.values())]
    assert found == [{"base": 3, "limit": 30}, {"base": 5, "limit": 30}, {"base": 3, "limit": 40}]


def test_a_departure_may_drop_a_labelled_variable():
    text = ANALYSIS + "labels: {mean: x}\nsensitivity: {A: {model: y = slope * dose}}"
    assert planned(text).sensitivity["A"].models[0].written.defined() == {"y"}


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ("constants.bsae: 3", "Nothing reads the constant 'bsae'"),
        ("population.target.efficacy: y > 1", "Did you mean 'targets'?"),
        ("population.targets.Efficacy: y > 1", "Did you mean 'efficacy'?"),
        ("model.y: y ~ normal(mean, sdd)", "Did you mean 'sd'?"),
        ("population: {fraction: 0.5}", "write 'population.KEY'"),
        ("title: Other", "changes no result"),
    ],
)
def test_a_slip_is_reported_at_its_entry(entry, words):
    found = problem(f"{ANALYSIS}sensitivity:\n  A:\n    seed: 2\n    {entry}")
    assert found.startswith("analysis.yaml, line 17: In the sensitivity analysis 'A':")
    assert words in found


def test_a_fault_of_the_primary_is_not_repeated():
    text = ANALYSIS.replace("slope", "slop") + "sensitivity:\n  A: {seed: 2}\n  B: {}"
    assert [found.line for found in problems(text)] == [7, 16]


def test_logo():
    Image.new("RGB", (2, 2)).save("logo.png")
    assert planned(ANALYSIS, "report.logo=logo.png").logo.startswith("iVBOR")
    assert "PNG or JPEG" in problem(ANALYSIS, "report.logo=draws.csv")
