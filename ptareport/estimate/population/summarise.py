"""From each draw's shares to the series that are reported."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ptareport.arrays import Flags, Floats, blocks
from ptareport.estimate.population.derived import Named, derived
from ptareport.estimate.population.doubt import reaching
from ptareport.estimate.population.prediction import predicted_count
from ptareport.estimate.population.two_level import TwoLevel
from ptareport.estimate.precision.columns import Column, finite
from ptareport.estimate.precision.sample import Ordered, Sample
from ptareport.estimate.ranking import by_chain_columns, lowest
from ptareport.estimate.shares import Noise, Stack
from ptareport.estimate.work import Work
from ptareport.results.series import Exceedance, Scenario, Series
from ptareport.spec.targets import Population
from ptareport.study.prepare import Study
from ptareport.study.rules import main_target

BLOCK = 500_000
FRACTIONS = [*(step / 20 for step in range(1, 21)), 0.99]


class _Event(NamedTuple):
    """One event in some scenarios: its shares, and the statistics made of them so far."""

    estimand: str
    target: str
    stacked: Floats
    ordered: Ordered
    noise: Noise
    columns: dict[str, Column]


@dataclass(frozen=True)
class Summariser:
    """The series of the `population` section."""

    study: Study
    section: Population
    stack: Stack
    sample: Sample

    def decisive(self, work: Work) -> list[Series]:
        """What a verdict and a comparison need."""

        def block(part: slice) -> list[Series]:
            events = list(self._events(part))
            named = [(event.estimand, event.target, event.columns) for event in events]
            if self.study.source.analysis.choose == "best":  # it may rank by utility
                shares = {event.target: event.stacked for event in events if event.estimand == "population"}
                named += derived(self.study, self.section, self.estimator, shares)
            return self._series(part, named)

        return [series for part in work.map("Summarising", block, self._parts) for series in part]

    def detailed(self, work: Work) -> tuple[list[Series], list[Exceedance]]:
        """Also the ranking of doses, differences, utility, a future cohort, and P(share >= any fraction)."""
        parts = work.map("Summarising", self._with_details, self._parts)
        return [one for series, _ in parts for one in series], [one for _, tables in parts for one in tables]

    @cached_property
    def _scenarios(self) -> list[Scenario]:
        return self.study.grid.scenarios()

    @cached_property
    def _parts(self) -> list[slice]:
        return blocks(len(self._scenarios), BLOCK // (len(self.study.grid.doses) * self.stack.size))

    @cached_property
    def estimator(self) -> TwoLevel:
        return TwoLevel(self.sample, self.stack, self.study.source.analysis.interval, self.study.fixed)

    def _series(self, part: slice, named: list[Named]) -> list[Series]:
        series: list[Series] = []
        for estimand, target, columns in named:
            for statistic, column in columns.items():
                series += column.series(estimand, target, statistic, self._scenarios[part])
        return series

    def _events(self, part: slice) -> Iterator[_Event]:
        estimator = self.estimator
        for index, (estimand, target) in enumerate(self.study.models[0].population):
            stacked = self.stack.event(index, part)
            noise = self.stack.event_noise(index, part, stacked)
            ordered = self.sample.ordered(estimator.values(stacked))
            columns = estimator.distribution(ordered, noise, share=True)
            if estimand == "population" and (fraction := self.section.fraction_of(target)):
                columns["prob_fraction_met"] = estimator.fraction_met(ordered, noise, fraction)
                if self.study.fixed:
                    columns["mean"] = estimator.against(columns["mean"], noise, fraction)
            yield _Event(estimand, target, stacked, ordered, noise, columns)

    def _with_details(self, part: slice) -> tuple[list[Series], list[Exceedance]]:
        main = main_target(self.section.targets)
        named: list[Named] = []
        shares, exceedance = {}, list[Exceedance]()
        for event in self._events(part):
            named.append((event.estimand, event.target, event.columns))
            if event.estimand != "population":
                continue
            shares[event.target] = event.stacked
            if not self.study.fixed:
                event.columns.update(self._ranks(event))
            if event.target == main and (size := self.section.cohort):
                counts = predicted_count(size, event.ordered, event.columns["mean"], self.estimator.interval)
                named.append(("cohort", main, counts))
            if not self.study.fixed and (event.target == main or self.section.targets[event.target].ruled):
                exceedance += self._exceedance(part, event)
        named += derived(self.study, self.section, self.estimator, shares)
        return self._series(part, named), exceedance

    def _ranks(self, event: _Event) -> dict[str, Column]:
        main, values = event.target == main_target(self.section.targets), event.ordered.values
        columns: dict[str, Column] = {}
        if fraction := self.section.fraction_of(event.target):
            met = reaching(values, fraction)
            columns |= self._lowest(met, event.columns["prob_fraction_met"])
            columns |= by_chain_columns("prob_fraction_met", self.sample, met) if main else {}
        if main:
            columns |= self.estimator.best(event.stacked) | by_chain_columns("mean", self.sample, values)
        return columns

    def _lowest(self, met: Flags, passing: Column) -> dict[str, Column]:
        """Patients leave as much doubt about which dose is the first to pass as about each dose's passing."""
        arrays = passing.arrays()
        beyond_draws = np.abs(arrays["bound"] - arrays["value"]) - self.sample.bound
        own = np.fmax(arrays["mcse_patients"], np.maximum(beyond_draws, 0) / 2)
        so_far = np.maximum.accumulate(own, axis=1)
        doubts = {"prob_lowest": np.hypot(own, np.pad(so_far[:, :-1], [(0, 0), (1, 0)])), "prob_none": so_far[:, -1]}
        return {name: self.estimator.with_patients(x, doubts[name]) for name, x in lowest(self.sample, met).items()}

    def _exceedance(self, part: slice, event: _Event) -> Iterator[Exceedance]:
        """With the errors that each fraction would have had if it had been stated, for the same patients."""
        fractions = sorted({*FRACTIONS, self.section.fraction_of(event.target) or 1})
        tables = self.estimator.fractions_met(event.ordered, event.noise, np.array(fractions)).arrays()
        for index, scenario in enumerate(self._scenarios[part]):
            yield Exceedance(
                target=event.target,
                scenario=scenario,
                fractions=fractions,
                probability=tables["value"][index].tolist(),
                mcse=list(map(finite, tables["mcse"][index])),
                bound=list(map(finite, tables["bound"][index])),
            )
