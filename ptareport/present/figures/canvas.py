"""The look that all figures share.

Colours are Okabe and Ito's, and no two series differ by colour alone. Shading always means parameter uncertainty;
thin capped bars always mean simulation error.
"""

import math
import textwrap
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ptareport.arrays import Floats

WIDTH = 6.5
BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9"
INK, GREY, FAINT = "#1F2933", "#6B7580", "#E3E7EB"
LINES: list[dict[str, Any]] = [
    {"color": colour, "marker": marker, "linestyle": dashes}
    for colour, marker, dashes in zip(
        (BLUE, VERMILION, GREEN, PURPLE, ORANGE, INK), "os^Dvx", ("-", "--", "-.", ":", "--", "-."), strict=True
    )
]
STYLE: dict[Any, Any] = {
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "font.size": 8,
    "text.parse_math": False,
    "text.usetex": False,
    "text.color": INK,
    "axes.titlesize": 8.5,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "axes.labelcolor": INK,
    "axes.edgecolor": GREY,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "xtick.color": INK,
    "ytick.color": INK,
    "xtick.labelsize": 7.5,
    "ytick.labelsize": 7.5,
    "lines.linewidth": 1.3,
    "lines.markersize": 3.6,
    "legend.frameon": False,
    "legend.fontsize": 7.5,
    "hatch.linewidth": 0.5,
}
CHARACTERS_PER_INCH = 15.5


@dataclass(frozen=True)
class Drawn:
    figure: Figure
    about: dict[str, Any] = field(default_factory=dict)
    """What the caption needs to know."""


def styled() -> AbstractContextManager[None]:
    return matplotlib.rc_context(STYLE)


def wrapped(text: object, inches: float) -> str:
    return textwrap.fill(str(text), max(8, int(inches * CHARACTERS_PER_INCH)), break_on_hyphens=False)


def floats(values: Sequence[float | None] | None) -> Floats:
    """Null becomes NaN, which matplotlib leaves out."""
    return np.array(values, float)


class Sheet:
    """Titled panels in a grid, with a legend beneath. Margins are worked out here, since matplotlib's own
    layout draws every figure twice."""

    def __init__(
        self,
        titles: Sequence[object],
        height: float = 1.75,
        below: float = 0.5,
        left: float = 0.52,
        keys: Sequence[object] = (),
        columns: int | None = None,
    ) -> None:
        columns = columns or (2 if len(titles) == 4 else min(len(titles), 3 if len(titles) < 10 else 4))
        rows = math.ceil(len(titles) / columns)
        self.width = WIDTH / columns - left - 0.1
        lines = [wrapped(title, self.width + 0.1) for title in titles]
        above = 0.1 + 0.15 * max(line.count("\n") + bool(line) for line in lines)
        self._keys = [wrapped(key, WIDTH - 1) for key in keys]
        longest = max((len(line) for key in self._keys for line in key.split("\n")), default=1)
        self._key_columns = max(1, int(WIDTH / (longest / CHARACTERS_PER_INCH + 0.55)))
        tallest = max((key.count("\n") + 1 for key in self._keys), default=0)
        legend = math.ceil(len(keys) / self._key_columns) * (0.04 + 0.13 * tallest) + 0.08 * bool(keys)
        step = above + height + below
        total = rows * step + legend
        self.figure = Figure((WIDTH, total))
        self.panels: list[Axes] = []
        for index, title in enumerate(lines):
            row, column = divmod(index, columns)
            x, y = column * WIDTH / columns + left, total - (row + 1) * step + below
            panel = self.figure.add_axes((x / WIDTH, y / total, self.width / WIDTH, height / total))
            panel.set_title(title, pad=5)
            self.panels.append(panel)

    def legend(self, handles: Sequence[Artist]) -> None:
        self.figure.legend(handles, self._keys, loc="lower center", ncols=self._key_columns, borderaxespad=0.1)


def label_x(panel: Axes, text: object, inches_down: float) -> None:
    """At a fixed place, which spares matplotlib measuring every tick label."""
    height = panel.get_position().height * panel.figure.bbox.height / panel.figure.dpi
    width = panel.get_position().width * WIDTH
    panel.set_xlabel(wrapped(text, width + 0.4))
    panel.xaxis.set_label_coords(0.5, -inches_down / height)


def percent_axis(panel: Axes) -> None:
    panel.set_ylim(-0.03, 1.03)
    panel.set_yticks(np.linspace(0, 1, 5), ["0%", "25%", "50%", "75%", "100%"])
    panel.yaxis.grid(color=FAINT, linewidth=0.5)
    panel.yaxis.set_label_coords(0, 0)


def limit_line(panel: Axes, level: float) -> Artist:
    return panel.axhline(level, color=INK, linewidth=0.9, linestyle=(0, (5, 3)))
