"""The error that simulated patients leave in P(share >= fraction)."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.special import ndtr, ndtri

from ptareport.arrays import Array, Flags, Floats, Ints
from ptareport.base import TIE
from ptareport.estimate.shares import balance

REACH = 6
"""In standard errors."""
FEWEST_IN_A_PILE = 8
NARROW = 2.5
"""Draws near the rule are a pile if their variance is less than this many times that of the noise."""


def reaching(values: Floats, fraction: Floats | float) -> Flags:
    """Whether each share is at least the fraction, or ties with it."""
    return values >= fraction * (1 - TIE)


def is_count(shares: Floats, patients: Floats) -> Flags:
    """Whether each share is a whole number of the patients."""
    return np.asarray(np.abs(shares * patients - np.round(shares * patients)) < 1e-9)


def error_at(fraction: Floats | float, worth: Floats, simulated: float) -> Floats:
    """The standard error that a share would have at the rule. It is never less than one of all simulated patients."""
    return np.where(np.isinf(worth), 0, np.maximum(np.sqrt(balance(fraction) / worth), 1 / max(simulated, 1)))


def towards_the_tails(level: Floats | float) -> Floats:
    """A fit's shared error at a quantile over that at the mean. Errors in its slope and curvature add to it."""
    square = ndtri(np.clip(level, 0.01, 0.99)) ** 2
    return np.asarray(np.sqrt(1 + square + (square - 1) ** 2 / 2))


@dataclass(frozen=True)
class Doubt:
    """Its arrays are by draw. A *case* is one cell's shares with one fraction."""

    weights: Floats
    counts: Floats
    """The patients that each draw has, at the least."""
    simulated: float
    """Those of all draws together."""
    fitted: bool
    """Whether a shared error comes from a fit."""

    def within_reach(self, fractions: Floats, lowest: Floats, highest: Floats, worth: Floats, shared: Floats) -> Flags:
        """By case, from the range of its shares and their least worth: whether the error can be above 0."""
        gap = np.maximum(lowest - fractions, fractions - highest)
        return np.asarray(gap < self._reach(fractions, worth) + 2 * REACH * np.sqrt(shared))

    def errors(
        self, fractions: Floats, shares: Floats, worth: Floats, shared: Floats, probability: Floats
    ) -> tuple[Floats, Floats]:
        """By case, bias and chance together, and chance alone. `shared` is the variance of the draws' common error."""
        growth = towards_the_tails(probability) if self.fitted else 1
        typical = np.maximum(balance(shares) @ self.weights, 1e-300)
        shifts = 2 * growth * np.sqrt(shared * balance(fractions) / typical)
        near = self._near(fractions, shares, worth, shifts)
        bias, flips = near.blurred()
        parts = np.maximum(np.abs(bias), near.piled()), near.unseen(), near.shifted(shifts)
        return np.minimum(0.5, np.sqrt(flips + np.square(parts).sum(axis=0))), np.sqrt(flips)

    def _reach(self, fractions: Floats, worth: Floats) -> Floats:
        return REACH * (error_at(fractions, worth, self.simulated) + 1 / worth)

    def _near(self, fractions: Floats, shares: Floats, worth: Floats, shifts: Floats) -> "_Near":
        farthest = np.maximum(self._reach(fractions, worth.min(axis=1)), shifts)
        around = (shares > (fractions - farthest)[:, None]) & (shares < (fractions + farthest)[:, None])
        cases, draws = np.divmod(np.flatnonzero(around), around.shape[1])
        reach = np.maximum(self._reach(fractions[cases], worth[cases, draws]), shifts[cases])
        near = (np.abs(shares[cases, draws] - fractions[cases]) < reach) & (self.weights[draws] > 0)
        cases, draws = cases[near], draws[near]
        by_draw = shares[cases, draws], worth[cases, draws], self.weights[draws], self.counts[draws]
        return _Near(fractions, self.simulated, cases, fractions[cases], *by_draw)


