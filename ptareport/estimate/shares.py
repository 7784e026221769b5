"""Each draw's share of patients, with what is known of its error from simulated patients."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ptareport.arrays import Floats, Ints
from ptareport.results.patients import Patients


def balance(shares: Any) -> Any:
    """q (1 - q): the variance of one patient's yes or no."""
    return shares * (1 - shares)


class Rotation(NamedTuple):
    """An orthogonal matrix that is applied to the normal numbers of some variables."""

    names: tuple[str, ...]
    matrix: Floats


@dataclass(frozen=True)
class Recipe:
    """How the patients were made, so that a sensitivity analysis can meet the same ones."""

    dimensions: tuple[str, ...] = ()
    """The variables, in the order that they took the dimensions of the Sobol sequence."""
    rotation: Rotation | None = None
    row_order: Ints | None = None


@dataclass(frozen=True)
class Shares:
    """For one model."""

    values: Floats
    """(event, scenario, dose, draw)."""
    replicates: Floats
    """(event, scenario, dose, probed draw, replicate): values that scatter as a draw's own value would."""
    patients: Patients
    binomial: Floats | None = None
    """(event, scenario, dose): a share's variance, averaged over draws, if it is known better than from replicates."""
    recipe: Recipe = field(default_factory=Recipe)
    shared: Floats | None = None
    """As `replicates`, for an error that all draws have in common: that of a fit, or of a reused cohort."""
    worth: Floats | None = None
    """As `values`, if draws differ in it: the number of independent patients that would be as precise."""
    resolution: float = 0
    """An exact share that is closer to 1 than this may have been rounded to 1."""

    @cached_property
    def layers(self) -> list[Floats]:
        """The replicates of the draws' own errors, then those of their shared error."""
        return [self.replicates, self.replicates[..., :0, :0] if self.shared is None else self.shared]


@dataclass(frozen=True)
class Noise:
    """Variances from simulated patients, by (scenario, dose)."""

    own: Floats
    """Of one draw's value, averaged over draws."""
    shared: Floats
    """Of the error that all draws have in common."""
    worth: Floats | None = None
    """(scenario, dose, draw), for an event's own shares: as in `Shares`, and infinite where they are exact."""

    @cached_property
    def least_worth(self) -> Floats:
        """Over draws."""
        assert self.worth is not None
        return np.asarray(self.worth.min(axis=-1))


@dataclass(frozen=True)
class Stack:
    """All models' values, followed on the last axis by their replicates.

    Any function of the shares can be applied to both at once, and so gets its own error from patients.
    """

    parts: Sequence[Shares]
    weights: Sequence[float]

    @property
    def size(self) -> int:
        """The number of draws."""
        return sum(part.values.shape[-1] for part in self.parts)

    @cached_property
    def counts(self) -> Floats:
        """The number of simulated patients behind each draw, at the least."""
        return np.concatenate([np.full(p.values.shape[-1], float(p.patients.count)) for p in self.parts])

    @cached_property
    def simulated(self) -> float:
        """The number of simulated patients behind all draws together, at the least."""
        lent = (part.patients.lending for part in self.parts)
        return float(self.counts.sum()) + sum(one.anchors * one.anchor_patients / 2 for one in lent if one)

    def event(self, index: int, scenarios: slice) -> Floats:
        """One event's values and replicates, as (scenario, dose, all of them)."""
        values = [part.values[index, scenarios] for part in self.parts]
        layers = [layer[index, scenarios] for part in self.parts for layer in part.layers]
        return np.concatenate([*values, *(layer.reshape(*layer.shape[:2], -1) for layer in layers)], axis=-1)

    def noise(self, stacked: Floats) -> Noise:
        """Of any function of the shares."""
        own, shared = zip(*self._variances(stacked), strict=True)
        return self._over_models(own, shared)

    def event_noise(self, index: int, scenarios: slice, stacked: Floats) -> Noise:
        """Of an event's own shares."""
        measured, shared = zip(*self._variances(stacked), strict=True)
        own, worth = [], []
        for part, variance in zip(self.parts, measured, strict=True):
            own.append(variance if part.binomial is None else part.binomial[index, scenarios])
            values = part.values[index, scenarios]
            known = _worth(values, own[-1], part.patients) if part.worth is None else part.worth[index, scenarios]
            worth.append(np.broadcast_to(known, values.shape))
        return replace(self._over_models(own, shared), worth=np.concatenate(worth, axis=-1))

    def _over_models(self, own: Sequence[Floats], shared: Sequence[Floats]) -> Noise:
        weights = np.array(self.weights)
        return Noise(np.einsum("m,m...->...", weights, own), np.einsum("m,m...->...", weights**2, shared))

    def _variances(self, stacked: Floats) -> list[list[Floats]]:
        """For each model and each of its layers, the variance between replicates."""
        cells, start, variances = stacked.shape[:-1], self.size, []
        for part in self.parts:
            variances.append([np.zeros(cells), np.zeros(cells)])
            for index, layer in enumerate(part.layers):
                probes, repeats = layer.shape[-2:]
                if probes * repeats:
                    replicates = stacked[..., start : start + probes * repeats].reshape(*cells, probes, repeats)
                    deviations = replicates - np.einsum("...r->...", replicates)[..., None] / repeats
                    squares = np.einsum("...pr,...pr->...", deviations, deviations)
                    variances[-1][index] = squares / (probes * (repeats - 1))
                start += probes * repeats
        return variances


def _worth(values: Floats, variance: Floats, patients: Patients) -> Floats:
    """For draws that all have the same number of patients. Shares of 0 or 1 tell nothing but that number."""
    if not patients.count or (patients.reused and not variance.any()):
        return np.array(np.inf)
    typical = balance(values).mean(axis=-1)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(typical * variance > 0, np.maximum(typical / variance, patients.count), patients.count)[
            ..., None
        ]
