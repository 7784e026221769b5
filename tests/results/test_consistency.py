import json
from pathlib import Path

import pytest

import ptareport


@pytest.mark.parametrize(
    ("edit", "key"),
    [
        (lambda stored: stored["series"][0]["value"].pop(), "series.0"),
        (lambda stored: stored["series"].clear(), "series"),
        (lambda stored: stored["analysis"].pop("units"), "analysis.units"),
        (lambda stored: stored["verdicts"][0].update(chosen=3), "verdicts.0"),
        (lambda stored: stored["verdicts"].clear(), "verdicts"),
        (lambda stored: stored["variants"][1]["doses"].pop(), "variants.1.verdicts.0"),
    ],
)
def test_a_record_edited_out_of_shape_is_refused(edit, key, tmp_path):
    stored = json.loads((Path(__file__).parent / "stored/format-1-averaged.json").read_text("utf-8"))
    edit(stored)
    (tmp_path / "results.json").write_text(json.dumps(stored))
    with pytest.raises(ptareport.InputError, match=f"'{key}' does not fit"):
        ptareport.load(tmp_path)
