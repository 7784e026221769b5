"""Summaries of the per-draw shares, each with its error from draws and from simulated patients."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import bdtr, ndtr

from ptareport.arrays import Array, Floats
from ptareport.errors import InputError
from ptareport.estimate.columns import FIXED, TAILS, Column, probability, proportion, quantiles
from ptareport.estimate.ranking import by_chain_columns, lowest
from ptareport.estimate.sample import ONE_SIDED, Ordered, Sample
from ptareport.estimate.shares import Stack
from ptareport.estimate.work import Work, blocks
from ptareport.language.evaluate import Undefined
from ptareport.language.functions import TIE
from ptareport.results.series import JOINT, Exceedance, Series, split_names
from ptareport.spec.targets import Population
from ptareport.study.feasible import dose_index
from ptareport.study.prepare import Study
from ptareport.study.rules import main_target

Named = Iterator[tuple[str, str, dict[str, Column]]]
BLOCK = 2_000_000
COHORT_POINTS = 2_000
"""The predicted count mixes binomials at this many quantiles of the share."""


@dataclass(frozen=True)
class Summariser:
    study: Study
    section: Population
    stack: Stack
    sample: Sample
    brief: bool
    """Only what a verdict and a comparison need."""

    def summarise(self, work: Work) -> tuple[list[Series], list[Exceedance]]:
        scenarios = self.study.grid.scenarios()
        series: list[Series] = []
        exceedance: list[Exceedance] = []
        parts = blocks(len(scenarios), BLOCK // (len(self.study.grid.doses) * self.stack.size))
        for part, (named, tails) in zip(parts, work.map("Summarising", self._block, parts), strict=True):
            for estimand, target, columns in named:
                for statistic, column in columns.items():
                    series += column.series(estimand, target, statistic, scenarios[part])
            for scenario, table in zip(scenarios[part], tails, strict=False):
                exceedance.append(Exceedance(scenario=scenario, fractions=self._fractions.tolist(), probability=table))
        return series, exceedance

    @property
    def _fixed(self) -> bool:
        return self.study.models[0].draws is None

    @property
    def _fractions(self) -> Floats:
        return np.unique([*(np.arange(1, 101) / 100), self.section.fraction or 1])

    def _block(self, part: slice) -> tuple[list[tuple[str, str, dict[str, Column]]], list[list[list[float]]]]:
        keys, size = list(self.study.models[0].population), self.stack.size
        main = main_target(self.section.targets)
        named, shares, tails = [], {}, []
        for index, (estimand, target) in enumerate(keys):
            stacked = self.stack.event(index, part)
            noise = self.stack.event_noise(index, part, stacked)
            ordered = self.sample.ordered(stacked[..., :size])
            columns = self._distribution(ordered, noise, share=True)
            named.append((estimand, target, columns))
            if estimand != "population":
                continue
            shares[target] = stacked
            columns |= self._against_fraction(ordered.values, noise, target == main)
            if target == main and not self.brief:
                named += self._cohort(main, ordered)
                if not self._fixed:
                    columns |= self._best(ordered.values) | by_chain_columns("mean", self.sample, ordered.values)
                    tails = (1 - ordered.below(self._fractions * (1 - TIE))).tolist()
        if not self.brief:
            named += self._derived(shares, main)
        return named, tails

    def _mean(self, values: Floats, noise: Floats, share: bool) -> Column:
        mean, patients = self.sample.mean(values), np.sqrt(noise * (self.sample.weights @ self.sample.weights))
        # Patients are fresh for each draw, so the scatter over draws already holds their error.
        mcse = np.maximum(self.sample.error(values), patients)
        simulated = self.stack.parts[0].patients.count
        if not share or (self._fixed and not simulated):
            return Column(mean, mcse, patients)
        return proportion(mean, mcse, 1 - ONE_SIDED ** (1 / simulated) if self._fixed else self.sample.bound, patients)

    def _distribution(self, ordered: Ordered, noise: Floats, share: bool) -> dict[str, Column]:
        mean = self._mean(ordered.values, noise, share)
        if self._fixed:
            return {"mean": mean} | dict.fromkeys(TAILS, Column(mean.value * np.nan, reason=FIXED))
        columns, variance = {"mean": mean}, self.sample.spread(ordered.values) ** 2
        real = np.sqrt(np.clip(1 - noise / np.where(variance > 0, variance, 1), 0, 1))
        for name, column in quantiles(ordered, self.study.source.analysis.interval).items():
            # Noise stretches the distribution about its mean, by the ratio of observed to real spread.
            stretch = np.abs(column.value - mean.value) * (1 - real)
            error = column.arrays()["mcse"]
            patients = np.hypot(stretch, error * np.sqrt(1 - real**2))
            columns[name] = Column(column.value, np.hypot(error, stretch), patients)
        return columns

    def _against_fraction(self, values: Floats, noise: Floats, main: bool) -> dict[str, Column]:
        fraction = self.section.fraction
        if fraction is None:
            return {}
        if self._fixed:
            return {"prob_fraction_met": Column(noise * np.nan, reason=FIXED)}
        met = values >= fraction * (1 - TIE)
        value, error = self.sample.mean(met), self.sample.error(met)
        # Blurring the shares once more by their own error shows how far that error moves the probability.
        distance, deviation = values - fraction, np.sqrt(noise)[..., None]
        near = np.nonzero(np.abs(distance) < 5 * deviation)
        chance = ndtr(distance[near] / deviation[..., 0][near[:2]])
        cell, weights = np.ravel_multi_index(near[:2], noise.shape), self.sample.weights[near[2]]
        bias = np.bincount(cell, weights * (chance - met[near]), noise.size).reshape(noise.shape)
        flips = np.bincount(cell, weights**2 * chance * (1 - chance), noise.size).reshape(noise.shape)
        mcse = np.hypot(error, bias)
        patients = np.minimum(np.sqrt(bias**2 + flips), mcse)
        columns = {"prob_fraction_met": proportion(value, mcse, self.sample.bound, patients)}
        if self.brief:
            return columns
        columns |= lowest(self.sample, met)
        return columns | (by_chain_columns("prob_fraction_met", self.sample, met) if main else {})

    def _best(self, values: Floats) -> dict[str, Column]:
        """Doses that tie for the highest value share the draw equally."""
        top = values == values.max(axis=1, keepdims=True)
        ties = top.sum(axis=1, keepdims=True)
        return {"prob_best": probability(self.sample, top if ties.max() == 1 else top / ties)}

    def _summary(self, stacked: Floats, share: bool) -> dict[str, Column]:
        return self._distribution(
            self.sample.ordered(stacked[..., : self.stack.size]), self.stack.noise(stacked), share
        )

    def _average(self, stacked: Floats) -> Column:
        return self._mean(stacked[..., : self.stack.size], self.stack.noise(stacked), share=True)

    def _derived(self, shares: dict[str, Floats], main: str) -> Named:
        targets = list(self.section.targets)
        if len(targets) > 1:
            product = shares[targets[0]]
            for target in targets[1:]:
                product = product * shares[target]
            yield "population", JOINT, {"product_of_marginals": self._average(product)}
        if len(targets) == 2:
            first, second, both = (shares[name] for name in (*targets, JOINT))
            parts = (both, first - both, second - both, 1 - first - second + both)
            split = {name: np.clip(part, 0, 1) for name, part in zip(split_names(targets), parts, strict=True)}
            yield from (("split", name, {"mean": self._average(part)}) for name, part in split.items())
            shares = split | shares
        if len(self.study.grid.doses) > 1:
            yield "difference", main, self._differences(shares[main])
        if self.study.utility:
            yield "utility", main, self._utility(shares)

    def _differences(self, stacked: Floats) -> dict[str, Column]:
        """Paired: the same draw and the same patients at both doses."""
        doses, reference = np.arange(stacked.shape[1]), self.section.reference
        other = (doses - 1).clip(0) if reference is None else dose_index(self.study.grid.doses, reference)
        difference = stacked - stacked[:, np.atleast_1d(other or 0) if reference else other]
        columns = self._summary(difference, share=False)
        if not self._fixed:
            columns["prob_higher"] = probability(self.sample, difference[..., : self.stack.size] > 0)
        return {name: _without(column, doses == other) for name, column in columns.items()}

    def _utility(self, shares: dict[str, Floats]) -> dict[str, Column]:
        study, shape = self.study, next(iter(shares.values())).shape
        inputs = {name: np.asarray(value) for name, value in study.source.analysis.constants.items()}
        inputs |= {name: column[:, None] for name, column in study.grid.axes[0].columns().items()}
        place = study.source.draft.place("population", "utility")
        try:
            [found] = study.utility.defined(inputs | shares) if study.utility else []
        except Undefined as error:
            raise InputError(place.problem(f"The utility is undefined for some shares: {error.cause}.")) from None
        if not np.isfinite(found).all():
            raise InputError(place.problem("The utility is infinite for some shares."))
        score = np.broadcast_to(found, shape)
        return self._summary(score, share=False) | ({} if self._fixed else self._best(score[..., : self.stack.size]))

    def _cohort(self, main: str, ordered: Ordered) -> Named:
        """The number attaining among N future patients: binomial given the share, then mixed over draws."""
        if (size := self.section.cohort) is None:
            return
        points = 1 if self._fixed else COHORT_POINTS
        mean, mixed = self.sample.mean(ordered.values), ordered.inverse((np.arange(points) + 0.5) / points)
        columns = {"mean": Column(size * mean)}
        for name, side in TAILS.items():
            level = (1 + side * self.study.source.analysis.interval) / 2
            columns[name] = Column(_count_quantile(mixed, size, level))
            columns[f"{name}_at_mean_share"] = Column(_count_quantile(mean[..., None], size, level))
        yield "cohort", main, columns


def _count_quantile(shares: Floats, size: int, level: float) -> Floats:
    low, high = np.zeros(shares.shape[:-1]), np.full(shares.shape[:-1], float(size))
    while (low < high).any():
        middle = (low + high) // 2
        reached = bdtr(middle[..., None], size, shares).mean(axis=-1) >= level
        low, high = np.where(reached, low, middle + 1), np.where(reached, middle, high)
    return high


def _without(column: Column, doses: Array) -> Column:
    arrays = {name: np.where(doses, np.nan, array) for name, array in column.arrays().items()}
    return replace(Column(**arrays, reason=None), reason=column.reason or "this dose is the one compared with")
