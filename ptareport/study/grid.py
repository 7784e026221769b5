"""The doses and scenarios at which the model is evaluated."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from ptareport.arrays import Floats
from ptareport.errors import InputError
from ptareport.language.check import DOSES, Symbol
from ptareport.language.graph import text_code
from ptareport.language.syntax import Statement
from ptareport.results.design import Dose
from ptareport.results.series import MIC, Scenario
from ptareport.results.tables import BEYOND_REACH, Isolates
from ptareport.spec.source import Source
from ptareport.spec.values import Level, shown
from ptareport.study.dosing import Dosing
from ptareport.study.order import Order, ordered
from ptareport.study.studied import extrapolated

MAX_CELLS = 20_000
NOT_AMOUNTS = ("start", "doses", "duration", "rate", "lag", "f", "fed", "food")


@dataclass(frozen=True)
class Axis:
    """The doses, one scenario variable, or the subgroups."""

    name: str
    settings: Sequence[Level]
    """The model variables at each computed position."""
    levels: Sequence[float | str | None]
    """What is reported. None stands for the average over the MIC distribution."""
    mix: Floats | None = None
    """The reported levels as weighted sums of the computed positions, unless they are the same."""

    def columns(self) -> dict[str, Floats]:
        return {name: coded([setting[name] for setting in self.settings]) for name in self.settings[0]}

    def only(self, levels: Sequence[float | str | None]) -> "Axis":
        """With just these reported levels, and the computed positions that they need."""
        kept = [index for index, level in enumerate(self.levels) if level in levels]
        needed = kept if self.mix is None else np.flatnonzero(self.mix[kept].any(axis=0)).tolist()
        mix = None if self.mix is None else self.mix[np.ix_(kept, needed)]
        return Axis(self.name, [self.settings[at] for at in needed], [self.levels[at] for at in kept], mix)

    def symbols(self) -> Iterator[tuple[str, Symbol]]:
        origin = DOSES if self.name == "dose" else "a scenario variable"
        for name in self.settings[0]:
            words = frozenset(value for setting in self.settings if isinstance(value := setting[name], str))
            yield name, Symbol(origin, "text" if words else "number", words=words)


@dataclass(frozen=True)
class Grid:
    """The doses, crossed with the scenarios and the subgroups."""

    doses: list[Dose]
    order: Order
    axes: list[Axis]
    """The doses first."""

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(len(axis.settings) for axis in self.axes)

    @property
    def cells(self) -> int:
        return math.prod(self.shape)

    @property
    def subgroups(self) -> Axis | None:
        """The axis of the covariate table's subgroups, which sets no variable of the model."""
        return next((axis for axis in self.axes[1:] if not axis.settings[0]), None)

    def settings(self, trailing: int = 0) -> dict[str, Floats]:
        """Each variable of the doses and scenarios on its own axis, followed by `trailing` more axes of length 1."""
        return {
            name: column.reshape(-1, *[1] * (len(self.axes) - position - 1 + trailing))
            for position, axis in enumerate(self.axes)
            for name, column in axis.columns().items()
        }

    def scenarios(self) -> list[Scenario]:
        crossed = product(*([(axis.name, level) for level in axis.levels] for axis in self.axes[1:]))
        return [{name: level for name, level in pairs if level is not None} for pairs in crossed]

    def within(self, scenarios: Sequence[Scenario]) -> "Grid":
        """With just the levels that these scenarios have. The subgroups stay, as they belong to their table."""
        doses, *others = self.axes
        axes = [axis if axis is self.subgroups else axis.only([x.get(axis.name) for x in scenarios]) for axis in others]
        return replace(self, axes=[doses, *axes])

    def reported(self, values: Floats) -> Floats:
        """From (quantity, dose, *scenario axes, draw) as computed, to (quantity, scenario, dose, draw) as reported."""
        for position, axis in enumerate(self.axes, 1):
            if axis.mix is not None:
                mixed = np.moveaxis(np.tensordot(axis.mix, values, (1, position)), 0, position)
                values = np.where(mixed > 1 - 1e-12, 1, mixed)
        return np.moveaxis(values.reshape(*values.shape[:2], -1, values.shape[-1]), 1, 2)

    def dose_words(self, index: int, unit: str) -> str:
        dose = self.doses[index]
        return f"regimen '{dose.label}'" if dose.regimen else f"dose {dose.label} {unit}".strip()


