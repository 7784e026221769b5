"""Reruns an analysis over a range of one threshold, and finds where the chosen dose changes."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from operator import itemgetter

import numpy as np

from ptareport.results.record import Outcome, Sweep, TippingPoint
from ptareport.results.series import Scenario
from ptareport.study.threshold import Threshold

BISECTIONS = 10
MOST_RERUNS = 400
"""For all tipping points together. Each is stored with the range that it is known to lie in."""
NARROWING_RERUNS = 8
"""What a typical sweep takes to narrow its tipping points, for each scenario."""
Rerun = Callable[[dict[str, object], Sequence[Scenario], int], Outcome]
"""With some changes, for at least these scenarios, and with about so many like it left to do, this one included."""
Doses = list[int | None]
"""The chosen dose in each of some scenarios."""


@dataclass
class _Bracket:
    """In one scenario, the dose is as at the stated threshold at `near`, and another at `far`."""

    scenario: Scenario
    near: float
    far: float
    near_dose: int | None
    far_dose: int | None

    @property
    def middle(self) -> float:
        return (self.near + self.far) / 2

    def halve(self, dose_in_the_middle: int | None) -> None:
        if dose_in_the_middle == self.near_dose:
            self.near = self.middle
        else:
            self.far, self.far_dose = self.middle, dose_in_the_middle

    def tipping_point(self) -> TippingPoint:
        ends = [(self.near, self.near_dose), (self.far, self.far_dose)]
        (low, below), (high, above) = sorted(ends, key=itemgetter(0))
        return TippingPoint(scenario=self.scenario, value=self.middle, between=(low, high), below=below, above=above)


def run_sweep(threshold: Threshold, primary: Outcome, rerun: Rerun) -> Sweep:
    """The chosen dose at each value of the sweep, and the nearest change on each side of the stated threshold."""
    sweep, scenarios = threshold.sweep, primary.scenarios

    def chosen(value: float, wanted: Sequence[Scenario], left: int) -> Doses:
        outcome = primary if value == threshold.stated else rerun(threshold.changes(value), wanted, left)
        return [outcome.verdicts[outcome.scenarios.index(scenario)].by_estimate for scenario in wanted]

    values = [float(f"{value:.12g}") for value in np.linspace(sweep.start, sweep.to, sweep.points)]
    rising = sorted({threshold.stated, *values})
    doses = {value: chosen(value, scenarios, len(rising) - at + NARROWING_RERUNS) for at, value in enumerate(rising)}
    brackets = list(_nearest_changes(doses, threshold.stated, scenarios))
    _narrow(brackets, chosen)
    return Sweep(
        name=threshold.name,
        of_target=sweep.target is not None,
        stated=threshold.stated,
        values=values,
        chosen=[list(row) for row in zip(*(doses[value] for value in values), strict=True)],
        tipping_points=[bracket.tipping_point() for bracket in brackets],
    )


def _nearest_changes(doses: dict[float, Doses], stated: float, scenarios: list[Scenario]) -> Iterator[_Bracket]:
    downwards = [value for value in reversed(doses) if value <= stated]
    upwards = [value for value in doses if value >= stated]
    for index, scenario in enumerate(scenarios):
        for side in (downwards, upwards):
            for near, far in pairwise(side):
                if doses[far][index] != doses[near][index]:
                    yield _Bracket(scenario, near, far, doses[near][index], doses[far][index])
                    break


def _narrow(brackets: list[_Bracket], chosen: Callable[[float, Sequence[Scenario], int], Doses]) -> None:
    """In rounds. One rerun serves all brackets that have the same middle, and needs only their scenarios."""
    reruns = 0
    for rounds_left in range(BISECTIONS, 0, -1):
        by_middle = defaultdict(list)
        for bracket in brackets:
            by_middle[bracket.middle].append(bracket)
        reruns += len(by_middle)
        if reruns > MOST_RERUNS:
            return
        for done, (middle, alike) in enumerate(by_middle.items()):
            doses = chosen(middle, [bracket.scenario for bracket in alike], rounds_left * len(by_middle) - done)
            for bracket, dose in zip(alike, doses, strict=True):
                bracket.halve(dose)
