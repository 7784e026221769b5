"""Where a segment turns, and where it crosses a level."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from math import prod
from operator import itemgetter

import numpy as np

from ptareport.arrays import Flags, Floats, Ints
from ptareport.language.pk.exponentials import ONE, ZERO
from ptareport.language.pk.segment import Segment

# Convergence is cubic, so a step this small against the fastest time constant leaves an error near 1e-12 of it.
_LAST_STEP = 1e-4
_STEPS_BEFORE_BISECTION = 40
_STEPS = _STEPS_BEFORE_BISECTION + 60


@dataclass(frozen=True)
class Slope:
    """The first `length` of a segment, over which it moves one way only, from `initial` to `final`."""

    segment: Segment
    length: Floats
    initial: Floats
    final: Floats
    decays: bool  # known to fall towards zero, so close to a straight line on a log scale

    def time_above(self, level: Floats) -> Floats:
        """The time spent above the level: exactly 0 or `length` unless it is crossed."""
        reached = np.maximum(self.initial, self.final) > level
        crossed = reached & (np.minimum(self.initial, self.final) < level)
        time = np.asarray(reached * self.length)
        if not crossed.any():
            return time
        segment, rising = self.segment, self.final > self.initial
        if segment.ka is None and len(segment.rates) == 1:
            plateau = segment.inflows[0] / segment.rates[0] if segment.inflows else ZERO
            # abs changes only values that are not used, and keeps them off the logarithm's slow path.
            crossing = np.log1p(np.abs((self.initial - level) / (level - plateau))) / segment.rates[0]
            crossing = np.minimum(crossing, self.length)
            return np.where(crossed, np.where(rising, self.length - crossing, crossing), time)
        where, pick = _choose(crossed, time.shape)
        length, direction = pick(self.length), pick(np.where(rising, 1.0, -1.0))
        crossing = _solve(segment.select(pick), pick(level), length, direction, self.decays)
        time.put(where, np.where(direction > 0, length - crossing, crossing))
        return time


def slopes(segment: Segment, length: Floats) -> Iterator[Slope]:
    """The first `length` of a segment, split where it turns, which it does at most once.

    The slope of an infusion is a sum of two exponentials at most. That of absorbed doses is a sum of three whose
    coefficients, in order of rate, change sign once, so by Descartes' rule of signs it too has at most one zero.
    """
    initial, final = segment.initial, segment.at(length)
    turn = _turning_point(segment, length)
    if turn is None:
        yield Slope(segment, length, initial, final, decays=not segment.inflows)
    else:
        rest = segment.after(turn)
        yield Slope(segment, turn, initial, rest.initial, decays=False)
        yield Slope(rest, length - turn, rest.initial, final, decays=segment.ka is not None)


def _turning_point(segment: Segment, length: Floats) -> Floats | None:
    if segment.ka is not None:
        return _absorption_peak(segment, segment.ka, length)
    if not segment.inflows or len(segment.rates) == 1:
        return None
    # After a loading dose, one phase may fall to its plateau while the other rises to its own.
    fast, slow = segment.derivative().starts
    turn = np.log(-fast / slow) / (segment.rates[0] - segment.rates[1])
    inside = (turn > 0) & (turn < length)
    return np.where(inside, turn, length) if inside.any() else None


def _absorption_peak(segment: Segment, ka: Floats, length: Floats) -> Floats:
    slope = segment.derivative()
    peaks = []
    for rate, start, inflow in zip(slope.rates, slope.starts, slope.inflows, strict=True):
        # A phase peaks where expm1((rate - ka) t) / (rate - ka) equals `rise`.
        rise = np.fmax(-start / inflow, 0)
        x = np.maximum((rate - ka) * rise, -1)
        peaks.append(np.minimum(np.where(x == 0, rise, rise * np.log1p(x) / x), length))
    if len(peaks) == 1:
        return peaks[0]
    # The sum of two phases peaks between their own peaks.
    early, late = np.minimum(*peaks), np.maximum(*peaks)
    slope = slope.after(early)
    peak = np.where(slope.initial > 0, late, early)
    span = late - early
    where, pick = _choose((slope.initial > 0) & (slope.at(span) < 0), peak.shape)
    peak.put(where, pick(early) + _solve(slope.select(pick), pick(ZERO), pick(span), pick(-ONE), log_scale=False))
    return peak


def _choose(mask: Flags, shape: tuple[int, ...]) -> tuple[Ints, Callable[[Floats], Floats]]:
    """The flat positions where the mask is set, and a function that picks an array's values there, both broadcast."""
    chosen = np.flatnonzero(np.broadcast_to(mask, shape))

    # Many arrays share a shape, and so an index.
    @cache
    def index(own: tuple[int, ...]) -> Ints:
        return np.broadcast_to(np.arange(prod(own)).reshape(own), shape).ravel()[chosen]

    return chosen, lambda values: np.ravel(values)[index(np.shape(values))]


def _solve(segment: Segment, level: Floats, length: Floats, direction: Floats, log_scale: bool) -> Floats:
    """The one time from 0 to `length` at which the segment passes the level, going up (direction 1) or down (-1).

    Each step goes to the zero of the second-order Taylor polynomial, which also works from a peak, where Newton's
    step does not. A step that leaves the bracket is replaced by bisection.
    """
    roots = np.empty_like(length)
    unsolved: Ints = np.arange(length.size)
    t, low, high = np.zeros_like(length), np.zeros_like(length), length
    tolerance = _LAST_STEP / (segment.rates[0] if segment.ka is None else np.maximum(segment.rates[0], segment.ka))
    here = segment
    for iteration in range(_STEPS):
        slope = here.derivative()
        value, first, second = here.initial, slope.initial, slope.derivative().initial
        if log_scale:
            first = first / value
            miss, second = np.log(value / level), second / value - first * first
        else:
            miss = value - level
        step = -2 * miss / (first + direction * np.sqrt(np.maximum(first * first - 2 * miss * second, 0)))
        passed = miss * direction > 0
        low, high = np.where(passed, low, t), np.where(passed, t, high)
        t = t + step
        trusted = (t >= low) & (t <= high) & (iteration < _STEPS_BEFORE_BISECTION)
        t = np.where(trusted, t, (low + high) / 2)
        roots[unsolved] = t
        going = np.flatnonzero(~(trusted & (np.abs(step) < tolerance)) & (high - low > 1e-15 * high))
        if not going.size:
            break
        if going.size < t.size:
            segment = segment.select(itemgetter(going))
            unsolved = unsolved[going]
            t, low, high, level, direction, tolerance = (x[going] for x in (t, low, high, level, direction, tolerance))
        here = segment.after(t)
    return roots
