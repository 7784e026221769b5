"""Statistics of per-draw shares, each with its error from draws and from simulated patients.

`values` is (scenario, dose, draw). A `stacked` array also holds the replicates that measure their noise.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ptareport.arrays import Floats, blocks
from ptareport.estimate.population.doubt import Doubt, error_at, is_count, reaching, towards_the_tails
from ptareport.estimate.precision.columns import FIXED, TAILS, Column, event_error, levels, proportion, quantiles
from ptareport.estimate.precision.sample import ONE_SIDED, Ordered, Sample
from ptareport.estimate.ranking import best
from ptareport.estimate.shares import Noise, Stack, balance

NEAR_THE_RULE = 3.5
"""In standard errors."""
SHARES_AT_ONCE = 130_000


@dataclass(frozen=True)
class TwoLevel:
    """Summarises the shares in a stack, or any function of them."""

    sample: Sample
    stack: Stack
    interval: float
    fixed: bool

    def values(self, stacked: Floats) -> Floats:
        """Without the replicates."""
        return stacked[..., : self.sample.size]

    def average(self, stacked: Floats) -> Column:
        """The mean of a share that is made from others."""
        return self.mean(self.values(stacked), self.stack.noise(stacked), share=True)

    def summary(self, stacked: Floats) -> dict[str, Column]:
        """The mean and quantiles of any function of the shares."""
        return self.distribution(self.sample.ordered(self.values(stacked)), self.stack.noise(stacked), share=False)

    def mean(self, values: Floats, noise: Noise, share: bool) -> Column:
        """Over draws. A `share` of exactly 0 or 1 gets a bound in place of its error."""
        mean, own = self.sample.mean(values), noise.own * (self.sample.weights @ self.sample.weights)
        # The scatter over draws already holds each draw's own error, but not the one that they share.
        mcse = np.sqrt(np.maximum(self.sample.error(values) ** 2, own) + noise.shared)
        patients, simulated = np.sqrt(own + noise.shared), self.stack.parts[0].patients.count
        if not share or (self.fixed and not simulated):
            return Column(mean, mcse, patients)
        return proportion(mean, mcse, 1 - ONE_SIDED ** (1 / simulated) if self.fixed else self.sample.bound, patients)

    def distribution(self, ordered: Ordered, noise: Noise, share: bool) -> dict[str, Column]:
        """The mean, the median and the ends of the interval."""
        mean = self.mean(ordered.values, noise, share)
        if self.fixed:
            return {"mean": mean} | dict.fromkeys(TAILS, Column(mean.value * np.nan, reason=FIXED))
        columns, variance = {"mean": mean}, self.sample.spread(ordered.values) ** 2
        real = np.sqrt(np.clip(1 - noise.own / np.where(variance > 0, variance, 1), 0, 1))
        count = np.maximum(self.stack.counts.min(), 1)
        typical = np.maximum(balance(mean.value) - variance, 1e-300)
        for name, column in quantiles(ordered, self.interval).items():
            # Noise stretches the distribution about its mean, by the ratio of observed to real spread.
            stretch = np.abs(column.value - mean.value) * (1 - real)
            shared = np.sqrt(noise.shared * (balance(column.value) / typical if share else 1))
            bias = np.hypot(stretch, shared * (towards_the_tails(levels(self.interval)[name]) if self._fitted else 1))
            # A quantile of counts is rounded to a whole patient, however many draws there are.
            rounded = is_count(column.value, count) & ~is_count(column.value, np.ones(1))
            error, rounding = column.arrays()["mcse"], rounded / (count * np.sqrt(12))
            patients = np.hypot(bias, np.maximum(error * np.sqrt(1 - real**2), rounding))
            columns[name] = Column(column.value, np.hypot(np.maximum(error, rounding), bias), patients)
        return columns

    def against(self, mean: Column, noise: Noise, fraction: float) -> Column:
        """A share at fixed parameters that is near its rule, with an error no less than it would have on the rule.

        Otherwise a few lucky patients would make a rare failure look both rarer and better known than it is.
        """
        assert noise.worth is not None
        errors = np.hypot(error_at(fraction, noise.worth[..., 0], self.stack.simulated), self._rounding(fraction))
        least = np.where(np.abs(mean.value - fraction) < NEAR_THE_RULE * errors, errors, 0)
        arrays = mean.arrays()
        return replace(
            mean, mcse=np.maximum(arrays["mcse"], least), mcse_patients=np.maximum(arrays["mcse_patients"], least)
        )

    def fraction_met(self, ordered: Ordered, noise: Noise, fraction: float) -> Column:
        """P(share >= fraction). At 0 or 1, its bound allows for the patients too."""
        if self.fixed:
            return Column(noise.own * np.nan, reason=FIXED)
        arrays = self.fractions_met(ordered, noise, np.array([fraction])).arrays()
        return Column(**{name: array[..., 0] for name, array in arrays.items()}, reason=None)

    def fractions_met(self, ordered: Ordered, noise: Noise, fractions: Floats) -> Column:
        """The same with draws, as (scenario, dose, fraction). Only pairs of a cell and a fraction near it take work."""
        assert noise.worth is not None
        lowest, highest = ordered.rising[..., :1], ordered.rising[..., -1:]
        doubt = Doubt(self.sample.weights, self.stack.counts, self.stack.simulated, self._fitted)
        near = doubt.within_reach(fractions, lowest, highest, noise.least_worth[..., None], noise.shared[..., None])
        pairs = np.argwhere(near | (reaching(highest, fractions) != reaching(lowest, fractions)))
        probability = reaching(lowest, fractions).astype(float)
        from_draws, doubts, chance = np.zeros((3, *probability.shape))
        for part in blocks(len(pairs), SHARES_AT_ONCE // self.sample.size):
            scenario, dose, at = pair = tuple(pairs[part].T)
            shares, worth, shared = (x[scenario, dose] for x in (ordered.values, noise.worth, noise.shared))
            met = reaching(shares, fractions[at, None])
            probability[pair], from_draws[pair] = self.sample.mean(met), event_error(self.sample, met)
            doubts[pair], chance[pair] = doubt.errors(fractions[at], shares, worth, shared, probability[pair])
        # The scatter over draws already holds the draws that cross by chance, which must count only once.
        from_draws = np.sqrt(np.maximum(from_draws**2 - chance**2, 0))
        patients = np.maximum(doubts, probability / 2 * (self._rounding(fractions) > 0))
        return self.with_patients(proportion(probability, from_draws, self.sample.bound), patients)

    def best(self, stacked: Floats) -> dict[str, Column]:
        """The probability that each dose has the highest value."""
        columns = best(self.sample, self.values(stacked))
        if stacked.shape[1] < 2 or stacked.shape[-1] == self.sample.size:
            return columns
        *_, second, first = np.moveaxis(np.partition(stacked, -2, axis=1), 1, 0)[:, :, None]
        lead = stacked - np.where(stacked == first, second, first)
        return {name: self.with_patients(column, self.sign_doubt(lead)) for name, column in columns.items()}

    def sign_doubt(self, stacked: Floats) -> Floats:
        """The error from patients in the probability that a difference is above 0.

        Noise carries as many draws over as back, unless they pile up around 0. So it is the draws within one error of
        0, beyond those that their neighbours on each side would lead one to expect.
        """
        noise = self.stack.noise(stacked)
        error, sizes = np.sqrt(noise.own + noise.shared)[..., None], np.abs(self.values(stacked))
        inner, outer = (self.sample.mean(sizes < reach * error) for reach in (1, 3))
        return np.clip(inner - (outer - inner) / 2, 0, 0.5)

    def with_patients(self, probability: Column, patients: Floats) -> Column:
        """Adds an error from patients to a probability over draws. At 0 or 1 it widens the bound."""
        arrays = probability.arrays()
        value, mcse = arrays["value"], np.hypot(arrays["mcse"], patients)
        reach = np.minimum(np.maximum(np.abs(arrays["bound"] - value), 2 * patients), 1)
        return Column(value, mcse, np.where(np.isnan(mcse), np.nan, patients), np.abs(value - reach))

    def _rounding(self, fraction: Floats | float) -> Floats:
        """What exact shares may have been rounded by, if that could carry them over this fraction."""
        resolution = max(part.resolution for part in self.stack.parts)
        return np.where(fraction > 1 - resolution, resolution, 0)

    @cached_property
    def _fitted(self) -> bool:
        return any(part.patients.lending for part in self.stack.parts)
