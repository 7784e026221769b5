import numpy as np
import pytest
from analyses import csv_file, evenly, numbers, run
from pytest import approx
from scipy.special import ndtr

MODEL = "a ~ normal(0, 0.8)\nb ~ normal(0, 0.48)\ny ~ normal(m + a + b + shift, 0.36)"
"""The share is Phi(m + shift)."""


def nested(m, section=(), **analysis):
    population = {"targets": {"t": "y >= 0"}, "fraction": 0.5} | dict(section)
    return run({"m": m}, constants={"shift": 0}, model=MODEL, population=population, **analysis)


def real_error(results, m):
    return np.sqrt(np.mean((results.shares().to_numpy()[:, 0] - ndtr(m)) ** 2))


@pytest.mark.parametrize("sampling", ["auto", "sobol", "plain"])
@pytest.mark.parametrize(("spread", "allowed"), [(0.5, 0.005), (0.05, 0.002)])
def test_the_default_rule_holds_and_the_error_is_stated(sampling, spread, allowed):
    m = spread * evenly(150)
    results = nested(m, {"sampling": sampling})
    patients = results.record.models[0].patients
    assert patients.precise
    assert real_error(results, m) < allowed
    assert patients.error == approx(real_error(results, m), rel=0.25)


def test_a_stated_precision_replaces_the_rule():
    m = evenly(100)
    assert real_error(nested(m, {"precision": 0.0003}), m) < 0.0003


def test_a_few_draws_unlike_the_probes_still_meet_the_rule():
    m = np.where(np.arange(1000) % 100 == 1, 0.0, 8.0)
    shares = nested(m, {"sampling": "sobol"}).shares().to_numpy()[m == 0]
    assert np.sqrt(np.mean((shares - 0.5) ** 2)) < 0.0075


def test_each_draw_has_fresh_patients_and_all_doses_share_them():
    shares = nested(np.linspace(0, 1e-9, 300), {"sampling": "plain", "patients": 100}, doses=[1, 2]).shares()
    assert shares[1].std() == approx(0.05, rel=0.15)
    assert shares[1].equals(shares[2])


def test_shares_near_one_have_no_bias_that_matters():
    m = 3 + 0.5 * evenly(2000)
    results = nested(m)
    [error] = numbers(results, "population", "mean", column="mcse_patients")
    assert numbers(results, "population", "mean") == approx([ndtr(m).mean()], abs=3 * error)
    assert error < 0.001 / 5  # well inside what the rule allows a single draw


@pytest.mark.parametrize("sampling", ["auto", "sobol", "plain"])
@pytest.mark.parametrize("m", [0.5 * evenly(100), 3 + 0.5 * evenly(200), np.where(np.arange(200) == 1, 0.0, 8.0)])
def test_a_departure_meets_the_same_patients(sampling, m):
    results = nested(m, {"sampling": sampling}, sensitivity={"idle": {"constants.shift": 1e-300}})
    [variant] = results.record.variants
    assert variant.models[0].patients == results.record.models[0].patients
    for series in variant.series:
        assert series == results.record.find(series.estimand, series.target, series.statistic)


def test_a_small_departure_shows_through_a_large_error():
    section = {"sampling": "plain", "patients": 500}
    model = "extra ~ normal(0, 1e-9)\n" + MODEL.replace("shift", "extra + 0.01")
    results = nested(0.1 * evenly(100), section, sensitivity={"shifted": {"model": model}})
    before, after = (outcome.find("population", "t", "mean") for outcome in (results.record, *results.record.variants))
    assert after.value[0] - before.value[0] == approx(0.004, abs=0.001)
    assert before.mcse_patients[0] > 0.002


def test_the_seed_changes_the_patients():
    first, second = (nested(evenly(50), seed=seed).shares() for seed in (1, 2))
    assert not first.equals(second)


def test_a_model_that_cannot_be_rearranged_is_sampled_as_written():
    results = run(doses=[0, 2], model="u ~ normal(0, 1)", population={"targets": {"t": "log(dose) + u >= 0"}})
    assert results.record.models[0].patients.integrated == []
    assert numbers(results, "population", "mean") == approx([0, ndtr(np.log(2))], abs=0.001)
    assert numbers(results, "population", "mean", column="bound")[0] == approx(3 / (64 * 256), rel=0.01)


def test_rows_are_sorted_by_their_effect(tmp_path):
    """The table's first columns hardly matter, and one is a condition. In its own order, Sobol points gain little."""
    rng = np.random.default_rng(0)
    columns = {"age": rng.integers(20, 90, 600), "sex": rng.integers(2, size=600), "size": rng.lognormal(0, 1, 600)}
    model = "a ~ normal(0, 0.3)\ny = log(size) + age / 1000 + where(sex > 0, 0.1 + a, a)"
    covariates = {"file": csv_file(tmp_path / "patients.csv", **columns)}
    results = run(covariates=covariates, model=model, population={"targets": {"t": "max(y, -100) >= 0"}})
    exact = ndtr((np.log(columns["size"]) + columns["age"] / 1000 + 0.1 * columns["sex"]) / 0.3).mean()
    assert numbers(results, "population", "mean") == approx([exact], abs=0.001)
    assert results.record.models[0].patients.count <= 2**17
