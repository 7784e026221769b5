"""A table from which simulated patients take whole rows: covariates, or a cohort that another tool simulated."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ptareport.arrays import Floats, Ints
from ptareport.language.evaluate import Program, Undefined
from ptareport.language.frontier import frontier
from ptareport.language.functions import has_nan
from ptareport.study.model import Model
from ptareport.study.prepare import Study

ROW = "covariate row"
"""The row, as one of a patient's random variables."""
FEWEST_STEPS, STEPS_PER_ROW = 4_096, 4


@dataclass(frozen=True)
class Rows:
    """Arrays are (dose, *scenario axes, row), with length 1 on an axis that they do not vary on."""

    columns: dict[Any, Floats]
    """By the name of an input, or the number of a node that was worked out for each row."""
    weights: Floats
    """They sum to 1 over the rows. A subgroup gives the rows outside it the weight 0."""

    @property
    def size(self) -> int:
        """The number of rows."""
        return int(self.weights.shape[-1])

    @cached_property
    def _ends(self) -> Floats:
        ends = np.cumsum(self.weights.reshape(-1, self.size), axis=-1)
        return np.asarray(ends / ends[:, -1:])

    @cached_property
    def _guides(self) -> list[Ints]:
        """For each subgroup, the first row in each of many equal steps of a patient's number."""
        steps = max(FEWEST_STEPS, STEPS_PER_ROW * self.size)
        return [ends.searchsorted(np.arange(steps + 1) / steps) for ends in self._ends]

    def _rows(self, uniform: Floats) -> Iterator[Ints]:
        """By the guide table method: only a number that lies beyond the first row of its step needs a search."""
        steps = (uniform * (len(self._guides[0]) - 1)).astype(np.intp)
        for ends, guide in zip(self._ends, self._guides, strict=True):
            rows = guide.take(steps, mode="clip")
            beyond = np.flatnonzero(ends.take(rows, mode="clip") < uniform)
            rows.flat[beyond] = ends.searchsorted(uniform.flat[beyond])
            yield rows

    def in_order(self, order: Ints) -> "Rows":
        """The same table, with its rows rearranged."""
        return Rows({name: column[..., order] for name, column in self.columns.items()}, self.weights[..., order])

    def picked(self, uniform: Floats) -> dict[str, Floats]:
        """From patients' (cohort, patient) numbers to their columns, as (cohort, dose, *scenario axes, patient)."""
        rows = np.stack(list(self._rows(uniform)), axis=1)
        rows = rows.reshape(len(uniform), *self.weights.shape[:-1], -1)
        picked = {}
        for name, column in self.columns.items():
            starts = np.arange(0, column.size, self.size).reshape(*column.shape[:-1], 1)
            picked[name] = column.take(rows + starts if starts.size > 1 else rows, mode="clip")
        return picked


def row_terms(rows: Rows, model: Model, nodes: Sequence[int]) -> dict[int, Floats]:
    """By node, the terms that differ only between rows, which need not be worked out for each patient.

    Undefined ones are left to the simulation, which can say what is wrong with them.
    """
    graph = model.graph
    others = set(graph.leaves(nodes, "input")) - rows.columns.keys() - model.constants.keys()
    terms = [number for number in frontier(graph, nodes, rows.columns, others) if graph.nodes[number].args]
    try:
        values = Program(graph, terms).run({**model.inputs(0), **rows.columns})
    except Undefined:
        return {}
    return {number: x for number, x in zip(terms, values, strict=True) if not has_nan(x)}


def covariate_rows(study: Study, read: Collection[str]) -> Rows | None:
    """The distinct rows of the covariates that are `read`, if any are."""
    table = study.patients
    names = [name for name in table.columns if name in read] if table else []
    if not table or not names:
        return None
    used = np.unique(np.concatenate([rows for rows, _ in table.strata]))
    distinct, inverse = np.unique([table.columns[name][used] for name in names], axis=1, return_inverse=True)
    weights = [
        np.bincount(inverse[used.searchsorted(rows)], np.diff(ends, prepend=0), distinct.shape[1])
        for rows, ends in table.strata
    ]
    before = (1,) * (len(study.grid.axes) - 1)  # the subgroups are the last axis; without them there is one stratum
    columns = {name: column.reshape(*before, 1, -1) for name, column in zip(names, distinct, strict=True)}
    return Rows(columns, np.reshape(weights, (*before, len(weights), -1)))
