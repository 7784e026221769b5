"""Whether the choice survives other models and thresholds."""

from collections.abc import Iterator

from ptareport.present.figures.canvas import BLUE, CHARACTERS_PER_INCH, FAINT, GREY, INK, Drawn, Sheet, label_x
from ptareport.present.figures.overlay import overlay
from ptareport.present.view import View


def models(view: View) -> Iterator[Drawn]:
    if each := [(variant.name, view.of(variant)) for variant in view.record.variants if variant.role == "model"]:
        yield overlay([(view.words.average(), view), *each], view.focus.scenario)


def sweep(view: View) -> Iterator[Drawn]:
    found = view.record.sweep
    if found is None:
        return
    chosen = found.chosen[view.outcome.scenarios.index(view.focus.scenario)]
    levels: list[int | None] = [*sorted({dose for dose in chosen if dose is not None}), *[None] * (None in chosen)]
    labels = [view.words.dose_or_none(view, dose) for dose in levels]
    left = 0.25 + min(2.5, max(map(len, labels)) / CHARACTERS_PER_INCH)
    sheet = Sheet([view.words.sweep_heading(view)], min(3.5, 0.5 + 0.17 * len(levels)), left=left)
    panel, every = sheet.panels[0], -(-len(levels) // 20)
    panel.plot(found.values, [levels.index(dose) for dose in chosen], "o", color=BLUE, markersize=4.5)
    panel.axvline(found.stated, color=INK, linewidth=0.9, linestyle=(0, (5, 3)))
    for point in found.tipping_points:
        if point.scenario == view.focus.scenario:
            panel.axvline(point.value, color=GREY, linewidth=0.9, linestyle=":")
    panel.set_yticks(range(0, len(levels), every), labels[::every])
    panel.set_ylim(-0.6, len(levels) - 0.4)
    panel.yaxis.grid(color=FAINT, linewidth=0.5)
    label_x(panel, view.words.sweep_axis(view, found), 0.27)
    yield Drawn(sheet.figure)
