"""The horizontal axis of a figure: doses, regimens or MICs."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ptareport.arrays import Floats
from ptareport.present import numbers
from ptareport.present.figures.canvas import BLUE, CHARACTERS_PER_INCH, GREY, INK, floats, label_x
from ptareport.present.view import View
from ptareport.results.series import Series

MOST_MARKED = 40
HATCH: dict[str, Any] = {"facecolor": "#F3F4F6", "edgecolor": "#C4CAD1", "hatch": "////", "linewidth": 0, "zorder": 0}
BAND: dict[str, Any] = {"alpha": 0.2, "linewidth": 0}


class Axis:
    """Positions with labels; `joined` if values between them mean something."""

    def __init__(self, positions: Floats, labels: Sequence[str], title: str, joined: bool = True) -> None:
        self.x, self.labels, self.title, self.joined = positions, labels, title, joined
        pad = (
            0.04 * np.ptp(positions) if joined and len(positions) > 1 else 0.5 * (not joined) or abs(positions[0]) or 1
        )
        self.ends = (positions.min() - pad, positions.max() + pad)
        self.slanted = not joined and sum(len(label) + 3 for label in labels) > 24

    @property
    def below(self) -> float:
        """Inches needed under a panel."""
        longest = max(map(len, self.labels)) / CHARACTERS_PER_INCH
        return 0.2 + 0.65 * longest if self.slanted else 0.5 + 0.12 * (len(self.title) > 28)

    @property
    def left(self) -> float:
        return max(0.52, 0.75 * len(self.labels[0]) / CHARACTERS_PER_INCH - 0.1) if self.slanted else 0.52

    def ticks(self, width: float) -> tuple[Sequence[float], Sequence[str]]:
        """As many labels as fit side by side."""
        inches = (self.x - self.ends[0]) / (self.ends[1] - self.ends[0]) * width
        if len(inches) > 2 and np.ptp(np.diff(inches)) < 0.2 * (inches[1] - inches[0]):
            widest = 0.125 if self.slanted else max(map(len, self.labels)) / CHARACTERS_PER_INCH
            step = math.ceil(widest / (inches[1] - inches[0]))
            return list(self.x[::step]), self.labels[::step]
        kept, edge = [], -math.inf
        for index in np.argsort(inches):
            half = len(self.labels[index]) / CHARACTERS_PER_INCH / 2 + 0.02
            if inches[index] - half >= edge:
                kept.append(index)
                edge = inches[index] + half
        return [self.x[index] for index in kept], [self.labels[index] for index in kept]

    def apply(self, panel: Axes, width: float) -> None:
        slant: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if self.slanted else {}
        panel.set_xticks(*self.ticks(width), **slant)
        panel.set_xlim(*self.ends)
        label_x(panel, "" if self.slanted else self.title, 0.27)

    def line(self, panel: Axes, values: Sequence[float | None], **style: Any) -> Any:
        style = {"color": BLUE, "marker": "o", **style}
        style |= {} if self.joined else {"linestyle": "none", "markersize": 4.5}
        style |= {"markersize": 1.5} if len(self.x) > MOST_MARKED else {}
        return panel.plot(self.x, floats(values), **style)[0]

    def band(
        self, panel: Axes, lower: Sequence[float | None], upper: Sequence[float | None], colour: str = BLUE
    ) -> Any:
        """Parameter uncertainty."""
        low, high = floats(lower), floats(upper)
        if self.joined and len(self.x) > 1:
            return panel.fill_between(self.x, low, high, color=colour, **BAND)
        return panel.bar(self.x, high - low, 0.4 * (self.x.min() - self.ends[0]), low, color=colour, **BAND)

    def error_bars(self, panel: Axes, series: Sequence[Series], doses: Sequence[int]) -> None:
        """Simulation error: two standard errors, or the one-sided bound."""
        ends = []
        for found, dose in zip(series, doses, strict=True):
            value, mcse, _, bound = found.at(dose)
            middle, reach = value or 0, 2 * (mcse or 0)
            ends.append((middle - reach, middle + reach) if bound is None else (middle, bound))
        if len(self.x) <= MOST_MARKED:
            y = np.column_stack([np.clip(ends, 0, 1), np.full(len(ends), np.nan)])
            panel.plot(np.repeat(self.x, 3), y.ravel(), color=INK, linewidth=0.6, marker="_", markersize=6, mew=0.6)


class DoseAxis(Axis):
    """Linear, unless the low doses would crowd together; then logarithmic, with a linear stretch down to 0."""

    def __init__(self, view: View) -> None:
        doses = view.outcome.doses
        amounts = floats([dose.amount for dose in doses])
        self._view, self._knee = view, None
        if view.regimens:
            super().__init__(np.arange(len(doses), dtype=float), [dose.label for dose in doses], "", joined=False)
            return
        positive = amounts[amounts > 0]
        if 4 < len(doses) <= 16 and positive[-1] >= 16 * positive[0] and np.median(positive) < 0.25 * positive[-1]:
            self._knee = positive[0]
        title = view.words.dose_axis(view, self._knee is not None)
        super().__init__(self.position(amounts), [dose.label for dose in doses], title)

    def position(self, amounts: Any) -> Floats:
        x = np.asarray(amounts, float)
        return x if self._knee is None else np.log2(np.maximum(x / self._knee, 1)) + np.minimum(x / self._knee, 1)

    def ticks(self, width: float) -> tuple[Sequence[float], Sequence[str]]:
        if self.joined and self._knee is None and len(self.x) > 16:
            even = MaxNLocator(max(3, int(width * 1.6)), steps=[1, 2, 5, 10]).tick_values(*self.ends)
            return list(even), [numbers.exact(round(tick, 10)) for tick in even]
        return super().ticks(width)

    def apply(self, panel: Axes, width: float) -> None:
        super().apply(panel, width)
        outside = [x for x, dose in zip(self.x, self._view.outcome.doses, strict=True) if dose.extrapolated]
        if not self.joined:
            spans = [(x - 0.5, x + 0.5) for x in outside]
        else:
            low, high = self.position(self._view.analysis["studied_doses"] or (0, 0))
            spans = [(self.ends[0], low)] * any(x < low for x in outside)
            spans += [(high, self.ends[1])] * any(x > high for x in outside)
        for start, end in spans:
            panel.axvspan(start, end, **HATCH)
        panel.set_xlim(*self.ends)

    def mark(self, panel: Axes, dose: int, value: float | None) -> None:
        """Rings the chosen dose."""
        panel.axvline(self.x[dose], color=GREY, linewidth=0.6, linestyle=":")
        panel.plot(self.x[dose], value or 0, "o", markersize=9, markerfacecolor="none", markeredgecolor=INK, mew=1)
