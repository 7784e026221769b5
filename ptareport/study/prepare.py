"""Reads an analysis's inputs and finds all its problems at once, without simulating."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import get_args

from ptareport.draws.model import Draws
from ptareport.draws.options import DrawsSpec
from ptareport.draws.read import read_draws
from ptareport.errors import InputError, Problem, suggest
from ptareport.language.check import Symbol
from ptareport.language.evaluate import Program
from ptareport.results.design import Isolates
from ptareport.results.inputs import Kind
from ptareport.spec.source import Source
from ptareport.study.covariates import PatientTable, read_patients
from ptareport.study.feasible import feasibility
from ptareport.study.grid import Grid, build_grid
from ptareport.study.model import Model, build_model, check_names
from ptareport.study.utility import build_utility
from ptareport.study.written import Written, parse_written


@dataclass(frozen=True)
class Study:
    source: Source
    grid: Grid
    models: list[Model]
    patients: PatientTable | None
    isolates: Isolates | None
    utility: Program | None

    def only(self, model: Model) -> "Study":
        return replace(self, models=[replace(model, weight=1.0)])


@dataclass
class Shelf:
    """Draws given in memory, and those already read, so that departures from an analysis read each source once."""

    data: object = None
    _read: dict[object, Draws] = field(default_factory=dict)

    def draws(self, source: Source, spec: DrawsSpec, wanted: Collection[str], target_doses: Collection[str]) -> Draws:
        seed = source.analysis.seed
        key = (spec.model_dump_json(), frozenset(wanted), frozenset(target_doses), seed)
        if key not in self._read:
            data = None if spec.file or spec.estimates or spec.sources else self.data
            folder = source.draft.folder
            self._read[key] = read_draws(spec, folder, wanted, may_be_missing=target_doses, seed=seed, data=data)
        return self._read[key]


@contextmanager
def _collecting(problems: list[Problem]) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        problems += error.problems


def prepare(source: Source, shelf: Shelf) -> Study:
    analysis = source.analysis
    names: list[str | None] = [*analysis.models] or [None]
    written = {name: parse_written(source, name) for name in names}
    problems = [*source.problems, *(problem for parsed in written.values() for problem in parsed.problems)]
    with _collecting(problems):
        isolates = _isolates(source)
        grid = build_grid(source, isolates, None)
        patients, utility, models = None, None, []
        if analysis.covariates:
            free = (name for one in written.values() for name in one.read() if name not in one.defined())
            patients = read_patients(source, analysis.covariates, list(dict.fromkeys(free)))
            grid = build_grid(source, isolates, patients.axis)
        for name in names:
            with _collecting(problems):
                models.append(_model(source, name, written[name], grid, patients, shelf, problems.extend))
        with _collecting(problems):
            utility = build_utility(source, grid)
        if not problems:
            problems += feasibility(source, grid, models)
        if not problems:
            return Study(source, grid, models, patients, isolates, utility)
    raise InputError(*sorted(dict.fromkeys(problems), key=lambda problem: (problem.file, problem.line or 0)))


def _isolates(source: Source) -> Isolates | None:
    spec, folder = source.analysis.mic_distribution, source.draft.folder
    if spec is None:
        return None
    from ptareport.tables.mic import read_mic

    table = read_mic(folder / spec.file, folder, spec.row)
    return Isolates(reading=table.reading, count=table.isolates, mics=list(table.mics), shares=list(table.shares))


def _model(
    source: Source,
    name: str | None,
    written: Written,
    grid: Grid,
    patients: PatientTable | None,
    shelf: Shelf,
    report: Callable[[list[Problem]], None],
) -> Model:
    analysis, draft = source.analysis, source.draft
    candidate = analysis.models[name] if name is not None else None
    home = ("models", name) if name is not None else ()
    constants = analysis.constants | (candidate.constants if candidate else {})
    targets = {key: target.target_dose for key, target in analysis.pta.targets.items()} if analysis.pta else {}
    target_doses = {key: column for key, column in targets.items() if column is not None}
    given = [*(pair for axis in grid.axes for pair in axis.symbols()), *((c, Symbol("a constant")) for c in constants)]
    settings = {key for key, _ in given}
    given += patients.symbols.items() if patients else ()
    spec, draws = candidate.draws if candidate else analysis.draws, None
    read = written.read()
    if spec is not None:
        free = [key for key in read if key not in written.defined() and key not in dict(given)]
        draws = shelf.draws(source, spec, [*free, *target_doses.values()], list(target_doses.values()))
        given += [(key, Symbol("a column of the draws")) for key in read if key in free and key in draws.columns]
        given += [(key, Symbol("a column of the draws")) for key in read if key not in free and key in draws.names]
    symbols: dict[str, Symbol] = {}
    problems = []
    for key, symbol in given:
        if (first := symbols.setdefault(key, symbol)) is not symbol:
            cause = f"'{key}' is defined twice: it is {first.origin} and {symbol.origin}."
            problems.append(draft.place("constants", key).problem(cause, "Remove or rename one of them."))
    unused = [*(draws.names if draws else ()), *(patients.names if patients else ())]
    varies, misuses = check_names(source, written, symbols, unused)
    for key, column in target_doses.items():
        place = draft.place("pta", "targets", key)
        if draws is None or column not in draws.columns:
            remedy = suggest(column, draws.names) if draws else "Add a 'draws' section."
            problems.append(place.problem(f"The target doses '{column}' are not a column of the draws.", remedy))
        if "dose" not in symbols:
            problems.append(place.problem("Target doses need regimens that set 'dose'."))
    if draws and draws.kind is None:
        remedy = f"Add 'kind:' under 'draws', with one of: {', '.join(get_args(Kind))}."
        report([draft.place(*home, "draws").problem("The file does not tell what kind of draws it holds.", remedy)])
    if problems or misuses or written.problems:
        raise InputError(*problems, *misuses)
    weight = candidate.weight / sum(other.weight for other in analysis.models.values()) if candidate else 1.0
    return build_model(name, weight, written, draws, constants, varies, targets, settings.__contains__)
