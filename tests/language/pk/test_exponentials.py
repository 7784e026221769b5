from decimal import Decimal, localcontext
from itertools import product

import numpy as np
import pytest
from scipy.integrate import quad

from ptareport.language.pk.exponentials import accumulated_response, response, response_area

RATES = [1e-12, 3e-5, 1e-3, 0.7, 40.0]


@pytest.mark.parametrize(("rate", "ka"), list(product(RATES, RATES)))
def test_against_extended_precision_and_quadrature(rate, ka):
    with localcontext(prec=80):
        a, b = Decimal(rate), Decimal(ka) + Decimal("1e-40")
        exact = float(((-2 * b).exp() - (-2 * a).exp()) / (a - b))
    assert response(rate, ka, 2.0) == pytest.approx(exact, rel=1e-13, abs=0)
    area = quad(lambda t: response(rate, ka, t), 0, 2, epsabs=0, epsrel=1e-12)[0]
    assert response_area(rate, ka, 2.0) == pytest.approx(area, rel=1e-11, abs=0)


@pytest.mark.parametrize(("rate", "ka"), list(product(RATES, RATES[1:])))
def test_accumulation_is_the_sum_over_doses(rate, ka):
    expected = response(rate, ka, 2.0 * np.arange(7)).sum()
    assert accumulated_response(rate, ka, 2.0, 7.0) == pytest.approx(expected, rel=1e-10, abs=0)
