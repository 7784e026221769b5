import json

import pytest
from jsonschema import Draft202012Validator
from ruamel.yaml import YAML
from spec.test_docs import ANALYSES
from spec.test_source import FULL

from ptareport.cli.starters import schema
from ptareport.files import shipped

BASE = "doses: 1\npta: {targets: {a: b}}\n"


@pytest.fixture
def validator(capsys):
    schema()
    printed = json.loads(capsys.readouterr().out)
    Draft202012Validator.check_schema(printed)
    return Draft202012Validator(printed)


def errors(validator, text):
    return [error.message for error in validator.iter_errors(YAML(typ="safe", pure=True).load(text))]


def test_examples_and_shorthands_are_valid(validator):
    texts = [path.read_text("utf-8") for path in shipped("examples").glob("*/*.yaml")]
    texts = [text for text in texts if "\ndoses:" in text] + [FULL, *ANALYSES]
    shorthands = ["draws: [a.csv, b.csv]", "draws: {sources: {a: a.csv}}", "draws: {estimates: {a: 1}}"]
    texts += [
        BASE + line for line in [*shorthands, "interval: 90%", "report: {version: 1.1}", "scenarios: {a: [no, true]}"]
    ]
    assert [errors(validator, text) for text in texts] == [[]] * len(texts)


@pytest.mark.parametrize("line", ["titel: x", "draws: {kind: mcmc}", "interval: 95", "seed: -1", "constants: [1]"])
def test_slips_are_invalid(validator, line):
    assert errors(validator, BASE + line)
