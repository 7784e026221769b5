"""Advances patients to their next stop, in steps whose length follows each patient's own error."""

import math
from collections.abc import Sequence

from ptareport.language.machine.elementary import rough_inverse_fourth_root
from ptareport.language.machine.lanes import Lanes, Mask, MutableLanes
from ptareport.language.time.kernel.accuracy import Accuracy
from ptareport.language.time.kernel.curves import Interpolant
from ptareport.language.time.kernel.patients import PatientLanes
from ptareport.language.time.kernel.rosenbrock import Step
from ptareport.language.time.kernel.windows import WatchedWindow
from ptareport.language.time.system import MAX_STEPS, Failure

FIRST_STEP = 1e-3
"""As a part of the whole time."""
SAFETY, LEAST_FACTOR, MOST_FACTOR = 0.9, 0.2, 6.0
LEAST_NUDGE, MOST_NUDGE = 1e-13, 1e-6
"""How far past a flip a step ends, as a part of the step."""


class Stepper:
    """Keeps each patient's step length from one stop to the next."""

    def __init__(self, patients: PatientLanes, windows: Sequence[WatchedWindow]) -> None:
        self._patients, self._code, self._windows = patients, patients.code, windows
        self._length = MutableLanes(patients.whole_time * FIRST_STEP)
        self._length_after_dose, self._just_dosed = MutableLanes(self._length), MutableLanes(self._code.of(0))
        self._steps, self._nudge = MutableLanes(self._code.of(0)), MutableLanes(self._code.of(LEAST_NUDGE))

    def dosed(self, where: Mask) -> None:
        """Start again with the length that suited the last dose."""
        self._length.set(self._length.at_most(self._length_after_dose), where)
        self._just_dosed.set(1, where)

    def advance(self, until: Lanes, where: Mask) -> None:
        """Go on to `until`, or to where a switch flips if that is sooner."""
        patients = self._patients
        present = patients.exactly_at(patients.time.now())
        for switch, frozen in patients.switches.items():
            frozen.set(present[switch])
        stop = MutableLanes(until)
        with self._code.while_any(lambda: where & patients.alive & (patients.time < stop)) as moving:
            self._try_step(stop, moving)

    def _try_step(self, stop: MutableLanes, moving: Mask) -> None:
        patients = self._patients
        remaining = stop - patients.time
        arrives = remaining <= self._length * 1.05
        step = Step(patients, arrives.choose(remaining, self._length.at_most(remaining * 0.5)))
        patients.fail(moving, step.start[patients.system.failure])
        accuracy = Accuracy(patients, step, self._windows)
        accepted = moving & patients.alive & (accuracy.error <= 1)
        reach = self._first_flip(accuracy.margins, accepted)
        for window, curve in accuracy.curves.items():
            window.add(curve, step, reach.at_most(1), accepted & window.inside)
        self._move(step, accuracy, reach, arrives.choose(stop, step.time + step.length), accepted)
        stop.set(patients.time, accepted & (reach <= 1))
        self._adapt(step, accuracy.error, accepted, moving)
        self._give_up(accuracy.errors, moving)

    def _first_flip(self, margins: Sequence[Interpolant], accepted: Mask) -> Lanes:
        """The part of the step after which some switch has flipped; infinite if none does."""
        reach = MutableLanes(self._code.of(math.inf))
        for margin in margins:
            may_flip = accepted & (margin.lowest_bound() < 0)
            with self._code.if_any(may_flip):
                part = margin.first_negative()
                flips = may_flip & ((part < 1) | (margin.last < 0))
                reach.set((part + self._nudge).at_most(1).at_most(reach), flips)
        if margins:
            # Rounding can leave a patient just short of the flip, so each stop that gains nothing goes further past it.
            stuck = reach < MOST_NUDGE * 2
            self._nudge.set(stuck.choose((self._nudge * 10).at_most(MOST_NUDGE), LEAST_NUDGE), accepted)
        return reach.now()

    def _move(self, step: Step, accuracy: Accuracy, reach: Lanes, end: Lanes, accepted: Mask) -> None:
        patients, states = self._patients, step.after
        if patients.system.margins:
            cut = reach < 1
            states = [cut.choose(part, whole) for part, whole in zip(step.between(reach), states, strict=True)]
            end = cut.choose(step.time + step.length * reach, end)
        patients.time.set(end, accepted)
        for state, peak, value in zip(patients.states, patients.peaks, accuracy.cleaned(states), strict=True):
            state.set(value, accepted)
            peak.set(abs(state).at_least(peak))
        for index, slope in step.self_slopes().items():
            patients.negligible[index].set(0, accepted & (slope > 0))

    def _adapt(self, step: Step, error: Lanes, accepted: Mask, moving: Mask) -> None:
        """The error grows with the fourth power of the length."""
        factor = (SAFETY * rough_inverse_fourth_root(error)).at_least(LEAST_FACTOR).at_most(MOST_FACTOR)
        proposed = step.length * factor
        # A step that was cut short to meet a stop says nothing against the length before it.
        self._length.set((factor >= MOST_FACTOR).choose(proposed.at_least(self._length), proposed), moving)
        first = accepted & (self._just_dosed > 0)
        self._length_after_dose.set(self._length, first)
        self._just_dosed.set(0, first)
        self._steps.set(self._steps + 1, moving)

    def _give_up(self, errors: Sequence[Lanes], moving: Mask) -> None:
        patients = self._patients
        stalled = self._length <= abs(patients.time) * 1e-15
        failed = moving & (stalled | (self._steps > MAX_STEPS))
        with self._code.if_any(failed):
            worst, culprit = self._code.of(-1), self._code.of(0)
            for index, error in enumerate(errors):
                worst, culprit = error.at_least(worst), (error > worst).choose(index, culprit)
            patients.fail(failed, stalled.choose(Failure.STALLED, Failure.TOO_MANY_STEPS), culprit)
