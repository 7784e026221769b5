"""Cuts a profile into the segments between its dosing events.

Times become positions: 0 where the first dose starts to arrive, 1 where the second does, and so on.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ptareport.arrays import Floats
from ptareport.language.domain import refuse
from ptareport.language.fusion import fused
from ptareport.language.pk.exponentials import ONE, ZERO, accumulated_response, accumulation, mean_decay, response
from ptareport.language.pk.profile import Profile
from ptareport.language.pk.segment import Segment

MAX_DOSES_IN_WINDOW = 1000
STEADY = 1e-6
"""A course is at steady state once it is this close to it, in relative terms."""


@dataclass(frozen=True)
class Stretch:
    """The first `length` of a segment, which a window holds `repeats` times. Either may be 0 for some patients."""

    segment: Segment
    length: Floats
    repeats: Floats


def position(profile: Profile, t: Floats) -> Floats:
    """The position of time t. Within rounding of a dose it is whole, as a bolus makes the side matter."""
    exact = (t - profile.lag) / profile.tau
    whole = np.rint(exact)
    return np.where(np.abs(exact - whole) <= 1e-14 * np.abs(t) / profile.tau, whole, exact)


def concentration(profile: Profile, place: Floats) -> Floats:
    """The concentration at a position: just after the first dose, and just before any other."""
    index = np.where(place == 0, 0, np.ceil(place) - 1)
    if profile.doses is not None:
        index = np.clip(index, 0, profile.doses - 1)
    t = (place - index) * profile.tau
    infusing, afterwards = _segments(profile, index)
    value = afterwards.at(np.maximum(t - profile.duration, 0))
    if infusing is not None:
        value = np.where(t < profile.duration, infusing.at(t), value)
    return value if profile.doses is None else np.where(place < 0, 0, value)


def stretches(profile: Profile, first: Floats, last: Floats) -> Iterator[Stretch]:
    """Stretches that together cover the positions from first to last."""
    if profile.doses is None:
        intervals = _steady_intervals(first, last)
    else:
        intervals = _counted_intervals(first, last, profile.doses, _steady_from(profile))
        if np.any(first < 0):
            yield Stretch(Segment((ONE,), (ZERO,)), (np.minimum(last, 0) - np.minimum(first, 0)) * profile.tau, ONE)
    for index, begin, finish, repeats in intervals:
        if not np.any((finish > begin) & (repeats > 0)):
            continue
        infusing, afterwards = _segments(profile, index)
        begin, finish = begin * profile.tau, finish * profile.tau
        if infusing is not None:
            yield from _between(infusing, begin, np.minimum(finish, profile.duration), repeats)
        yield from _between(afterwards, np.maximum(begin - profile.duration, 0), finish - profile.duration, repeats)


def carried_over(profile: Profile, index: Floats) -> tuple[Floats, ...]:
    """Each phase's concentration just before the dose at position `index`."""
    if profile.doses is None:
        return profile.steady_troughs
    return _left_of_earlier_doses(profile, index) if np.any(index) else (ZERO,) * len(profile.rates)


@fused
def _left_of_earlier_doses(profile: Profile, index: Floats) -> tuple[Floats, ...]:
    tau, ka, duration = profile.tau, profile.ka, profile.duration
    phases = []
    for rate, weight in zip(profile.rates, profile.weights, strict=True):
        if ka is None:
            one_dose = mean_decay(rate * duration) * np.exp(-rate * (tau - duration))
            phases.append(weight * one_dose * _remaining(profile, rate, index - 1))
        else:
            later = profile.amount * accumulated_response(rate, ka, tau, index)
            phases.append(weight * ka * (profile.first_amount * response(rate, ka, index * tau) + later))
    return tuple(phases)


