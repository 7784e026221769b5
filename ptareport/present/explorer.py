"""The numbers behind the HTML report's explorer."""

from typing import Any

from ptareport.present.view import View


def explorer_data(view: View) -> dict[str, Any]:
    """For each scenario and dose: P(modelled response meets the target), the mean share, and P(share >= fraction)."""
    record, keys = view.record, {key[2]: key for key in view.decisive}
    tails = {frozenset(table.scenario.items()): table for table in record.exceedance}
    scenarios: list[dict[str, Any]] = []
    for scenario in record.scenarios:
        found = {name: view.series(key, scenario) for name, key in keys.items() if name != "prob_fraction_met"}
        table = tails.get(frozenset(scenario.items()))
        values = {name: series and series.value for name, series in found.items()}
        scenarios.append(values | {"tails": table and table.probability, "label": view.words.scenario(view, scenario)})
    return {
        "doses": [view.words.dose_cell(view, dose) for dose in range(len(record.doses))],
        "fractions": record.exceedance[0].fractions if record.exceedance else None,
        "scenarios": scenarios,
        "focus": record.scenarios.index(view.focus.scenario),
    }
