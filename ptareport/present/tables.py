"""Tables of formatted cells. Templates choose the columns and name them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from ptareport.present import numbers
from ptareport.present.view import View
from ptareport.results.compare import overall_agreement, verdict_in
from ptareport.results.record import Variant
from ptareport.results.series import MIC, Scenario, Series

Column = Sequence[str]
"""A heading, an estimand, a target and a statistic, then any of `interval`, `fine`, `mcse` and `mcse_patients`."""
MOST_ROWS, MOST_COLUMNS = 700, 6


@dataclass(frozen=True)
class Table:
    headings: list[str]
    rows: list[list[str]]
    text_columns: frozenset[int] = frozenset([0])
    """The others hold numbers."""
    omitted: int = 0
    """Rows left out of a very long table."""
    coverage: bool = False
    """Whether the cells are the highest MICs covered."""


def _cell(view: View, column: Column, dose: int, scenario: Scenario) -> str:
    key, options = column[1:4], column[4:]
    if errors := {"mcse", "mcse_patients"} & set(options):
        return view.error(key, dose, scenario, errors.pop())
    form = "fine" if "fine" in options else ""
    return (view.with_interval if "interval" in options else view.show)(key, dose, scenario, form)


def by_dose(
    view: View,
    columns: Sequence[Column],
    scenarios: Sequence[Scenario] | None = None,
    doses: Iterable[int] | None = None,
    status: bool = False,
) -> Table:
    """One row for each dose, within each scenario. The default is the focus scenario alone."""
    outcome, words = view.outcome, view.words
    axes = list(view.axes) if scenarios and len(scenarios) > 1 else []
    chosen = list(range(len(outcome.doses)) if doses is None else doses)
    verdicts = {frozenset(verdict.scenario.items()): verdict for verdict in outcome.verdicts}
    status = status and bool(outcome.rules)
    cells = [(scenario, dose) for scenario in scenarios or [view.focus.scenario] for dose in chosen]
    rows = []
    for scenario, dose in cells[:MOST_ROWS]:
        verdict = verdicts[frozenset(scenario.items())]
        rows.append(
            [
                *(words.level(scenario.get(axis)) for axis in axes),
                words.dose_cell(view, dose),
                *(_cell(view, column, dose, scenario) for column in columns),
                *([words.status(verdict, dose)] if status else []),
            ]
        )
    headings = [*(words.variable(view, axis) for axis in axes), words.dose_heading(view), *(c[0] for c in columns)]
    text = frozenset([*range(len(axes) + 1), len(headings)])
    return Table([*headings, *[words.status_heading()] * status], rows, text, len(cells) - len(rows))


def by_scenario(view: View, columns: Sequence[Column]) -> Table:
    """One row for each scenario, at the dose its verdict speaks of."""
    words, axes = view.words, list(view.axes)
    verdicts = view.outcome.verdicts
    rows = [
        [
            *(words.level(verdict.scenario.get(axis)) for axis in axes),
            words.short_verdict(view, verdict, True),
            *(_cell(view, column, view.focal(verdict), verdict.scenario) for column in columns),
        ]
        for verdict in verdicts[:MOST_ROWS]
    ]
    headings = [*(words.variable(view, axis) for axis in axes), words.verdict_heading(view), *(c[0] for c in columns)]
    return Table(headings, rows, frozenset(range(len(axes) + 1)), len(verdicts) - len(rows))


def coverage(view: View) -> Table | None:
    """The highest MIC that each dose covers."""
    found = [series for series in view.outcome.series if series.estimand == "coverage"]
    if not found or not view.by_mic:
        return None
    words, axes = view.words, [axis for axis in view.axes if axis != MIC]
    doses = range(len(view.outcome.doses))

    def cell(series: Series, dose: int) -> str:
        return view.show((series.estimand, series.target, series.statistic), dose, series.scenario)

    if len(doses) > 1 and len(found) <= MOST_COLUMNS:
        names = [words.scenario(view, series.scenario, True) or words.coverage_heading(view) for series in found]
        rows = [[words.dose_cell(view, dose), *(cell(series, dose) for series in found)] for dose in doses]
        return Table([words.dose_heading(view), *names], rows, coverage=True)
    rows = [
        [*(words.level(series.scenario[axis]) for axis in axes), words.dose_cell(view, dose), cell(series, dose)]
        for series in found
        for dose in doses
    ]
    headings = [*(words.variable(view, axis) for axis in axes), words.dose_heading(view), words.coverage_heading(view)]
    return Table(headings, rows[:MOST_ROWS], frozenset(range(len(axes) + 1)), len(rows[MOST_ROWS:]), coverage=True)


def decisive_columns(view: View) -> list[Column]:
    """The numbers that a verdict rests on."""
    return [(view.words.statistic(view, key), *key, *["interval"] * (key[2] == "mean")) for key in view.decisive]


def decision(view: View, most: int | None = None) -> Table:
    """The table that answers the question, in at most `most` rows."""
    columns = decisive_columns(view)
    if view.headline and (most or not view.crossed):
        return by_dose(view, columns, doses=view.around(view.headline, most) if most else None, status=True)
    table = by_scenario(view, columns)
    if most and len(table.rows) > most:
        covered = coverage(view)
        table = covered if covered and len(covered.rows) <= most else table
        table = replace(table, rows=table.rows[:most], omitted=len(table.rows[most:]) + table.omitted)
    return table


def side_by_side(base: View, others: Sequence[tuple[str, View]], heading: str, scenario: Scenario) -> Table:
    """Each outcome's verdict in one scenario, and its decisive numbers at the dose that `base` speaks of."""
    words, own = base.words, verdict_in(base.outcome, scenario) or base.focus
    dose, columns, rows = base.focal(own), decisive_columns(base), []
    for name, view in others:
        labels = [other.label for other in view.outcome.doses]
        same = labels.index(label) if (label := base.outcome.doses[dose].label) in labels else None
        verdict = verdict_in(view.outcome, scenario)
        cells = [numbers.MISSING if same is None else _cell(view, column, same, scenario) for column in columns]
        judged = [words.short_verdict(view, verdict) if verdict else numbers.MISSING]
        holds = words.agreement(None if view.outcome is base.outcome else overall_agreement(base.outcome, view.outcome))
        rows.append([name, *([*judged, holds] if base.outcome.rules else []), *cells])
    verdicts = [words.verdict_heading(base), words.agreement_heading()] if base.outcome.rules else []
    headings = [heading, *verdicts, *(words.at_dose(base, column[1:4], dose) for column in columns)]
    return Table(headings, rows, frozenset(range(1 + len(verdicts))))


def against_primary(view: View, variants: Sequence[Variant]) -> Table:
    others = [(view.words.primary(view), view), *((variant.name, view.of(variant)) for variant in variants)]
    return side_by_side(view, others, view.words.analysis_heading(), view.focus.scenario)
