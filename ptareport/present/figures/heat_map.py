"""Doses against scenarios, with the decisive number in each cell."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
from matplotlib import colormaps

from ptareport.present.figures.canvas import CHARACTERS_PER_INCH, GREY, INK, WIDTH, Drawn, Sheet, label_x, wrapped
from ptareport.present.view import View
from ptareport.results.compare import verdict_in
from ptareport.results.series import MIC, Scenario

MOST_COLUMNS, SUMMARY_ROWS = 20, 10
SIGNS = {"meets": "✓", "close": " ?", "fails": ""}
Row = tuple[Scenario, int]
"""The other scenario variables, and a dose."""


def across(view: View) -> str:
    """The scenario variable that runs along a figure."""
    return MIC if MIC in view.axes else max(view.axes, key=lambda name: len(view.axes[name]))


def others(view: View, scenarios: Sequence[Scenario]) -> list[Scenario]:
    name = across(view)
    return [dict(rest) for rest in dict.fromkeys(tuple(i for i in s.items() if i[0] != name) for s in scenarios)]


def at_level(view: View, rest: Scenario, level: float | str | None) -> Scenario:
    return rest if level is None else {**rest, across(view): level}


def summary_rows(view: View) -> tuple[list[Row], bool]:
    """The rows that fit on page one, and whether they are all there are."""
    doses = view.around(view.focus, SUMMARY_ROWS)
    every = others(view, view.outcome.scenarios)
    groups = every if len(every) * len(doses) <= SUMMARY_ROWS else others(view, [v.scenario for v in view.pooled])
    rows = [(rest, dose) for rest in groups[: SUMMARY_ROWS // len(doses)] for dose in doses]
    return rows, len(rows) == len(every) * len(view.outcome.doses)


def heat_map(view: View, rows: Sequence[Row], complete: bool) -> Drawn:
    words, key, name = view.words, view.plotted, across(view)
    levels = view.axes[name]
    levels, complete = levels[-MOST_COLUMNS:], complete and len(levels) <= MOST_COLUMNS
    one_dose = len(view.outcome.doses) == 1 and bool(rows[0][0])
    lines: list[Row | str] = []
    for rest, group in groupby(rows, lambda row: row[0]):
        lines += [*([] if one_dose or not rest else [str(words.scenario(view, rest, True))]), *group]
    labels = [
        ""
        if isinstance(line, str)
        else wrapped(words.scenario(view, line[0], True) if one_dose else words.dose_cell(view, line[1]), 2.3)
        for line in lines
    ]
    left = 0.2 + max(len(part) for label in labels for part in label.split("\n")) / CHARACTERS_PER_INCH
    cell = (WIDTH - left - 0.1) / len(levels)
    ticks = [wrapped(words.level(level), cell) for level in levels]
    upright = max(len(part) for tick in ticks for part in tick.split("\n")) / CHARACTERS_PER_INCH < cell
    drop = 0.13 + (0.13 * (1 + max(t.count("\n") for t in ticks)) if upright else 0.55)
    pitch = 0.07 + 0.12 * max(label.count("\n") + 1 for label in labels)
    sheet = Sheet([words.statistic(view, key)], pitch * len(lines), drop + 0.2, left)
    panel, values = sheet.panels[0], np.full((len(lines), len(levels)), np.nan)
    for y, line in enumerate(lines):
        if isinstance(line, str):
            panel.text(-0.5, y + 0.08, line, va="center", fontsize=7.5, fontweight="bold")
            continue
        for x, level in enumerate(levels):
            scenario = at_level(view, line[0], level)
            verdict, value = verdict_in(view.outcome, scenario), view.value(key, line[1], scenario)
            if verdict and value is not None:
                values[y, x], sign = value, SIGNS[verdict.status[line[1]]] if verdict.status else ""
                text = view.show(key, line[1], scenario, "brief").rstrip("%")
                text = (text if cell > 0.55 else text.replace(">99.9", ">99").replace("<0.1", "<1")) + sign
                size = min(7.5, 18.5 * cell)
                panel.text(x, y, text, ha="center", va="center", fontsize=size, color="white" if value > 0.68 else INK)
    edges = np.arange(len(levels) + 1) - 0.5, np.arange(len(lines) + 1) - 0.5
    shades = colormaps["Blues"].resampled(64)
    panel.pcolormesh(*edges, values, cmap=shades, vmin=-0.04, vmax=1.12, edgecolor="white", linewidth=0.6)
    if levels[-1] is None:
        panel.axvline(len(levels) - 1.5, color=GREY, linewidth=1)
    panel.set_xticks(range(len(levels)), ticks, rotation=0 if upright else 90)
    panel.set_yticks(range(len(lines)), labels)
    panel.set(xlim=(-0.5, len(levels) - 0.5), ylim=(len(lines) - 0.5, -0.5))
    panel.tick_params(length=0)
    panel.spines[:].set_visible(False)
    label_x(panel, words.variable(view, name), drop)
    return Drawn(sheet.figure, {"heat_map": True, "complete": complete, "key": key})
