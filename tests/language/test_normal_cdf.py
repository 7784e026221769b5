import numpy as np
import pytest
from scipy.stats import norm

from ptareport.language.normal_cdf import normal_cdf


@pytest.mark.parametrize("sd", [1, 0.3, 1e-30, 1e30])
def test_it_is_within_its_stated_error_at_any_scale(sd):
    z = np.concatenate([np.linspace(-9, 9, 200_001), [-np.inf, -1e9, 1e9, np.inf]])
    with np.errstate(over="ignore"):
        found = normal_cdf(z * sd, np.array(sd, float))
    assert np.abs(found - norm.cdf(z)).max() < 3e-7
    assert (found[0], found[-1]) == (0, 1)


def test_nan_stays_nan():
    assert np.isnan(normal_cdf(np.array([np.nan, 1]), np.array([1, np.nan]))).all()


def test_without_patients_it_is_exact():
    assert normal_cdf(np.array([[-8.0], [1.0]]), np.array(1.0))[:, 0] == pytest.approx(norm.cdf([-8, 1]), rel=1e-12)
