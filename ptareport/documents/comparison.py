"""The comparison of several draw sets, as a document."""

from collections.abc import Sequence
from typing import Any

from ptareport.documents.compose import compose
from ptareport.documents.render import Document, choose_renderer, render_document
from ptareport.present.comparison import Comparison
from ptareport.present.figures.canvas import BLUE, GREY, LINES, Drawn, styled
from ptareport.present.figures.overlay import aligned_values, overlay
from ptareport.present.wording import macros, search_path
from ptareport.results.compare import verdict_in


def render_comparison(comparison: Comparison, formats: Sequence[str], renderer: str | None) -> dict[str, bytes]:
    base, chosen = comparison.base, choose_renderer(renderer)
    with styled():
        curves = _curves(comparison)
    words = macros("cli/choices.j2", base.custom)
    context = {"c": comparison, "v": base, "sets": words, "verdict_in": verdict_in, "renderer": chosen.description}
    records = [view.record for _, view in comparison.views]
    document = Document(
        title=base.analysis["title"],
        subtitle=words.subtitle(len(records)),
        body=compose("comparison.md.j2", base.custom, **context),
        authors=base.analysis["report"]["authors"],
        date=max(record.provenance.computed for record in records),
        draft=any(record.analysis["report"]["draft"] for record in records),
        figures={"curves": curves.figure},
    )
    return render_document(document, formats, chosen, [home / "style" for home in search_path(base.custom)[:-1]])


def _curves(comparison: Comparison) -> Drawn:
    """With more sets than can be told apart, the first is drawn in colour and the rest as a bundle of grey lines."""
    views, base = comparison.aligned, comparison.base
    scenario = base.focus.scenario
    if len(views) <= len(LINES):
        return overlay(views, scenario)
    drawn, alpha = overlay(views[:1], scenario), max(0.08, len(views) ** -0.35)
    for panel, key in zip(drawn.figure.axes, base.decisive, strict=True):
        own = next(line for line in panel.lines if line.get_color() == BLUE)
        style: dict[str, Any] = {"marker": ".", "markersize": 2, "linewidth": 0.7, "zorder": 1}
        for _, view in views[1:]:
            values = aligned_values(view, base, key, scenario)
            panel.plot(own.get_xdata(), values, color=GREY, linestyle=own.get_linestyle(), alpha=alpha, **style)
    return drawn
