import numpy as np
from analyses import evenly
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.stats import norm

from ptareport.estimate.precision.sample import Sample, Stratum

ROWS = st.lists(st.tuples(st.integers(-5, 5), st.integers(0, 4)), min_size=2, max_size=30)


@settings(derandomize=True, deadline=None)
@given(ROWS.filter(lambda rows: any(count for _, count in rows)), st.sampled_from([0.025, 0.25, 0.5, 0.9]))
def test_whole_weights_act_as_repeats(rows, level):
    values, counts = np.array(rows).T
    repeated, values = np.repeat(values, counts), values.astype(float)
    sample = Sample([Stratum(len(values), weights=counts / counts.sum())])
    assert (sample.mean(values), sample.spread(values)) == approx((repeated.mean(), repeated.std()))
    assert sample.ordered(values).quantile(level) == np.quantile(repeated, level, method="averaged_inverted_cdf")
    assert sample.ordered(values).below(np.array([0.0])) == approx([(repeated < 0).mean()])
    assert sample.ordered(values).at_most(np.array([0.0])) == approx([(repeated <= 0).mean()])
    assert Sample([Stratum(len(values))]).ordered(values).quantile(level) == approx(np.quantile(values, level))


def test_the_error_of_a_quantile_is_the_asymptotic_one():
    ordered = Sample([Stratum(4000, effective=4000)]).ordered(evenly(4000))
    for level in (0.025, 0.5):
        expected = np.sqrt(level * (1 - level) / 4000) / norm.pdf(norm.ppf(level))
        levels = np.array([level])
        assert ordered.quantile_errors(levels, ordered.quantile(levels)) == approx([expected], rel=0.01)


def test_infinite_values_are_quantiles_like_any_other():
    ordered = Sample([Stratum(5)]).ordered(np.array([np.inf, 1, -np.inf, 2, np.inf]))
    assert ordered.quantile([0, 0.25, 0.5, 0.6, 1]).tolist() == [-np.inf, 1, 2, np.inf, np.inf]
