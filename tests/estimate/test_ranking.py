import numpy as np
from analyses import evenly, numbers, run
from pytest import approx
from scipy.special import ndtr


def test_the_lowest_dose_to_reach_the_fraction():
    section = {"targets": {"t": "y >= 1"}, "fraction": 0.5}
    results = run({"m": evenly(4000)}, doses=[0, 1, 2], model="y ~ normal(m + dose, 1)", population=section)
    assert numbers(results, "population", "prob_lowest") == approx(np.diff(ndtr([-np.inf, -1, 0, 1])), abs=3e-4)
    assert numbers(results, "population", "prob_none") == approx([ndtr(-1)], abs=3e-4)


def test_the_best_dose_is_the_nearest_to_the_middle_of_a_window():
    section = {"targets": {"t": "0 <= y <= 2"}}
    results = run({"m": evenly(4000)}, doses=[0, 1, 2], model="y ~ normal(m + dose, 1)", population=section)
    assert numbers(results, "population", "prob_best") == approx([0.3085, 0.3829, 0.3085], abs=3e-4)


def test_doses_that_differ_only_by_rounding_tie():
    model = "y ~ normal(m * dose / dose + 0.1 * dose - dose / 10, 1)"
    results = run({"m": evenly(100)}, doses=[1, 3, 7], model=model, population={"targets": {"t": "y >= 0"}})
    assert numbers(results, "population", "prob_best") == approx([1 / 3] * 3)
    assert numbers(results, "difference", "prob_higher")[1:].tolist() == [0, 0]
