"""Readings over a window of time, gathered step by step."""

import math

from ptareport.language.machine.lanes import Lanes, Mask, MutableLanes
from ptareport.language.time.kernel.curves import Interpolant
from ptareport.language.time.kernel.patients import BEGINNING, PatientLanes
from ptareport.language.time.kernel.rosenbrock import Step
from ptareport.language.time.system import Span

TIE = 1e-12
"""A later value must be better by this much to count, so on a flat curve the extreme is at the start."""


class WatchedWindow:
    """An area, which the solver finds as one more state. The other readings add to this."""

    def __init__(self, patients: PatientLanes, index: int, span: Span) -> None:
        self.patients, self.span = patients, span
        self._inside = patients.held["inside", index]

    @property
    def inside(self) -> Mask:
        """Those whose present stretch of time lies in the window."""
        return self._inside > 0

    def next_edge(self) -> Lanes:
        """Open or close the window if its time has come, and tell when it next does either."""
        patients = self.patients
        start, end = patients.constant[self.span.start], patients.constant[self.span.end]
        opened, closed = patients.reached(start) & (patients.started > 0), patients.reached(end)
        self._inside.set((opened & ~closed).choose(1, 0))
        return opened.choose(closed.choose(math.inf, end), start)

    def add(self, curve: Interpolant, step: Step, reach: Lanes, where: Mask) -> None:
        """Take in the first part of a step, up to `reach`."""

    def result(self) -> Lanes:
        """The reading, once the window has closed."""
        assert self.span.area is not None
        return self.patients.states[self.span.area]


class Extreme(WatchedWindow):
    """cmin, cmax, tmin or tmax."""

    def __init__(self, patients: PatientLanes, index: int, span: Span) -> None:
        super().__init__(patients, index, span)
        self._sign = 1 if span.function.endswith("max") else -1
        self._best, self._when = MutableLanes(patients.code.of(-1e300)), MutableLanes(patients.code.of(0))

    def add(self, curve: Interpolant, step: Step, reach: Lanes, where: Mask) -> None:
        """The extreme of a cubic is at an end or a turn."""

        def consider(value: Lanes, part: Lanes | float, lanes: Mask) -> None:
            better = lanes & (self._sign * value > self._best + TIE * abs(self._best))
            self._when.set(step.time + step.length * part, better)
            self._best.set(self._sign * value, better)

        consider(curve.first, 0, where)
        inner = curve.inner_high if self._sign > 0 else -curve.inner_low
        may_turn = where & (inner > self._best) & ((inner > self._sign * curve.last) | (reach < 1))
        with curve.code.if_any(may_turn):
            for turn in curve.turns(reach):
                consider(curve.at(turn), turn, may_turn)
        consider(curve.at(reach), reach, where)

    def result(self) -> Lanes:
        """The value, or its time."""
        if self.span.function.startswith("t"):
            return (self._when > BEGINNING).choose(self._when, 0)
        return self._sign * self._best + 0


class FractionAbove(WatchedWindow):
    """The watched term has had the level taken off."""

    def __init__(self, patients: PatientLanes, index: int, span: Span) -> None:
        super().__init__(patients, index, span)
        self._above, self._whole = MutableLanes(patients.code.of(0)), MutableLanes(patients.code.of(0))

    def add(self, curve: Interpolant, step: Step, reach: Lanes, where: Mask) -> None:
        """Both sums add the same numbers if the level is never crossed, so their ratio is then exactly 1."""
        above = curve.lowest_bound() > 0
        part = MutableLanes(above.choose(reach, 0))
        may_cross = where & ~above & (curve.highest_bound() > 0)
        with curve.code.if_any(may_cross):
            part.set(curve.part_above_zero(reach), may_cross)
        self._above.set(self._above + step.length * part, where)
        self._whole.set(self._whole + step.length * reach, where)

    def result(self) -> Lanes:
        """From 0 to 1."""
        return self._above / self._whole


def window_for(patients: PatientLanes, index: int, span: Span) -> WatchedWindow:
    """The kind of window that gathers this reading."""
    return {"auc": WatchedWindow, "fraction_above": FractionAbove}.get(span.function, Extreme)(patients, index, span)
