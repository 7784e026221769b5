"""The nested simulation: each draw's share of patients, by the most exact method that the model allows."""

from dataclasses import dataclass, replace

import numpy as np

from ptareport.errors import InputError
from ptareport.estimate.population.adaptive import adaptively
from ptareport.estimate.population.alignment import aligned
from ptareport.estimate.population.enumeration import Enumeration, enumeration
from ptareport.estimate.population.goal import Goal
from ptareport.estimate.population.lending import anchors_for, can_lend
from ptareport.estimate.population.patients import Sampled, Simulator
from ptareport.estimate.population.replicated import (
    MOST_REPLICATES,
    WORK_LIMIT,
    Replicated,
    cohort_shares,
    first_cohorts,
)
from ptareport.estimate.population.reused import cohort_replicates
from ptareport.estimate.population.rows import Rows
from ptareport.estimate.precision.sample import Sample, Stratum
from ptareport.estimate.precision.tolerance import excess, noise_summary
from ptareport.estimate.shares import Recipe, Shares, balance
from ptareport.estimate.work import Work
from ptareport.language.exact import integrate
from ptareport.results.patients import Patients
from ptareport.study.model import Model
from ptareport.study.prepare import Study

PROBES, PROBE_COHORTS = 40, 320
"""With a fixed number of patients, so many draws get so many more cohorts between them, to measure the error."""
ENUMERATION_SECONDS = 2
"""Enumeration is preferred unless it is expected to take longer than this, and than sampling would."""
NORMAL_RESOLUTION = 1e-6
TYPICAL_PATIENTS = {"auto": 4_096, "sobol": 8_192, "plain": 32_768}
"""What the precision rule asks of a draw in a typical job, for forecasts."""


def simulate(
    study: Study, model: Model, stratum: Stratum, work: Work, like: Recipe, cohort: Rows | None = None
) -> Shares:
    """`like` is the recipe of the primary analysis, if this is a departure from it.

    `cohort` holds patients that another tool simulated. Unlike covariates, they are a sample, with an error of its own.
    """
    sample = Sample([Stratum(stratum.size, weights=stratum.weights, effective=stratum.effective)])
    goal = Goal(sample, study.population.precision, model.fixed)
    as_written = _Nested(Simulator(study, model, list(model.population.values()), cohort), like)
    as_written.simulator.summarise(work)
    nested = as_written.rearranged()
    with work.pace.simulation(nested.seconds):
        try:
            shares = nested.shares(goal, work)
        except InputError:
            if not nested.integrated and not (nested.enumeration and nested.enumeration.source.levels):
                raise
            # The rearranged model met an undefined value, which the model as written may or may not have.
            nested = as_written
            shares = nested.shares(goal, work)
        return shares if cohort is None else cohort_replicates(shares, nested.simulator, goal.sample, work)


def simulation_seconds(study: Study, model: Model) -> float:
    """Roughly what `simulate` will cost on one core."""
    return _Nested(Simulator(study, model, list(model.population.values())), Recipe()).rearranged().seconds


@dataclass(frozen=True)
class _Nested:
    simulator: Simulator
    like: Recipe
    integrated: tuple[str, ...] = ()
    enumeration: Enumeration | None = None

    def rearranged(self) -> "_Nested":
        """With all that can be integrated or enumerated, if the analysis allows that."""
        simulator = self.simulator
        if simulator.study.population.sampling != "auto" and simulator.variables:
            return self
        events, integrated = integrate(simulator.model.graph, simulator.program.roots)
        simulator = simulator.of(events)
        return _Nested(simulator, self.like, tuple(integrated), enumeration(simulator))

    @property
    def seconds(self) -> float:
        return self.enumeration.seconds if self.enumeration and self._enumerates else self._sampling_seconds

    def shares(self, goal: Goal, work: Work) -> Shares:
        if self._enumerates and (exact := self._exact(work)):
            return exact
        source, count = self._source, self.simulator.study.population.patients
        described = Patients(
            method="sobol" if source.cohorts.sobol else "plain",
            count=count or 0,
            integrated=list(self.integrated),
            sampled=self.simulator.variables,
            fixed_count=count is not None,
        )
        recipe = Recipe(source.cohorts.dimensions)
        if count:
            shares = self._with_fixed_count(goal, described, work)
        else:
            if self.simulator.study.population.sampling == "auto":
                source, recipe = aligned(source, self.simulator, self.like)
            shares = adaptively(Replicated(self.simulator, source, work), goal, described)
        return replace(shares, recipe=recipe)

    @property
    def _source(self) -> Sampled:
        sobol = self.simulator.study.population.sampling != "plain"
        return self.simulator.sampled("shares", self.like.dimensions, sobol)

    @property
    def _enumerates(self) -> bool:
        if self.enumeration is None:
            return False
        affordable = min(WORK_LIMIT, max(ENUMERATION_SECONDS, 4 * self._sampling_seconds))
        return self.enumeration.count == 1 or self.enumeration.seconds <= affordable

    @property
    def _sampling_seconds(self) -> float:
        section, size = self.simulator.study.population, self.simulator.model.size
        if section.patients:
            return self.simulator.seconds(self._source, (size + min(PROBE_COHORTS, 64 * size)) * section.patients)
        replicates, first = first_cohorts(size)
        lends = section.sampling == "auto" and can_lend(size, 0)
        each = TYPICAL_PATIENTS[section.sampling] / (4 if self.integrated else 1) * (32 if size == 1 else 1)
        if section.precision:
            each *= (0.002 / section.precision) ** 1.5 / (16 if size == 1 else 1)
        patients = size * replicates * first + (anchors_for(size) if lends else size) * each
        return min(WORK_LIMIT, self.simulator.seconds(self._source, patients))

    def _exact(self, work: Work) -> Shares | None:
        values = self.enumeration.shares(work) if self.enumeration else None
        if values is None:
            return None
        model = self.simulator.model
        patients = Patients(
            method="exact", count=0, integrated=list(self.integrated), enumerated=self.simulator.variables
        )
        unbounded = model.graph.leaves(model.population.values(), "normal")
        resolution = NORMAL_RESOLUTION if unbounded else 0
        return Shares(values, np.empty((*values.shape[:-1], 0, 0)), patients, resolution=resolution)

    def _with_fixed_count(self, goal: Goal, described: Patients, work: Work) -> Shares:
        simulator, source, sample, count = self.simulator, self._source, goal.sample, described.count
        [first] = cohort_shares(simulator, source, range(1), [(np.arange(sample.size), range(count))], work)
        probed = min(PROBES, sample.size)
        probes = np.cumsum(sample.weights).searchsorted((np.arange(probed) + 0.5) / probed)
        repeats = range(1, 1 + min(MOST_REPLICATES, PROBE_COHORTS // probed))
        [again] = cohort_shares(simulator, source, repeats, [(probes, range(count))], work)
        values, replicates = first[..., 0, :], again.swapaxes(-1, -2)
        counted = not source.cohorts.sobol and all(axis.mix is None for axis in simulator.study.grid.axes)
        binomial = sample.mean(balance(values)) / (count - (not goal.fixed)) if counted else None
        noise = replicates.var(axis=-1, ddof=1).mean(axis=-1) if binomial is None else binomial
        spread = sample.spread(values)
        found = {"precise": excess(replicates, spread, goal.precision, goal.fixed) <= 1, **noise_summary(noise, spread)}
        return Shares(values, replicates, described.model_copy(update=found), binomial)
