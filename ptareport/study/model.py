"""One model with its draws: names resolved, checked and built into a graph."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

import numpy as np

from ptareport.arrays import Floats
from ptareport.draws.model import Draws
from ptareport.errors import InputError, Problem, suggest
from ptareport.language.build import Builder
from ptareport.language.check import Checker, Symbol
from ptareport.language.evaluate import Undefined
from ptareport.language.graph import Graph
from ptareport.language.syntax import Place, Statement
from ptareport.results.series import JOINT
from ptareport.spec.source import Source
from ptareport.study.limits import Limits, limits_of
from ptareport.study.written import Written

TARGET_DOSE = "target dose "
"""Prefixes a column of target doses among the inputs, since the column may itself be called `dose`."""


@dataclass(frozen=True)
class Model:
    name: str | None
    weight: float
    written: Written
    draws: Draws | None
    constants: dict[str, float]
    graph: Graph
    varies: dict[Statement, frozenset[str]]
    limits: dict[Statement, Limits]
    pta: dict[str, int] = field(default_factory=dict)
    """The node of each target's event, then that of their joint."""
    responses: dict[str, int] = field(default_factory=dict)
    response: int | None = None
    population: dict[tuple[str, str], int] = field(default_factory=dict)
    """Events by estimand and target: `population`, and `below` and `above` for windows."""
    keep: int | None = None
    parameters: dict[str, Floats] = field(default_factory=dict)
    """The columns of the draws that the results depend on."""

    @property
    def size(self) -> int:
        return self.draws.size if self.draws else 1

    def inputs(self, rows: object) -> dict[str, Floats]:
        """The constants, and the parameters indexed by `rows`."""
        constants = {name: np.asarray(value) for name, value in self.constants.items()}
        return constants | {name: column[rows] for name, column in self.parameters.items()}  # type: ignore[call-overload]

    def undefined(self, error: Undefined, where: str, row: int) -> InputError:
        """The error for an undefined value, with the line that made it and the draw's parameters."""
        written = self.written
        lines = {", ".join(name.name for name in statement.names): statement for statement in written.statements}
        statement = (written.pta | written.population | lines).get(error.label)
        values = ", ".join(f"{name} = {column[row]:.6g}" for name, column in list(self.parameters.items())[:12])
        draw = f" in draw {row + 1:,} ({values})" if self.parameters else ""
        model = f" of the model '{self.name}'" if self.name else ""
        cause = f"'{error.label}'{model} is undefined at {where}{draw}: {error.cause.rstrip('.')}."
        remedy = "Correct the model or its inputs. An undefined value is never counted as a missed target."
        return InputError((statement.place if statement else Place()).problem(cause, remedy))


def check_names(
    source: Source, written: Written, symbols: Mapping[str, Symbol], unused: Collection[str]
) -> tuple[dict[Statement, frozenset[str]], list[Problem]]:
    """What each statement and target varies with, and every misuse of a name."""
    checker = Checker(dict(symbols), unused)
    checker.model(written.statements)
    varies = {s: checker.symbols[s.names[0].name].varies for s in written.statements if s.names}
    for event in (*written.pta.values(), *written.population.values(), *filter(None, [written.keep])):
        varies[event] = checker.expect(event, event.value, "condition").varies
    if written.response:
        varies[written.response] = checker.expect(written.response, written.response.value, "number").varies
    for event in (*written.pta.values(), *filter(None, [written.response])):
        if varies[event]:
            cause = (
                f"'{event.text.strip()}' depends on {', '.join(sorted(varies[event]))}, which varies between patients."
            )
            remedy = "'pta' is about the modelled response. For the share of patients, put it under 'population'."
            checker.problems.append(event.place.problem(cause, remedy))
    for key in ("units", "labels"):
        known = [*checker.symbols, *unused]
        for name in getattr(source.analysis, key):
            if name.isidentifier() and name not in known and not source.analysis.models:
                cause = f"'{name}' under '{key}' is not a variable of the model."
                checker.problems.append(source.draft.place(key, name).problem(cause, suggest(name, known)))
    return varies, checker.problems


def build_model(
    name: str | None,
    weight: float,
    written: Written,
    draws: Draws | None,
    constants: dict[str, float],
    varies: dict[Statement, frozenset[str]],
    target_doses: Mapping[str, str | None],
    is_setting: Callable[[str], bool],
) -> Model:
    """`target_doses` lists every `pta` target, with its column if it has one."""
    builder = Builder(written.statements)
    graph = builder.graph
    events = (*written.pta.values(), *written.population.values())
    limits = {event: found for event in events if (found := limits_of(event.value, is_setting))}
    pta = {
        target: graph.add(">=", graph.leaf("input", "dose"), graph.leaf("input", TARGET_DOSE + column))
        if column is not None
        else builder.event(target, written.pta[target].value)
        for target, column in target_doses.items()
    }
    responses = {key: builder.quantity(key, limits[e].quantity) for key, e in written.pta.items() if e in limits}
    shares = {key: builder.event(key, event.value) for key, event in written.population.items()}
    population = {("population", key): node for key, node in _with_joint(graph, shares).items()}
    for target, window in _windows(written.population, limits).items():
        for estimand, side in (("below", window.lower), ("above", window.upper)):
            if side:
                population[estimand, target] = graph.add("not", builder.event(target, side.comparison))
    response = builder.quantity(written.response.text, written.response.value) if written.response else None
    keep = builder.event("keep", written.keep.value) if written.keep else None
    used = graph.leaves([*pta.values(), *population.values(), *([] if response is None else [response])], "input")
    columns = draws.columns if draws else {}
    settings = [key for key in used if is_setting(key) or key in written.defined()]
    parameters = {
        key: columns[column]
        for key in used
        if key not in settings and (column := key.removeprefix(TARGET_DOSE)) in columns
    }
    return Model(
        name, weight, written, draws, constants, graph, varies, limits, _with_joint(graph, pta), responses, response,
        population, keep, parameters,
    )  # fmt: skip


def _with_joint(graph: Graph, events: dict[str, int]) -> dict[str, int]:
    return events | {JOINT: graph.every(events.values())} if len(events) > 1 else events


def _windows(targets: dict[str, Statement], limits: dict[Statement, Limits]) -> dict[str, Limits]:
    """Targets with two limits, and the joint of two targets that bound one quantity from both sides."""
    found = {name: limits.get(event) for name, event in targets.items()}
    if len(found) == 2:
        first, second = found.values()
        found[JOINT] = first.joined(second) if first else None
    return {name: window for name, window in found.items() if window and window.lower and window.upper}
