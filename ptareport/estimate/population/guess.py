"""What a fit says of each draw's share, and its blend with the draw's own patients."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from ptareport.arrays import Floats, Ints
from ptareport.estimate.population.probit import FARTHEST
from ptareport.estimate.population.replicated import Own
from ptareport.estimate.shares import balance

GROSS = 0.05
MOST_GAIN = 4
"""Twice as many Sobol patients are seldom worth more than this many times as much."""


class Guess(NamedTuple):
    """Shares predicted from other draws, by (cell, draw)."""

    shares: Floats
    errors: Floats

    @classmethod
    def of(cls, scores: Floats, variances: Floats) -> "Guess":
        """From the probit scale. The error is taken towards one half, where it is larger."""
        distance = np.minimum(np.abs(scores), FARTHEST)
        rarer = ndtr(-distance)
        errors = (ndtr(2 * np.sqrt(np.maximum(variances, 0)) - np.abs(scores)) - rarer) / 2
        return cls(np.where(scores > 0, 1 - rarer, rarer), np.maximum(errors, 1e-12))

    def widened(self, factor: Floats) -> "Guess":
        """With its variances multiplied."""
        return Guess(self.shares, np.minimum(self.errors * np.sqrt(factor), 0.5))

    def at(self, draws: Ints | slice) -> "Guess":
        """For some of the draws."""
        return Guess(self.shares[:, draws], self.errors[:, draws])

    def chastened(self, misses: Floats, errors: Floats) -> "Guess":
        """With all errors of a cell scaled up, until its worst miss is within three of the error that was stated there.

        A gross miss shows that the errors are not even in proportion, so then every one is raised to that size.
        """
        worst, factor = (x.max(axis=1, keepdims=True) / 3 for x in (misses, misses / errors))
        raised = np.where(3 * worst > GROSS, worst, np.minimum(self.errors * factor, worst))
        return Guess(self.shares, np.maximum(self.errors, raised))


class Blend:
    """The mean of a guess and a draw's own share, each weighted by its precision.

    The weights come from the guess, so that they do not depend on the luck of the draw's own patients.
    """

    def __init__(self, guess: Guess, own: Own) -> None:
        plausible = np.minimum(guess.shares, 1 - guess.shares) + 2 * guess.errors
        # A poor guess allows almost any share. Many patients who nearly all agree then rule most of them out.
        seen = np.sqrt(np.minimum(own.shares, 1 - own.shares)) + np.sqrt(6 / own.counts)
        self.spread = balance(np.minimum(np.minimum(plausible, seen * seen), 0.5))
        """The variance of one patient."""
        self.difference = own.shares - guess.shares
        # A difference that two patients could make proves nothing, so only the few larger ones are looked at.
        positions = np.flatnonzero(np.abs(self.difference) > 2 / own.counts)
        large = self._large = np.unravel_index(positions, own.shares.shape)
        chance = 6 * np.sqrt(balance(np.minimum(plausible[large], 0.5)) / own.worth[large]) + 5 / own.counts[large[1]]
        self.miss = np.zeros(own.shares.shape)
        """How wrong the draw's own patients prove the guess to be."""
        self.miss[large] = np.maximum(np.abs(self.difference[large]) - chance, 0)
        self._own, self._guessed = own, np.square(np.maximum(guess.errors, self.miss))
        lent = self.spread / self._guessed
        self.worth = own.worth + lent
        self.borrowed = lent / self.worth
        """The weight of the guess."""
        self.values = own.shares - self.borrowed * self.difference

    def doublings(self, allowed: Floats) -> Ints:
        """By draw, the fewest that might bring every share to the variance `allowed`; one if a share is suspicious."""
        cells, draws = large = self._large
        chance = 4 * np.sqrt(self.spread[large] / self._own.worth[large] + self._guessed[large])
        limits = np.maximum(chance + 2 / self._own.counts[draws], np.sqrt(allowed[cells, 0]))
        suspicious = np.bincount(draws[np.abs(self.difference[large]) > limits], minlength=len(self._own.counts)) > 0
        growth = (self.lacking(allowed) / self._own.worth).max(axis=0)
        doublings = np.ceil(np.log(np.maximum(growth, 1)) / np.log(MOST_GAIN))
        return np.asarray(np.maximum(doublings, suspicious), np.intp)

    def lacking(self, allowed: Floats) -> Floats:
        """The worth that a draw's own patients need for this variance, beside the guess."""
        return np.asarray(self.spread / allowed - self.borrowed * self.worth)
