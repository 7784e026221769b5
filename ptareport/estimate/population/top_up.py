"""Blends every draw's own patients with a fit's guess, and adds patients to the draws that are still imprecise."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np

from ptareport.arrays import Flags, Floats, Ints
from ptareport.estimate.population.goal import Goal
from ptareport.estimate.population.guess import Blend, Guess
from ptareport.estimate.population.replicated import Replicated
from ptareport.estimate.precision.tolerance import TIGHTEST

BLEND_SECONDS = 1e-7
REFUTED = 4
"""A guess is refuted once it is proved to miss by this many of its errors."""


@dataclass
class Blended:
    """Some cells, with their shares as (cell, draw)."""

    cells: Ints
    guess: Guess
    values: Floats = field(init=False)
    worth: Floats = field(init=False)
    borrowed: Floats = field(init=False)
    allowed: Floats = field(init=False)
    stale: bool = True
    """Whether all draws must be blended again."""

    def __post_init__(self) -> None:
        self.values, self.worth, self.borrowed = np.empty((3, *self.guess.shares.shape))


def top_up(parts: list[Blended], patients: Replicated, goal: Goal, ordinary: Flags) -> bool:
    """Doubles the draws that want it until none does. Returns whether the limits allowed that.

    A fit that is proved far off at an `ordinary` draw may be off at others, where too few patients hide it.
    """
    draws = np.empty(0, np.intp)
    while parts:
        update = partial(_updated, patients, goal, ordinary, draws)
        seconds = BLEND_SECONDS * len(draws) * sum(len(part.cells) for part in parts)
        doublings = np.max(patients.work.map("Fitting shares", update, parts, seconds), axis=0)
        draws = np.flatnonzero((doublings > 0) & (goal.sample.weights > 0))
        patients.work.pace.current = patients.seconds(2.0 * patients.counts[draws] @ 2 ** doublings[draws])
        if not patients.double(draws, doublings[draws]):
            break
    return not len(draws)


def _updated(patients: Replicated, goal: Goal, ordinary: Flags, changed: Ints, part: Blended) -> Ints:
    """Blends the draws that have `changed`, and tells how often each wants its patients doubled."""
    while True:
        draws = slice(None) if part.stale else changed
        guess = part.guess.at(draws)
        blend = Blend(guess, patients.own(part.cells, draws))
        refuted = (blend.miss > np.maximum(REFUTED * guess.errors, TIGHTEST)) & ordinary[draws]
        if not refuted.any():
            break
        part.guess, part.stale = part.guess.chastened(blend.miss * refuted, guess.errors), True
    part.values[:, draws], part.worth[:, draws], part.borrowed[:, draws] = blend.values, blend.worth, blend.borrowed
    if part.stale:
        part.allowed, part.stale = goal.variances(part.values, part.worth), False
    doublings = np.zeros(len(ordinary), np.intp)
    doublings[draws] = blend.doublings(part.allowed)
    return doublings