def coded(values: Sequence[Any]) -> Floats:
    """As numbers, with a code for each word."""
    return np.array([text_code(value) if isinstance(value, str) else value for value in values], float)


def build_grid(source: Source, lines: list[Statement], isolates: Isolates | None, subgroups: Axis | None) -> Grid:
    """`lines` are the statements and targets, which show what the variables of a regimen mean."""
    analysis = source.analysis
    listed: list[Any] = [item if isinstance(item, dict) else {"dose": item} for item in analysis.doses]
    dosing = Dosing(listed, lines, analysis.constants) if "dose" in listed[0] else None
    settings, order = ordered(source, listed, dosing)
    doses = [
        Dose(
            label=shown(setting.get("label", setting.get("dose", ""))),
            amount=float(setting["dose"]) if dosing else None,
            regimen=_variables(setting) if "label" in setting else None,
            extrapolated=outside,
            placebo=_is_placebo(setting, settings, dosing),
        )
        for setting, outside in zip(settings, extrapolated(source, settings, dosing), strict=True)
    ]
    axes = {name: _scenario_axis(name, levels) for name, levels in analysis.scenarios.items()}
    if isolates:
        axes[MIC] = _mic_axis(source, isolates)
    dose_axis = Axis("dose", [_variables(setting) for setting in settings], [dose.label for dose in doses])
    grid = Grid(doses, order, [dose_axis, *axes.values(), *([subgroups] if subgroups else [])])
    if max(grid.cells, math.prod(len(axis.levels) for axis in grid.axes)) > MAX_CELLS:
        cause = f"Doses and scenarios make more than the limit of {MAX_CELLS:,} combinations."
        raise InputError(source.draft.place("scenarios").problem(cause, "Split the analysis."))
    return grid


def _variables(setting: Level) -> Level:
    return {name: value for name, value in setting.items() if name != "label"}


def _is_placebo(regimen: Level, regimens: list[Level], dosing: Dosing | None) -> bool:
    """With no `dose`, a variable that some other regimen sets to 0 may still be a second drug."""
    if str(regimen.get("label")).strip().casefold() == "placebo":
        return True
    optional = [name for name in regimen if name not in NOT_AMOUNTS and any(other[name] == 0 for other in regimens)]
    second_drug = any(regimen[name] != 0 for name in optional)
    return dosing is not None and dosing.first(regimen) == regimen["dose"] == 0 and not second_drug


def _scenario_axis(name: str, levels: Sequence[Any]) -> Axis:
    settings = [{name: v["label"], **_variables(v)} if isinstance(v, dict) else {name: v} for v in levels]
    return Axis(name, settings, [level["label"] if isinstance(level, dict) else level for level in levels])


def _mic_axis(source: Source, isolates: Isolates) -> Axis:
    """The listed MICs are reported; the table's MICs are computed too, for the average."""
    shares = {mic: share for mic, share in zip(isolates.mics, isolates.shares, strict=True) if share > 0}
    listed: list[Any] = list(source.analysis.scenarios.get(MIC, shares))
    if not isinstance(listed[0], float) or min(listed) <= 0:
        raise InputError(source.draft.place("scenarios", MIC).problem("MICs must be numbers above 0."))
    if isolates.beyond:
        shares[BEYOND_REACH] = isolates.beyond  # they miss what the MIC makes harder, and no other target
    computed = [*listed, *(mic for mic in shares if mic not in listed)]
    mix = np.vstack([np.eye(len(listed), len(computed)), [shares.get(mic, 0) for mic in computed]])
    return Axis(MIC, [{MIC: mic} for mic in computed], [*listed, None], mix)
