"""An optional score for each dose and draw, from the shares."""

from ptareport.errors import InputError
from ptareport.language.build import Builder
from ptareport.language.check import Checker, Symbol
from ptareport.language.evaluate import Program
from ptareport.language.parse import parse_expression
from ptareport.results.series import JOINT, split_names
from ptareport.spec.source import Source
from ptareport.spec.values import number
from ptareport.study.grid import Grid


def build_utility(source: Source, grid: Grid) -> Program | None:
    """Its inputs are the targets' shares, `joint`, the four-way split, the dose's variables and the constants."""
    section = source.analysis.population
    if section is None or section.utility is None:
        return None
    place, text = source.draft.text_place("population", "utility"), section.utility
    if isinstance(text, dict):
        try:
            text = " + ".join(f"{number(weight)!r} * `{name}`" for name, weight in text.items())
        except ValueError as error:
            raise InputError(place.problem(f"A weight of 'utility': {error}")) from None
    targets = list(section.targets)
    shares = [*targets, *[JOINT] * (len(targets) > 1), *(split_names(targets) if len(targets) == 2 else [])]
    statement = parse_expression(text, place)
    checker = Checker(dict.fromkeys([*source.analysis.constants, *shares], Symbol()) | dict(grid.axes[0].symbols()))
    checker.expect(statement, statement.value, "number")
    if checker.problems:
        raise InputError(*checker.problems)
    builder = Builder()
    return Program(builder.graph, [builder.quantity("utility", statement.value)])
