import pytest
from scipy.stats import norm
from spec.sample import ANALYSIS, computed, problem, values

from ptareport.errors import InputError

pytestmark = pytest.mark.usefixtures("folder")
AVERAGE = """\
doses: [10]
models:
  Linear: {weight: 75%, draws: {file: draws.csv, kind: bootstrap}, model: y = slope * dose}
  Flat: {weight: 0.25, draws: {file: other.csv, kind: bootstrap}, model: y = rise + k, constants: {k: 10}}
model: gain = y - 5
pta: {targets: {t: gain >= 15}}
"""


def test_models_are_averaged_with_their_weights():
    assert values(computed(AVERAGE), "probability", "pta") == pytest.approx([0.75 * 3 / 4 + 0.25])


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("models.Flat.weight=0.5", "add up to 1.25"),
        ("draws=draws.csv", "inside each model"),
        ("constants.k=1", "defined twice"),
        ("models.Flat.model.y=y = slope", "'slope' is not a column"),
        ("models.Flat.model.y=y = k", "No target depends on any column"),
        ("models.Falt.weight=0.5", "Did you mean 'Flat'?"),
    ],
)
def test_refusals(setting, words):
    assert words in problem(AVERAGE, setting)


@pytest.mark.parametrize("targets", ["{w: -1 <= y <= 2}", "{low: y >= -1, high: 2 >= y}"])
def test_a_window_has_shares_below_and_above(targets):
    results = computed(f"doses: 1\nmodel: y ~ normal(0, 1)\npopulation: {{targets: {targets}}}")
    assert values(results, estimand="below") + values(results, estimand="above") == pytest.approx(norm.cdf([-1, -2]))


@pytest.mark.parametrize("sampling", ["auto", "sobol", "plain"])
@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("y ~ normal(sqrt(70 - slope * dose), sd)", "sqrt"),
        ("y ~ normal(mean, 70 - slope * dose)", "sd is negative"),
        ("y ~ normal(0, 1, lower=-sqrt(70 - slope * dose))", "sqrt"),
        ("y ~ bernoulli(slope * dose / 70)", "outside 0 to 1"),
        ("x, y ~ mvnormal(70, slope * dose, 70)", "semi-definite"),
        ("y = auc(pk(dose, 70 - slope * dose, 1))", "cl"),
    ],
)
def test_an_undefined_value_names_its_variable_dose_and_draw(line, cause, sampling):
    text = ANALYSIS.replace("y ~ normal(mean, sd)", line).replace("y >= limit", "y >= 1")
    with pytest.raises(InputError, match=rf"line 8: '(x, )?y' is undefined at dose 20 in draw 4 \(slope = 4.*{cause}"):
        computed(text, f"population.sampling={sampling}")


def test_too_large_a_model_is_refused_at_its_line():
    lines = "".join(f"  x{i + 1} = at(x{i}, dose + {i}) * at(x{i}, dose * {i})\n" for i in range(30))
    assert "line 6: With each at()" in problem(ANALYSIS.replace("  y ~", f"  x0 = dose\n{lines}  y ~"))
