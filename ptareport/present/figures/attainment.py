"""Probabilities and shares across doses, on 0 to 100%."""

from collections.abc import Iterator, Sequence

from matplotlib.axes import Axes

from ptareport.present.figures.canvas import BLUE, Drawn, Sheet, floats, limit_line, percent_axis
from ptareport.present.figures.dose_axis import DoseAxis
from ptareport.present.figures.heat_map import heat_map, summary_rows
from ptareport.present.view import View
from ptareport.results.series import Scenario

MOST_PANELS = 12


def attainment_panel(view: View, axis: DoseAxis, panel: Axes, key: Sequence[str], scenario: Scenario) -> None:
    """Points at the computed doses, with the interval of a share or the simulation error of a probability."""
    percent_axis(panel)
    series = view.series(key, scenario)
    if series is None:
        return
    lower, upper = (view.series((*key[:2], end), scenario) for end in ("lower", "upper"))
    if key[2] == "mean" and lower and upper and not view.fixed:
        axis.band(panel, lower.value, upper.value)
    elif series.mcse or series.bound:
        axis.error_bars(panel, [series] * len(axis.x), range(len(axis.x)))
    given = {target.name for target in view.targets("pta") if target.target_dose}
    curves = (c for c in view.record.curves if key[0] == "pta" and c.estimand == "target_dose" and c.target in given)
    if axis.joined and (steps := next((curve for curve in curves if curve.target == key[1]), None)):
        reached = [0, *steps.values["prob_reached"]]
        x = [axis.ends[0], *axis.position(steps.dose).clip(*axis.ends), axis.ends[1]]
        panel.step(x, floats([*reached, reached[-1]]), where="post", color=BLUE)
        axis.line(panel, series.value, linestyle="none")
    else:
        axis.line(panel, series.value)
    rule = view.rule(key)
    wanted = view.outcome.fraction if key[0] == "population" and key[1:] == (view.main(key[0]), "mean") else None
    if level := rule.least if rule else wanted:
        limit_line(panel, level)


def _panels(view: View, keys: Sequence[tuple[str, str, str]], height: float, ringed: bool = False) -> Drawn:
    axis, verdict = DoseAxis(view), view.focus
    sheet = Sheet([view.words.statistic(view, key) for key in keys], height, axis.below, axis.left)
    for panel, key in zip(sheet.panels, keys, strict=True):
        attainment_panel(view, axis, panel, key, verdict.scenario)
        if ringed and verdict.chosen is not None:
            axis.mark(panel, verdict.chosen, view.value(key, verdict.chosen))
        axis.apply(panel, sheet.width)
    return Drawn(sheet.figure, {"keys": keys, "heat_map": False})


def summary(view: View) -> Iterator[Drawn]:
    if view.headline:
        crowded = view.regimens or len(view.findings("verdict", "caution")) > 1
        yield _panels(view, view.decisive, 1.3 if crowded else 1.8, ringed=True)
    else:
        yield heat_map(view, *summary_rows(view))


def pta_by_target(view: View) -> Iterator[Drawn]:
    """With one target, the summary already shows it."""
    keys = [("pta", name, "probability") for name in view.outcome.target_names("pta")]
    if len(keys) > bool(view.headline) and len(view.outcome.doses) > 1:
        yield _panels(view, keys[-MOST_PANELS:], 1.5)


def share_by_target(view: View) -> Iterator[Drawn]:
    keys = [("population", name, "mean") for name in view.outcome.target_names("population")]
    if len(keys) > bool(view.headline) and len(view.outcome.doses) > 1:
        yield _panels(view, keys[-MOST_PANELS:], 1.5)
