import threading
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pytest
from analyses import INDEPENDENT, evenly

from ptareport.errors import InputError
from ptareport.estimate.duration import expected_seconds
from ptareport.estimate.run import run
from ptareport.estimate.work import Work
from ptareport.study.request import check

MODEL = "cl ~ lognormal(m, 0.3)\nv ~ lognormal(3, 0.2)\nprofile = pk(dose=dose, cl=cl, v=v, tau=12)"


def planned(target="cmin(profile) >= 1", draws=300, **more):
    population = {"targets": {"t": target}, "fraction": 0.8, "confidence": 0.8}
    analysis = {"doses": [50, 100], "draws": INDEPENDENT, "model": MODEL, "population": population}
    return check(analysis | more, {"m": 1 + 0.1 * evenly(draws)})


def test_progress_is_one_rising_fraction_of_the_whole_run():
    seen = []
    run(planned(sweep={"target": "t", "from": 0.9, "to": 1.1, "points": 3}), Work(1, lambda _, done: seen.append(done)))
    assert seen == sorted(seen)
    assert 0 <= seen[0] < 0.5
    assert seen[0] < seen[len(seen) // 2] < seen[-1] <= 1


def test_other_processes_give_the_same_numbers_and_messages(monkeypatch):
    monkeypatch.setattr("ptareport.estimate.work.TASK_SECONDS", 1e-4)
    with ProcessPoolExecutor(1, get_context("spawn")) as executor:
        assert run(planned(), Work(1, None, executor))[0].series == run(planned(), Work(2))[0].series
        with pytest.raises(InputError, match="undefined at dose 50 in draw"):
            run(planned("log(cmin(profile) - 1) >= 0"), Work(1, None, executor))


def test_compiled_formulas_change_no_share_and_run_anywhere(monkeypatch):
    plan = planned("fraction_above(profile, 1) >= 0.7 and cmax(profile) < 9")
    _, plain = run(plan, Work(2))
    monkeypatch.setattr("ptareport.estimate.run.WORTH_COMPILING", 0)
    monkeypatch.setattr("ptareport.estimate.work.TASK_SECONDS", 1e-4)
    record, compiled = run(plan, Work(2))
    assert compiled.shares["t"] == pytest.approx(plain.shares["t"], abs=1e-5)
    with ProcessPoolExecutor(1, get_context("spawn")) as executor:
        assert run(plan, Work(1, None, executor))[0].series == record.series


def test_blocks_that_have_not_begun_are_dropped_when_a_run_is_stopped():
    begun, go_on = [], threading.Event()

    def block(number):
        begun.append(number)
        return number == 0 or go_on.wait(10)

    def stop(*_):
        raise KeyboardInterrupt

    work = Work(2, stop)
    with pytest.raises(KeyboardInterrupt) as stopped:
        work.map("", block, range(50))
    go_on.set()
    work._pool.shutdown()
    assert stopped.traceback, "which still refers to the stage, as it does in a notebook"
    assert len(begun) <= 3


def test_the_forecast_grows_with_the_work():
    plain = expected_seconds(planned(), 1)
    assert expected_seconds(planned(draws=300_000), 1) > 5 * plain
    assert expected_seconds(planned(sweep={"target": "t", "from": 0.5, "to": 2}), 1) > 10 * plain
    assert expected_seconds(planned(draws=30_000), 4) < expected_seconds(planned(draws=30_000), 1) / 2
