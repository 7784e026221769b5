import csv
import io
import json

import pytest
from api.trial import probabilities, write_trial
from hypothesis import given, settings
from hypothesis import strategies as st

import ptareport
from ptareport.results.record import FORMAT
from ptareport.results.store import csv_bytes, csv_cell, load_record, stored_files, tidy_rows


@pytest.fixture
def saved(tmp_path):
    results = ptareport.analyse(write_trial(tmp_path))
    results.save(tmp_path / "out")
    return results.record, tmp_path / "out" / "results.json"


def test_results_come_back_as_they_were_saved(saved):
    record, file = saved
    assert load_record(file).model_dump() == load_record(file.parent).model_dump() == record.model_dump()
    json.loads(file.read_text(), parse_constant=pytest.fail)
    assert list(stored_files(record))[-1] == "results.json"


def test_rows_hold_the_counted_probabilities(saved):
    rows = [row for row in tidy_rows(saved[0]) if (row["estimand"], row["statistic"]) == ("pta", "probability")]
    assert [row["dose"] for row in rows] == [10, 20, 40]
    assert [row["value"] for row in rows] == pytest.approx(probabilities(0.7))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: json.dumps(data | {"format": FORMAT + 1, "novel": 1}), "Upgrade ptareport"),
        (lambda data: json.dumps(data)[:-9], "not valid JSON"),
        (lambda data: "[" * 100_000, "not valid JSON"),
        (lambda data: "9" * 100_000, "not valid JSON"),
        (lambda data: "[1]", "not a ptareport results file"),
        (lambda data: json.dumps(data | {"doses": 3}), "damaged at 'doses'"),
    ],
)
def test_unusable_files_are_refused(saved, change, message):
    file = saved[1]
    file.write_text(change(json.loads(file.read_text())))
    with pytest.raises(ptareport.InputError, match=message):
        load_record(file)


def test_a_scenario_variable_cannot_replace_a_column(tmp_path):
    changes = {"scenarios.value": [1, 2], "model": "gain = slope * dose * value"}
    table = ptareport.analyse(write_trial(tmp_path), changes=changes).table("pta").query("statistic == 'probability'")
    assert table.query("scenario_value == 2").value.tolist() == pytest.approx(probabilities(1.4))


def test_text_never_starts_a_formula():
    assert [csv_cell(cell) for cell in ("=1+1", " @a", "-x", "a=b", -1.5)] == ["'=1+1", "' @a", "'-x", "a=b", "-1.5"]


@settings(derandomize=True, max_examples=50)
@given(st.lists(st.dictionaries(st.sampled_from("abµ"), st.text('xé,"\n ', min_size=1), min_size=1), min_size=1))
def test_any_rows_can_be_read_back(rows):
    data = csv_bytes(rows)
    read = csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline=""))
    assert [{key: cell for key, cell in row.items() if cell} for row in read] == rows
    assert data.startswith(b"\xef\xbb\xbf") != data.decode("utf-8-sig").isascii()
