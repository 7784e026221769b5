"""Draws lend each other patients, through a smooth fit of each share that has to earn its weight cell by cell.

Every draw has a few patients of its own, and some *anchors* have many. The fit rests on the anchors, and is tested
on each of them in turn while that one is left out, and on all other draws. More patients then go only to the draws
whose shares are still not precise enough.
"""

from typing import NamedTuple

import numpy as np

from ptareport.arrays import Flags, Floats, Ints
from ptareport.estimate.population.goal import Estimated, Goal
from ptareport.estimate.population.guess import Blend, Guess
from ptareport.estimate.population.misfit import Misfit, sharpest_test
from ptareport.estimate.population.probit import Design, Probit
from ptareport.estimate.population.replicated import Replicated
from ptareport.estimate.population.terms import polynomial
from ptareport.estimate.population.top_up import Blended, top_up
from ptareport.estimate.shares import balance
from ptareport.results.patients import Lending

FEWEST_DRAWS = 50
FEWEST_ANCHORS, MOST_ANCHORS, DRAWS_PER_ANCHOR, ANCHORS_PER_TERM = 160, 2_048, 14, 4
FIRST_DOUBLINGS, FIT_SECONDS, SLIGHT_SECONDS = 4, 3e-10, 0.01
"""The first doublings go untested while they cost less than a fit, priced by cell, anchor and pair of terms."""
OUTLYING = 0.55
"""The part of the anchors that are the most remote draws, which would need many patients of their own anyway."""
SCREEN_BEHIND = 7
"""The other draws are never more doublings than this behind the anchors, so that they test a closer fit harder."""
OVERSHOOT = 1.5
"""Doubling gives a draw this many times the patients that it needs, on average."""
NOISE_LEFT = 0.4
"""The part of a variance from Sobol patients that doubling them leaves."""
NOISIER = 1.4
"""The rule is for each draw, and the noisier ones have about this many times the mean variance."""
SYSTEMATIC = 8
"""Neighbouring draws share a lack of fit, so it counts this many times more, divided by the number of directions."""
SHARES_AT_ONCE = 80_000


