"""The normal distribution function, which exact integration calls for every simulated patient."""

from typing import Any

import numpy as np

from ptareport.arrays import Array

# atanh(2 Phi(z) - 1) / z as a polynomial in z^2, highest power first: a minimax fit to Phi on |z| <= 6.
# It keeps rising beyond that, so the tails saturate at 0 and 1.
COEFFICIENTS = np.array(
    [1.7562773e-09, -1.3226628e-07, 3.9647731e-06, -5.5306317e-05, -3.2594745e-05, 0.036333084, 0.79788494],
    dtype=np.float32,
)


def normal_cdf(deviation: Array, sd: Array) -> Any:
    """Phi(deviation / sd). For single patients it is within 3e-7, far inside their simulation error, and faster."""
    if max(np.shape(deviation)[-1:], np.shape(sd)[-1:]) in ((), (1,)):
        from scipy.special import ndtr

        return ndtr(deviation / sd)
    if np.size(sd) < np.size(deviation) and np.min(sd) > 1e-20 and np.max(sd) < 1e20:
        x = np.multiply(deviation, np.float32(1 / sd), dtype=np.float32)
    else:
        x = (deviation / sd).astype(np.float32)
    square = x * x
    value = square * COEFFICIENTS[0]
    for coefficient in COEFFICIENTS[1:-1]:
        value += coefficient
        value *= square
    value += COEFFICIENTS[-1]
    value *= x
    np.tanh(value, out=value)
    value *= 0.5
    value += 0.5
    return value
