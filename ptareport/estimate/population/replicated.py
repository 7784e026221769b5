"""Each draw's own patients, in independent cohorts whose scatter measures their error.

A *cell* is one event in one reported scenario at one dose.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ptareport.arrays import Floats, Ints
from ptareport.estimate.population.blocks import Order
from ptareport.estimate.population.patients import Sampled, Simulator
from ptareport.estimate.shares import balance
from ptareport.estimate.work import Work
from ptareport.spec.targets import MAX_PATIENTS

MOST_REPLICATES, ALL_REPLICATES = 64, 128
"""A draw has two cohorts, or more if there would otherwise be fewer than the second figure in all."""
SMALLEST_COHORT, FEWEST_IN_ALL = 8, 2**14
WORK_LIMIT = 1_200
"""Expected seconds of one core, beyond which the cohorts stop growing."""
ENOUGH_FREEDOM = 8
"""A dispersion that rests on fewer degrees of freedom is drawn towards that of the smaller cohorts before it."""
LEAST_DISPERSION = 1e-9


class Own(NamedTuple):
    """Shares from the draws' own patients, by (cell, draw)."""

    shares: Floats
    worth: Floats
    counts: Ints


def first_cohorts(draws: int) -> tuple[int, int]:
    """How many cohorts each draw has, and how many patients each begins with. Both are powers of 2."""
    replicates = min(MOST_REPLICATES, max(2, _power_of_two(ALL_REPLICATES / draws)))
    return replicates, max(SMALLEST_COHORT, _power_of_two(FEWEST_IN_ALL / (draws * replicates)))


def _power_of_two(least: float) -> int:
    return int(2 ** max(0, np.ceil(np.log2(least))))


def cohort_shares(
    simulator: Simulator, source: Sampled, replicates: range, wanted: Sequence[tuple[Ints, range]], work: Work
) -> list[Floats]:
    """For each set of draws with its patients, their shares as (event, scenario, dose, replicate, draw)."""
    orders = [
        Order(np.tile(draws, len(replicates)), np.add.outer(replicates, draws * (MOST_REPLICATES + 1)).ravel(), places)
        for draws, places in wanted
    ]
    by_order = []
    for order, totals in zip(orders, simulator.totals(source, orders, work), strict=True):
        shares = simulator.study.grid.reported(np.minimum(totals / len(order.patients), 1, out=totals))
        by_order.append(shares.reshape(*shares.shape[:-1], len(replicates), -1))
    return by_order


