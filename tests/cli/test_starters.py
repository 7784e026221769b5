import json

import jsonschema
import pytest
from api.trial import QUICK, cli, contents
from ruamel.yaml import YAML

from ptareport.files import shipped


@pytest.mark.parametrize("example", sorted(path.parent.name for path in shipped("examples").glob("*/analysis.yaml")))
def test_every_example_is_ready_to_run(example, tmp_path):
    assert cli("init", tmp_path, "--example", example).code == 0
    assert "no problems found" in cli("check", tmp_path / "analysis.yaml").out


def test_init_overwrites_nothing(tmp_path):
    (tmp_path / "draws.csv").write_text("Mine")
    assert cli("init", tmp_path).code == 2
    assert contents(tmp_path) == {"draws.csv": b"Mine"}
    assert "Did you mean 'migraine'" in cli("init", tmp_path, "--example", "migrane").err


def test_demo_builds_a_report_that_verifies(tmp_path):
    assert f"Wrote {tmp_path / 'report.html'}" in cli("demo", "-o", tmp_path, *QUICK).out
    assert cli("verify", tmp_path).code == 0


def test_templates_are_copied_out(tmp_path):
    assert cli("templates", tmp_path / "all").code == 0
    assert {"report.ipynb", "report.md.j2", "comparison.md.j2", "style/report.css"} < set(contents(tmp_path / "all"))
    assert cli("templates", tmp_path / "one", "words.j2").code == 0
    assert list(contents(tmp_path / "one")) == ["words.j2"]
    assert "Did you mean 'words.j2'" in cli("templates", tmp_path / "none", "word.j2").err


def test_the_schemas_accept_real_files(trial, tmp_path):
    cli("compute", trial, "-o", tmp_path)
    jsonschema.validate(json.loads((tmp_path / "results.json").read_text()), json.loads(cli("schema", "--results").out))
    analysis, schema = YAML(typ="safe").load(trial), json.loads(cli("schema").out)
    jsonschema.validate(analysis, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(analysis | {"dose": 1}, schema)
