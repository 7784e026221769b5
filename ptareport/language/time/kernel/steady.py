"""The run-in to steady state: the interval before time 0 is repeated until the states at its end stop changing."""

from ptareport.language.machine.lanes import Mask, MutableLanes
from ptareport.language.time.kernel.dosing import Doses
from ptareport.language.time.kernel.patients import BEGINNING, PatientLanes
from ptareport.language.time.system import MAX_INTERVALS, Failure

SPACING = 1.25
"""The states are compared after ever more intervals, so a slow drift shows as a change that grows."""


class RunIn:
    """Counts each patient's intervals, and remembers the states at the last comparison."""

    def __init__(self, patients: PatientLanes, doses: Doses) -> None:
        self._patients, self._doses = patients, doses
        zero = patients.code.of(0)
        self._intervals, self._next_comparison = MutableLanes(zero), MutableLanes(zero)
        self._earlier = [MutableLanes(state) for state in patients.states]
        self._changes = [MutableLanes(zero) for _ in patients.states]

    def end_interval(self) -> None:
        """Those who have come to time 0 either start for real, or go back."""
        patients = self._patients
        ended = patients.alive & patients.started.equals(0) & patients.reached(patients.code.of(0))
        with patients.code.if_any(ended):
            self._intervals.set(self._intervals + 1, ended)
            settled = self._compare(ended & (self._intervals >= self._next_comparison))
            patients.started.set(1, settled)
            patients.time.set(settled.choose(BEGINNING, -patients.period), ended)
            self._doses.repeat_interval(ended & ~settled)

    def _compare(self, where: Mask) -> Mask:
        patients = self._patients
        # Under a long lag nothing changes at first, because nothing has arrived.
        settled = where & ((self._intervals - 1) * patients.period > self._doses.longest)
        for index, (state, earlier) in enumerate(zip(patients.states, self._earlier, strict=True)):
            change, allowed = abs(state - earlier), patients.allowed_error(index, abs(state))
            fading = change <= self._changes[index] * 0.5
            still = change <= fading.choose(allowed, allowed * 0.01)
            patients.fail(where & ~still & (self._intervals > MAX_INTERVALS), Failure.UNSETTLED, index)
            settled &= still
            earlier.set(state, where)
            self._changes[index].set(change, where)
        self._next_comparison.set(self._intervals * SPACING, where)
        return settled
