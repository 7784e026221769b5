"""Exact shares, where patients differ only by the rows of a table and by discrete variables."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from ptareport.arrays import Floats, Ints
from ptareport.estimate.population.blocks import Order
from ptareport.estimate.population.patients import Simulator
from ptareport.estimate.population.rows import Rows
from ptareport.estimate.work import Work
from ptareport.language.discrete import discrete_variables, summed
from ptareport.language.evaluate import Inputs

PILOT = 64
"""So many draws, with so many patients each, show how far a count reaches."""
LOST_MASS = 1e-9


@dataclass(frozen=True)
class Enumerated:
    """One patient for each combination of a row and the variables' values, the same in every cohort."""

    rows: Rows | None
    levels: dict[str, int]
    """By input, how many values it takes, counting from 0."""

    @property
    def shape(self) -> tuple[int, ...]:
        """The variables' values, then the rows."""
        return *self.levels.values(), self.rows.size if self.rows else 1

    def patients(self, cohorts: Ints, patients: slice) -> tuple[Inputs, Floats | None]:
        """They have their rows' weights. The probability of their values is a node of the graph."""
        *values, rows = np.unravel_index(np.arange(patients.start, patients.stop), self.shape)
        inputs = {name: value.astype(float) for name, value in zip(self.levels, values, strict=True)}
        if self.rows is None:
            return inputs, None
        columns = {name: column.take(rows, axis=-1)[None] for name, column in self.rows.columns.items()}
        return inputs | columns, self.rows.weights.take(rows, axis=-1)

    def evaluated(self, shape: Sequence[int]) -> Sequence[int]:
        """Subgroups only weigh the rows differently, so one evaluation serves them all."""
        if self.rows is None:
            return shape
        columns = np.broadcast_shapes(*(column.shape for column in self.rows.columns.values()))
        return [1 if columns[at] < self.rows.weights.shape[at] else size for at, size in enumerate(shape)]

    @property
    def varying(self) -> Collection[str]:
        """The variables' values and the columns of the rows."""
        return [*self.levels, *(self.rows.columns if self.rows else ())]


@dataclass(frozen=True)
class Enumeration:
    """A sum over every kind of patient. The simulator's last node is the probability of the variables' values."""

    simulator: Simulator
    source: Enumerated

    @property
    def count(self) -> int:
        """The kinds of patient."""
        return math.prod(self.source.shape)

    @property
    def seconds(self) -> float:
        """The expected cost for all draws."""
        return self.simulator.seconds(self.source, self.count * self.simulator.model.size)

    def shares(self, work: Work) -> Floats | None:
        """(event, scenario, dose, draw), or None if a count reaches further than the pilot showed."""
        draws = np.arange(self.simulator.model.size)
        [totals] = self.simulator.totals(self.source, [Order(draws, draws, range(self.count))], work)
        if totals[-1].min() < 1 - LOST_MASS:
            return None
        shares = np.divide(totals[:-1], totals[-1], out=totals[:-1])
        shares[shares > 1 - 1e-14] = 1
        return self.simulator.study.grid.reported(shares)


def enumeration(simulator: Simulator) -> Enumeration | None:
    """For the simulator's events, unless a continuous variable is left in them."""
    graph, events = simulator.model.graph, simulator.program.roots
    variables = discrete_variables(graph, events)
    if variables is None:
        return None
    weighted = summed(graph, events, variables)
    levels = {name: _levels(simulator, number) for name, number in weighted.inputs.items()}
    return Enumeration(simulator.of([*weighted.events, weighted.mass]), Enumerated(simulator.rows, levels))


def _levels(simulator: Simulator, variable: int) -> int:
    if simulator.model.graph.nodes[variable].op == "~bernoulli":
        return 2
    draws = np.linspace(0, simulator.model.size - 1, PILOT).astype(np.intp)
    [values] = simulator.of([variable]).values(draws, PILOT)
    return 3 * int(values.max()) + 12
