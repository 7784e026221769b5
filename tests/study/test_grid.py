import pytest
from spec.sample import computed, planned, problem, values

pytestmark = pytest.mark.usefixtures("folder")
REGIMENS = """\
doses:
  - {label: A, dose: 1000, tau: 8, cost: 1}
  - {label: B, dose: 1500, tau: 24, cost: 3}
  - {label: C, dose: 500, tau: 4, cost: 2}
pta: {targets: {t: dose > 1}}
"""
UNIFORM = "doses: 4\nmodel: u ~ uniform(0, 1)\n"
MICS = UNIFORM + "mic_distribution: {file: isolates.csv}\npopulation: {targets: {t: dose * u >= mic}}\n"


@pytest.mark.parametrize(
    ("order", "labels"), [("null", "BAC"), ("dose/tau", "BAC"), ("listed", "ABC"), ("dose", "CAB"), ("cost", "ACB")]
)
def test_regimens_are_ordered(order, labels):
    assert "".join(dose.label for dose in planned(f"{REGIMENS}dose_order: {order}").primary.grid.doses) == labels


def test_extrapolation():
    doses = planned(REGIMENS + "studied_doses: [600, 1000]\ndose_order: dose").primary.grid.doses
    assert [dose.extrapolated for dose in doses] == [True, False, True]


def test_labelled_and_text_scenarios_are_crossed():
    results = computed(
        UNIFORM + "scenarios: {renal: [{label: poor, k: 0.1}, {label: good, k: 0.3}], food: [fed, fasted]}\n"
        "population:\n  targets:\n    t: u < k + 0.2 * (food == 'fed') + 0.01 * (renal == 'good')"
    )
    assert results.record.scenarios[1] == {"renal": "poor", "food": "fasted"}
    assert values(results) == pytest.approx([0.3, 0.1, 0.51, 0.31])


@pytest.mark.parametrize(("listed", "expected"), [("", [0.75, 0.5, 0]), ("scenarios: {mic: [3, 2]}", [0.25, 0.5])])
def test_the_cumulative_fraction_weights_every_mic_of_the_table(listed, expected):
    results = computed(MICS + listed)
    assert values(results) == pytest.approx(expected, abs=1e-9)
    assert values(results, estimand="cfr") == pytest.approx([0.6 * 0.75 + 0.3 * 0.5])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (REGIMENS + "dose_order: cots", "Did you mean 'cost'?"),
        (REGIMENS.replace("dose:", "mg:") + "studied_doses: [0, 1]", "set 'dose'"),
        (REGIMENS + "scenarios: {tau: [1, 2]}", "defined twice"),
        (REGIMENS + "scenarios: {a: {from: 1, to: 999, step: 1}, b: {from: 1, to: 7, step: 1}}", "20,000"),
        (REGIMENS + "mic_distribution: {file: isolates.csv}", "needs a 'population'"),
        (MICS + "scenarios: {mic: [low]}", "MICs must be numbers"),
        (MICS + "constants: {mic: 1}", "defined twice"),
        (MICS.replace(">= mic", ">= 1"), "Nothing reads 'mic'"),
    ],
)
def test_refusals(text, words):
    assert words in problem(text)
