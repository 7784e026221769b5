import itertools
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ptareport.errors import InputError
from ptareport.spec.plain import plain


def test_python_values_become_plain():
    given = {1: np.arange(2), "a": (np.float32(0.8), np.array(2.5), np.True_), "b": Path("x.csv"), "c": pd.Series([3])}
    assert repr(plain(given)) == "{'1': [0, 1], 'a': [0.8, 2.5, True], 'b': 'x.csv', 'c': [3]}"


def cycle():
    items = []
    items.append(items)
    return items


@pytest.mark.parametrize(
    "make", [itertools.count, cycle, pd.DataFrame, bytes, set, lambda: {1: 0, "1": 0}, lambda: 10**5000]
)
def test_refusals(make):
    with pytest.raises(InputError):
        plain({"doses": make()})
