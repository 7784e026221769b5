"""Checks on a well-formed analysis: does it make sense, and does it fit the limits on work and memory?"""

from collections.abc import Iterator

from ptareport.errors import Problem, suggest
from ptareport.results.design import Dose
from ptareport.spec.source import Source
from ptareport.spec.values import number
from ptareport.study.grid import Grid
from ptareport.study.model import Model

MAX_SHARES = 100_000_000
"""Draws x doses x scenarios x targets: every draw's share is kept in memory."""
MAX_PTA_WORK = 2_000_000_000
"""Draws x doses x scenarios x targets."""
MAX_FIXED_WORK = 200_000_000_000
"""Draws x doses x scenarios x a fixed number of patients."""


def dose_index(doses: list[Dose], label: str) -> int | None:
    try:
        amount = number(label)
    except ValueError:
        amount = None
    matches = (i for i, d in enumerate(doses) if d.label == label or (d.regimen is None and d.amount == amount))
    return next(matches, None)


def feasibility(source: Source, grid: Grid, models: list[Model]) -> Iterator[Problem]:
    analysis, place = source.analysis, source.draft.place
    for model in models:
        if model.draws and not model.parameters:
            cause = "No target depends on any column of the draws, so they would add no uncertainty."
            yield place("draws").problem(cause, "Use them in the model, or remove 'draws' for fixed parameters.")
    values = sum(model.size for model in models) * grid.cells
    fewer = "Use fewer draws, doses or scenarios."
    if values * len(models[0].population) > MAX_SHARES:
        cause = f"Draws x doses x scenarios x targets passes the limit of {MAX_SHARES:,} for 'population'."
        yield place("population").problem(cause, fewer)
    if values * len(models[0].pta) > MAX_PTA_WORK:
        yield place("pta").problem(f"Draws x doses x scenarios x targets passes the limit of {MAX_PTA_WORK:,}.", fewer)
    section = analysis.population
    if section and values * (section.patients or 0) > MAX_FIXED_WORK:
        cause = f"Draws x doses x scenarios x patients passes the limit of {MAX_FIXED_WORK:,}."
        yield place("population", "patients").problem(cause, "Leave 'patients' out, and it is chosen for you.")
    if section and section.reference is not None and dose_index(grid.doses, section.reference) is None:
        remedy = suggest(section.reference, [dose.label for dose in grid.doses])
        yield place("population", "reference").problem(f"'{section.reference}' is not one of the doses.", remedy)
    if analysis.pta and analysis.pta.effective_doses and grid.doses[0].regimen is not None:
        yield place("pta", "effective_doses").problem("Effective doses need plain doses, not regimens.")
