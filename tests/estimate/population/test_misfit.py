import numpy as np

from ptareport.estimate.population.misfit import Misfit
from ptareport.estimate.population.probit import Design, Probit
from ptareport.estimate.population.replicated import Own

ANCHORS, PATIENTS = 200, 4_096
THETA = np.random.default_rng(0).standard_normal(ANCHORS)


def excess(failures):
    """`failures` are by (cohort, anchor)."""
    by_cohort = 1 - failures / (PATIENTS / 2)
    own = Own(by_cohort.mean(axis=0)[None], np.full((1, ANCHORS), float(PATIENTS)), np.full(ANCHORS, PATIENTS))
    design = Design(np.column_stack([np.ones(ANCHORS), THETA]), np.arange(ANCHORS), np.array([5, 0.2]), [])
    scatter = by_cohort.var(axis=0, ddof=1)[None] / 2
    return Misfit(Probit(design, own.shares, own.worth), own, scatter).excess(slice(None))[0]


def test_one_failure_in_each_cohort_of_one_anchor_is_chance():
    assert excess(np.tile(np.arange(ANCHORS) == 7, (2, 1))) == 0


def test_a_wave_that_no_line_follows_is_a_lack_of_fit():
    rng, expected = np.random.default_rng(1), np.full((2, ANCHORS), 0.1)
    assert excess(rng.binomial(PATIENTS // 2, expected)) == 0
    assert excess(rng.binomial(PATIENTS // 2, expected + 0.01 * np.sin(20 * THETA))) > 10
