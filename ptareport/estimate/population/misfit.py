"""Tests a fit on its anchors, each predicted from the others. Results are by cell."""

import numpy as np
from scipy.special import ndtr

from ptareport.arrays import Floats
from ptareport.estimate.population.probit import FARTHEST, Probit, density
from ptareport.estimate.population.replicated import Own
from ptareport.estimate.shares import balance

SIGNIFICANT = 4.5
"""Lack of fit is counted once it is this many standard errors above none."""


def sharpest_test(anchors: int) -> float:
    """The least that `Misfit.possible` can be."""
    return float(2 / np.sqrt(anchors))


class Misfit:
    """A fit's squared errors beyond those from noise.

    `scatter` estimates each own share's variance without bias, so what it leaves of a squared residual is the fit's.
    """

    def __init__(self, fit: Probit, own: Own, scatter: Floats) -> None:
        scores = np.clip(fit.unseen_scores, -FARTHEST, FARTHEST)
        guessed, expected = ndtr(scores), np.square(density(scores)) * fit.unseen_variances
        noise = (balance(guessed) + 1 / own.worth) / own.worth  # never less than one patient's, however rare the event
        self._say = np.square(1 - fit.leverage)
        weights = self._say / noise
        self._expected = weights * expected
        self._unexplained = weights * (np.square(own.shares - guessed) - scatter - expected)
        # Sobol errors can have heavy tails, which only the scatter shows. Its square has three times the variance's.
        self._chance = np.square([weights * (one + expected) for one in (noise, scatter / np.sqrt(3))])

    def excess(self, anchors: slice) -> Floats:
        """Among some anchors, in units of the fit's variance from noise; 0 unless it is significant."""
        unexplained = self._unexplained[:, anchors].sum(axis=1)
        significant = unexplained > SIGNIFICANT * self._by_chance(anchors)
        return np.asarray(significant * unexplained / np.maximum(self._expected[:, anchors].sum(axis=1), 1))

    def possible(self, anchors: slice) -> Floats:
        """Where it is not significant: how large it might still be, in units of the anchors' own variance.

        Among many cells some look bad by chance, so one standard error is taken off, and one is the least.
        """
        by_chance = self._by_chance(anchors)
        possible = np.maximum(self._unexplained[:, anchors].sum(axis=1) - by_chance, by_chance)
        return np.where(self.excess(anchors) > 0, 0, possible / self._say[:, anchors].sum(axis=1))

    def _by_chance(self, anchors: slice) -> Floats:
        return np.asarray(2 * np.sqrt(self._chance[..., anchors].sum(axis=-1).max(axis=0)))
