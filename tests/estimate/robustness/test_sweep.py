import numpy as np
import pytest
from analyses import csv_file, evenly, run
from pytest import approx
from scipy.special import ndtr, ndtri

DRAWS, DOSES = {"theta": 0.5 * evenly(2000)}, [1, 2, 3]


@pytest.mark.parametrize(("limit", "swept"), [("1.2", {"target": "t"}), ("limit", {"constant": "limit"})])
def test_tipping_points_of_a_probability(limit, swept):
    """A dose qualifies for thresholds up to dose - 0.5 * z(0.8)."""
    section = {"targets": {"t": f"theta + dose >= {limit}"}, "confidence": 0.8}
    sweep = swept | {"from": 0, "to": 3, "points": 4}
    found = run(DRAWS, doses=DOSES, constants={"limit": 1.2}, pta=section, sweep=sweep).record.sweep
    assert (found.stated, found.values, found.chosen) == (1.2, [0, 1, 2, 3], [[0, 1, 2, None]])
    assert [point.value for point in found.tipping_points] == approx([0.5792, 1.5792], abs=2e-3)
    assert [(point.below, point.above) for point in found.tipping_points] == [(0, 1), (1, 2)]


def test_tipping_points_of_a_simulated_share_in_each_scenario():
    found = run(
        DRAWS,
        doses=3,
        scenarios={"loss": [0, 1]},
        model="u ~ normal(0, 0.6)\ny ~ normal(theta + dose - loss + u, 0.8)",
        population={"targets": {"t": "y >= 0.5"}, "fraction": 0.7, "confidence": 0.8},
        sweep={"target": "t", "from": 0, "to": 3, "points": 4},
    ).record.sweep
    highest = 3 - ndtri(0.7) - 0.5 * ndtri(0.8)
    assert {point.scenario["loss"]: point.value for point in found.tipping_points} == approx(
        {0: highest, 1: highest - 1}, abs=0.01
    )
    assert {(point.below, point.above) for point in found.tipping_points} == {(0, None)}


def test_tipping_points_are_refined_in_any_number_of_scenarios():
    mics = [1 + step / 7 for step in range(9)]
    results = run(
        doses=[100, 200],
        scenarios={"mic": mics},
        model="index = dose / mic",
        pta={"targets": {"t": "index >= 10"}, "confidence": 0.5},
        sweep={"target": "t", "from": 5, "to": 105},
    )
    for point, mic in zip(results.record.sweep.tipping_points, mics, strict=True):
        assert point.between[0] <= 100 / mic <= point.between[1] < point.between[0] + 0.01


def test_tipping_points_over_isolates_subgroups_and_named_scenarios(tmp_path):
    """Each is narrowed in its own scenario alone. The share is Phi(log(dose * f / (mic * limit)) / 0.5)."""
    isolates = csv_file(tmp_path / "isolates.csv", mic=[1, 2, 4], count=[50, 30, 20])
    table = csv_file(tmp_path / "patients.csv", size=[1] * 5 + [2] * 5)
    found = run(
        doses=100,
        scenarios={"mic": [1, 8], "food": ["fasted", "fed"]},
        mic_distribution={"file": isolates},
        covariates={"file": table, "subgroups": {"small": "size < 2", "large": "size >= 2"}},
        model='cl ~ lognormal(log(size), 0.5)\nindex = dose * where(food == "fed", 1.5, 1) / cl / mic',
        population={"targets": {"t": "index >= 1"}, "fraction": 0.9},
        sweep={"target": "t", "from": 1, "to": 101},
    ).record.sweep
    assert len(found.tipping_points) == 3 * 2 * 3
    for point in found.tipping_points:
        mics = {point.scenario["mic"]: 1} if "mic" in point.scenario else {1: 0.5, 2: 0.3, 4: 0.2}
        sizes = np.array({"small": [1], "large": [2], "overall": [1, 2]}[point.scenario["subgroup"]])
        absorbed = 150 if point.scenario["food"] == "fed" else 100
        higher, lower = (
            sum(share * ndtr(np.log(absorbed / sizes / mic / limit) / 0.5).mean() for mic, share in mics.items())
            for limit in point.between
        )
        assert higher >= 0.9 > lower > higher - 0.002
