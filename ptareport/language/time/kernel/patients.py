"""What the kernel knows of the patients in its lanes."""

from collections.abc import Mapping, Sequence
from typing import Any

from ptareport.language.machine.lanes import LaneRows, Lanes, Mask, MutableLanes
from ptareport.language.time.kernel.values import Values, constants
from ptareport.language.time.system import Failure, System

BEGINNING = 1e-20
"""The clock starts here and not at 0, so that a Weibull hazard or log(t) is finite."""
SIMULTANEOUS = 1e-11
"""Events this close, as a part of the whole time, happen together."""


class PatientLanes:
    """Their time, their states, and the values that hold from one stop to the next."""

    def __init__(self, system: System, inputs: LaneRows, tolerance: Lanes) -> None:
        self.system, self.code, self.tolerance = system, inputs.code, tolerance
        self.constant = constants(system, inputs)
        zero = self.code.of(0)
        self.period = zero if system.period is None else self.constant[system.period]
        self.whole_time = self.constant[system.horizon] + self.period
        self.time = MutableLanes((self.period > 0).choose(-self.period, BEGINNING))
        self.states = [MutableLanes(self.constant[initial]) for initial in system.initial]
        self.held: dict[Any, MutableLanes] = {
            node.value: MutableLanes(zero) for node in system.nodes if node.op == "held"
        }
        self.held["tolerance",] = MutableLanes(tolerance)
        self.started = self.held.setdefault(("started",), MutableLanes(zero))
        self.started.set((self.period > 0).choose(0, 1))
        self.switches = {switch: MutableLanes(zero) for switch in system.switches}
        self.failure, self.culprit = MutableLanes(zero), MutableLanes(zero)
        self.peaks = [MutableLanes(abs(state)) for state in self.states]
        self.negligible = [MutableLanes(state.equals(0).choose(tolerance, 0)) for state in self.states]
        """The part of its peak below which a state's relative error no longer matters.

        It is 0 for what may regrow from very little, such as bacteria: a state that starts above 0 or has fed itself.
        """

    @property
    def alive(self) -> Mask:
        """Those who have not failed."""
        return self.failure.equals(Failure.NONE)

    def fail(self, where: Mask, failure: Lanes | float, culprit: Lanes | float = 0) -> None:
        """Stop solving these patients. `culprit` is the number of the state at fault."""
        first = where & self.alive
        self.culprit.set(culprit, first)
        self.failure.set(failure, first)

    def reached(self, time: Lanes) -> Mask:
        """Whether this time has come."""
        return time <= self.time + self.whole_time * SIMULTANEOUS

    def allowed_error(self, state: int, size: Lanes) -> Lanes:
        """The error is relative, until the state is a negligible part of the most that it has been."""
        return self.tolerance * (size + self.negligible[state] * self.peaks[state])

    def exactly_at(self, time: Lanes) -> Values:
        """The terms for the present states, with every condition worked out afresh."""
        return self._values(time, [state.now() for state in self.states], {})

    def within_step(self, time: Lanes, states: Sequence[Lanes]) -> Values:
        """The terms with each switch as it was at the last stop, which makes them smooth."""
        return self._values(time, states, self.switches)

    def _values(self, time: Lanes, states: Sequence[Lanes], frozen: Mapping[int, Lanes]) -> Values:
        leaves: dict[tuple[str, Any], Lanes] = {("held", key): value for key, value in self.held.items()}
        leaves |= {("state", index): state for index, state in enumerate(states)}
        return Values(self.system, {**self.constant, **frozen}, leaves | {("time", ""): time})
