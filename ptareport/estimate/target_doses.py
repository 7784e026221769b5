"""Each draw's target dose and effective doses, their distributions, and the cross-check with direct evaluation."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ptareport.arrays import Floats
from ptareport.estimate.columns import TAILS, Column, finite, probability, quantiles
from ptareport.estimate.curves import Curves, parameter_scenarios
from ptareport.estimate.sample import Sample
from ptareport.estimate.solve import NotSolvable, effective_doses, first_crossing, on_grid, search_grid
from ptareport.estimate.work import Work, blocks
from ptareport.results.record import Finding
from ptareport.results.series import Curve, Scenario, Series
from ptareport.spec.targets import Pta
from ptareport.study.model import TARGET_DOSE
from ptareport.study.prepare import Study

BLOCK = 8_000
MOST_SOLVED = 5_000_000
"""Draws x scenarios, beyond which target doses are not solved."""
MOST_CURVES, STEPS, CURVE_POINTS = 12, 300, 41
NEVER = "the target is not reached within the dose range in this share of draws"


@dataclass
class Solved:
    study: Study
    section: Pta
    sample: Sample
    work: Work
    series: list[Series] = field(default_factory=list)
    curves: list[Curve] = field(default_factory=list)
    findings: dict[tuple[str, str], Finding] = field(default_factory=dict)

    def run(self) -> "Solved":
        groups = parameter_scenarios(self.study)
        for name, target in self.section.targets.items():
            if target.target_dose is not None:
                given = [model.parameters[TARGET_DOSE + target.target_dose] for model in self.study.models]
                scenarios = [scenario for group in groups for scenario in group]
                self._distribution("target_dose", name, np.concatenate(given), scenarios, True)
        if self.study.grid.doses[0].regimen is not None or self._grid[0] == self._grid[-1]:
            return self
        if self.sample.size * len(groups) > MOST_SOLVED:
            self._note("not_solved", "", too_large=True)
            return self
        for scenarios in groups:
            for name in self.study.models[0].written.pta:
                try:
                    self._target(name, scenarios, len(groups) <= MOST_CURVES)
                except NotSolvable:
                    self._note("not_solved", name, too_large=False)
            try:
                self._effective(scenarios)
            except NotSolvable:
                self._note("not_solved", "", too_large=False)
        return self

    @property
    def _candidates(self) -> Floats:
        return self.study.grid.axes[0].columns()["dose"]

    @property
    def _grid(self) -> Floats:
        return search_grid(*(self.section.dose_range or (0, self._candidates.max())))

    def _note(self, code: str, target: str, **data: Any) -> None:
        """Across scenarios, the finding with the largest first value is kept."""
        old = self.findings.get((code, target))
        if old is None or next(iter(data.values())) > old.data[next(iter(data))]:
            self.findings[code, target] = Finding(code=code, level="note", data={**data, "target": target})

    def _for_all_draws(self, solve: Callable[[slice], Any]) -> Floats:
        found = self.work.map("Solving doses", solve, blocks(self.sample.size, BLOCK))
        return np.concatenate([np.array(part, float) for part in found], axis=-1)

    def _target(self, name: str, scenarios: list[Scenario], drawn: bool) -> None:
        event, grid, candidates = (
            Curves(self.study, scenarios[0], lambda m: [m.pta[name]]),
            self._grid,
            self._candidates,
        )
        if not event.depends_on_dose():
            return
        if drawn and name in self.study.models[0].responses:
            self._response(name, scenarios[0])
        inside = candidates[(candidates >= grid[0]) & (candidates <= grid[-1])][:, None]

        def solve(draws: slice) -> Any:
            def holds(doses: Floats) -> Any:
                return event.at(doses, draws)[0]

            dose, lost = first_crossing(holds, grid, on_grid(holds, grid).astype(bool))
            clear = np.abs(dose - inside) > 1e-8 * (grid[-1] - grid[0])
            return dose, lost, ~lost & (clear & ((dose <= inside) != holds(inside))).any(axis=0)

        dose, lost, disagree = self._for_all_draws(solve)
        if self.sample.mean(dose == grid[0]) >= 0.5:
            return  # a limit that holds without the drug, such as a safety limit, has no dose that reaches it
        self._distribution("target_dose", name, dose, scenarios, drawn)
        shortcut = 1 - self.sample.ordered(-dose).below(-candidates * (1 + 1e-7))
        self._store("target_dose", name, {"prob_reached": Column(shortcut[None])}, scenarios)
        if lost.any():
            self._note("not_monotone", name, share=float(self.sample.mean(lost)), count=int(lost.sum()))
        self._note("cross_check", name, disagreeing=int(disagree.sum()), compared=int((lost == 0).sum()))

    def _effective(self, scenarios: list[Scenario]) -> None:
        wanted = self.section.effective_doses
        if wanted is None:
            return
        response = Curves(self.study, scenarios[0], lambda model: [model.response or 0])
        sign, grid = 1 if wanted.direction == "increasing" else -1, self._grid
        found = self._for_all_draws(
            lambda draws: effective_doses(lambda dose: sign * response.at(dose, draws)[0], grid, wanted.levels)
        )
        for level, dose in zip(wanted.levels, found, strict=True):
            self._distribution("effective_dose", f"ED{100 * level:g}", dose, scenarios, False)

    def _store(self, estimand: str, name: str, columns: dict[str, Column], scenarios: list[Scenario]) -> None:
        for statistic, column in columns.items():
            for scenario in scenarios:
                self.series += column.series(estimand, name, statistic, [scenario])

    def _distribution(self, estimand: str, name: str, dose: Floats, scenarios: list[Scenario], drawn: bool) -> None:
        """Draws without such a dose stay in the denominator, as infinite."""
        columns = quantiles(self.sample.ordered(dose[None]), self.study.source.analysis.interval, NEVER)
        if self.study.models[0].draws is None:
            self._store(estimand, name, {"median": Column(dose, reason=NEVER)}, scenarios)
            return
        self._store(estimand, name, columns | {"prob_never": probability(self.sample, np.isinf(dose)[None])}, scenarios)
        if drawn:
            steps = np.unique(dose[np.isfinite(dose)])
            steps = steps[np.unique(np.linspace(0, len(steps) - 1, min(STEPS, len(steps))).astype(int))]
            reached = finite(1 - self.sample.ordered(-dose).below(-steps)) if len(steps) else []
            values = {"prob_reached": reached}
            self.curves.append(
                Curve(estimand=estimand, target=name, scenario=scenarios[0], dose=steps.tolist(), values=values)
            )

    def _response(self, name: str, scenario: Scenario) -> None:
        response = Curves(self.study, scenario, lambda model: [model.responses[name]])
        low, high = self._candidates[0] if len(self._candidates) > 1 else 0, self._candidates[-1]
        doses = np.unique(
            [*(low + (high - low) * np.linspace(0, 1, CURVE_POINTS) ** 2), *self._candidates[:CURVE_POINTS]]
        )
        levels = (1 + np.array(list(TAILS.values())) * self.study.source.analysis.interval) / 2

        def block(part: slice) -> Floats:
            [values] = response.at(doses[part, None])
            return np.where(
                np.isnan(values).any(axis=1, keepdims=True), np.nan, self.sample.ordered(values).quantile(levels)
            )

        found = np.concatenate(
            self.work.map("Evaluating draws", block, blocks(len(doses), 500_000 // self.sample.size))
        )
        values = {statistic: finite(column) for statistic, column in zip(TAILS, found.T, strict=True)}
        self.curves.append(
            Curve(estimand="response", target=name, scenario=scenario, dose=doses.tolist(), values=values)
        )
