import numpy as np
import pandas as pd
import pytest
from api.trial import probabilities, slopes, write_draws

import ptareport


def found(results):
    return results.table("pta").query("statistic == 'probability'").value.tolist()


def test_every_public_name_imports():
    assert [getattr(ptareport, name).__name__ for name in ptareport.__all__] == ptareport.__all__
    assert not hasattr(ptareport, "nothing")


@pytest.mark.parametrize("form", [str, lambda path: [path], pd.read_csv, lambda path: {"slope": slopes(0.3)}])
def test_draws_replace_those_of_the_file(trial, form):
    assert found(ptareport.analyse(trial, form(trial.with_name("interim.csv")))) == pytest.approx(probabilities(0.3))


def test_a_mapping_is_an_analysis():
    analysis = {"doses": [1, 2], "model": "y = dose", "pta": {"targets": {"high": "y > 1.5"}}}
    assert found(ptareport.analyse(analysis)) == [0, 1]


def test_a_glob_works_in_a_folder_with_brackets(trial, tmp_path, monkeypatch):
    for number, centre in enumerate([0.3, 0.7]):
        write_draws(tmp_path / "fit [2]" / f"part{number}.csv", centre)
    monkeypatch.chdir(tmp_path / "fit [2]")
    expected = np.mean([probabilities(0.3), probabilities(0.7)], axis=0)
    assert found(ptareport.analyse(trial, "part*.csv")) == pytest.approx(expected)


def test_paths_and_data_cannot_be_mixed(trial):
    with pytest.raises(ptareport.InputError, match="mixture"):
        ptareport.analyse(trial, [trial.with_name("final.csv"), {"slope": slopes(1)}])


def test_changes_may_hold_numpy_values_and_still_verify(trial, tmp_path):
    changes = {"doses": [np.float64(15), np.int64(30)], "pta.confidence": np.float64(0.9)}
    ptareport.analyse(trial, changes=changes).save(tmp_path / "out")
    assert ptareport.verify(tmp_path / "out")
