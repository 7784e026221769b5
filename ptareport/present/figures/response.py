"""The modelled dose-response with its target, and the distribution of target doses."""

from collections.abc import Iterator

import numpy as np

from ptareport.present.figures.canvas import BLUE, FAINT, GREY, Drawn, Sheet, floats, label_x, limit_line, percent_axis
from ptareport.present.figures.dose_axis import BAND, DoseAxis
from ptareport.present.view import View
from ptareport.results.series import Curve

MOST_PANELS = 6


def _curve(view: View, estimand: str, target: str) -> Curve | None:
    wanted = (estimand, target)
    found = [curve for curve in view.record.curves if (curve.estimand, curve.target) == wanted and curve.dose]
    return next((curve for curve in found if curve.scenario == view.focus.scenario), None)


def response(view: View) -> Iterator[Drawn]:
    targets = [t for t in view.targets("pta") if view.series(("response", t.name, "median"))][:MOST_PANELS]
    if not targets:
        return
    axis = DoseAxis(view)
    titles = [view.words.quantity_heading(view, target) for target in targets]
    sheet = Sheet(titles, 1.8, axis.below, max(axis.left, 0.6))
    for panel, target in zip(sheet.panels, targets, strict=True):
        found = (view.series(("response", target.name, name)) for name in ("median", "lower", "upper"))
        median, lower, upper = (series.value if series else [] for series in found)
        if curve := _curve(view, "response", target.name):
            x, values = axis.position(curve.dose), {name: floats(line) for name, line in curve.values.items()}
            panel.fill_between(x, values["lower"], values["upper"], color=BLUE, **BAND)
            panel.plot(x, values["median"], color=BLUE)
        elif not view.fixed:
            axis.band(panel, lower, upper)
        axis.line(panel, median, **({"linestyle": "none"} if curve else {}))
        for limit in (target.lower, target.upper):
            if limit and (level := view.focus.scenario.get(limit.text, limit.value)) is not None:
                limit_line(panel, float(level))
        panel.yaxis.grid(color=FAINT, linewidth=0.5)
        panel.locator_params(axis="y", nbins=5)
        axis.apply(panel, sheet.width)
    yield Drawn(sheet.figure, {"targets": targets})


def target_dose(view: View) -> Iterator[Drawn]:
    curves = [curve for target in view.targets("pta") if (curve := _curve(view, "target_dose", target.name))]
    if not (curves := curves[:MOST_PANELS]):
        return
    sheet = Sheet([view.words.reached_heading(curve.target) for curve in curves], 1.5)
    highest = max(dose.amount or 0 for dose in view.outcome.doses)
    for panel, curve in zip(sheet.panels, curves, strict=True):
        end = min(max(highest, curve.dose[-1]), 1.5 * curve.dose[-1]) * 1.03 or 1
        reached = floats([0, *curve.values["prob_reached"]])
        panel.step([min(0, curve.dose[0]), *curve.dose, end], np.append(reached, reached[-1]), where="post", color=BLUE)
        if (median := view.value(("target_dose", curve.target, "median"))) is not None:
            panel.plot([0, median, median], [0.5, 0.5, -1], color=GREY, linewidth=0.7, linestyle=":")
        percent_axis(panel)
        panel.set_xlim(0, end)
        label_x(panel, view.words.dose_axis(view, False), 0.27)
    yield Drawn(sheet.figure, {"targets": [curve.target for curve in curves]})
