"""The pieces into which a simulation is cut, and the work on one of them, which may run in another process."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from ptareport.arrays import Array, Floats, Ints, count_true
from ptareport.language.evaluate import Inputs, Program, Undefined
from ptareport.language.functions import has_nan

BLOCK = 330_000
"""Values in a typical block: enough to leave Python's overhead behind, and few enough to stay in the cache."""
FEWEST_BLOCKS = 8
SHORTEST_SECONDS, LONGEST_SECONDS = 0.02, 0.3
"""For costly patients, these take the place of the limits on values."""
FEWEST_PATIENTS = 16
SHORT_ROW = 16
"""With no more patients a cohort, NumPy is a quarter faster if its innermost loop is over the cohorts."""


class PatientSource(Protocol):
    """Where patients come from."""

    def patients(self, cohorts: Ints, patients: slice) -> tuple[Inputs, Floats | None]:
        """The inputs that vary between some patients of some cohorts, and their weights unless each counts as 1."""

    def evaluated(self, shape: Sequence[int]) -> Sequence[int]:
        """The part of a grid's shape that each patient has to be evaluated on."""

    @property
    def varying(self) -> Collection[str]:
        """The names of the inputs that differ between patients."""


class Order(NamedTuple):
    """The same places in several cohorts, each of which belongs to a draw."""

    draws: Ints
    cohorts: Ints
    patients: range


class Block(NamedTuple):
    """Some patients of some cohorts, with their draws' inputs."""

    rows: slice
    cohorts: Ints
    patients: slice
    inputs: Inputs


def block_size(patients: int, cells: int, seconds: float) -> int:
    """In patients, from the size and cost of a stage: with work for every core, but never by how many there are."""
    per_second = patients / (seconds or 1)
    smallest = min(BLOCK / 2 / cells, SHORTEST_SECONDS * per_second)
    largest = min(2 * BLOCK / cells, LONGEST_SECONDS * per_second)
    return int(max(FEWEST_PATIENTS, smallest, min(patients / FEWEST_BLOCKS, largest)))


def block_sums(program: Program, source: PatientSource, axes: int, block: Block) -> list[Floats] | Undefined:
    """For each root, (dose, *scenario axes, cohort)."""
    varying, weights = source.patients(block.cohorts, block.patients)
    count = block.patients.stop - block.patients.start
    if count <= SHORT_ROW < len(block.cohorts):
        varying = {key: np.asfortranarray(values) for key, values in varying.items()}
    inputs = {**block.inputs, **varying}
    try:
        sums = [_sum(np.array(values, copy=None, ndmin=axes), count, weights) for values in program.run(inputs)]
        return program.blame(inputs) if any(map(has_nan, sums)) else [np.moveaxis(x, 0, -1) for x in sums]
    except Undefined as error:
        return error


def _sum(values: Array, count: int, weights: Floats | None) -> Any:
    if values.shape[-1] == 1:
        return values[..., 0] * (float(count) if weights is None else weights.sum(axis=-1))
    if weights is not None:
        return np.vecdot(values.astype(float, copy=False), weights)
    if values.dtype == bool:
        return count_true(values)
    return np.einsum("...k->...", values) if count <= 1024 else values.sum(axis=-1)
