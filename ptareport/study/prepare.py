"""Reads an analysis's inputs and finds all its problems at once, without simulating."""

import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, get_args

from ptareport.errors import InputError, Problem
from ptareport.language.evaluate import Program
from ptareport.language.graph import TooLarge
from ptareport.readers.draws.model import Draws
from ptareport.readers.draws.options import DrawsSpec
from ptareport.readers.draws.read import read_draws
from ptareport.results.inputs import Kind
from ptareport.results.series import Scenario
from ptareport.results.tables import Isolates
from ptareport.spec.source import Source, in_order
from ptareport.spec.tables import Simulations
from ptareport.spec.targets import Population
from ptareport.study.covariates import PatientTable, read_patients
from ptareport.study.dry_run import impossible_dosing
from ptareport.study.feasible import feasibility
from ptareport.study.grid import Grid, build_grid
from ptareport.study.impossible import without_impossible
from ptareport.study.model import Model, build_model
from ptareport.study.predictions import lookups
from ptareport.study.scope import Scope, scope_of
from ptareport.study.utility import build_utility
from ptareport.study.written import parse_written

if TYPE_CHECKING:
    from ptareport.study.simulations import SimulatedRows


@dataclass(frozen=True)
class Study:
    """One analysis with its inputs, checked and ready to be computed."""

    source: Source
    grid: Grid
    models: list[Model]
    patients: PatientTable | None
    isolates: Isolates | None
    utility: Program | None

    @property
    def fixed(self) -> bool:
        """Whether the parameters are taken as known."""
        return self.models[0].fixed

    @property
    def population(self) -> Population:
        """For code that runs only if the analysis has this section."""
        assert self.source.analysis.population
        return self.source.analysis.population

    def only(self, model: Model) -> "Study":
        return replace(self, models=[replace(model, weight=1.0)])

    def within(self, scenarios: Sequence[Scenario]) -> "Study":
        """With as few other scenarios as can be. A table of simulated patients was matched to the whole grid."""
        return self if any(model.table for model in self.models) else replace(self, grid=self.grid.within(scenarios))


@dataclass
class DrawsCache:
    """Draws given in memory, and those already read, so that departures from an analysis read each source once."""

    data: object = None
    _read: dict[object, Draws] = field(default_factory=dict)

    def draws(self, scope: Scope, spec: DrawsSpec) -> Draws:
        source, target_doses = scope.source, list(scope.written.target_doses.values())
        wanted = [*scope.wanted(), *target_doses]
        # Each model of an average that is sampled from estimates needs random numbers of its own.
        seed = source.analysis.seed ^ zlib.crc32((scope.written.name or "").encode())
        scenarios = tuple(source.analysis.scenarios)
        key = (spec.model_dump_json(), frozenset(wanted), frozenset(target_doses), scenarios, seed)
        if key not in self._read:
            data = None if spec.file or spec.estimates or spec.sources else self.data
            folder = source.draft.folder
            self._read[key] = read_draws(
                spec, folder, wanted, may_be_missing=target_doses, scenarios=scenarios, seed=seed, data=data
            )
        return self._read[key]


@contextmanager
def collecting(problems: list[Problem]) -> Iterator[None]:
    """Adds the problems of an InputError to the list, in place of raising it."""
    try:
        yield
    except InputError as error:
        problems += error.problems


def prepare(source: Source, cache: DrawsCache) -> Study:
    """It raises all problems at once."""
    analysis = source.analysis
    names: list[str | None] = [*analysis.models] or [None]
    written = {name: parse_written(source, name) for name in names}
    problems = [*source.problems, *(problem for parsed in written.values() for problem in parsed.problems)]
    lines = written[names[0]].lines()
    with collecting(problems):
        isolates = _isolates(source)
        grid = build_grid(source, lines, isolates, None)
        patients, utility, models = None, None, []
        if analysis.covariates:
            wanted = (name for one in written.values() for name in scope_of(source, one, grid, None).wanted())
            patients = read_patients(source, analysis.covariates, list(dict.fromkeys(wanted)))
            grid = build_grid(source, lines, isolates, patients.axis)
        for name in names:
            with collecting(problems):
                scope = scope_of(source, written[name], grid, patients)
                spec = analysis.simulations
                models.append(_on_table(scope, spec, grid, cache) if spec else _model(scope, grid, cache))
        with collecting(problems):
            utility = build_utility(source, grid)
        if not problems:
            problems += feasibility(source, grid, models)
        if not problems:
            problems += (problem for model in models for problem in impossible_dosing(source, grid, model))
        if not problems:
            models = [without_impossible(model, grid, patients) for model in models]
            return Study(source, grid, models, patients, isolates, utility)
    raise InputError(*in_order(problems))


def _isolates(source: Source) -> Isolates | None:
    spec, folder = source.analysis.mic_distribution, source.draft.folder
    if spec is None:
        return None
    from ptareport.readers.tables.mic import read_isolates

    return read_isolates(folder / spec.file, folder, spec.row, spec.sheet, spec.cumulative)


def _on_table(scope: Scope, spec: Simulations, grid: Grid, cache: DrawsCache) -> Model:
    from ptareport.study.simulations import SimulatedRows

    rows = SimulatedRows(scope, spec, grid)
    model = replace(_model(scope, grid, cache, rows), table=rows)
    read = set() if model.keep is None else set(model.graph.leaves([model.keep], "input"))
    if others := read - {"dose", *rows.at, *model.constants}:
        cause = f"'keep' can read only columns of the table and constants, not {', '.join(sorted(others))}."
        raise InputError(scope.source.draft.place("simulations", "keep").problem(cause))
    return model


def _model(scope: Scope, grid: Grid, cache: DrawsCache, table: "SimulatedRows | None" = None) -> Model:
    source, written = scope.source, scope.written
    section = source.analysis if written.name is None else source.analysis.models[written.name]
    if section.draws is not None:
        draws = cache.draws(scope, section.draws)
        scope.give_draws(table.paired(draws) if table else draws)
        scope.lookups = lookups(scope, grid, draws)
    varies = scope.check()
    if scope.draws and scope.draws.kind is None:
        remedy = f"Add 'kind:' under 'draws', with one of: {', '.join(get_args(Kind))}."
        place = source.draft.place(*written.home, "draws")
        scope.problems.append(place.problem("The file does not tell what kind of draws it holds.", remedy))
    if scope.problems or written.problems:
        raise InputError(*scope.problems)
    try:
        return build_model(scope, grid, varies)
    except TooLarge as error:
        raise InputError(source.draft.place("model").problem(str(error))) from None
