"""One step of RODAS, a Rosenbrock method of order 4 with an error estimate and dense output, both of order 3.

It is L-stable, so stiff and other models need no telling apart. The method is described in Hairer and Wanner,
Solving Ordinary Differential Equations II. The tests check the order of the coefficients below.
"""

from collections.abc import Sequence
from functools import cached_property, reduce
from operator import add

from ptareport.language.machine.lanes import Lanes
from ptareport.language.time.kernel.patients import PatientLanes
from ptareport.language.time.kernel.values import Values
from ptareport.language.time.terms import CLOCK

GAMMA = 0.25
TIMES = (0, 0.386, 0.21, 0.63, 1, 1)
DRIFTS = (0.25, -0.1043, 0.1035, -0.0362, 0, 0)
_FIFTH = (1.221224509226641, 6.019134481288629, 12.53708332932087, -0.6878860361058950)
POSITIONS = (
    (),
    (1.544,),
    (0.9466785280815826, 0.2557011698983284),
    (3.314825187068521, 2.896124015972201, 0.9986419139977817),
    _FIFTH,
    (*_FIFTH, 1),
)
CORRECTIONS = (
    (),
    (-5.6688,),
    (-2.430093356833875, -0.2063599157091915),
    (-0.1073529058151375, -9.594562251023355, -20.47028614809616),
    (7.496443313967647, -10.24680431464352, -33.99990352819905, 11.70890893206160),
    (8.083246795921522, -7.981132988064893, -31.52159432874371, 16.31930543123136, -6.058818238834054),
)
DENSE = (
    (10.12623508344586, -7.487995877610167, -34.80091861555747, -7.992771707568823, 1.025137723295662),
    (-0.6762803392801253, 6.087714651680015, 16.43084320892478, 24.76722511418386, -6.594389125716872),
)
ROUNDING = 1e-14


def finite_or_zero(slope: Lanes) -> Lanes:
    """The slope of sqrt(x) at 0 is infinite, and is better left out for one step."""
    return slope.finite().choose(slope, 0)


class _Factors:
    """The LU factors of a sparse matrix, with the pivots taken from the diagonal in an order that keeps them sparse.

    A short step makes the diagonal dominant. So a bad pivot gives a large error, and the step is taken again.
    """

    def __init__(self, rows: list[dict[int, Lanes]]) -> None:
        self._rows, self._eliminations = rows, list[tuple[int, int, Lanes]]()
        self.inverse_pivots: dict[int, Lanes] = {}
        remaining = list(range(len(rows)))
        while remaining:
            pivot = min(remaining, key=lambda k: (len(rows[k]) - 1) * (sum(k in rows[i] for i in remaining) - 1))
            remaining.remove(pivot)
            self.inverse_pivots[pivot] = 1 / rows[pivot].pop(pivot)
            for row in (row for row in remaining if pivot in rows[row]):
                factor = rows[row].pop(pivot) * self.inverse_pivots[pivot]
                self._eliminations.append((row, pivot, factor))
                for column, entry in rows[pivot].items():
                    rows[row][column] = rows[row].get(column, 0) - factor * entry

    def solve(self, right: Sequence[Lanes]) -> list[Lanes]:
        x = list(right)
        for row, pivot, factor in self._eliminations:
            x[row] = x[row] - factor * x[pivot]
        for pivot, inverse in reversed(self.inverse_pivots.items()):
            for column, entry in self._rows[pivot].items():
                x[pivot] = x[pivot] - entry * x[column]
            x[pivot] = x[pivot] * inverse
        return x


class Step:
    """A trial step of this `length` from the patients' present time and states."""

    def __init__(self, patients: PatientLanes, length: Lanes) -> None:
        self._patients, self.time, self.length, self._per_time = patients, patients.time.now(), length, 1 / length
        self.before = [state.now() for state in patients.states]
        self.start = patients.within_step(self.time, self.before)
        """The terms at the start."""
        gradients = patients.system.gradients
        self._jacobian = [{by: finite_or_zero(self.start[term]) for by, term in gradient} for gradient in gradients]
        self._drifts = {state: row.pop(CLOCK) * length for state, row in enumerate(self._jacobian) if CLOCK in row}
        matrix = [{column: -slope for column, slope in row.items()} for row in self._jacobian]
        for state, row in enumerate(matrix):
            row[state] = self._per_time * (1 / GAMMA) + row.get(state, 0)
        self._factors = _Factors(matrix)
        self._stages: list[list[Lanes]] = []
        for stage in range(len(TIMES)):
            position = self._add_stage(stage)
        self.errors = self._stages[-1]
        self.after = [state + error for state, error in zip(position, self.errors, strict=True)]

    def between(self, part: Lanes | float) -> list[Lanes]:
        """The states after this part of the step, from 0 to 1."""
        return [
            before + part * ((after - before) + (1 - part) * (square + part * cube))
            for before, after, (square, cube) in zip(self.before, self.after, self._bends, strict=True)
        ]

    def errors_between(self, part: float, values: Values) -> list[Lanes]:
        """The errors of `between`, from how far its slope is from the rates there, which are among the `values`.

        A stiff state is pulled to the right value at the step's end, so `errors` says little about the way there.
        """
        slopes = [
            (after - before + square * (1 - 2 * part) + cube * (part * (2 - 3 * part))) * self._per_time
            for before, after, (square, cube) in zip(self.before, self.after, self._bends, strict=True)
        ]
        rates = self._patients.system.rates
        return self._factors.solve([values[rate] - slope for rate, slope in zip(rates, slopes, strict=True)])

    def noise(self, state: int) -> Lanes:
        """The error that rounding alone makes, as when a rate is a difference of equal terms."""
        flows = sum(abs(slope * self.before[by]) for by, slope in self._jacobian[state].items())
        return flows * abs(self._factors.inverse_pivots[state]) * ROUNDING

    def self_slopes(self) -> dict[int, Lanes]:
        """The derivative of each rate by its own state, where it has one."""
        return {state: row[state] for state, row in enumerate(self._jacobian) if state in row}

    def first_order_change(self, state: int) -> Lanes:
        """The size of the change that the rate at the start, and its drift in time, would make by themselves."""
        rate = abs(self.start[self._patients.system.rates[state]])
        return (rate + abs(self._drifts[state]) if state in self._drifts else rate) * self.length

    @cached_property
    def _bends(self) -> list[list[Lanes]]:
        return [[self._combined(weights, state) for weights in DENSE] for state in range(len(self.before))]

    def _add_stage(self, stage: int) -> list[Lanes]:
        """Returns the states at which the rates were taken."""
        patients = self._patients
        position = [self._combined(POSITIONS[stage], state, start) for state, start in enumerate(self.before)]
        values = patients.within_step(self.time + self.length * TIMES[stage], position) if stage else self.start
        right = [values[rate] for rate in patients.system.rates]
        for state in range(len(right)) if stage else ():
            right[state] += self._per_time * self._combined(CORRECTIONS[stage], state)
        for state, drift in self._drifts.items():
            right[state] += drift * DRIFTS[stage]
        self._stages.append(self._factors.solve(right))
        return position

    def _combined(self, weights: Sequence[float], state: int, *start: Lanes) -> Lanes:
        terms = (stage[state] * weight for stage, weight in zip(self._stages, weights, strict=False))
        return reduce(add, [*start, *terms])
