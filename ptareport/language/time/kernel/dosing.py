"""Gives doses when they are due, and holds them in a queue through their lag and infusion."""

import math
from enum import IntEnum
from itertools import accumulate

from ptareport.language.machine.lanes import LaneRows, Lanes, Mask, MutableLanes
from ptareport.language.time.kernel.patients import SIMULTANEOUS, PatientLanes
from ptareport.language.time.system import MAX_PENDING, Failure, LoweredGive, System
from ptareport.language.time.usage import LAST_DOSE


class _Field(IntEnum):
    """The rows of one place in the queue. A free place begins and ends at infinity."""

    BEGIN = 0
    END = 1
    AMOUNT = 2
    STATE = 3


QUEUE_ROWS = (MAX_PENDING + 1) * len(_Field)


def workspace_rows(system: System) -> int:
    """The queue, then for each cycle of each give() the number of its next dose."""
    return QUEUE_ROWS + sum(len(dosing.starts) for dosing in system.doses)


class Doses:
    """All of a system's give() lines."""

    def __init__(self, patients: PatientLanes, inputs: LaneRows, workspace: LaneRows) -> None:
        self._patients, self._inputs, self._workspace, self._code = patients, inputs, workspace, patients.code
        lines = patients.system.doses
        self._lines = list(zip(lines, accumulate([QUEUE_ROWS, *(len(line.starts) for line in lines)]), strict=False))
        self._places = MutableLanes(self._code.of(0))
        """How much of the queue has been used."""
        self.longest = MutableLanes(self._code.of(0))
        """The most time that any dose has taken to arrive in full."""
        self._rewind(None)

    def repeat_interval(self, where: Mask) -> None:
        """The clock is put back by one period, on the way to steady state."""
        patients, workspace = self._patients, self._workspace
        self._rewind(where)
        with self._code.count(self._places) as place:
            for row in (place * len(_Field) + field for field in (_Field.BEGIN, _Field.END)):
                workspace.set(row, workspace[row] - patients.period, where)
        for key, time in patients.held.items():
            if key[0] == "last_dose_time":
                time.set(time - patients.period, where)

    def give(self, where: Mask) -> tuple[Lanes, Mask]:
        """Do all that is due now. Returns the time of the next event, and those for whom a dose arrived or ended."""
        upcoming = MutableLanes(self._code.of(math.inf))
        for dosing, first_counter in self._lines:
            with self._code.count(len(dosing.starts)) as cycle:
                self._give_cycle(dosing, cycle, first_counter + cycle, where)
                upcoming.set(self._next_dose(dosing, cycle, first_counter + cycle).at_most(upcoming))
        changed = self._deliver(upcoming, where)
        return upcoming.now(), changed

    def _rewind(self, where: Mask | None) -> None:
        for dosing, first_counter in self._lines:
            with self._code.count(len(dosing.starts)) as cycle:
                self._workspace.set(first_counter + cycle, self._patients.constant[dosing.first], where)

    def _next_dose(self, dosing: LoweredGive, cycle: Lanes, counter: Lanes) -> Lanes:
        constant, number = self._patients.constant, self._workspace[counter]
        time = self._inputs[dosing.starts.start + cycle] + number * constant[dosing.tau]
        return (number < constant[dosing.doses]).choose(time, math.inf)

    def _give_cycle(self, dosing: LoweredGive, cycle: Lanes, counter: Lanes, where: Mask) -> None:
        """Doses join the queue first, so that all those due at one time see the states from before any of them."""
        patients = self._patients

        def due() -> Mask:
            return where & patients.alive & patients.reached(self._next_dose(dosing, cycle, counter))

        with self._code.while_any(due) as given:
            time = self._next_dose(dosing, cycle, counter)
            values = patients.exactly_at(time)
            patients.fail(given, values[dosing.failure])
            begin, length = time + values[dosing.lag], values[dosing.length]
            end = (length > patients.whole_time * (2 * SIMULTANEOUS)).choose(begin + length, begin)
            real = given & (values[dosing.amount] > 0)
            self._enqueue([begin, end, values[dosing.delivered], dosing.state], real)
            self.longest.set((end - time).at_least(self.longest), real)
            for key, held in patients.held.items():
                if key[0] in LAST_DOSE and dosing.state in key[1]:
                    held.set(time if key[0] == "last_dose_time" else values[dosing.amount], real)
            self._workspace.set(counter, self._workspace[counter] + 1, given)

    def _enqueue(self, fields: list[Lanes | float], where: Mask) -> None:
        patients, workspace = self._patients, self._workspace
        place, waiting = MutableLanes(self._code.of(0)), MutableLanes(where.choose(1, 0))
        with self._code.while_any(lambda: (waiting > 0) & patients.alive) as unplaced:
            row = place * len(_Field)
            for field in (_Field.BEGIN, _Field.END):
                workspace.set(row + field, math.inf, place >= self._places)
            self._places.set((place + 1).at_least(self._places))
            patients.fail(unplaced & (place >= MAX_PENDING), Failure.CROWDED, fields[_Field.STATE])
            free = unplaced & workspace[row + _Field.END].equals(math.inf)
            for field in _Field:
                workspace.set(row + field, fields[field], free)
            waiting.set(0, free)
            place.set(place + 1)

    def _deliver(self, upcoming: MutableLanes, where: Mask) -> Mask:
        """Add each bolus that has arrived, and add up the infusions that are running."""
        patients, workspace = self._patients, self._workspace
        infusions = {key[1]: rate for key, rate in patients.held.items() if key[0] == "infusion"}
        for rate in infusions.values():
            rate.set(0)
        changed = MutableLanes(self._code.of(0))
        with self._code.count(self._places) as place:
            row = place * len(_Field)
            begin, end, amount, receiver = (workspace[row + field] for field in _Field)
            begun, over = where & patients.reached(begin), where & patients.reached(end)
            for index in sorted({dosing.state for dosing, _ in self._lines}):
                state, here = patients.states[index], receiver.equals(index)
                state.set(state + amount, here & over & begin.equals(end))
                patients.peaks[index].set(abs(state).at_least(patients.peaks[index]))
                if index in infusions:
                    infusions[index].set(infusions[index] + amount / (end - begin), here & begun & ~over)
            changed.set(1, over | (begun & (patients.time <= begin + patients.whole_time * SIMULTANEOUS)))
            upcoming.set(begun.choose(end, begin).at_most(upcoming), ~over)
            for field in (_Field.BEGIN, _Field.END):
                workspace.set(row + field, math.inf, over)
        return changed > 0
