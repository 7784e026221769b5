import pytest
from spec.sample import computed, problem, values

pytestmark = pytest.mark.usefixtures("folder")


def analysis(options="", target="weight > 55"):
    return f"doses: 1\ncovariates: {{file: patients.csv, {options}}}\npopulation:\n  targets:\n    t: {target}\n"


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", [4 / 5]),
        ("weights: count", [7 / 8]),
        ("weights: count, subgroup_column: sex", [1 / 2, 1, 7 / 8]),
        ("weights: count, subgroups: {light: weight <= 70, women: sex == 'female'}", [3 / 4, 1 / 2, 7 / 8]),
    ],
)
def test_weights_and_subgroups(options, expected):
    assert values(computed(analysis(options))) == pytest.approx(expected, abs=0.002)


def test_rows_stay_whole():
    assert values(computed(analysis(target="sex == 'female' and weight > 65"))) == [0]


def test_the_summary_is_weighted():
    cohort = computed(analysis("weights: count", "weight > 55 and sex == 'male'")).record.cohort
    weight, sex = (covariate.summary for covariate in cohort.covariates)
    assert (weight["mean"], weight["median"], weight["max"]) == (76.25, 80, 90)
    assert sex == {"female": 0.25, "male": 0.75}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (analysis("weights: cont"), "Did you mean 'count'?"),
        (analysis("weights: sex"), "must be numbers"),
        (analysis("subgroup_column: sex, subgroups: {a: weight > 1}"), "not both"),
        (analysis("weights: count, subgroups: {heavy: weight > 100}"), "No patient is in"),
        (analysis("subgroups: {overall: weight > 1}"), "reserved"),
        (analysis("subgroups: {a: wieght > 1}"), "Did you mean 'weight'?"),
        (analysis("subgroups: {a: log(60 - weight) > 1}"), "undefined for patient 3"),
        (analysis("subgroups: {a: count > 1}") + "constants: {count: 2}", "defined twice"),
        (analysis(target="sex == 'F'"), "never occurs"),
        (analysis() + "constants: {weight: 70}", "defined twice"),
        (analysis() + "model: weight = 70", "defined twice"),
        (analysis() + "pta: {targets: {p: weight > 1}}", "put it under 'population'"),
    ],
)
def test_refusals(text, words):
    assert words in problem(text)
