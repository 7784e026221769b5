import pytest

from ptareport.errors import InputError
from ptareport.language.pk import cmin, misuse, pk


@pytest.mark.parametrize(
    ("function", "given", "profile", "cause"),
    [
        ("pk", "q", "", "both q and v2"),
        ("pk", "v2", "", "both q and v2"),
        ("pk", "ka duration", "", "only one"),
        ("pk", "loading", "", "needs tau and doses"),
        ("pk", "loading tau", "", "needs tau and doses"),
        ("pk", "doses", "", "needs the dosing interval"),
        ("auc", "start", "tau", "both start and end"),
        ("cmax", "end", "tau", "both start and end"),
        ("cmin", "", "ka", "single dose"),
        ("fraction_above", "level", "", "single dose"),
    ],
)
def test_invalid(function, given, profile, cause):
    assert cause in misuse(function, set(given.split()), set(profile.split()))


@pytest.mark.parametrize(
    ("function", "given", "profile"),
    [
        ("pk", "q v2 ka f lag tau doses loading", ""),
        ("conc", "t", ""),
        ("auc", "", ""),
        ("cmax", "", ""),
        ("cmin", "", "tau"),
        ("fraction_above", "level start end", ""),
    ],
)
def test_valid(function, given, profile):
    assert misuse(function, set(given.split()), set(profile.split())) is None


def test_direct_calls_are_refused_too():
    with pytest.raises(InputError, match="both q and v2"):
        pk(100, 1, 10, q=2)
    with pytest.raises(InputError, match="single dose"):
        cmin(pk(100, 1, 10))