def anchors_for(draws: int, terms: int = 0) -> int:
    """The number of anchors. More draws get more, or the fit's shared error would outweigh theirs."""
    return min(draws, max(FEWEST_ANCHORS, min(draws // DRAWS_PER_ANCHOR, MOST_ANCHORS), ANCHORS_PER_TERM * terms))


def can_lend(draws: int, directions: int) -> bool:
    """Whether there are enough draws for a fit to gain anything."""
    return draws >= max(FEWEST_DRAWS, 3 * (directions + 1))


class _Fit(NamedTuple):
    """Of some cells. Its variances are multiplied by one figure at outlying anchors, and by another elsewhere."""

    cells: Ints
    probit: Probit
    outlying_misfit: Floats
    misfit: Floats
    unproven: Floats
    """As `Misfit.possible`."""


class Lender:
    """Estimates all shares of one model. `coordinates` are those of `terms.draw_coordinates`."""

    def __init__(self, patients: Replicated, goal: Goal, coordinates: Floats, seed: int) -> None:
        self.patients, self.goal = patients, goal
        size, self._directions = coordinates.shape
        self.terms, prior_sd, ranks = polynomial(coordinates, patients.shares)
        count = anchors_for(size, self.terms.shape[1])
        # A fit is least sure far from the centre, so the draws out there are all anchors. The rest are a fair sample.
        counted = goal.sample.weights > 0
        remoteness = np.einsum("dt,dt->d", self.terms, self.terms) * counted
        self.outlying = np.argsort(-remoteness, kind="stable")[: int(OUTLYING * count)]
        self._ordinary = ~np.isin(np.arange(size), self.outlying)
        ordinary = np.random.default_rng(seed).permutation(np.flatnonzero(self._ordinary))[: count - len(self.outlying)]
        self.anchors = np.concatenate([self.outlying, ordinary])
        self._far, self._near = slice(len(self.outlying)), slice(len(self.outlying), None)
        self.design = Design(self.terms, self.anchors, prior_sd, ranks)
        self._noisy = np.zeros(len(patients.shares), bool)
        self._level = 0

    def settle(self) -> Estimated:
        """Adds patients until the precision rule is met, or a limit is reached."""
        patients = self.patients
        while True:
            fits, tested_with = self._fits(), self._anchor_patients
            parts = patients.work.map("Fitting shares", self._guessed, fits)
            precise = top_up(parts, patients, self.goal, self._ordinary)
            # Anchors that were topped up with the rest make a better fit, and a sharper test of it.
            if self._anchor_patients < 2 * tested_with:
                return self._estimated(fits, parts, precise)

    def _estimated(self, fits: list[_Fit], parts: list[Blended], precise: bool) -> Estimated:
        patients, weights = self.patients, self.goal.sample.weights
        values, worth = patients.shares.copy(), patients.worth(patients.levels)
        shared, trusted = np.zeros(len(values)), 0
        for fit, part in zip(fits, parts, strict=True):
            values[part.cells], worth[part.cells] = part.values, part.worth
            shared[part.cells] = fit.probit.variance_of_mean(part.borrowed * weights)
            trusted += int(np.count_nonzero(part.borrowed @ weights > 0.5))
        lending = Lending(
            anchors=len(self.anchors),
            anchor_patients=int(patients.counts[self.anchors].min()),
            tried=int(self._noisy.sum()),
            trusted=trusted,
            topped_up=int(np.count_nonzero(np.delete(patients.levels, self.anchors) > patients.levels.min())),
            shared_error=float(np.sqrt(shared.max())),
        )
        return Estimated(values, worth, shared, precise, lending if parts else None)

    def sharpen(self, near: Flags) -> bool:
        """Doubles the anchors' patients, and spends as much again on the draws that are `near` a rule."""
        patients = self.patients
        if not self._double_anchors():
            return False
        draws = np.flatnonzero(near)
        fair = self._anchor_patients / max(len(draws), 1)
        while patients.double(draws[4 * patients.counts[draws] <= fair]):
            pass
        return True

    @property
    def _anchor_patients(self) -> float:
        return float(self.patients.counts[self.anchors].sum())

    def _double_anchors(self, times: int = 1) -> bool:
        self._level += times
        wanted = np.full(len(self.terms), self._level - SCREEN_BEHIND)
        wanted[self.anchors] = self._level
        behind = np.flatnonzero(wanted > self.patients.levels)
        return not len(behind) or self.patients.double(behind, (wanted - self.patients.levels)[behind])

    def _noisy_cells(self) -> Flags:
        """Those in which the patients that every draw has are not enough."""
        patients, quiet = self.patients, np.flatnonzero(~self._noisy)
        own = self.patients.own(quiet, slice(None))
        noisiest = balance(own.shares).max(axis=1, keepdims=True) / patients.worth(np.zeros(1, np.intp))[quiet]
        self._noisy[quiet] = (noisiest > self.goal.variances(own.shares, own.worth))[:, 0]
        return self._noisy

    def _in_blocks(self, chosen: Flags) -> list[Ints]:
        cells = np.flatnonzero(chosen)
        size = min(SHARES_AT_ONCE // len(self.terms), 10 * SHARES_AT_ONCE // self.design.fitted.size)
        return np.array_split(cells, -(-len(cells) // max(size, 4)))

    def _fits(self) -> list[_Fit]:
        """The anchors' patients double until a lack of fit that matters would show, and while that spares patients."""
        noisy = np.flatnonzero(self._noisy_cells())
        if not len(noisy):
            return []
        sharpest = sharpest_test(len(self.anchors[self._near]))
        if not self._level:
            self._double_anchors(self._cheap_doublings(len(noisy)))
        while self._unproven(noisy, sharpest) and self._double_anchors():
            pass
        while True:
            fits = self.patients.work.map("Fitting shares", self._fitted, self._in_blocks(self._noisy_cells()))
            if not self._worth_doubling(fits) or not self._double_anchors():
                return fits

    def _cheap_doublings(self, cells: int) -> int:
        fitting = FIT_SECONDS * self.design.fitted.size * self.terms.shape[1] * cells + SLIGHT_SECONDS
        first = self.patients.seconds(self._anchor_patients)
        return sum(first * 2**done < fitting for done in range(FIRST_DOUBLINGS))

    def _unproven(self, cells: Ints, possible: Floats | float) -> bool:
        """Whether a lack of fit that is `possible`, in units of the anchors' own variance, would break the rule."""
        own = self.patients.own(cells, self.anchors[self._near])
        variances = NOISIER * possible * (balance(own.shares) / own.worth).mean(axis=1)
        excess = float(np.max(variances / self._allowed(own.shares, own.worth)[:, 0]))
        growth = excess ** (np.log(0.5) / np.log(NOISE_LEFT))
        self.patients.work.pace.current = self.patients.seconds(self._anchor_patients * max(growth - 1, 1))
        return excess > 1

    def _worth_doubling(self, fits: list[_Fit]) -> bool:
        if any(self._unproven(fit.cells, fit.unproven) for fit in fits):
            return True
        needs = OVERSHOOT * np.max([self._needs(fit) for fit in fits], axis=0)
        beyond_own = np.maximum(needs[:, self._far] - self.patients.counts[self.outlying], 0).sum(axis=1)
        now, after = needs[:, self._near].mean(axis=1) * self._ordinary.sum() + beyond_own
        cost = self._anchor_patients
        self.patients.work.pace.current = self.patients.seconds(min(now, cost + after, now / 8 + 3 * cost))
        return bool(now - after > cost)

    def _allowed(self, shares: Floats, worth: Floats) -> Floats:
        """As `Goal.variances`, from the ordinary anchors."""
        return self.goal.variances(shares, worth, self.goal.sample.weights[self.anchors[self._near]] + 1e-300)

    def _fitted(self, cells: Ints) -> _Fit:
        own = self.patients.own(cells, self.anchors)
        probit = Probit(self.design, own.shares, own.worth)
        misfit = Misfit(probit, own, self.patients.scatter(cells, self.anchors))
        penalty = 1 + SYSTEMATIC / max(self._directions, 1)
        far, near = (1 + penalty * misfit.excess(anchors)[:, None] for anchors in (self._far, self._near))
        return _Fit(cells, probit, np.maximum(far, near), near, misfit.possible(self._near))

    def _needs(self, fit: _Fit) -> Floats:
        """(2, anchor): the patients that such a draw would need, with this fit and after one more doubling."""
        own = self.patients.own(fit.cells, self.anchors)
        guess = Guess.of(fit.probit.unseen_scores, fit.probit.unseen_variances)
        misfit = np.where(self._ordinary[self.anchors], fit.misfit, fit.outlying_misfit)
        needs = []
        for noise in (1, NOISE_LEFT):
            blend = Blend(guess.widened(misfit - 1 + noise), own)
            allowed = self._allowed(blend.values[:, self._near], blend.worth[:, self._near])
            needs.append(np.maximum(blend.lacking(allowed) * own.counts / own.worth, 0).max(axis=0))
        return np.array(needs)

    def _guessed(self, fit: _Fit) -> Blended:
        misfit = np.where(self._ordinary, fit.misfit, fit.outlying_misfit)
        return Blended(fit.cells, Guess.of(*fit.probit.predicted()).widened(misfit))
