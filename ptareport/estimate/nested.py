"""The nested simulation: how many patients each draw gets, and how precise that makes its share.

A few probe draws are simulated many times over with independent randomisations. Their scatter is the error from
patients. The cohorts double until it meets the precision rule; earlier patients are kept.
"""

import zlib
from dataclasses import dataclass
from functools import cache

import numpy as np

from ptareport.arrays import Floats, Ints
from ptareport.estimate.cohorts import Cohorts, Net
from ptareport.estimate.patients import ExactFailed, Simulator
from ptareport.estimate.sample import Sample, Stratum
from ptareport.estimate.shares import Recipe, Shares
from ptareport.estimate.tolerance import excess, noise_summary
from ptareport.estimate.work import Work
from ptareport.results.design import Patients
from ptareport.spec.targets import MAX_PATIENTS, Population
from ptareport.study.model import Model
from ptareport.study.prepare import Study

PROBES, REPLICATES, MOST_REPLICATES = 40, 8, 64
FIRST_COHORT, FIRST_FIXED_COHORT = 64, 256
WORK_LIMIT = 20_000_000_000
"""Draws x doses x scenarios x patients, beyond which the cohorts stop growing."""
WIDE, WORTH_WIDENING = 1.2, 1.7
"""Where the error is less than the second figure times too large, wider normal numbers may spare a doubling."""


@dataclass
class _Run:
    """Cohorts for a list of draws, grown on demand."""

    simulator: Simulator
    draws: Ints
    cohorts: Cohorts
    work: Work
    count: int = 0
    totals: Floats | None = None

    def shares(self, count: int) -> Floats:
        """(event, scenario, dose, row)."""
        if self.cohorts.net:
            self.cohorts.net.extend(count)
        if self.totals is None:
            self.totals = self.simulator.totals(self.draws, self.cohorts, range(count), self.work)
        elif count > self.count:
            self.totals += self.simulator.totals(self.draws, self.cohorts, range(self.count, count), self.work)
        self.count = count
        shares = self.totals[:-1] / self.totals[-1]
        if self.cohorts.width != 1:
            shares[shares > 1 - 1e-6] = 1  # weights are summed in single precision
        return self.simulator.study.grid.reported(np.minimum(shares, 1, out=shares))


def simulate(study: Study, model: Model, section: Population, stratum: Stratum, work: Work, like: Recipe) -> Shares:
    """`like` is the recipe of the primary analysis, if this is a departure from it."""
    try:
        return _simulate(Simulator(study, model, section.sampling == "auto"), section, stratum, work, like)
    except ExactFailed:
        return _simulate(Simulator(study, model, False), section, stratum, work, like)


def _simulate(simulator: Simulator, section: Population, stratum: Stratum, work: Work, like: Recipe) -> Shares:
    model, grid, seed = simulator.model, simulator.study.grid, simulator.study.source.analysis.seed
    dimensions = tuple(dict.fromkeys([*like.dimensions, *simulator.sampled]))
    net = Net(dimensions, seed) if simulator.sampled and section.sampling != "plain" else None
    sample, fixed = Sample([Stratum(stratum.size, weights=stratum.weights)]), model.draws is None
    probed = min(PROBES, model.size)
    repeats = min(MOST_REPLICATES, PROBES * REPLICATES // probed)
    probes = np.repeat(np.cumsum(sample.weights).searchsorted((np.arange(probed) + 0.5) / probed), repeats)

    @cache
    def run(probing: bool, width: float) -> _Run:
        draws, key = probes if probing else np.arange(model.size), [seed, zlib.crc32((model.name or "").encode())]
        return _Run(simulator, draws, Cohorts([*key, probing], len(draws), net, width), work)

    if not simulator.sampled:
        values = run(False, 1).shares(1)
        patients = Patients(method="exact", count=0, integrated=simulator.integrated)
        return Shares(values, np.empty((*values.shape[:-1], 0, 0)), patients)

    # At fixed parameters the replicates are themselves the estimate, unless the user fixed the count.
    pooled = fixed and section.patients is None

    def replicated(count: int, width: float) -> Floats:
        found = run(True, width).shares(count)
        found = found.reshape(*found.shape[:-1], probed, repeats)
        means = found.mean(axis=-1, keepdims=True)
        return means + (found - means) / np.sqrt(repeats) if pooled else found

    def foreseen(replicates: Floats) -> float:
        """The probes' own spread spares a run of all draws with cohorts that are plainly too small."""
        return excess(replicates, 1.2 * replicates.mean(axis=-1).std(axis=-1), section.precision, fixed)

    normal = any(kind == "normal" for kind, _ in simulator.program.random)
    widens = normal and section.sampling == "auto" and not fixed and not section.patients
    count = section.patients or max(like.count, FIRST_FIXED_COHORT if pooled else FIRST_COHORT)
    width, settled = like.width if widens else 1, like.count > 0
    most = min(MAX_PATIENTS, WORK_LIMIT // (grid.cells * (model.size + len(probes))))
    while True:
        replicates, last = replicated(count, width), bool(section.patients) or 2 * count > most
        expected = foreseen(replicates)
        if widens and not settled and 1 < expected < WORTH_WIDENING and foreseen(wide := replicated(count, WIDE)) <= 1:
            replicates, width, expected = wide, WIDE, 1
        if last or expected <= 1:
            values, settled = replicates.mean(axis=-1) if pooled else run(False, width).shares(count), True
            spread = sample.spread(values)
            precise = excess(replicates, spread, section.precision, fixed) <= 1
            if precise or last:
                break
        count *= 2

    total = count * repeats if pooled else count
    counted = net is None and all(axis.mix is None for axis in grid.axes)
    binomial = sample.mean(values * (1 - values)) / (total - (not fixed)) if counted else None
    patients = Patients(
        method="sobol" if net else "plain",
        count=total,
        integrated=simulator.integrated,
        sampled=simulator.sampled,
        widened=width != 1,
        precise=precise,
        fixed_count=section.patients is not None,
        **noise_summary(replicates.var(axis=-1, ddof=1).mean(axis=-1) if binomial is None else binomial, spread),
    )
    return Shares(values, replicates, patients, binomial, Recipe(dimensions, count, width))
