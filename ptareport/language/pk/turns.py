"""Where a segment turns, and its highest and lowest values."""

from functools import reduce
from typing import Any

import numpy as np

from ptareport.arrays import Flags, Floats
from ptareport.language.branches import State, iterate
from ptareport.language.fusion import fused
from ptareport.language.pk.segment import Segment, total

_LAST_STEP = 1e-2
"""Against the fastest time constant. Newton's method squares the error, and a peak, being flat, squares it again."""


def highest_of(segment: Segment, length: Floats) -> Floats:
    """The highest value in the first `length` of a segment."""
    if segment.ka is not None:
        return _absorption_peak(segment, segment.ka, length)[1]
    return reduce(np.maximum, _candidates(segment, length)) if segment.inflows else segment.initial


def lowest_of(segment: Segment, length: Floats) -> Floats:
    """The lowest value in the first `length` of a segment. While a dose is absorbed, the only turn is a peak."""
    if segment.ka is not None:
        return np.minimum(segment.initial, segment.at(length))
    return reduce(np.minimum, _candidates(segment, length))


def _candidates(segment: Segment, length: Floats) -> list[Floats]:
    turn = turning_point(segment, length)
    return [segment.initial, segment.at(length), *([] if turn is None else [segment.at(turn)])]


def turning_point(segment: Segment, length: Floats) -> Floats | None:
    """The time of the turn, or `length` where there is none before it; None if no patient has one."""
    if segment.ka is not None:
        return _absorption_peak(segment, segment.ka, length)[0]
    if not segment.inflows or len(segment.rates) == 1:
        return None
    turn = _infusion_valley(segment, length)
    return turn if np.any(turn < length) else None


@fused
def _infusion_valley(segment: Segment, length: Floats) -> Floats:
    """After a loading dose, one phase may fall to its plateau while the other rises to its own."""
    fast, slow = segment.derivative().starts
    turn = np.log(-fast / slow) / (segment.rates[0] - segment.rates[1])
    return np.where((turn > 0) & (turn < length), turn, length)


@fused
def _absorption_peak(segment: Segment, ka: Floats, length: Floats) -> tuple[Floats, Floats]:
    """The time and height of the highest point in the first `length`.

    Times exp(ka t), the slope is its first value less a multiple of exp(gap t) - 1 for each phase, where a gap is ka
    less the phase's rate. For one phase that gives the time. For two, their mean gap gives a close first guess.
    """
    phases = list(zip(segment.rates, segment.starts, segment.inflows, strict=True))
    gaps = tuple(ka - rate - 1e-100 for rate in segment.rates)  # never 0
    # A phase that has come to follow the absorption has no surplus. Rounding must not make it negative.
    surpluses = [np.maximum(inflow + gap * start, 0) for (_, start, inflow), gap in zip(phases, gaps, strict=True)]
    heights = tuple(map(np.divide, surpluses, gaps))
    sizes, declines = (tuple(map(np.multiply, segment.rates, factors)) for factors in (heights, surpluses))
    rise, decline = total(inflow - rate * start for rate, start, inflow in phases), total(declines)
    mean_gap = gaps[0] if len(gaps) == 1 else total(map(np.multiply, declines, gaps)) / decline
    t, *growths = _with_growths(_time_to_fall(mean_gap, rise, decline), length, gaps)
    if len(gaps) == 2:
        tolerance = _LAST_STEP / segment.fastest
        t, *growths = iterate(_towards_the_peak, (rise, gaps, sizes, declines, length, tolerance), (t, *growths))
    return t, np.exp(-ka * t) * total([*segment.starts, *map(np.multiply, heights, growths)])


def _towards_the_peak(given: tuple[Any, ...], state: State) -> tuple[State, Flags]:
    """Newton's step. On the slow phase's clock the slope is convex, so only the first guess can lie beyond the peak."""
    (rise, gaps, sizes, declines, length, tolerance), (t, *growths) = given, state
    slope = rise - total(map(np.multiply, sizes, growths))
    decline = total(one * (1 + growth) for one, growth in zip(declines, growths, strict=True))
    state = _with_growths(t + _time_to_fall(gaps[-1], slope, decline), length, gaps)
    return state, np.abs(state[0] - t) > tolerance


def _time_to_fall(gap: Floats, slope: Floats, decline: Floats) -> Floats:
    """Until a slope is 0, if it falls at the rate decline exp(gap t)."""
    time: Floats = np.log1p(np.maximum(gap * slope / decline, -1)) / gap
    return time


def _with_growths(t: Floats, length: Floats, gaps: tuple[Floats, ...]) -> State:
    """A time within the segment, and exp(gap t) - 1 for each phase. An undefined time, as without drug, becomes 0."""
    t = np.minimum(np.fmax(t, 0), length)
    return t, *(np.expm1(gap * t) for gap in gaps)
