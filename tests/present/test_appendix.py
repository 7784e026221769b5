import shlex
import shutil

import pytest
from api.trial import cli

import ptareport
from ptareport.files import shipped
from ptareport.present.appendix import reproducing_command, resolved_analysis


@pytest.mark.parametrize("name", ["migraine/averaged", "efficacy-safety/analysis", "exposure-window/analysis"])
def test_the_resolved_analysis_gives_the_same_numbers(name, tmp_path):
    original = shipped("examples") / f"{name}.yaml"
    record = ptareport.analyse(original).record
    shutil.copytree(original.parent, tmp_path, dirs_exist_ok=True)
    (tmp_path / "resolved.yaml").write_text(resolved_analysis(record), encoding="utf-8")
    assert ptareport.analyse(tmp_path / "resolved.yaml").record.series == record.series


def test_the_command_reproduces_a_run_with_departures(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(shipped("examples") / "interim-final", tmp_path / "trial"))
    changes = {"pta.targets.efficacy": "gain > 6", "doses": [20, 40], "title": "It's $HOME"}
    record = ptareport.analyse("analysis.yaml", "interim.csv", changes=changes).record
    _, _, *arguments = shlex.split(reproducing_command(record))
    assert cli("compute", *arguments).code == 0
    again = ptareport.load("report").record
    assert (again.series, again.analysis) == (record.series, record.analysis)
