import pytest

from ptareport.spec.values import doses, levels, number, share, span, whole


@pytest.mark.parametrize(
    ("read", "given", "expected"),
    [
        (number, "1e-3", 0.001),
        (number, "−2,5", -2.5),
        (number, "0,125", 0.125),
        (whole, "1e4", 10_000),
        (share, "82.3 %", 0.823),
        (span, ["100", "0", "50"], (0, 100)),
        (span, [1500, 1500], (1500, 1500)),
        (doses, "5", [5]),
        (doses, ["20", "2,5"], [2.5, 20]),
        (doses, {"from": "0.1", "to": "0.35", "step": "0.1"}, [0.1, 0.2, 0.3]),
        (doses, [{"dose": "1", "tau": "8"}], [{"label": "dose 1, tau 8", "dose": 1, "tau": 8}]),
        (doses, {"label": 0, "dose": 0}, [{"label": "0", "dose": 0}]),
        (levels, ["4", "1"], [4, 1]),
        (levels, ["<2", "2-6", "E1"], ["<2", "2-6", "E1"]),
        (levels, [{"label": "1", "route": "oral"}], [{"label": "1", "route": "oral"}]),
    ],
)
def test_readings(read, given, expected):
    assert read(given) == expected


@pytest.mark.parametrize(
    ("read", "given", "words"),
    [
        (number, "1,500", "decimal or a thousand"),
        *((number, given, "not a number") for given in ["1_0", "nan", "inf", "10 mg", "1/3", True, None, [1]]),
        *((whole, given, "whole number") for given in ["10.000", "10,000", "1.5"]),
        (share, "80", "80%"),
        (span, "0,100", "lowest and the highest"),
        (span, [-1, 5], "lowest and the highest"),
        (doses, "10,20", "one number or several"),
        (doses, "c(10, 20)", "Write a list"),
        (doses, [], "between 1 and"),
        (doses, ["-1"], "negative"),
        (doses, ["10", "1e1"], "listed twice"),
        (doses, {"from": 0, "to": 1, "by": 1}, "step"),
        (doses, {"from": 0, "to": 1, "step": 0}, "above 0"),
        (doses, {"from": 0, "to": 1e300, "step": 1e-300}, "1,000 values"),
        (doses, [1, {"dose": 2}], "every entry"),
        (doses, [{"dose": 1, "tau": 8}, {"dose": 2}], "Entry 2 has no 'tau'"),
        (doses, [{"label": "a", "dose": 1}, {"label": "a", "dose": 2}], "listed twice"),
        (doses, [{"label": ["a"], "dose": 1}], "must be text"),
        (levels, ["1", "2", "4x"], "not a number"),
        (levels, ["1,000", "2,000"], "decimal or a thousand"),
        (levels, {"normal": 100, "impaired": 40}, "label"),
    ],
)
def test_refusals(read, given, words):
    with pytest.raises(ValueError, match=words):
        read(given)