def _remaining(profile: Profile, rate: Floats, index: Floats) -> Floats:
    """The sum of the doses up to and including that at position `index`, each decayed at `rate` since it was given."""
    if profile.doses is None:
        return profile.amount * accumulation(rate, profile.tau, None)
    first = profile.first_amount * np.exp(-rate * profile.tau * index)
    return np.where(index < 0, 0, first + profile.amount * accumulation(rate, profile.tau, index))


def _segments(profile: Profile, index: Floats) -> tuple[Segment | None, Segment]:
    """The curve while the dose at position `index` is infused, if any is, and from then on."""
    before = carried_over(profile, index)
    if profile.ka is not None:
        return None, _absorbing(profile, profile.ka, index, before)
    amount, duration = profile.amount, profile.duration
    if "loading" in profile.given:
        amount = np.where(index == 0, profile.first_amount, amount)
    if not np.any(duration):
        return None, _delivered(profile, amount, before)
    inflow = amount / np.where(duration > 0, duration, np.inf)
    infusing = Segment(profile.rates, before, tuple(weight * inflow for weight in profile.weights))
    return infusing, _delivered(profile, amount, before)


@fused
def _absorbing(profile: Profile, ka: Floats, index: Floats, before: tuple[Floats, ...]) -> Segment:
    inflow = ka * _remaining(profile, ka, index)
    return Segment(profile.rates, before, tuple(weight * inflow for weight in profile.weights), ka)


@fused
def _delivered(profile: Profile, amount: Floats, before: tuple[Floats, ...]) -> Segment:
    """From the end of an infusion, or just after a bolus."""
    starts = tuple(
        start * np.exp(-rate * profile.duration) + weight * mean_decay(rate * profile.duration) * amount
        for rate, weight, start in zip(profile.rates, profile.weights, before, strict=True)
    )
    return Segment(profile.rates, starts)


def _between(segment: Segment, begin: Floats, finish: Floats, repeats: Floats) -> Iterator[Stretch]:
    if np.any(finish > begin):
        yield Stretch(segment.after(begin) if np.any(begin) else segment, np.maximum(finish - begin, 0), repeats)


# The position of a dose, the part of its interval that is wanted (from and to, in intervals), and how many times.
_Intervals = Iterator[tuple[Floats, Floats, Floats, Floats]]


def _steady_intervals(first: Floats, last: Floats) -> _Intervals:
    """All intervals are alike, so a window is the end of one, some whole ones and the start of another."""
    head, tail = np.ceil(first), np.floor(last)
    yield ZERO, first - (head - 1), np.minimum(last, head) - (head - 1), ONE
    yield ZERO, ZERO, ONE, np.maximum(tail - head, 0)
    yield ZERO, ZERO, np.where(tail < head, 0, last - tail), ONE


def _steady_from(profile: Profile) -> Floats:
    """The position from which each patient's dosing intervals are all alike."""
    disturbance = np.maximum(profile.first_amount / profile.amount, 1) if "loading" in profile.given else ONE
    return np.ceil(np.log(disturbance / STEADY) / (profile.slowest * profile.tau))


def _counted_intervals(first: Floats, last: Floats, doses: Floats, steady: Floats) -> _Intervals:
    """The intervals that the window touches, in turn. The first whole one at steady state stands for the rest.

    The interval of the last dose never ends.
    """
    earliest = np.clip(np.floor(first), 0, doses - 1)
    final = np.clip(np.ceil(last), 1, doses) - 1
    refuse(final - earliest >= MAX_DOSES_IN_WINDOW, f"The window must not span more than {MAX_DOSES_IN_WINDOW} doses.")
    steady = np.maximum(steady, earliest + 1)
    for step in range(int(np.fmax.reduce(np.fmin(steady + 1, final) - earliest, axis=None, initial=0))):
        index = np.minimum(earliest + step, final)
        unsteady = not np.any(index >= steady)
        repeats = (index < final) * (ONE if unsteady else np.where(index == steady, final - index, index < steady))
        yield index, np.maximum(first - index, 0), np.minimum(repeats, 1), repeats
    yield final, np.maximum(first - final, 0), last - final, ONE
