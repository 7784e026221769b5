"""How patients divide among the outcomes."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.patches import Patch

from ptareport.present.figures.canvas import BLUE, GREY, ORANGE, WIDTH, Drawn, Sheet, floats, percent_axis, wrapped
from ptareport.present.figures.dose_axis import Axis
from ptareport.present.view import View
from ptareport.results.series import split_names

FILLS: list[dict[str, Any]] = [
    {"facecolor": BLUE, "edgecolor": "white"},
    {"facecolor": ORANGE, "edgecolor": "white", "hatch": "////"},
    {"facecolor": "#BFE1F6", "edgecolor": "white"},
    {"facecolor": "#3E4750", "edgecolor": "white", "hatch": "...."},
]
MARKS: list[dict[str, Any]] = [
    {"marker": "o", "color": BLUE},
    {"marker": "^", "color": ORANGE},
    {"marker": "s", "markerfacecolor": "#BFE1F6", "markeredgecolor": BLUE},
    {"marker": "X", "color": "#3E4750"},
]
HOLLOW: dict[str, Any] = {"marker": "o", "markerfacecolor": "white", "markeredgecolor": GREY}


def _stacked(view: View, keys: Sequence[tuple[str, str, str]], fills: Sequence[dict[str, Any]]) -> Drawn:
    doses = view.outcome.doses
    title = "" if view.regimens else view.words.dose_axis(view, False)
    axis = Axis(np.arange(len(doses), dtype=float), [view.words.dose_tick(dose) for dose in doses], title, joined=False)
    axis.slanted &= view.regimens
    sheet = Sheet([""], 1.6, axis.below, axis.left, keys=[view.words.part(view, key) for key in keys])
    panel, bottom = sheet.panels[0], np.zeros(len(doses))
    half = 0.4 if len(doses) <= 40 else 0.5
    for key, fill in zip(keys, fills, strict=True):
        series = view.series(key)
        top = bottom + floats(series.value if series else None)
        corners = [
            [(x - half, a), (x + half, a), (x + half, b), (x - half, b)]
            for x, a, b in zip(axis.x, bottom, top, strict=True)
        ]
        panel.add_collection(PolyCollection(corners, linewidth=0, **fill))
        bottom = top
    percent_axis(panel)
    panel.set_ylim(0, 1)
    axis.apply(panel, sheet.width)
    sheet.legend([Patch(**fill) for fill in fills])
    return Drawn(sheet.figure, {"keys": keys})


def split(view: View) -> Iterator[Drawn]:
    """Below, within and above each window; or else the four-way split of two targets."""
    names = view.outcome.target_names("population")
    windows = [name for name in names if view.series(("below", name, "mean"))]
    for name in windows[:3]:
        keys = [(estimand, name, "mean") for estimand in ("below", "population", "above")]
        yield _stacked(view, keys, [FILLS[2], FILLS[0], FILLS[1]])
    if len(names) == 3 and names[-1] not in windows:
        yield _stacked(view, [("split", name, "mean") for name in split_names(names)], FILLS)


def hundred(view: View) -> Iterator[Drawn]:
    if not view.targets("population"):
        return
    counts = view.of_hundred()
    sheet = Sheet([""], 0.95, 0.05, 0.05)
    panel, first = sheet.panels[0], 0
    step = 0.185
    for index, (count, mark) in enumerate(zip(counts, MARKS if len(counts) > 2 else [MARKS[0], HOLLOW], strict=True)):
        column, row = np.divmod(np.arange(first, first + count), 5)
        y = 2 + (index - (len(counts) - 1) / 2) * 1.25
        panel.plot([*column * step, 20.9 * step], [*row, y], linestyle="none", markersize=8.5, mew=0.7, **mark)
        panel.text(
            21.8 * step, y, wrapped(view.words.of_hundred_key(view, index, count), 2.2), va="center", fontsize=7.5
        )
        first += count
    panel.set(xlim=(-step / 2, WIDTH - 0.15 - step / 2), ylim=(4.6, -0.6))
    panel.set_axis_off()
    yield Drawn(sheet.figure)
