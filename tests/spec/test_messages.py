import pytest
from spec.sample import ANALYSIS, problem

pytestmark = pytest.mark.usefixtures("folder")


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("bootstrap", "Bootstrap", 4, "Did you mean 'bootstrap'?"),
        ("bootstrap", "mcmc", 4, "Choose from: posterior, bootstrap"),
        ("0.6", "80", 13, "such as 80%"),
        ("0.7", "70", 12, "such as 80%"),
        ("0.6", "1", 13, "less than 1"),
        ("fraction", "fracton", 12, "Did you mean 'fraction'?"),
        ("targets", "target", 10, "Did you mean 'targets'?"),
        ("doses", "dose", 1, "Did you mean 'doses'?"),
        ("constants", "parameters", 5, "Did you mean 'constants'?"),
        ("  kind", "kind", 4, "belongs under 'draws'"),
        ("  fraction: 0.7", "  fraction: 0.7\n  seed: 2", 13, "top level"),
        ("  fraction", "    fraction", 10, "indented like a target"),
        ("  fraction: 0.7\n", "", 9, "needs 'fraction'"),
        ("efficacy", "joint", 10, "another name"),
        ("[10, 20]", "", 1, "is empty"),
        ("base: 2", "base: 2 mg", 5, "without a unit"),
        ("0.6\n", "0.6\nassumptions:\n  - Note: none\n", 15, "Use quotes"),
        ("0.6\n", "0.6\nreport: {assessment: {model_risk: {rating: low, justificaton: x}}}", 14, "'justification'?"),
        ("0.6\n", "0.6\nsensitivity:\n  constants.base: 3\n", 15, "Give each analysis a name"),
        ("model: |\n  mean = base + slope * dose\n ", "model:\n  - mean = 1\n  -", 6, "model: |"),
    ],
)
def test_each_slip_gives_one_problem_at_its_line(old, new, line, words):
    found = problem(ANALYSIS.replace(old, new))
    assert found.startswith(f"analysis.yaml, line {line}:")
    assert words in found
