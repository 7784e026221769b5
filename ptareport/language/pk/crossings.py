"""Where a segment crosses a level."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ptareport.arrays import Flags, Floats
from ptareport.language.branches import State, iterate, only_where
from ptareport.language.fusion import fused
from ptareport.language.pk.course import Stretch
from ptareport.language.pk.exponentials import ZERO
from ptareport.language.pk.segment import Segment, total
from ptareport.language.pk.turns import turning_point

_LAST_TAYLOR_STEP, _LAST_HALLEY_STEP = 1e-4, 7e-4
"""Against the fastest time constant. Both methods cube the error."""
_STEPS_BEFORE_BISECTION = 40


@dataclass(frozen=True)
class Slope:
    """The first `length` of a segment, over which it moves one way only, from `initial` to `final`."""

    segment: Segment
    length: Floats
    initial: Floats
    final: Floats
    decays: bool  # known to fall towards zero, so close to a straight line on a log scale
    distances: State | None  # see `_distances_from_plateau`
    repeats: Floats
    time: Floats  # of all repeats; stored, as a compiled loop would round the product differently

    @fused
    def add_time_above(self, level: Floats, so_far: Floats) -> Floats:
        """The time above the level is exactly 0 or `time`, unless the level is crossed."""
        reached = np.maximum(self.initial, self.final) > level
        crossed = reached & (np.minimum(self.initial, self.final) < level)
        [time] = only_where(crossed, Slope._time_if_crossed, (self, level), (np.where(reached, self.time, 0),))
        return so_far + time

    def _time_if_crossed(self, level: Floats) -> State:
        segment, rising = self.segment, self.final > self.initial
        if self.distances:
            plateau, first, second = self.distances
            crossing = _two_phase_crossing(segment.rates, first, second, np.abs(level - plateau))
        elif segment.ka is None and len(segment.rates) == 1:
            plateau = segment.inflows[0] / segment.rates[0] if segment.inflows else ZERO
            crossing = np.log1p(np.abs((self.initial - level) / (level - plateau))) / segment.rates[0]
        else:
            crossing = _any_crossing(segment, level, self.length, np.where(rising, 1, -1), self.decays)
        crossing = np.minimum(crossing, self.length)
        return (self.repeats * np.where(rising, self.length - crossing, crossing),)


def slopes(stretch: Stretch) -> Iterator[Slope]:
    """A stretch, split where it turns, which it does at most once.

    The slope of an infusion is a sum of two exponentials at most. That of absorbed doses is a sum of three whose
    coefficients, in order of rate, change sign once, so by Descartes' rule of signs it too has at most one zero.
    """

    def slope(part: Segment, length: Floats, final: Floats, decays: bool) -> Slope:
        distances, repeats = _distances_from_plateau(part), stretch.repeats
        return Slope(part, length, part.initial, final, decays, distances, repeats, repeats * length)

    segment, length = stretch.segment, stretch.length
    if (turn := turning_point(segment, length)) is None:
        yield slope(segment, length, segment.at(length), decays=not segment.inflows)
    else:
        rest = segment.after(turn)
        yield slope(segment, turn, rest.initial, decays=False)
        yield slope(rest, length - turn, segment.at(length), decays=segment.ka is not None)


def _distances_from_plateau(segment: Segment) -> State | None:
    """The level that a two-phase segment tends to, and each phase's distance from its own, if both are on one side."""
    if segment.ka is not None or len(segment.rates) == 1:
        return None
    if not segment.inflows:
        return ZERO, *segment.starts
    plateaus = [inflow / rate for inflow, rate in zip(segment.inflows, segment.rates, strict=True)]
    below = [plateau - start for plateau, start in zip(plateaus, segment.starts, strict=True)]
    return None if any(np.any(one < 0) for one in below) else (total(plateaus), *below)


def _two_phase_crossing(rates: State, first: Floats, second: Floats, level: Floats) -> Floats:
    """When first exp(-fast t) + second exp(-slow t), neither of which is negative, falls to the level.

    Neither phase alone gets there later, and from there Halley's method on the log scale needs two or three steps.
    """
    (fast, slow), first, second = rates, first / level, second / level
    earliest = np.maximum(np.maximum(np.log(first) / fast, np.log(second) / slow), 0)
    return iterate(_halley_step, (slow, slow - fast, first, second), (earliest,))[0]


def _halley_step(given: tuple[Floats, ...], state: State) -> tuple[State, Flags]:
    (slow, gap, first, second), [t] = given, state
    quick = first * np.exp(gap * t)
    value = quick + second
    hastening = gap * quick / value
    decay = slow - hastening
    newton = (np.log(value) - slow * t) / decay
    step = newton / np.maximum(1 - 0.5 * newton * hastening * (gap - hastening) / decay, 0.5)
    return (t + step,), np.abs(step * gap) > _LAST_HALLEY_STEP


def _any_crossing(segment: Segment, level: Floats, length: Floats, direction: Floats, log_scale: bool) -> Floats:
    """The one time from 0 to `length` at which the segment passes the level, going up (direction 1) or down (-1)."""
    given, zero = (segment, level, direction, _LAST_TAYLOR_STEP / segment.fastest, log_scale), 0 * length
    return iterate(_taylor_step, given, (zero, zero, length, zero))[0]


def _taylor_step(given: tuple[Any, ...], state: State) -> tuple[State, Flags]:
    """To the zero of the second-order Taylor polynomial, which also works from a peak, where Newton's step does not.

    A step that leaves the bracket from `low` to `high` is replaced by bisection.
    """
    (segment, level, direction, tolerance, log_scale), (t, low, high, taken) = given, state
    here = segment.after(t)
    slope = here.derivative()
    value, first, second = here.initial, slope.initial, slope.derivative().initial
    if log_scale:
        first = first / value
        miss, second = np.log(value / level), second / value - first * first
    else:
        miss = value - level
    step = -2 * miss / (first + direction * np.sqrt(np.maximum(first * first - 2 * miss * second, 0)))
    passed = miss * direction > 0
    low, high, t = np.where(passed, low, t), np.where(passed, t, high), t + step
    trusted = (t >= low) & (t <= high) & (taken < _STEPS_BEFORE_BISECTION)
    moving = ~(trusted & (np.abs(step) < tolerance)) & (high - low > 1e-15 * high)
    return (np.where(trusted, t, (low + high) / 2), low, high, taken + 1), moving
