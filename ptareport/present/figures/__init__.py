"""The report's figures. A new one is a function that yields `Drawn` figures, and a row in `KINDS`."""

from collections.abc import Callable, Iterator

from ptareport.present.figures import attainment, patients, response, robustness, scenarios
from ptareport.present.figures.canvas import Drawn, styled
from ptareport.present.view import View

KINDS: dict[str, Callable[[View], Iterator[Drawn]]] = {
    "summary": attainment.summary,
    "pta": attainment.pta_by_target,
    "response": response.response,
    "target_dose": response.target_dose,
    "share": attainment.share_by_target,
    "split": patients.split,
    "hundred": patients.hundred,
    "heat_map": scenarios.heat_maps,
    "multiples": scenarios.multiples,
    "models": robustness.models,
    "sweep": robustness.sweep,
}


def draw_figures(view: View) -> dict[str, Drawn]:
    """By name: the kind, with `-2`, `-3` and so on where it needs several figures."""
    with styled():
        return {
            kind if number == 1 else f"{kind}-{number}": drawn
            for kind, draw in KINDS.items()
            for number, drawn in enumerate(draw(view), 1)
        }