@dataclass(frozen=True)
class _Near:
    """The draws whose true shares may lie on the other side of the fraction, for all cases in one list."""

    fractions: Floats
    """By case, as the results are."""
    simulated: float
    cases: Ints
    fraction: Floats
    shares: Floats
    worth: Floats
    weights: Floats
    counts: Floats

    def blurred(self) -> tuple[Floats, Floats]:
        """The change from adding each share's noise once more, and the variance from draws that cross by chance."""
        fraction, shares, count = self.fraction, self.shares, np.maximum(self.counts, 1)
        # A count of patients stands for the shares within half a patient of it, and passes from a whole count up.
        counted = is_count(shares, count)
        cut = np.where(counted, (np.ceil(fraction * (1 - TIE) * count) - 0.5) / count, fraction)
        before = np.where(counted, np.clip((shares - fraction) * count + 0.5, 0, 1), reaching(shares, fraction))
        errors = np.sqrt(balance(shares) / self.worth)
        after = np.where(errors > 0, ndtr((shares - cut) / np.maximum(errors, 1e-30)), before.round())
        return self._weighed((after - before) * (errors > 0)), self._weighed(self.weights * balance(after))

    @np.errstate(divide="ignore", invalid="ignore")  # in cases without a pile
    def piled(self) -> Floats:
        """Where draws scatter hardly more than their noise, their true shares may all lie on one side of the rule.

        A normal curve is fitted to them under a normal kernel, and the noise is taken out of its variance.
        """
        gaps, cases = self.shares - self.fraction, self.cases
        width = 4 * self._weighed(np.square(error_at(self.fraction, self.worth, self.simulated))) / self._weighed(1.0)
        kernel = np.exp(np.maximum(-0.5 * gaps**2 / np.maximum(width, 1e-30)[cases], -100))
        kernel /= self._weighed(kernel)[cases]
        size, mean = 1 / self._weighed(self.weights * kernel * kernel), self._weighed(kernel * gaps)
        under_kernel = self._weighed(kernel * np.square(gaps - mean[cases]))
        piled = (size >= FEWEST_IN_A_PILE) & (under_kernel < width / (1 + 4 / NARROW))
        if not piled.any():
            return np.zeros(len(self.fractions))
        widening = 1 / (1 - under_kernel / width)
        centre, variance = mean * widening, under_kernel * widening
        at_centre = error_at(np.clip(self.fractions + centre, 0, 1)[cases], self.worth, self.simulated)
        noise = self._weighed(kernel * np.square(at_centre))
        inside = np.abs(gaps - centre[cases]) <= 3.5 * np.sqrt(np.maximum(variance, noise))[cases]
        pile, passing = self._weighed(inside), self._weighed(inside & reaching(self.shares, self.fraction))
        # The fitted curve is itself uncertain, and only roughly right for counts.
        slack, unsure = (0.15 + 1.5 / np.sqrt(size)) * np.sqrt(width) / 2, 0.15 + 2 / np.sqrt(size)
        real = [np.sqrt(np.maximum(variance * (1 + off) - noise, 1e-300)) for off in (-unsure, unsure)]
        truths = [ndtr(gap / sd) for gap, sd in product((centre - slack, centre + slack), real)]
        return np.where(piled, np.abs(pile * truths - passing).max(axis=0), 0)

    def unseen(self) -> Floats:
        """Too few patients cannot tell a share of 99.99% from one of 100%: they may all attain by luck.

        Draws in which that happened are fewer than those with exactly one failure, over the failures that the rule
        expects of a draw. Two errors cover that bound. Fractions near 0 are the mirror image.
        """
        gaps = np.abs(self.fractions.round() - self.fractions)
        gap, exceptions = gaps[self.cases], np.abs(self.fraction.round() - self.shares)
        blind = (gap < 3 / self.worth) & (exceptions < 1.5 / self.worth)
        unanimous = self._weighed(blind & (exceptions <= np.minimum(gap, 0.5 / self.worth)))
        bound = (self._weighed(blind * exceptions) + 2 / max(self.simulated, 1)) / np.maximum(gaps, 1e-300)
        return np.minimum(unanimous, bound) / 2

    def shifted(self, shifts: Floats) -> Floats:
        """Half of the draws that a shift of all shares would carry across the rule, in the worse direction."""
        passing = reaching(self.shares, self.fraction)
        crossing = np.abs(self.shares - self.fraction) < shifts[self.cases]
        return np.maximum(self._weighed(crossing & passing), self._weighed(crossing & ~passing)) / 2

    def _weighed(self, values: Array | float) -> Floats:
        """The weighted sum in each case."""
        return np.bincount(self.cases, self.weights * values, len(self.fractions)).astype(float, copy=False)
