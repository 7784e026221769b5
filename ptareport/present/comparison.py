"""What differs between the results of several draw sets. The first set is the one that the others are held against."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ptareport.present import numbers
from ptareport.present.tables import Table
from ptareport.present.view import View
from ptareport.present.wording import macros
from ptareport.results.compare import Agreement, Difference, agreement, differences, verdict_in
from ptareport.results.design import Dose
from ptareport.results.record import Record
from ptareport.results.series import Scenario
from ptareport.results.store import Row

FEW = 6
"""The most sets that are described one by one."""


def question(record: Record) -> dict[str, object]:
    """Everything that says what is estimated and how a dose is chosen, as opposed to how well it is known."""
    analysis, constants = record.analysis, record.models[0].constants
    words = {word for target in record.targets for word in re.findall(r"\w+", target.event or "")}
    return {
        "targets": (
            [(t.estimand, t.name, "".join((t.event or "").split()), t.target_dose) for t in record.targets],
            {name: value for name, value in constants.items() if name in words},
        ),
        "fraction": record.fraction,
        "rule": [(rule.estimand, rule.statistic, rule.least) for rule in record.rules],
        "kind": record.kind,
        "stated": analysis["estimand"],
        "doses": ([(dose.label, dose.regimen) for dose in record.doses], record.dose_order),
        "scenarios": record.scenarios,
        "units": (analysis["dose_unit"], analysis["units"]),
        "patients": (
            record.cohort and (record.cohort.covariates, record.cohort.subgroups),
            record.isolates and (record.isolates.mics, record.isolates.shares),
        ),
        "interval": analysis["interval"] if record.kind and record.target_names("population") else None,
    }


def unlike(base: Record, other: Record) -> list[str]:
    """The parts of the question that differ."""
    ours, theirs = question(base), question(other)
    found = [part for part in ours if ours[part] != theirs[part]]
    return [part for part in found if part != "interval" or (ours[part] and theirs[part])]


def _levels(scenario: Scenario) -> Row:
    return {f"scenario_{name}": level for name, level in scenario.items()}


def _dose_cells(dose: Dose | None, unit: str) -> Row:
    regimen = {"regimen": dose.label} if dose and dose.regimen is not None else {}
    return {"dose": dose and dose.amount, "dose_unit": dose and unit, **regimen}


def verdict_rows(record: Record) -> Iterator[Row]:
    for verdict in record.verdicts:
        dose = None if verdict.chosen is None else record.doses[verdict.chosen]
        yield {
            **_levels(verdict.scenario),
            "outcome": verdict.outcome,
            **_dose_cells(dose, record.analysis["dose_unit"]),
            "extrapolated": bool(dose and dose.extrapolated),
            "provisional": bool(record.doubts()),
        }


@dataclass
class Tally:
    """How often each dose is chosen. It keeps only the first few sets, so any number can pass through it."""

    first: list[tuple[str, View]] = field(default_factory=list)
    sets: int = 0
    ruled: bool = False
    provisional: int = 0
    unlike: dict[str, list[str]] = field(default_factory=dict)
    """The parts of the question that differ from the first set's, by set."""
    _doses: dict[tuple[str, bool], Row] = field(default_factory=dict)
    _counts: dict[tuple[tuple[str, float | str], ...], Counter[object]] = field(default_factory=dict)

    def add(self, name: str, view: View) -> None:
        record = view.record
        self.first += [(name, view)] if self.sets < FEW else []
        self.sets += 1
        self.ruled |= bool(record.rules)
        self.provisional += bool(record.doubts())
        if parts := unlike(self.first[0][1].record, record):
            self.unlike[name] = parts
        keys = [(view.dose(index), dose.extrapolated) for index, dose in enumerate(record.doses)]
        for key, dose in zip(keys, record.doses, strict=True):
            self._doses.setdefault(key, _dose_cells(dose, record.analysis["dose_unit"]))
        for verdict in record.verdicts:
            counts = self._counts.setdefault(tuple(verdict.scenario.items()), Counter())
            counts[verdict.outcome if verdict.chosen is None else keys[verdict.chosen]] += 1

    def _choices(self) -> Iterator[tuple[Scenario, Any, int, int]]:
        """The scenario, a dose or another outcome, and its count out of the sets that have the scenario."""
        for scenario, counts in self._counts.items():
            others = ["close", "none", *["no_rule"] * ("no_rule" in counts)]
            yield from ((dict(scenario), key, counts[key], counts.total()) for key in (*self._doses, *others))

    def rows(self) -> Iterator[Row]:
        for scenario, key, count, total in self._choices():
            share, chosen = count / total, key in self._doses
            yield {
                **_levels(scenario),
                "outcome": "qualifies" if chosen else key,
                **self._doses.get(key, {}),
                "extrapolated": chosen and key[1],
                "sets": count,
                "of": total,
                "share": share,
                "mcse": math.sqrt(share * (1 - share) / total) if 0 < share < 1 else None,
            }

    def table(self, most: int = 60) -> Table:
        """Doses that are never chosen are left out."""
        view = self.first[0][1]
        words = macros("cli/choices.j2", view.custom)
        crossed = any(self._counts)
        rows = [
            [*[words.scenario(view, scenario)] * crossed, words.choice(key), f"{count:,}", words.share(count, total)]
            for scenario, key, count, total in self._choices()
            if count or (key not in self._doses and not crossed)
        ]
        headings = [words.heading(view, name) for name in (*["scenario"] * crossed, "choice", "sets", "share")]
        return Table(headings, rows[:most], frozenset(range(1 + crossed)), len(rows[most:]))


