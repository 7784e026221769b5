"""Evaluates nodes of one model for simulated patients, on the axes (draw, dose, *scenarios, patient)."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from ptareport.arrays import Array, Floats, Ints, blocks
from ptareport.errors import InputError
from ptareport.estimate.population.blocks import FEWEST_BLOCKS, Block, Order, PatientSource, block_size, block_sums
from ptareport.estimate.population.cost import PATIENT, nanoseconds
from ptareport.estimate.population.random_numbers import Cohorts
from ptareport.estimate.population.rows import ROW, Rows, covariate_rows, row_terms
from ptareport.estimate.shares import Rotation
from ptareport.estimate.work import Work
from ptareport.language.evaluate import Inputs, Program, Undefined
from ptareport.spec.values import shown
from ptareport.study.model import Model
from ptareport.study.prepare import Study

SUMMARY = "call()"


@dataclass(frozen=True)
class Sampled:
    """Patients drawn at random."""

    cohorts: Cohorts
    random: Sequence[tuple[str, str]]
    rows: Rows | None
    axes: int
    rotation: Rotation | None = None

    def patients(self, cohorts: Ints, patients: slice) -> tuple[Inputs, None]:
        """Each has a number for each random variable, and one for its row."""
        numbers = partial(self.cohorts.numbers, cohorts=cohorts, patients=patients)
        inputs: dict[Any, Array] = {key: numbers(*key)[:, *[None] * self.axes] for key in self.random}
        if self.rotation:
            keys = [("normal", name) for name in self.rotation.names]
            normal = np.array([inputs[key] for key in keys])
            rotated = self.rotation.matrix @ normal.reshape(len(keys), -1)
            inputs |= zip(keys, rotated.reshape(normal.shape), strict=True)
        return inputs | (self.rows.picked(numbers("uniform", ROW)) if self.rows else {}), None

    def evaluated(self, shape: Sequence[int]) -> Sequence[int]:
        """All of it."""
        return shape

    @property
    def varying(self) -> Collection[str]:
        """The columns of the rows."""
        return self.rows.columns if self.rows else ()


class Simulator:
    """Some nodes of a model, ready for any draws and patients. `rows` replaces the study's covariates."""

    def __init__(self, study: Study, model: Model, nodes: Sequence[int], rows: Rows | None = None) -> None:
        self.study, self.model, graph = study, model, model.graph
        reached = graph.needed(nodes, lambda node: node.op != SUMMARY)
        self._summaries = [number for number in reached if graph.nodes[number].op == SUMMARY]
        self._summarised: dict[int, Floats] = {}
        self._nanoseconds: dict[type, float] = {}
        rows = rows or covariate_rows(study, graph.leaves(nodes, "input"))
        terms = row_terms(rows, model, nodes) if rows else {}
        self.rows = rows and Rows({**rows.columns, **terms}, rows.weights)
        self.program = Program(graph, nodes, [*self._summaries, *terms])
        self.variables = list(dict.fromkeys([*[ROW] * bool(self.rows), *(name for _, name in self.program.random)]))
        """What varies between patients."""

    def of(self, nodes: Sequence[int]) -> "Simulator":
        """For other nodes, with the same rows."""
        other = Simulator(self.study, self.model, nodes, self.rows)
        other._summarised = self._summarised
        return other

    def sampled(self, stream: str, dimensions: Sequence[str] = (), sobol: bool = True) -> Sampled:
        """Random patients. The `dimensions` of another simulation come first, so that it meets the same ones."""
        names = tuple(dict.fromkeys([*dimensions, *self.variables]))
        cohorts = Cohorts(self.study.source.analysis.seed, f"{self.model.name} {stream}", names, sobol)
        return Sampled(cohorts, self.program.random, self.rows, len(self.study.grid.axes))

    def summarise(self, work: Work) -> None:
        """A summary of patients is itself a simulation, so it is worked out only once for each draw."""
        model = self.model
        for number in (number for number in self._summaries if number not in self._summarised):
            size = model.size if model.parameters.keys() & model.graph.leaves([number], "input") else 1
            parts = blocks(size, -(-size // FEWEST_BLOCKS))
            values = work.map("Simulating patients", partial(self._summary, number), parts)
            self._summarised[number] = np.concatenate(values)

    def inputs(self, draws: Ints) -> Inputs:
        """All that does not vary between patients."""
        written = {name: x for name, x in self._written(draws).items() if name not in self.model.functions}
        if self._summaries:
            self.summarise(Work(threads=1))
        summaries = {number: self._summarised[number] for number in self._summaries}
        return written | {number: x[draws] if len(x) > 1 else x for number, x in summaries.items()}

    def values(self, draws: Ints, count: int, stream: int = 0) -> list[Array]:
        """Each node's values for a cohort of `count` patients in each of `draws`. Streams are independent."""
        varying, _ = self.sampled(f"values {stream}").patients(np.arange(len(draws)), slice(0, count))
        return self.evaluated(draws, varying)

    def evaluated(self, draws: Ints, varying: Inputs) -> list[Array]:
        """Each node's values, given all that varies between patients."""
        try:
            values = self.program.defined({**self.inputs(draws), **varying})
        except Undefined as error:
            raise self._located(error, draws) from None
        return [np.array(x, copy=None, ndmin=len(self.study.grid.axes) + 2) for x in values]

    def seconds(self, source: PatientSource, patients: float) -> float:
        """The expected cost of so many patients, at all doses and scenarios."""
        if type(source) not in self._nanoseconds:
            axes = self.study.grid.axes
            by_row = [PATIENT, *(at for at, axis in enumerate(axes) if axis is self.study.grid.subgroups)]
            varying: dict[str, Collection[int]] = dict.fromkeys(source.varying, by_row)
            varying |= {
                name: [at - 1 for at, size in enumerate(x.shape) if size > 1] for name, x in self._settings.items()
            }
            self._nanoseconds[type(source)] = nanoseconds(
                self.program, source.evaluated(self.study.grid.shape), varying
            )
        return 1e-9 * self._nanoseconds[type(source)] * patients

    def totals(self, source: PatientSource, orders: Sequence[Order], work: Work) -> list[Floats]:
        """For each order, its sums as (node, dose, *scenario axes, cohort). All are worked on together."""
        shape, patients = self.study.grid.shape, sum(len(order.draws) * len(order.patients) for order in orders)
        seconds = self.seconds(source, patients)
        size = block_size(patients, math.prod(source.evaluated(shape)), seconds)
        parts = [(index, block) for index, order in enumerate(orders) for block in self._blocks(order, size)]
        summed = partial(block_sums, self.program, source, len(shape) + 2)
        results = work.spread("Simulating patients", summed, [block for _, block in parts], seconds)
        totals = [np.zeros((len(self.program.roots), *shape, len(order.draws))) for order in orders]
        for (index, block), sums in zip(parts, results, strict=True):
            if isinstance(sums, Undefined):
                raise self._located(sums, orders[index].draws[block.rows])
            for total, part in zip(totals[index], sums, strict=True):
                total[..., block.rows] += part
        return totals

    def _blocks(self, order: Order, size: int) -> Iterator[Block]:
        """Of about `size` patients."""
        width = min(len(order.patients), size)
        count = 2 * round(len(order.draws) * width / size / 2) or 1  # an even number keeps threads in step
        for rows in blocks(len(order.draws), math.ceil(len(order.draws) / count)):
            inputs = self.inputs(order.draws[rows])
            for patients in blocks(order.patients.stop, width, order.patients.start):
                yield Block(rows, order.cohorts[rows], patients, inputs)

    def _written(self, draws: Ints) -> dict[Any, Array]:
        return self.model.inputs((draws, *[None] * len(self.study.grid.axes), None)) | self._settings

    def _summary(self, number: int, draws: slice) -> Floats:
        some = np.arange(draws.start, draws.stop)
        try:
            [values] = Program(self.model.graph, [number]).defined(self._written(some))
        except Undefined as error:
            raise self._located(error, some) from None
        return np.array(values, ndmin=len(self.study.grid.axes) + 2)

    @cached_property
    def _settings(self) -> dict[str, Floats]:
        """A variable that all levels share is a single number, so what follows from it is computed once."""
        axes = self.study.grid.axes
        return {
            name: (column if np.ptp(column) else column[:1]).reshape(1, *(-1 if at is axis else 1 for at in axes), 1)
            for axis in axes
            for name, column in axis.columns().items()
        }

    def _located(self, error: Undefined, draws: Ints) -> InputError:
        grid = self.study.grid
        row, dose, *levels, _ = np.argwhere(np.array(error.where, ndmin=len(grid.axes) + 2))[0]
        settings = [axis.settings[level] for axis, level in zip(grid.axes[1:], levels, strict=True)]
        scenario = [f"{name} = {shown(value)}" for setting in settings for name, value in setting.items()]
        where = ", ".join([grid.dose_words(dose, self.study.source.analysis.dose_unit), *scenario])
        return self.model.undefined(error, where, draws[row])
