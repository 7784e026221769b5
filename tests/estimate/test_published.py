"""The two shipped examples that rest on real studies, against calculations that share no code with the product."""

from pathlib import Path

import numpy as np
from analyses import numbers
from pytest import approx
from scipy.special import expit, log_expit, ndtr
from scipy.stats import norm, qmc

import ptareport

EXAMPLES = Path(__file__).parents[2] / "examples"


def dalbavancin_share(cl, v, omega_cl, omega_v):
    """At 95% binding, day 27 and MIC 0.25. For each volume, the clearances that attain lie below one limit."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(24)
    volume = v[:, None] * np.exp(omega_v[:, None] * nodes)
    low, high = np.full(volume.shape, 0.003), np.full(volume.shape, 0.5)
    for _ in range(30):
        middle = (low + high) / 2
        k = middle / volume
        auc = 3000 / middle * -np.expm1(-0.5 * k) * np.exp(-k * 647.5) * -np.expm1(-24 * k) / k
        low, high = np.where(0.05 * auc / 0.25 >= 50, [middle, high], [low, middle])
    return ndtr(np.log(low / cl[:, None]) / omega_cl[:, None]) @ weights / weights.sum()


def test_dalbavancin():
    values, rses = np.array([0.036, 17.9, 0.29, 0.2]), np.array([0.082, 0.062, 0.208, 0.274])
    assert dalbavancin_share(*values[:, None]) == approx([0.928], abs=0.017)  # the paper simulated 1,000 patients
    shares = dalbavancin_share(*(values * np.exp(rses * norm.ppf(qmc.Sobol(4, rng=1).random(2**14)))).T)
    truths = {"mean": shares.mean(), "prob_fraction_met": (shares >= 0.9).mean()}
    truths |= dict(zip(["lower", "median", "upper"], np.quantile(shares, [0.025, 0.5, 0.975]), strict=True))
    assert [truths[name] for name in ("lower", "upper", "prob_fraction_met")] == approx([0.78, 0.99, 0.64], abs=0.015)
    where = {"binding": 95, "day": 27, "mic": 0.25}
    results = ptareport.analyse(EXAMPLES / "dalbavancin/analysis.yaml", changes={"scenarios": where})
    for statistic, truth in truths.items():
        [value], [error] = (
            numbers(results, "population", statistic, "efficacy", c, **where) for c in ("value", "mcse")
        )
        assert abs(value - truth) < 3 * error, statistic


def migraine_probabilities(doses, points=121):
    """P(gain over placebo >= 10 points), from the posterior density on a grid."""
    arms = np.loadtxt(EXAMPLES / "migraine/fit/migraine.csv", delimiter=",", skiprows=1)
    axes = np.linspace(-3.8, -0.8, points), np.linspace(-1, 8, 2 * points), np.log(25) + np.linspace(-7, 7, points)
    e0, top, log_ed50 = np.meshgrid(*axes, indexing="ij", sparse=True)

    def log_odds(dose):
        return e0 + top * dose / (np.exp(log_ed50) + dose)

    density = norm.logpdf(e0, 0, 2.5) + norm.logpdf(top, 0, 2.5) + norm.logpdf(log_ed50, np.log(25), 1.5)
    for dose, painfree, patients in arms:
        density += patients * log_expit(-log_odds(dose)) + painfree * log_odds(dose)
    weights = np.exp(density - density.max())
    return np.array([weights[expit(log_odds(dose)) - expit(e0) >= 0.1].sum() for dose in doses]) / weights.sum()


def test_migraine():
    results = ptareport.analyse(EXAMPLES / "migraine/analysis.yaml", changes={"sweep.points": 2})
    doses, values, errors = (numbers(results, "pta", "probability", "efficacy", c) for c in ("dose", "value", "mcse"))
    assert (np.abs(values - migraine_probabilities(doses)) < 3 * errors).all()