@dataclass(frozen=True)
class Pair:
    """One set against the first."""

    name: str
    base: View
    view: View

    @cached_property
    def unlike(self) -> list[str]:
        return unlike(self.base.record, self.view.record)

    @cached_property
    def aligned(self) -> bool:
        """Whether a dose's label and a scenario's levels mean the same in both."""
        views = (self.base, self.view)
        ours, theirs = ({dose.label: dose.regimen for dose in view.outcome.doses} for view in views)
        units = [[v.analysis["dose_unit"], *(v.analysis["units"].get(axis) for axis in self.base.axes)] for v in views]
        return units[0] == units[1] and all(ours[label] == theirs[label] for label in ours.keys() & theirs.keys())

    def agreement(self, scenario: Scenario) -> Agreement:
        return agreement(self.base.outcome, self.view.outcome, scenario) if self.aligned else "incomparable"

    @cached_property
    def differences(self) -> list[Difference]:
        found = differences(self.base.outcome, self.view.outcome) if self.aligned else ()
        return [one for one in found if one.before.value is not None and one.after.value is not None]

    @property
    def telling(self) -> Difference | None:
        """What moved most, of the numbers under the rule, at the lower of the doses that the verdicts speak of."""
        scenario, outcome = self.base.focus.scenario, self.base.outcome
        spoken = {
            view.outcome.doses[view.focal(verdict)].label
            for view in (self.base, self.view)
            if (verdict := verdict_in(view.outcome, scenario))
        }
        label = next(dose.label for dose in outcome.doses if dose.label in spoken)
        found = [one for one in self.differences if one.scenario == scenario and one.dose.label == label]
        return max(found, key=lambda one: (bool(self.base.rule(one.key)), abs(one.change)), default=None)

    def largest(self, key: Sequence[str], most: int) -> list[Difference]:
        """In their own order. Those beyond simulation error are the last to be left out."""
        found = [one for one in self.differences if one.key == tuple(key)]
        ranked = sorted(range(len(found)), key=lambda at: (not found[at].beyond_error, -abs(found[at].change)))
        return [found[at] for at in sorted(ranked[:most])]

    def shown(self, one: Difference, form: str = "brief") -> list[str]:
        """The number in the first set, and in this one."""
        return [
            view.show(one.key, [dose.label for dose in view.outcome.doses].index(one.dose.label), one.scenario, form)
            for view in (self.base, self.view)
        ]

    @staticmethod
    def points(one: Difference) -> str:
        return numbers.points(one.change, numbers.decimals_for(100 * one.error, 1))

    @cached_property
    def settings(self) -> list[tuple[str, str | None, str | None]]:
        """Each setting that differs, with both values. The files of draws are among the inputs instead."""
        ours, theirs = (_settings(view.record) for view in (self.base, self.view))
        keys = (key for key in ours | theirs if ours.get(key) != theirs.get(key) and not key.endswith("draws.file"))
        return [(key, ours.get(key), theirs.get(key)) for key in keys]

    @cached_property
    def inputs(self) -> list[str]:
        """The kinds of input whose content differs."""
        ours, theirs = (_inputs(view.record) for view in (self.base, self.view))
        return [kind for kind in ours if ours[kind] != theirs[kind]]


