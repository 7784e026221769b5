"""Several outcomes on one pair of axes: the models of an average, or reruns."""

from collections.abc import Sequence

import numpy as np

from ptareport.arrays import Floats
from ptareport.present.figures.canvas import LINES, Drawn, Sheet, floats, limit_line, percent_axis
from ptareport.present.figures.dose_axis import DoseAxis
from ptareport.present.view import View
from ptareport.results.series import Scenario


def aligned_values(view: View, base: View, key: Sequence[str], scenario: Scenario) -> Floats:
    """One outcome's values at the doses of `base`; NaN where it has none."""
    series = view.series(key, scenario)
    found = dict(zip((dose.label for dose in view.outcome.doses), series.value if series else (), strict=False))
    return floats([found.get(dose.label) for dose in base.outcome.doses])


def overlay(views: Sequence[tuple[str, View]], scenario: Scenario) -> Drawn:
    """The first view sets the axes, the statistics and the rule. Only as many are drawn as can be told apart."""
    first, shown = views[0][1], views[: len(LINES)]
    axis, keys = DoseAxis(first), first.decisive
    titles = [first.words.statistic(first, key) for key in keys]
    sheet = Sheet(titles, 1.8, axis.below, axis.left, keys=[name for name, _ in shown])
    handles = []
    for panel, key in zip(sheet.panels, keys, strict=True):
        for index, ((_, view), style) in enumerate(zip(shown, LINES, strict=False)):
            values = aligned_values(view, first, key, scenario)
            line = axis.line(panel, values.tolist(), linewidth=1.1 if index else 1.8, **style)
            known = ~np.isnan(values)
            aside = 0 if axis.joined else (index - (len(shown) - 1) / 2) * 0.6 / len(shown)
            line.set_data(axis.x[known] + aside, values[known])
            handles.append(line)
        if rule := first.rule(key):
            limit_line(panel, rule.least)
        percent_axis(panel)
        axis.apply(panel, sheet.width)
    sheet.legend(handles[: len(shown)])
    return Drawn(sheet.figure, {"shown": len(shown), "omitted": len(views) - len(shown)})
