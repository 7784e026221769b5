from pathlib import PureWindowsPath

import pytest
from api.trial import contents
from hypothesis import given, settings
from hypothesis import strategies as st

import ptareport
from ptareport.batch.folders import safe_name


@pytest.mark.parametrize(
    ("name", "safe"),
    [("Août 2026", "Août 2026"), ("../../x", "x"), ("a/b:c", "a-b-c"), ("NUL", "set-NUL"), ("..", "set")],
)
def test_safe_names(name, safe):
    assert safe_name(name) == safe


@settings(derandomize=True)
@given(st.text())
def test_any_name_becomes_one_visible_part(name):
    safe = safe_name(name)
    assert PureWindowsPath(safe).parts == (safe,)
    assert safe == safe.strip(". ") and len(safe.encode()) < 250


def folders(trial, draws, out):
    batch = ptareport.rerun(trial, draws, out, numbers_only=True, jobs=1)
    return [folder.name for folder in batch.folders.values()]


def test_clashes_are_resolved_whatever_their_case_and_stay_so(trial, tmp_path):
    sets = dict.fromkeys(["Cut", "cut", "cut?", "Comparison.csv"], trial.with_name("final.csv"))
    assert folders(trial, sets, tmp_path / "out") == ["Cut", "cut-2", "cut-3", "Comparison.csv-2"]
    assert folders(trial, dict(reversed(sets.items())), tmp_path / "out") == [
        "Comparison.csv-2",
        "cut-3",
        "cut-2",
        "Cut",
    ]


def test_a_folder_that_holds_something_else_is_left_alone(trial, tmp_path):
    out, final = tmp_path / "out", trial.with_name("final.csv")
    ptareport.analyse(trial).save(out / "Final")
    (out / "final-2").write_text("Mine")
    assert folders(trial, [final], out) == ["final-3"]
    before = {name: content for name, content in contents(out).items() if "/" in name}
    (tmp_path / "final.csv").write_bytes(trial.with_name("interim.csv").read_bytes())
    trial.with_name("other.yaml").write_text(trial.read_text())
    assert folders(trial, [tmp_path / "final.csv"], out) == ["final-4"]
    assert folders(trial.with_name("other.yaml"), [final], out) == ["final-5"]
    assert folders(trial, [final], out) == ["final-3"]
    assert before.items() < contents(out).items()
