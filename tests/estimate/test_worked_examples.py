"""Textbook examples and exercises, small enough to work by hand. All data are hypothetical."""

import numpy as np
from analyses import findings, numbers, run
from pytest import approx

BOTH = {"efficacy": "benefit >= 10", "safety": "burden <= 8"}
OUTCOMES = "benefit ~ normal(mean_benefit, 2)\nburden ~ normal(mean_burden, 2.4)"


def counted(attaining, size):
    return run({"x": np.arange(size)}, pta={"targets": {"t": f"x < {attaining}"}})


def test_eight_target_doses():
    results = run({"td": [4, 5, 6, 7, 8, 9, 10, 12]}, doses=[5, 8, 10], pta={"targets": {"t": {"target_dose": "td"}}})
    assert numbers(results, "pta", "probability").tolist() == [0.25, 0.625, 0.875]
    assert numbers(results, "pta", "n_attaining").tolist() == [2, 5, 7]


def test_six_lines_directly_and_by_their_target_doses():
    lines = {"a": [20, 30, 10, 25, 15, 35], "b": [6, 4, 5, 5, 5, 3]}
    results = run(lines, doses=6, pta={"targets": {"t": "a + b * dose >= 50"}, "dose_range": [0, 10]})
    assert numbers(results, "pta", "probability") == approx([4 / 6])
    assert numbers(results, "target_dose", "prob_reached") == approx([4 / 6])
    [steps] = (curve for curve in results.record.curves if curve.estimand == "target_dose")
    assert np.unique(np.round(steps.dose, 6)).tolist() == [5, 7, 8]
    assert findings(results)["cross_check"].data == {"disagreeing": 0, "compared": 6, "target": "t"}


def test_280_of_400_draws():
    results = counted(280, 400)
    [value], [error] = (numbers(results, "pta", "probability", column=column) for column in ("value", "mcse"))
    assert (value, error, value - 2 * error, value + 2 * error) == approx((0.7, 0.0229, 0.654, 0.746), abs=2e-4)


def test_45_of_60_draws():
    assert numbers(counted(45, 60), "pta", "probability") == [0.75]


def test_half_of_100_draws():
    assert numbers(counted(50, 100), "pta", "probability", column="mcse") == approx([0.05])


def test_target_doses_stand_for_attainment_only_on_a_rising_curve():
    results = run({"peak": [2, 3]}, doses=[2, 6], pta={"targets": {"t": "abs(dose - peak) <= 1.5"}})
    assert numbers(results, "target_dose", "prob_reached").tolist() == [1, 1]
    assert numbers(results, "pta", "probability").tolist() == [1, 0]
    assert findings(results)["not_monotone"].data["share"] == 1


def test_a_probability_of_80_percent_is_not_80_percent_of_patients():
    results = run(
        {"m": [-1, 1, 1, 1, 1]},
        model="y ~ normal(m, 1)",
        pta={"targets": {"t": "m >= 0"}},
        population={"targets": {"t": "y >= 0"}},
    )
    assert numbers(results, "pta", "probability") == [0.8]
    assert numbers(results, "population", "mean") == approx([0.8 * 0.8413 + 0.2 * 0.1587], abs=1e-4)


def test_two_independent_outcomes_at_one_dose():
    results = run(constants={"mean_benefit": 11.5, "mean_burden": 7}, model=OUTCOMES, population={"targets": BOTH})
    shares = [numbers(results, "population", "mean", target)[0] for target in (*BOTH, "joint")]
    assert shares == approx([0.7734, 0.6615, 0.5116], abs=5e-5)


def test_two_draws_of_the_share():
    draws = {"mean_benefit": [11.5, 12], "mean_burden": [7, 5.6]}
    results = run(draws, model=OUTCOMES, population={"targets": BOTH})
    assert results.shares().to_numpy().ravel() == approx([0.5116, 0.7078], abs=1e-4)
    assert numbers(results, "population", "mean", "joint") == approx([0.6097], abs=1e-4)


def test_the_lower_of_two_doses_alone_reaches_60_percent():
    doses = [
        {"label": "25 mg", "dose": 25, "mean_benefit": 11, "mean_burden": 4.4},
        {"label": "50 mg", "dose": 50, "mean_benefit": 11.5, "mean_burden": 7},
    ]
    results = run(doses=doses, model=OUTCOMES, population={"targets": BOTH, "fraction": 0.6})
    assert numbers(results, "population", "mean", "joint") == approx([0.6453, 0.5116], abs=5e-5)
    assert results.verdicts()["qualifying"][0] == ["25 mg"]


def test_marginals_multiply_only_under_independence():
    model = "u ~ uniform(0, 1)\nv ~ uniform(0, 1)"
    for other, joint in (("v", 0.6), ("u", 0.75)):
        results = run(model=model, population={"targets": {"efficacy": "u <= 0.8", "safety": f"{other} <= 0.75"}})
        assert numbers(results, "population", "mean", "joint") == approx([joint])
        assert numbers(results, "population", "product_of_marginals", "joint") == approx([0.6])


def test_patients_sharpen_each_share_and_draws_sharpen_their_summary():
    def errors(draws, patients):
        section = {"targets": {"t": "y >= 0"}, "sampling": "plain", "patients": patients}
        results = run({"m": np.linspace(-0.5, 0.5, draws)}, model="y ~ normal(m, 1)", population=section)
        return np.array(
            [results.record.models[0].patients.error, *numbers(results, "population", "mean", column="mcse")]
        )

    base = errors(100, 2500)
    assert base[0] == approx(np.sqrt(0.237 / 2500), rel=0.02)
    assert errors(100, 10_000) / base == approx([0.5, 1], rel=0.03)
    assert errors(400, 2500) / base == approx([1, 0.5], rel=0.03)


def test_the_typical_patient_attains_while_many_do_not():
    results = run(
        constants={"m": 0.5},
        model="y ~ normal(m, 1)",
        pta={"targets": {"t": "m >= 0"}},
        population={"targets": {"t": "y >= 0"}},
    )
    assert numbers(results, "pta", "probability") == [1]
    assert numbers(results, "population", "mean") == approx([0.6915], abs=5e-5)


def test_the_mean_share_does_not_tell_the_probability_of_reaching_it():
    section = {"targets": {"t": "y == 1"}, "fraction": 0.7}
    for shares, probability in (([0.4, 0.8, 0.8, 0.8], 0.75), ([0.62, 0.62, 0.62, 0.94], 0.25)):
        results = run({"p": shares}, model="y ~ bernoulli(p)", population=section)
        assert numbers(results, "population", "mean") == approx([0.7])
        assert numbers(results, "population", "prob_fraction_met") == [probability]