def _inputs(record: Record) -> dict[str, object]:
    tables = {"covariates": record.cohort, "isolates": record.isolates}
    readings = {
        "draws": [reading for model in record.models for reading in model.readings],
        **{kind: [table.reading] if table else [] for kind, table in tables.items()},
    }
    found: dict[str, object] = {
        kind: [file.sha256 for reading in each for file in reading.files] for kind, each in readings.items()
    }
    # Draws from memory have no hash, so their summary stands in for one.
    if record.kind and not found["draws"]:
        found["draws"] = [model.sampling for model in record.models]
    return found | {"software": record.provenance.versions}


def _settings(record: Record) -> dict[str, str]:
    """By the key paths that --set takes, with each statement of a model under the name that it defines."""
    found = {key: text for key, text in _flat(record.analysis) if not re.fullmatch(r"(models\..*\.)?model", key)}
    for model in record.models:
        home = "model" if model.name is None else f"models.{model.name}.model"
        for equation in model.equations:
            found[f"{home}.{re.split('[=~]', equation.text)[0].strip()}"] = " ".join(equation.text.split())
    return found


def _flat(value: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from _flat(item, path if key == "event" and path[-2:-1] == ("targets",) else (*path, key))
    elif value not in (None, "", []):
        yield ".".join(path), _text(value)


def _text(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_text, value))}]"
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


@dataclass(frozen=True)
class Comparison:
    views: Sequence[tuple[str, View]]
    tally: Tally
    failed: Sequence[str] = ()

    @property
    def base(self) -> View:
        return self.views[0][1]

    @property
    def few(self) -> bool:
        return len(self.views) <= FEW

    @cached_property
    def pairs(self) -> list[Pair]:
        return [Pair(name, self.base, view) for name, view in self.views[1:]]

    def agreement(self, scenario: Scenario) -> Agreement:
        """`same` only if every set chooses as the first does."""
        order: tuple[Agreement, ...] = ("differs", "unclear", "incomparable", "same")
        return min((pair.agreement(scenario) for pair in self.pairs), key=order.index, default="incomparable")

    def agreeing(self, scenario: Scenario) -> int:
        return sum(pair.agreement(scenario) == "same" for pair in self.pairs)

    def scenarios(self, found: Agreement) -> list[Scenario]:
        return [scenario for scenario in self.base.outcome.scenarios if self.agreement(scenario) == found]

    @cached_property
    def aligned(self) -> list[tuple[str, View]]:
        """The sets that can share a table or a figure, under names that carry their warnings."""
        words = macros("cli/choices.j2", self.base.custom)
        kept = [self.views[0], *((pair.name, pair.view) for pair in self.pairs if pair.aligned)]
        return [
            (words.marked(name, name in self.tally.unlike, bool(view.record.doubts())), view) for name, view in kept
        ]
