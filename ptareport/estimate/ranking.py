"""Statistics that both estimands share: which dose is the lowest to meet a target, and each chain's own estimate."""

import numpy as np

from ptareport.arrays import Array, Flags
from ptareport.estimate.columns import Column, probability
from ptareport.estimate.sample import Sample

MOST_CHAINS = 16


def lowest(sample: Sample, met: Flags, earlier: Flags | None = None) -> dict[str, Column]:
    """`met` is (scenario, dose, draw); `earlier` marks draws that a lower dose, outside this block, already meets."""
    first, done = np.empty(met.shape, bool), np.zeros(met[:, 0].shape, bool) if earlier is None else earlier.copy()
    for dose in range(met.shape[1]):
        first[:, dose] = met[:, dose] & ~done
        done |= met[:, dose]
    return {"prob_lowest": probability(sample, first), "prob_none": probability(sample, ~done)}


def by_chain_columns(statistic: str, sample: Sample, values: Array) -> dict[str, Column]:
    lengths = sample.strata[0].chains
    if len(sample.strata) > 1 or lengths is None or not 1 < len(lengths) <= MOST_CHAINS:
        return {}
    columns = {}
    for number, (end, length) in enumerate(zip(np.cumsum(lengths), lengths, strict=True), 1):
        weights = sample.weights[end - length : end]
        with np.errstate(invalid="ignore"):
            value = np.round(values[..., end - length : end] @ weights / weights.sum(), 12)
        columns[f"{statistic}_chain_{number}"] = Column(value, reason="the chain has no weight")
    return columns
