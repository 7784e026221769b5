"""Averages over draws, with their Monte Carlo errors.

Every error is that of a weighted mean: sqrt(sum(w^2 (x - mean)^2)). That is the binomial error for an indicator of
independent draws, and is jackknifed for weights. For chains it is scaled by sqrt(N / ESS) of the same
terms. The models of an average are strata, whose variances add unless they share their draws. The draw is always the
last axis.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any

import numpy as np

from ptareport.arrays import Array, Floats, Ints, count_true
from ptareport.estimate.precision.chains import SHORTEST_CHAIN, variance_of_mean

ONE_SIDED = 0.05
ROUNDING = 1e-13
"""What summing weights may leave of an exact 0."""


@dataclass(frozen=True)
class Stratum:
    """The draws of one model."""

    size: int
    share: float = 1.0
    weights: Floats | None = None
    chains: Ints | None = None
    """The chains' lengths; None for independent draws."""
    effective: float = 1.0
    """How many independent draws these are worth, for bounds where an indicator never changes."""
    origin: tuple[str, ...] = ()
    """The hashes of the files that the draws come from."""

    def mean(self, x: Array) -> Any:
        if self.weights is not None:
            return np.einsum("...i,i->...", x, self.weights)  # BLAS would start threads inside ours
        return (count_true(x) if x.dtype == bool else x.sum(axis=-1)) / self.size

    def terms(self, x: Array) -> Floats:
        """Each draw's part in the error of the mean over all models.

        With weights it is how far the mean moves without that draw, so that one dominant draw shows.
        """
        weights = 1 / self.size if self.weights is None else self.weights / np.maximum(1 - self.weights, ROUNDING)
        return np.asarray((x - self.mean(x)[..., None]) * (self.share * weights))

    def variance(self, x: Array) -> Any:
        """Of the sum of `terms`."""
        if x.dtype != bool or self.weights is not None:
            return self.variance_of_sum(self.terms(x))
        mean = self.mean(x)
        return self.share**2 * self._dependent(mean * (1 - mean) / self.size, x, 1)

    def variance_of_sum(self, terms: Floats) -> Any:
        return self._dependent(np.einsum("...i,...i->...", terms, terms), terms, self.size)

    def _dependent(self, independent: Floats, x: Array, scale: int) -> Any:
        if self.chains is None or self.size < SHORTEST_CHAIN:
            return independent
        chained = scale**2 * variance_of_mean(x, len(self.chains))
        return np.where(chained > 0, chained, independent)


@dataclass(frozen=True)
class Sample:
    """The draws of all models, side by side."""

    strata: Sequence[Stratum]

    @cached_property
    def size(self) -> int:
        return sum(stratum.size for stratum in self.strata)

    @cached_property
    def weights(self) -> Floats:
        parts = [np.full(s.size, 1 / s.size) if s.weights is None else s.weights for s in self.strata]
        return np.concatenate([stratum.share * part for stratum, part in zip(self.strata, parts, strict=True)])

    @property
    def equal(self) -> bool:
        return len(self.strata) == 1 and self.strata[0].weights is None

    @property
    def effective(self) -> float:
        return 1 / sum(stratum.share**2 / stratum.effective for stratum in self.strata)

    @property
    def bound(self) -> float:
        """The one-sided 95% bound on the probability of an event that no draw shows."""
        return sum(stratum.share * (1 - float(ONE_SIDED ** (1 / stratum.effective))) for stratum in self.strata)

    @property
    def one_event(self) -> float:
        """The error of a probability that rests on a single draw."""
        return self.bound / 3

    def _split(self, x: Array) -> list[tuple[Stratum, Array]]:
        ends = accumulate(stratum.size for stratum in self.strata)
        return [(s, x[..., end - s.size : end]) for s, end in zip(self.strata, ends, strict=True)]

    def mean(self, x: Array) -> Floats:
        mean = np.asarray(sum(stratum.share * stratum.mean(part) for stratum, part in self._split(x)))
        return np.where(np.abs(mean - 1) < ROUNDING, 1.0, mean)

    def error(self, x: Array) -> Floats:
        groups: dict[object, list[tuple[Stratum, Array]]] = {}
        for stratum, part in self._split(x):
            groups.setdefault((stratum.origin, stratum.size), []).append((stratum, part))
        variance = 0
        for (first, part), *paired in groups.values():
            others = sum(stratum.terms(other) for stratum, other in paired)
            variance += first.variance_of_sum(first.terms(part) + others) if paired else first.variance(part)
        return np.asarray(np.sqrt(variance))

    def spread(self, x: Array) -> Floats:
        """The standard deviation over draws."""
        return np.sqrt(self.mean(np.square(x - self.mean(x)[..., None])))

    def ordered(self, x: Array) -> "Ordered":
        cumulative = None if self.equal else np.cumsum(self.weights.take(np.argsort(x, axis=-1)), axis=-1)
        return Ordered(self, x, np.sort(x, axis=-1), cumulative)


