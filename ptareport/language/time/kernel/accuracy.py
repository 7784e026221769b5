"""How accurate a trial step is: in its states, and in the terms that are followed within it."""

import math
from collections.abc import Sequence
from functools import cached_property, reduce

from ptareport.language.machine.lanes import Lanes
from ptareport.language.time.kernel.curves import PARTS, Interpolant
from ptareport.language.time.kernel.patients import PatientLanes
from ptareport.language.time.kernel.rosenbrock import Step, finite_or_zero
from ptareport.language.time.kernel.values import Values
from ptareport.language.time.kernel.windows import WatchedWindow
from ptareport.language.time.system import Watched

BRIEF_STEP = 1e-5
"""As a part of the whole time. What grows from 0 like t^5 has the same relative error in a step of any length, so
that error is overlooked in a brief one."""
TINY = 1e-200
"""Smaller states are 0, since arithmetic close to underflow is very slow."""


class Accuracy:
    """Every error is a multiple of what is allowed, and infinite where a value is not finite."""

    def __init__(self, patients: PatientLanes, step: Step, windows: Sequence[WatchedWindow]) -> None:
        self._patients, self._step = patients, step
        self._brief = step.length <= patients.whole_time * BRIEF_STEP
        sizes = (abs(after).at_least(abs(before)) for before, after in zip(step.before, step.after, strict=True))
        self._allowed = [patients.allowed_error(i, size) + step.noise(i) + TINY for i, size in enumerate(sizes)]
        watched = {window: window.span.watched for window in windows if window.span.watched}
        margins = patients.system.margins
        self._followed = {state for term in (*watched.values(), *margins) for state, _ in term.gradient}
        self.errors = [self._state_error(state) for state in range(len(step.before))]
        """Of each state, then of each watched reading."""
        self.curves = {window: self._curve(term) for window, term in watched.items()}
        for window, curve in self.curves.items():
            error = curve.last.finite().choose(self._curve_error(curve, watched[window]), math.inf)
            self.errors.append(window.inside.choose(error, 0))
        self.margins = [self._curve(margin) for margin in margins]
        # A margin in a branch that is not chosen may have no value.
        misfits = [
            curve.last.finite().choose(self._curve_error(curve, margin), 0)
            for curve, margin in zip(self.margins, margins, strict=True)
        ]
        self.error = reduce(Lanes.at_least, [*self.errors, *misfits], patients.code.of(0))

    def cleaned(self, states: Sequence[Lanes]) -> list[Lanes]:
        """A state that has dipped below 0 by no more than its error is 0, so that its powers and logarithm exist."""
        step, cleaned = self._step, []
        for before, state, error, allowed in zip(step.before, states, step.errors, self._allowed, strict=True):
            lowest = (before >= 0).choose((10 * abs(error)).at_least(allowed), TINY)
            cleaned.append(((state < TINY) & (state > -lowest)).choose(0, state))
        return cleaned

    @cached_property
    def _samples(self) -> list[Values]:
        step = self._step
        later = zip(PARTS[1:], [*map(step.between, PARTS[1:-1]), self.cleaned(step.after)], strict=True)
        return [step.start, *(self._patients.within_step(step.time + step.length * p, states) for p, states in later)]

    @cached_property
    def _errors_between(self) -> list[Lanes]:
        return self._step.errors_between(PARTS[1], self._samples[1])

    def _curve(self, term: Watched) -> Interpolant:
        return Interpolant([values[term.value] for values in self._samples])

    def _state_error(self, state: int) -> Lanes:
        step, allowed = self._step, self._allowed[state]
        error = abs(step.errors[state])
        if state in self._followed:
            error = abs(self._errors_between[state]).at_least(error)
        new = self._patients.peaks[state].equals(0) & (step.first_order_change(state) <= allowed)
        ratio = (self._brief & new).choose(0, (error / allowed).at_most(math.inf))
        return step.after[state].finite().choose(ratio, math.inf)

    def _curve_error(self, curve: Interpolant, term: Watched) -> Lanes:
        """A term need not be followed more closely than the states that it reads."""
        slopes = {state: finite_or_zero(self._step.start[slope]) for state, slope in term.gradient}
        inherited = sum(abs(slope) * self._allowed[state] for state, slope in slopes.items())
        allowed = self._patients.tolerance * abs(curve.first).at_least(abs(curve.last)) + inherited + TINY
        return self._brief.choose(0, (curve.misfit() / allowed).at_most(math.inf))
