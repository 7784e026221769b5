import numpy as np
import pytest

from ptareport.estimate.population.rows import Rows


@pytest.mark.parametrize("size", [1, 3, 200, 20_000])
def test_each_row_is_picked_as_often_as_it_weighs(size):
    """Some rows are outside a subgroup, and some weigh next to nothing."""
    rng = np.random.default_rng(size)
    weights = rng.lognormal(0, 4, (1, 2, size)) * (rng.random((1, 2, size)) < 0.6)
    weights[..., size // 2] += 1
    weights /= weights.sum(axis=-1, keepdims=True)
    rows = Rows({"row": np.arange(size, dtype=float).reshape(1, 1, -1)}, weights).in_order(rng.permutation(size))
    evenly = (np.arange(100_000) + 0.5) / 100_000
    picked = rows.picked(evenly.reshape(4, -1))["row"]
    for subgroup, expected in enumerate(weights[0]):
        counts = np.bincount(picked[:, 0, subgroup].astype(int).ravel(), minlength=size)
        assert np.abs(counts - 100_000 * expected).max() <= 1
        assert not counts[expected == 0].any()
