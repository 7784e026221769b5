"""The nested simulation: how many patients each draw gets, and how precise that makes its share.

A few probe draws are simulated many times over with independent randomisations. Their scatter is the error from
patients. The cohorts double until it meets the precision rule; earlier patients are kept.
"""

import zlib
from dataclasses import dataclass

import numpy as np

from ptareport.arrays import Floats, Ints
from ptareport.estimate.cohorts import Cohorts, Net
from ptareport.estimate.patients import ExactFailed, Simulator
from ptareport.estimate.sample import Sample, Stratum
from ptareport.estimate.shares import Shares
from ptareport.estimate.work import Work
from ptareport.results.design import Patients
from ptareport.spec.targets import MAX_PATIENTS, Population
from ptareport.study.model import Model
from ptareport.study.prepare import Study

LOOSEST, TIGHTEST, OF_SPREAD, AT_FIXED_PARAMETERS = 0.005, 0.001, 0.1, 0.0003
PROBES, REPLICATES, MOST_REPLICATES = 40, 8, 64
FIRST_COHORT, FIRST_FIXED_COHORT = 64, 256
WORK_LIMIT = 20_000_000_000
"""Draws x doses x scenarios x patients, beyond which the cohorts stop growing."""
VISIBLE_SPREAD = 0.01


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
        return self.simulator.study.grid.reported(np.minimum(self.totals / count, 1))


def simulate(
    study: Study, model: Model, section: Population, stratum: Stratum, work: Work, like: Shares | None
) -> Shares:
    """`like` is the primary analysis, whose patients a departure from it meets again."""
    try:
        return _simulate(Simulator(study, model, section.sampling == "auto"), section, stratum, work, like)
    except ExactFailed:
        return _simulate(Simulator(study, model, False), section, stratum, work, like)


def _simulate(simulator: Simulator, section: Population, stratum: Stratum, work: Work, like: Shares | None) -> Shares:
    model, grid, seed = simulator.model, simulator.study.grid, simulator.study.source.analysis.seed
    dimensions = tuple(dict.fromkeys([*(like.dimensions if like else ()), *simulator.sampled]))
    net = Net(dimensions, seed) if simulator.sampled and section.sampling != "plain" else None

    def run(stream: int, draws: Ints) -> _Run:
        key = [seed, stream, zlib.crc32((model.name or "").encode())]
        return _Run(simulator, draws, Cohorts(key, len(draws), net), work)

    main = run(0, np.arange(model.size))
    if not simulator.sampled:
        values = main.shares(1)
        patients = Patients(method="exact", count=0, integrated=simulator.integrated)
        return Shares(values, np.empty((*values.shape[:-1], 0, 0)), patients)

    sample = Sample([Stratum(stratum.size, weights=stratum.weights)])
    probed = min(PROBES, model.size)
    repeats = min(MOST_REPLICATES, PROBES * REPLICATES // probed)
    probes = run(1, np.repeat(np.cumsum(sample.weights).searchsorted((np.arange(probed) + 0.5) / probed), repeats))
    # At fixed parameters the replicates are themselves the estimate, unless the user fixed the count.
    pooled = model.draws is None and section.patients is None
    count = section.patients or max(like.cohort if like else 0, FIRST_FIXED_COHORT if pooled else FIRST_COHORT)
    values: Floats | None = None
    while True:
        found = probes.shares(count)
        replicates = found.reshape(*found.shape[:-1], probed, repeats)
        means = replicates.mean(axis=-1)
        if pooled:
            replicates = means[..., None] + (replicates - means[..., None]) / np.sqrt(repeats)
        variances = replicates.var(axis=-1, ddof=1)
        last = bool(section.patients) or 2 * count > min(MAX_PATIENTS, WORK_LIMIT // (grid.cells * _rows(main, probes)))
        # The probes' own spread spares a run of all draws with cohorts that are plainly too small.
        if last or values is not None or _precise(variances, repeats, 1.2 * means.std(axis=-1), section, model):
            values = means if pooled else main.shares(count)
            spread = sample.spread(values)
            precise = _precise(variances, repeats, spread, section, model)
            if precise or last:
                break
        count *= 2

    total = count * repeats if pooled else count
    counted = net is None and all(axis.mix is None for axis in grid.axes)
    binomial = sample.mean(values * (1 - values)) / (total - (model.size > 1)) if counted else None
    noise = variances.mean(axis=-1) if binomial is None else binomial
    patients = patient_summary(noise, spread).model_copy(
        update={
            "method": "sobol" if net else "plain",
            "count": total,
            "integrated": simulator.integrated,
            "sampled": simulator.sampled,
            "precise": precise,
            "fixed_count": section.patients is not None,
        }
    )
    return Shares(values, replicates, patients, binomial, dimensions, count)


def _rows(*runs: _Run) -> int:
    return sum(len(run.draws) for run in runs)


def tolerance(noise: Floats, spread: Floats, section: Population, fixed: bool) -> Floats | float:
    """The largest standard error that the precision rule allows for one draw's share."""
    if section.precision or fixed:
        return section.precision or AT_FIXED_PARAMETERS
    return np.clip(OF_SPREAD * np.sqrt(np.maximum(spread**2 - noise, 0)), TIGHTEST, LOOSEST)


def _precise(variances: Floats, repeats: int, spread: Floats, section: Population, model: Model) -> bool:
    """The rule is for each draw, so it is held to the mean variance plus two SDs of its true variation over draws."""
    mean = variances.mean(axis=-1)
    true_square = np.square(variances).mean(axis=-1) * (repeats - 1) / (repeats + 1)  # E[s^4] = sigma^4 (n+1)/(n-1)
    worst = mean + 2 * np.sqrt(np.maximum(true_square - mean**2, 0))
    return bool(np.all(np.sqrt(worst) <= tolerance(mean, spread, section, model.draws is None)))


def patient_summary(noise: Floats, spread: Floats) -> Patients:
    visible = spread >= VISIBLE_SPREAD
    share = float(np.minimum(noise[visible] / spread[visible] ** 2, 1).max()) if visible.any() else None
    return Patients(method="table", count=0, error=float(np.sqrt(noise.max())), noise_share=share)
