"""Solves the readings that share states together, for arrays of patients that broadcast."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce

import numpy as np

from ptareport.arrays import Array, Floats, blocks
from ptareport.errors import DomainError
from ptareport.language.domain import Blamed, blaming
from ptareport.language.graph import Graph
from ptareport.language.time.lower import HORIZON, PERIOD, Lowering, cycles
from ptareport.language.time.marks import ReadingTimes
from ptareport.language.time.reading import TimeReading
from ptareport.language.time.schedule import check_doses, check_times, common_period
from ptareport.language.time.system import MAX_INTERVALS, MAX_PENDING, MAX_STEPS, REPORT, Failure

BLOCK = 4096
"""Patients in one call of the kernel, between which Ctrl-C is heard."""
STEPS_ANYWAY, STEPS_PER_DOSE = 60, 12
CAUSES = {
    Failure.STALLED: "it grows without bound, has no finite value or changes too fast to be followed",
    Failure.TOO_MANY_STEPS: f"solving it has taken the limit of {MAX_STEPS:,} steps; if a condition "
    "switches on and off without end, make it gradual with expit()",
    Failure.UNSETTLED: f"it has not settled in {MAX_INTERVALS:,} dosing intervals; give a number of doses",
    Failure.CROWDED: f"more than the limit of {MAX_PENDING} doses are waiting out a lag or being infused",
}


@dataclass
class Solver:
    """Some readings, and the node in each slot of their templates."""

    graph: Graph
    readings: list[int] = field(default_factory=list)
    filled: dict[int, int] = field(default_factory=dict)
    states: set[int] = field(default_factory=set)

    def take(self, number: int) -> bool:
        """Add a reading, unless it shares no state with the others or is of another dose."""
        node = self.graph.nodes[number]
        filled, states = node.value.filled(node), {equation.state for equation in node.value.equations}
        agrees = all(self.filled.get(slot, content) == content for slot, content in filled.items())
        if self.readings and not (agrees and states & self.states):
            return False
        self.readings.append(number)
        self.filled |= filled
        self.states |= states
        return True

    @cached_property
    def args(self) -> tuple[int, ...]:
        """The nodes whose values it is called with."""
        return tuple(dict.fromkeys(arg for number in self.readings for arg in self.graph.nodes[number].args))

    @property
    def cost(self) -> float:
        """Roughly the nanoseconds that one patient takes."""
        steps = STEPS_ANYWAY + STEPS_PER_DOSE * self.graph.doses
        return steps * (4 * len(self.states) + len(self.filled) / 2 + 2 * len(self.readings))

    @cached_property
    def _lowered(self) -> Lowering:
        return Lowering(self.graph, self.readings, self.filled)

    def __call__(self, *arrays: Array) -> list[Floats]:
        """The value of each reading, from those of `args`."""
        values: dict[int | str, Floats] = {n: np.asarray(x, float) for n, x in zip(self.args, arrays, strict=True)}
        values[PERIOD] = self._checked_period(values)
        missing = [mask for mask in map(np.isnan, values.values()) if mask.any()]
        if not missing:
            return self._solve(values)
        # Patients with an undefined input get an undefined reading, which is traced to its cause like any other.
        shape = np.broadcast_shapes(*(value.shape for value in values.values()))
        known = ~np.broadcast_to(reduce(np.logical_or, missing), shape)
        results = np.full((len(self.readings), *shape), np.nan)
        try:
            if known.any():
                results[:, known] = self._solve({key: np.broadcast_to(x, shape)[known] for key, x in values.items()})
        except DomainError as error:
            known[known] = error.where
            error.where = known
            raise
        return list(results)

    def _checked_period(self, values: Mapping[int | str, Floats]) -> Floats:
        """The time after which steady dosing repeats, or 0. Refuses impossible times of readings and doses."""
        for number, reading, times in self._times(values):
            with blaming(self.graph.labels[number]):
                check_times(reading.function, times)
        horizon = reduce(np.maximum, (times[-1] for *_, times in self._times(values)))
        intervals, period = [], np.zeros(())
        for label, equation in zip(self._lowered.labels, self._lowered.equations, strict=False):
            for give in equation.gives:
                timing = {key: values[self.filled[slot]] for key, slot in give.given.items() if key in ("tau", "doses")}
                with blaming(label):
                    check_doses([values[self.filled[slot]] for slot in cycles(self.graph, give)], timing, horizon)
                    if give.steady:
                        intervals.append(timing["tau"])
                        period = common_period(intervals)
        return period

    def _times(self, values: Mapping[int | str, Floats]) -> Iterator[tuple[int, TimeReading, list[Floats]]]:
        for number in self.readings:
            node = self.graph.nodes[number]
            yield number, node.value, [values[time] for time in node.value.times(node)]

    def _solve(self, values: dict[int | str, Floats]) -> list[Floats]:
        lowered, times = self._lowered, list(self._times(values))
        points = {number: when[0] for number, reading, when in times if reading.function == "conc"}
        ends = [when[1] for _, reading, when in times if reading.function != "conc"]
        others = [*ends, *(values[source] for source in lowered.inputs if source != HORIZON)]
        marks = ReadingTimes(points, ends, np.broadcast_shapes(*(value.shape for value in others)))
        values[HORIZON] = marks.times[-1]
        outputs = self._run(
            [*(values[source] for source in lowered.inputs), *marks.times], len(marks.times), marks.shape
        )
        results = dict(zip(lowered.spans, outputs, strict=False))
        at_marks = outputs[len(lowered.spans) :].reshape(len(marks.times), len(lowered.points), *marks.shape)
        for number in points:
            results[number] = marks.pick(
                number, at_marks[:, lowered.points.index(self.graph.nodes[number].value.varying)]
            )
        return [results[number] for number in self.readings]

    def _run(self, rows: Sequence[Floats], marks: int, shape: tuple[int, ...]) -> Floats:
        """The kernel's outputs after the report, as (row, *shape)."""
        from ptareport.language.machine.jit import WIDTH
        from ptareport.language.time.kernel.compiler import kernel_for

        system, count = self._lowered.system, math.prod(shape)
        kernel = kernel_for(system)
        inputs = np.empty((len(rows), WIDTH * math.ceil(count / WIDTH)))
        for row, value in zip(inputs, rows, strict=True):
            row[:count].reshape(shape)[...] = value
        inputs[:, count:] = inputs[:, count - 1 : count]
        outputs = np.zeros((len(REPORT) + len(system.spans) + marks * len(system.points), inputs.shape[1]))
        for columns in blocks(inputs.shape[1], BLOCK):
            kernel.run(inputs, outputs, columns, self.graph.tolerance)
            if outputs[0, columns].any():
                patient = int(np.flatnonzero(outputs[0])[0])
                raise self._unsolved(outputs[: len(REPORT), patient], np.arange(count).reshape(shape) == patient)
        return outputs[len(REPORT) :, :count].reshape(-1, *shape)

    def _unsolved(self, report: Floats, where: Array) -> DomainError:
        failure, culprit, time = int(report[0]), int(report[1]), float(report[2])
        if failure >= Failure.REFUSED:
            label, cause = self._lowered.refusals[failure - Failure.REFUSED]
        else:
            label, cause = self._lowered.labels[culprit], CAUSES[Failure(failure)]
        when = (
            "on the way to steady state"
            if time < 0 or failure == Failure.UNSETTLED
            else f"at time {round(time, 12):.4g}"
        )
        return Blamed(label, f"{when}, {cause}", where)


def solvers(graph: Graph, readings: Iterable[int]) -> list[Solver]:
    """The fewest solvers for some readings, of which none depends on another."""
    groups: list[Solver] = []
    for number in sorted(readings, key=lambda number: -len(graph.nodes[number].value.equations)):
        if not any(group.take(number) for group in groups):
            groups.append(Solver(graph))
            groups[-1].take(number)
    return groups