class Replicated:
    """The patients simulated so far. A draw's cohorts double on demand, and keep their earlier patients."""

    def __init__(self, simulator: Simulator, source: Sampled, work: Work) -> None:
        self.simulator, self.source, self.work = simulator, source, work
        size = simulator.model.size
        self.replicates, self._first = first_cohorts(size)
        self.levels = np.zeros(size, np.intp)
        """How often each draw's cohorts have doubled."""
        self.limit: float = WORK_LIMIT
        wanted = [(np.arange(size), range(self._first))]
        [shares] = cohort_shares(simulator, source, range(self.replicates), wanted, work)
        self.shape = shares.shape[:3]
        self.by_cohort = shares.reshape(-1, self.replicates, size)
        """(cell, replicate, draw)."""
        self.shares: Floats = self.by_cohort.mean(axis=1)
        """(cell, draw)."""
        self._evidence = np.zeros((3, len(self.shares), MAX_PATIENTS.bit_length()))
        self._measure(self.by_cohort, 0)
        self._dispersion = self._dispersions()

    @property
    def counts(self) -> Ints:
        """Each draw's patients."""
        return self.count(self.levels)

    def count(self, levels: Ints) -> Ints:
        """A draw's patients once its cohorts have doubled so often."""
        return self.replicates * self._first << levels

    @property
    def spent(self) -> float:
        """In expected seconds."""
        return self.seconds(float(self.counts.sum()))

    def seconds(self, patients: float) -> float:
        """The expected cost of so many patients."""
        return self.simulator.seconds(self.source, patients)

    def scatter(self, cells: Ints, draws: Ints) -> Floats:
        """(cell, draw): an unbiased but rough estimate of each share's variance, from its own cohorts."""
        return _scatter(self.by_cohort[np.ix_(cells, np.arange(self.replicates), draws)])

    def worth(self, levels: Ints) -> Floats:
        """(cell, level): how many independent patients would be as precise as cohorts that have doubled so often."""
        return np.asarray((self.count(np.arange(self._dispersion.shape[1])) / self._dispersion)[:, levels])

    def own(self, cells: Ints, draws: Ints | slice) -> Own:
        """Of some cells and draws."""
        levels = self.levels[draws]
        worth = self.worth(np.arange(levels.max() + 1))[cells].take(levels, axis=1)
        return Own(self.shares[:, draws][cells], worth, self.count(levels))

    def double(self, draws: Ints, times: Ints | int = 1) -> bool:
        """As far as the limits on a draw's patients and on work allow. Returns whether they allowed anything."""
        levels = self._affordable(draws, np.broadcast_to(times, draws.shape))
        passing = (np.flatnonzero((self.levels <= level) & (level < levels)) for level in range(levels.max()))
        steps = {level: some for level, some in enumerate(passing) if len(some)}
        if not steps:
            return False
        wanted = [(some, range(self._first << level, 2 * self._first << level)) for level, some in steps.items()]
        added = cohort_shares(self.simulator, self.source, range(self.replicates), wanted, self.work)
        for (level, some), shares in zip(steps.items(), added, strict=True):
            by_cohort = (self.by_cohort[..., some] + shares.reshape(-1, *shares.shape[-2:])) / 2
            self.by_cohort[..., some], self.shares[:, some] = by_cohort, by_cohort.mean(axis=1)
            self.levels[some] += 1
            self._measure(by_cohort, level + 1)
        self._dispersion = self._dispersions()
        return True

    def _affordable(self, draws: Ints, times: Ints) -> Ints:
        """All draws' levels, after as many rounds of doubling as the limits allow."""
        levels = self.levels
        for done in range(times.max(initial=0)):
            higher = levels.copy()
            higher[draws] += (times > done) & (2 * self.count(levels[draws]) <= MAX_PATIENTS)
            if self.seconds(float(self.count(higher).sum())) > self.limit:
                break
            levels = higher
        return levels

    def _measure(self, by_cohort: Floats, level: int) -> None:
        scatter = _scatter(by_cohort)
        spread = balance(by_cohort.mean(axis=1)) + scatter  # unbiased for q (1 - q)
        self._evidence[..., level] += scatter.sum(axis=1), spread.sum(axis=1), np.einsum("cd,cd->c", spread, spread)

    def _dispersions(self) -> Floats:
        """(cell, level): a share's variance over that of a count of as many independent patients."""
        scatters, spreads, squares = self._evidence[..., : self.levels.max() + 1]
        freedom = (self.replicates - 1) * spreads**2 / np.where(squares > 0, squares, np.inf)
        trust = np.minimum(freedom / ENOUGH_FREEDOM, 1)
        measured = self.count(np.arange(spreads.shape[1])) * scatters / np.where(squares > 0, spreads, np.inf)
        dispersion = [np.ones(len(spreads))]
        for weight, value in zip(trust.T, measured.T, strict=True):
            dispersion.append(weight * value + (1 - weight) * dispersion[-1])
        return np.asarray(np.maximum(np.transpose(dispersion[1:]), LEAST_DISPERSION))


def _scatter(by_cohort: Floats) -> Floats:
    count, deviations = by_cohort.shape[1], by_cohort - by_cohort.mean(axis=1, keepdims=True)
    return np.asarray(np.einsum("crd,crd->cd", deviations, deviations) / (count * (count - 1)))
