import pytest

from ptareport.estimate.population.blocks import block_size


@pytest.mark.parametrize(
    ("patients", "cells", "seconds", "fewest", "most"),
    [
        pytest.param(1_000, 10, 0.0003, 1, 1, id="a slight stage stays whole"),
        pytest.param(16_384, 4, 1.0, 8, 9, id="few but costly patients"),
        pytest.param(1_000_000, 4, 60.0, 100, 400, id="a minute of them"),
        pytest.param(1_000_000, 20, 0.5, 20, 60, id="many cheap ones"),
    ],
)
def test_a_stage_has_blocks_for_many_cores(patients, cells, seconds, fewest, most):
    assert fewest <= -(-patients // block_size(patients, cells, seconds)) <= most