@dataclass(frozen=True)
class Ordered:
    """Values sorted over draws, for quantiles and tail probabilities."""

    sample: Sample
    values: Array
    rising: Array
    cumulative: Floats | None

    def quantile(self, level: Any) -> Floats:
        """As R and NumPy give it by default; with weights, `inverse`. `level` is a number or an array (..., levels)."""
        levels = np.clip(np.atleast_1d(level), 0, 1)
        if self.cumulative is not None:
            found = self.inverse(levels)
        else:
            position = np.round(self._spread_out(levels) * (self.sample.size - 1), 9)
            low, high = (self._take(end(position)) for end in (np.floor, np.ceil))
            with np.errstate(invalid="ignore", over="ignore"):
                found = np.where(low == high, low, low + (position % 1) * (high - low))
        return found if np.ndim(level) else found[..., 0]

    def inverse(self, levels: Floats) -> Floats:
        """The inverse of the distribution function, averaged at its jumps."""
        ends = [np.clip(self._spread_out(levels) + nudge, 1e-13, 1 - 1e-10) for nudge in (-1e-12, 1e-12)]
        cumulative, size = self.cumulative, self.sample.size
        low, high = (self._take(end * size if cumulative is None else _search(cumulative, end)) for end in ends)
        with np.errstate(invalid="ignore", over="ignore"):
            return low / 2 + high / 2

    def _spread_out(self, levels: Floats) -> Floats:
        return np.broadcast_to(levels, (*self.rising.shape[:-1], levels.shape[-1]))

    def _take(self, index: Array) -> Floats:
        return np.take_along_axis(self.rising, np.minimum(index.astype(np.intp), self.sample.size - 1), axis=-1)

    def quantile_errors(self, levels: Floats, values: Floats) -> Floats:
        """(..., level): half the distance between the quantiles one standard error of the level to each side."""
        steps = np.sqrt(levels * (1 - levels) / self.sample.effective)
        if self.cumulative is not None or self.sample.strata[0].chains is not None:
            found = np.stack([self.sample.error(self.values <= x[..., None]) for x in np.moveaxis(values, -1, 0)], -1)
            steps = np.where(found > ROUNDING, found, steps)
        low, high = np.split(self.quantile(np.concatenate([levels - steps, levels + steps], axis=-1)), 2, axis=-1)
        with np.errstate(invalid="ignore", over="ignore"):
            return np.asarray((high - low) / 2)

    def at_most(self, limits: Floats) -> Floats:
        """P(x <= limit), for each of a list of limits."""
        return self.below(np.nextafter(limits, np.inf))

    def below(self, limits: Floats) -> Floats:
        """P(x < limit), for each of a list of limits."""
        count = _search(self.rising, self._spread_out(limits))
        if self.cumulative is None:
            return count / self.sample.size
        inside = np.take_along_axis(self.cumulative, count - 1, axis=-1)
        return np.where(count == self.sample.size, 1.0, np.where(count > 0, np.minimum(inside, 1), 0.0))


def _search(rising: Array, values: Array) -> Ints:
    pairs = zip(rising.reshape(-1, rising.shape[-1]), values.reshape(-1, values.shape[-1]), strict=True)
    return np.array([row.searchsorted(wanted) for row, wanted in pairs]).reshape(values.shape)
