"""A table from which simulated patients take whole rows: covariates, or a cohort that another tool simulated."""

from collections.abc import Collection, Sequence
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


class _Picker:
    """Turns uniform numbers into the rows of one subgroup, by the guide table method."""

    def __init__(self, weights: Floats) -> None:
        self._members = np.flatnonzero(weights)
        ends = np.cumsum(weights[self._members])
        self._ends, self._steps = ends / ends[-1], max(FEWEST_STEPS, STEPS_PER_ROW * len(ends))
        self._first_in_step = np.cumsum(np.bincount((self._ends * self._steps).astype(np.intp) + 1))

    def rows(self, uniform: Floats) -> Ints:
        """Only a number that lies beyond the first row of its step needs a search."""
        places = self._first_in_step.take((uniform * self._steps).astype(np.intp), mode="clip")
        beyond = np.flatnonzero(self._ends.take(places, mode="clip") < uniform)
        places.flat[beyond] = self._ends.searchsorted(uniform.flat[beyond])
        return self._members.take(places, mode="clip")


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
    def _pickers(self) -> list[_Picker]:
        return list(map(_Picker, self.weights.reshape(-1, self.size)))

    def in_order(self, order: Ints) -> "Rows":
        """The same table, with its rows rearranged."""
        return Rows({name: column[..., order] for name, column in self.columns.items()}, self.weights[..., order])

    def picked(self, uniform: Floats) -> dict[str, Floats]:
        """From patients' (cohort, patient) numbers to their columns, as (cohort, dose, *scenario axes, patient)."""
        rows = np.stack([picker.rows(uniform) for picker in self._pickers], axis=1)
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
    """The distinct rows of the covariates that are `read`, if any are, sorted by their columns."""
    table = study.patients
    names = [name for name in table.columns if name in read] if table else []
    if not table or not names:
        return None
    used = np.flatnonzero(np.bincount(np.concatenate([rows for rows, _ in table.strata])))
    used = used[np.lexsort([table.columns[name][used] for name in reversed(names)])]
    values = np.array([table.columns[name][used] for name in names])
    first = np.append(True, (values[:, 1:] != values[:, :-1]).any(axis=0))
    distinct, place = values[:, first], np.zeros(len(table.weights), np.intp)
    place[used] = np.cumsum(first) - 1
    weights = [np.bincount(place[rows], np.diff(ends, prepend=0), distinct.shape[1]) for rows, ends in table.strata]
    before = (1,) * (len(study.grid.axes) - 1)  # the subgroups are the last axis; without them there is one stratum
    columns = {name: column.reshape(*before, 1, -1) for name, column in zip(names, distinct, strict=True)}
    return Rows(columns, np.reshape(weights, (*before, len(weights), -1)))
