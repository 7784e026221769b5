"""Where a segment turns, and where it crosses a level."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from ptareport.arrays import Flags, Floats, Ints
from ptareport.language.pk.exponentials import ZERO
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
        time = np.asarray(reached * self.length)
        crossed = np.broadcast_to(reached & (np.minimum(self.initial, self.final) < level), time.shape)
        if crossed.any():
            pick = _picker(crossed)
            rising, length = pick(self.final - self.initial) > 0, pick(self.length)
            crossing = _crossing(self.segment.select(pick), pick(level), length, rising, self.decays)
            time[crossed] = np.where(rising, length - crossing, crossing)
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
    inside = np.broadcast_to((slope.initial > 0) & (slope.at(late - early) < 0), peak.shape)
    if inside.any():
        pick = _picker(inside)
        width = pick(late - early)
        peak[inside] = pick(early) + _solve(slope.select(pick), pick(ZERO), width, -np.ones_like(width), False)
    return peak


def _picker(mask: Flags) -> Callable[[Floats], Floats]:
    """A function giving the values of an array, broadcast, where the mask is set."""
    return lambda values: np.broadcast_to(values, mask.shape)[mask]


def _crossing(segment: Segment, level: Floats, length: Floats, rising: Flags, decays: bool) -> Floats:
    if segment.ka is not None or len(segment.rates) > 1:
        return _solve(segment, level, length, np.where(rising, 1.0, -1.0), decays)
    rate = segment.rates[0]
    plateau = segment.inflows[0] / rate if segment.inflows else ZERO
    return np.fmin(np.log1p((segment.initial - level) / (level - plateau)) / rate, length)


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
            segment = segment.select(lambda values: values[going])  # noqa: B023 (called at once)
            unsolved = unsolved[going]
            t, low, high, level, direction, tolerance = (x[going] for x in (t, low, high, level, direction, tolerance))
        here = segment.after(t)
    return roots
