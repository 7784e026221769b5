import pytest
from spec.sample import ANALYSIS, planned, problem

from ptareport.spec.overrides import changed, described, parse_settings

pytestmark = pytest.mark.usefixtures("folder")


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        ("seed = 2", "2"),
        ("doses=[1, 2]", ["1", "2"]),
        ("pta.targets.a={target_dose: td}", {"target_dose": "td"}),
        ("pta.targets.a=x == 1", "x == 1"),
        ("sweep=null", None),
        ("assumptions=[a, b]", ["a", "b"]),
        ("assumptions={{ 2+2 }}", "{{ 2+2 }}"),
        ("dose_unit=[mg]", "[mg]"),
    ],
)
def test_settings(setting, value):
    assert list(parse_settings([setting]).values()) == [value]


def test_a_described_value_can_be_typed_again():
    value = [{"label": "1 g, then: [0,24) #1", "a b": "null", "x": "<0.03", "y": "1.5", "z": None}]
    assert parse_settings([f"doses={described(value)}"]) == {"doses": value}


@pytest.mark.parametrize(
    ("data", "key", "value", "expected"),
    [
        ({}, "a.b", 1, {"a": {"b": 1}}),
        ({"a": {"b": 1, "c": 2}}, "a.b", None, {"a": {"c": 2}}),
        ({"a": [1, 2]}, "a.1", 3, {"a": [1, 3]}),
        ({"a": [1, 2]}, "a.0", None, {"a": [2]}),
        ({"a": {"v1.2": {"b": 1}}}, "a.v1.2.b", 2, {"a": {"v1.2": {"b": 2}}}),
        ({"draws": "x.csv"}, "draws.kind", "k", {"draws": {"file": "x.csv", "kind": "k"}}),
        ({"model": "a = f(1,\n 2)\nb = a"}, "model.a", "a = 3", {"model": "a = 3\nb = a"}),
        ({"model": "a, b ~ m(1)\nc = 1"}, "model.b", "a = 0\nb = 0", {"model": "a = 0\nb = 0\nc = 1"}),
        ({"model": "a = 1\nb = 2"}, "model.b", None, {"model": "a = 1\n"}),
    ],
)
def test_changes_leave_the_original_alone(data, key, value, expected):
    before = repr(data)
    assert changed(data, key.split("."), value) == expected
    assert repr(data) == before


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("seed", "key.path=value"),
        ("population.fracton=0.5", "Did you mean 'fraction'?"),
        ("fraction=0.5", "belongs under 'population'"),
        ("base=1", "constants.base"),
        ("constants.bsae=1", "Did you mean 'base'?"),
        ("population.targets.eficacy=y > 1", "Did you mean 'efficacy'?"),
        ("model.meen=meen = 1", "Did you mean 'mean'?"),
        ("model.mean=2 * dose", "whole line"),
        ("model.mean=mean = slop", "Did you mean 'slope'?"),
        ("doses=10,20", "one number or several"),
        ("doses.2=1", "from 0 to 1"),
        ("draws.kind.x=1", "single value"),
        ("sweep.to=null", "to remove"),
    ],
)
def test_a_slip_in_a_setting_is_refused(setting, words):
    assert words in problem(ANALYSIS, setting)


def test_a_new_target_can_be_added_and_is_recorded():
    source = planned(ANALYSIS, "population.targets.safety=y < 90").primary.source
    assert list(source.analysis.population.targets) == ["efficacy", "safety"]
    assert source.draft.departures == {"population.targets.safety": "y < 90"}
