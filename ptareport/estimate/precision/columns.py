"""Arrays of estimates, and their conversion to stored series."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields

import numpy as np

from ptareport.arrays import Array, Flags, Floats
from ptareport.estimate.precision.sample import ROUNDING, Ordered, Sample
from ptareport.results.series import Scenario, Series

FIXED = "the parameters are fixed, so there is no distribution over draws"
TAILS = {"median": 0, "lower": -1, "upper": 1}


def finite(values: Array) -> list[float | None]:
    """As a list, with None for NaN and infinity."""
    return [value if math.isfinite(value) else None for value in values.tolist()]


@dataclass(frozen=True)
class Column:
    """One statistic by (scenario, dose), or by scenario alone. NaN is stored as null."""

    value: Floats
    mcse: Floats | None = None
    mcse_patients: Floats | None = None
    bound: Floats | None = None
    reason: str | None = None

    def arrays(self) -> dict[str, Floats]:
        return {f.name: array for f in fields(self) if isinstance(array := getattr(self, f.name), np.ndarray)}

    def without(self, doses: Flags, reason: str) -> "Column":
        """With nulls at some doses."""
        arrays = {name: np.where(doses, np.nan, array) for name, array in self.arrays().items()}
        return Column(**arrays, reason=self.reason or reason)

    def series(self, estimand: str, target: str, statistic: str, scenarios: Sequence[Scenario]) -> Iterator[Series]:
        rows = {name: array.reshape(len(scenarios), -1) for name, array in self.arrays().items()}
        for index, scenario in enumerate(scenarios):
            lists = {name: finite(array[index]) for name, array in rows.items()}
            kept = {name: items for name, items in lists.items() if name == "value" or items.count(None) < len(items)}
            yield Series(
                estimand=estimand,
                target=target,
                statistic=statistic,
                scenario=scenario,
                by_dose=self.value.ndim == 2,
                reason=self.reason if None in lists["value"] else None,
                **kept,
            )


def side_by_side(parts: Sequence[Column]) -> Column:
    """Columns for consecutive blocks of doses, as one."""
    arrays = {name: np.concatenate([part.arrays()[name] for part in parts], axis=-1) for name in parts[0].arrays()}
    return Column(**arrays, reason=parts[0].reason)


def proportion(value: Floats, mcse: Floats, bound: float, patients: Floats | None = None) -> Column:
    """A simulated probability or share. At exactly 0 or 1, a one-sided bound replaces the error."""
    edge = (value == 0) | (value == 1)
    return Column(
        value,
        np.where(edge, np.nan, mcse),
        None if patients is None else np.where(edge, np.nan, patients),
        np.where(edge, np.abs(value - bound), np.nan),
    )


def event_error(sample: Sample, event: Array) -> Floats:
    """Models that each agree with themselves in every draw show no scatter; the error of one event stands in."""
    error = sample.error(event)
    return np.where(error > ROUNDING, error, sample.one_event)


def probability(sample: Sample, event: Array) -> Column:
    """The weighted share of draws in which an event holds, with its error."""
    return proportion(sample.mean(event), event_error(sample, event), sample.bound)


def levels(interval: float) -> dict[str, float]:
    """The probabilities of the median and of the interval's ends."""
    return {name: (1 + side * interval) / 2 for name, side in TAILS.items()}


def quantiles(ordered: Ordered, interval: float, reason: str | None = None) -> dict[str, Column]:
    """The median and the interval's ends, with their errors. `reason` explains one that is infinite."""
    wanted = np.array(list(levels(interval).values()))
    values = ordered.quantile(wanted)
    errors = ordered.quantile_errors(wanted, values)
    return {name: Column(values[..., at], errors[..., at], reason=reason) for at, name in enumerate(TAILS)}
