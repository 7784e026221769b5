"""Every dose in every scenario: heat maps and small multiples, split over figures so that each stays readable."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

import numpy as np

from ptareport.arrays import blocks
from ptareport.present import numbers
from ptareport.present.figures.attainment import attainment_panel
from ptareport.present.figures.canvas import LINES, Drawn, Sheet, limit_line, percent_axis
from ptareport.present.figures.dose_axis import Axis, DoseAxis
from ptareport.present.figures.heat_map import at_level, heat_map, others, summary_rows
from ptareport.present.view import View
from ptareport.results.series import MIC, Scenario

T = TypeVar("T")
MOST_ROWS, MOST_PANELS, MOST_FIGURES = 33, 12, 4


def _pages(items: Sequence[T], size: int) -> list[Sequence[T]]:
    return [items[part] for part in blocks(len(items), size)]


def heat_maps(view: View) -> Iterator[Drawn]:
    if not view.crossed or (not view.headline and summary_rows(view)[1]):
        return
    doses = view.around(view.focus, MOST_ROWS - 1)
    pages = _pages(others(view, view.outcome.scenarios), MOST_ROWS // (len(doses) + (len(doses) > 1)))
    complete = len(pages) <= MOST_FIGURES and len(doses) == len(view.outcome.doses)
    for groups in pages[:MOST_FIGURES]:
        yield heat_map(view, [(rest, dose) for rest in groups for dose in doses], complete)


def multiples(view: View) -> Iterator[Drawn]:
    if not view.crossed:
        return
    key = view.plotted
    doses = range(len(view.outcome.doses))
    if view.by_mic:
        groups = others(view, view.outcome.scenarios)
        if len(doses) == 1:
            figures = [
                _against_mic(view, key, [[(rest, 0)] for rest in page])
                for page in _pages(groups, MOST_PANELS)[:MOST_FIGURES]
            ]
        else:
            pages = [(some, lines) for lines in _pages(groups, len(LINES)) for some in _pages(doses, MOST_PANELS)]
            figures = [
                _against_mic(view, key, [[(r, d) for r in lines] for d in some]) for some, lines in pages[:MOST_FIGURES]
            ]
        yield from figures
    elif len(doses) > 1:
        axis = DoseAxis(view)
        for page in _pages(view.outcome.scenarios, MOST_PANELS)[:MOST_FIGURES]:
            sheet = Sheet([view.words.scenario(view, scenario) for scenario in page], 1.15, axis.below, axis.left)
            for panel, scenario in zip(sheet.panels, page, strict=True):
                attainment_panel(view, axis, panel, key, scenario)
                axis.apply(panel, sheet.width)
            yield Drawn(sheet.figure, {"key": key, "by_mic": False, "bands": True})


def _against_mic(view: View, key: tuple[str, str, str], panels: Sequence[Sequence[tuple[Scenario, int]]]) -> Drawn:
    """Each panel is a list of lines: the other scenario variables, and a dose."""
    words = view.words
    mics = sorted(level for level in view.axes[MIC] if isinstance(level, float))
    axis = Axis(np.log2(mics), [numbers.exact(float(f"{mic:.3g}")) for mic in mics], words.variable(view, MIC))
    single, one_dose = len(panels[0]) == 1, len(view.outcome.doses) == 1
    titles = [
        words.scenario(view, rest, True) if one_dose and rest else words.dose_cell(view, dose)
        for (rest, dose), *_ in panels
    ]
    keys = [] if single else [words.scenario(view, rest, True) for rest, _ in panels[0]]
    sheet = Sheet(titles, 1.15 if len(panels) > 3 else 1.6, axis.below, keys=keys, columns=min(len(panels), 3))
    handles = []
    for panel, lines in zip(sheet.panels, panels, strict=True):
        for (rest, dose), style in zip(lines, LINES, strict=False):
            middle, lower, upper = (
                [view.value((*key[:2], statistic), dose, at_level(view, rest, mic)) for mic in mics]
                for statistic in (key[2], "lower", "upper")
            )
            if single and None not in lower:
                axis.band(panel, lower, upper)
            handles.append(axis.line(panel, middle, markersize=2.6, linewidth=1, **style))
        rule = view.rule(key)
        if level := rule.least if rule else view.outcome.fraction:
            limit_line(panel, level)
        percent_axis(panel)
        axis.apply(panel, sheet.width)
    if keys:
        sheet.legend(handles[: len(keys)])
    return Drawn(sheet.figure, {"key": key, "by_mic": True, "bands": single})
