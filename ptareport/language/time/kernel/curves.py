"""A watched term within one step, as a cubic in the part of the step that has passed."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ptareport.language.machine.elementary import polynomial
from ptareport.language.machine.lanes import Lanes, Mask, MutableLanes

PARTS = (0.0, 0.25, 0.5, 0.75, 1.0)
"""Where a term is sampled. The cubic passes through all but the middle sample, which tests it."""
_FIT = np.linalg.inv(np.vander([0.25, 0.75, 1.0], 4, increasing=True)[:, 1:]).tolist()


class Interpolant:
    """From the samples at `PARTS`."""

    def __init__(self, samples: Sequence[Lanes]) -> None:
        self.samples, self.code = samples, samples[0].code
        self.first, self.last = samples[0], samples[-1]
        rises = [samples[index] - self.first for index in (1, 3, 4)]
        self._coefficients = [self.first, *(a * rises[0] + b * rises[1] + c * rises[2] for a, b, c in _FIT)]
        _, linear, square, _ = self._coefficients
        inner = self.first + linear * (1 / 3), self.first + (2 * linear + square) * (1 / 3)
        self.inner_low, self.inner_high = inner[0].at_most(inner[1]), inner[0].at_least(inner[1])
        """The inner Bernstein coefficients. The curve stays within these and its ends."""

    def at(self, part: Lanes) -> Lanes:
        """The value after this part of the step."""
        return (part < 1).choose(polynomial(part, self._coefficients), self.last)

    def misfit(self) -> Lanes:
        """How far the cubic is from the term."""
        return abs(polynomial(self.code.of(PARTS[2]), self._coefficients) - self.samples[2])

    def lowest_bound(self) -> Lanes:
        """The curve is nowhere below this."""
        return self.inner_low.at_most(self.first).at_most(self.last)

    def highest_bound(self) -> Lanes:
        """The curve is nowhere above this."""
        return self.inner_high.at_least(self.first).at_least(self.last)

    def turns(self, reach: Lanes) -> tuple[Lanes, Lanes]:
        """Two parts, in order, that cut the curve from 0 to `reach` into pieces that each move one way."""
        _, linear, square, cube = self._coefficients
        root = (square * square - 3 * cube * linear).at_least(0).intrinsic("sqrt")
        larger = (square < 0).choose(root, -root) - square
        one, other = (turn.at_least(0).at_most(reach) for turn in (larger / (3 * cube), linear / larger))
        return one.at_most(other), one.at_least(other)

    def first_negative(self) -> Lanes:
        """A part just past where the curve first falls below 0; or 1."""
        end = self.code.of(1)
        for turn in reversed(self.turns(end)):
            end = (self.at(turn) < 0).choose(turn, end)
        return self._bisect(self.code.of(0), end, rising=None, halvings=45)[1]

    def part_above_zero(self, reach: Lanes) -> Lanes:
        """How much of the step, up to `reach`, the curve spends above 0."""
        total = MutableLanes(self.code.of(0))
        for begin, end in pairwise([self.code.of(0), *self.turns(reach), reach]):
            above_first, above_last = self.at(begin) > 0, self.at(end) > 0
            total.set(total + (end - begin), above_first & above_last)
            crosses = (above_first | above_last) & ~(above_first & above_last)
            with self.code.if_any(crosses):
                low, high = self._bisect(begin, end, above_last, halvings=10)
                crossing = low + (high - low) * self.at(low) / (self.at(low) - self.at(high))
                crossing = crossing.at_least(low).at_most(high)
                total.set(total + above_last.choose(end - crossing, crossing - begin), crosses)
        return total.now()

    def _bisect(self, begin: Lanes, end: Lanes, rising: Mask | None, halvings: int) -> tuple[Lanes, Lanes]:
        low, high = MutableLanes(begin), MutableLanes(end)
        with self.code.count(halvings):
            middle = (low + high) * 0.5
            value = polynomial(middle, self._coefficients)
            passed = (rising.choose(-value, value) if rising else value) < 0
            low.set(middle, ~passed)
            high.set(middle, passed)
        return low.now(), high.now()
