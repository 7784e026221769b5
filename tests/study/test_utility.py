import pytest
from spec.sample import computed, problem, values

pytestmark = pytest.mark.usefixtures("folder")
TWO = """\
doses: 10
constants: {cost: 0.01}
model: u ~ uniform(0, 1)
population:
  targets: {fT>MIC: u < 0.7, safety: u > 0.4}
"""


@pytest.mark.parametrize(
    ("utility", "expected"),
    [
        ("{both: 1, fT>MIC_only: 0.5, safety_only: -1, neither: 9}", 0.3 + 0.5 * 0.4 - 0.3),
        ("joint + 2 * `fT>MIC` - cost * dose", 0.3 + 1.4 - 0.1),
    ],
)
def test_scores(utility, expected):
    assert values(computed(TWO, f"population.utility={utility}"), estimand="utility") == pytest.approx([expected])


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (["population.utility={both: 1}"], "a weight for each"),
        (["population.utility={both: x, fT>MIC_only: 1, safety_only: 1, neither: 1}"], "not a number"),
        (["population.utility=safty"], "Did you mean 'safety'?"),
        (["population.utility=at(joint, 0)"], "at() changes"),
        (["population.utility=safety", "constants.safety=1"], "both a share and"),
    ],
)
def test_refusals(settings, words):
    assert words in problem(TWO, *settings)
