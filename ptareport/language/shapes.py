"""Named dose-response shapes, with the parameters and argument order of the R package DoseFinding."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from ptareport.arrays import Floats
from ptareport.language.domain import refuse


def linear(dose: Floats, e0: Floats, delta: Floats) -> Floats:
    """A straight line: e0 + delta * dose."""
    return e0 + delta * dose


def linlog(dose: Floats, e0: Floats, delta: Floats, off: Floats) -> Floats:
    """Linear in log dose: e0 + delta * log(dose + off)."""
    refuse(dose + off <= 0, "dose + off must be above 0.")
    return e0 + delta * np.log(dose + off)


def quadratic(dose: Floats, e0: Floats, b1: Floats, b2: Floats) -> Floats:
    """A parabola: e0 + b1 * dose + b2 * dose^2."""
    return e0 + (b1 + b2 * dose) * dose


def emax(dose: Floats, e0: Floats, eMax: Floats, ed50: Floats) -> Floats:
    """The Emax curve: e0 + eMax * dose / (ed50 + dose)."""
    _check_signs(dose, ed50=ed50)
    return e0 + eMax * dose / (ed50 + dose)


def sigEmax(dose: Floats, e0: Floats, eMax: Floats, ed50: Floats, h: Floats) -> Floats:
    """The sigmoid Emax curve: e0 + eMax * dose^h / (ed50^h + dose^h)."""
    _check_signs(dose, ed50=ed50, h=h)
    # On the log scale a large h cannot give inf / inf, and a NaN h is not lost in 1^h.
    return _rise(e0, eMax, h * (np.log(dose) - np.log(ed50)))


def exponential(dose: Floats, e0: Floats, e1: Floats, delta: Floats) -> Floats:
    """Exponential growth: e0 + e1 * (exp(dose / delta) - 1)."""
    refuse(delta == 0, "delta must not be 0.")
    return e0 + e1 * np.expm1(dose / delta)


def logistic(dose: Floats, e0: Floats, eMax: Floats, ed50: Floats, delta: Floats) -> Floats:
    """The logistic curve: e0 + eMax / (1 + exp((ed50 - dose) / delta))."""
    refuse(delta == 0, "delta must not be 0.")
    return _rise(e0, eMax, (dose - ed50) / delta)


def betaMod(dose: Floats, e0: Floats, eMax: Floats, delta1: Floats, delta2: Floats, scal: Floats) -> Floats:
    """An umbrella proportional to (dose / scal)^delta1 * (1 - dose / scal)^delta2, rising from e0 to e0 + eMax."""
    _check_signs(dose, delta1=delta1, delta2=delta2, scal=scal)
    refuse(dose > scal, "dose must not exceed scal.")
    scaled, both = dose / scal, delta1 + delta2
    return e0 + eMax * np.exp(delta1 * np.log(scaled * both / delta1) + delta2 * np.log((1 - scaled) * both / delta2))


def linInt(dose: Floats, resp: tuple[Floats, ...], nodes: tuple[Floats, ...]) -> Floats:
    """Straight lines through the responses in the list resp at the doses in the list nodes."""
    refuse(len(resp) != len(nodes) or len(nodes) < 2, "resp and nodes must be lists of the same length, 2 or more.")
    for left, right in pairwise(nodes):
        refuse(right <= left, "nodes must increase.")
    refuse((dose < nodes[0]) | (dose > nodes[-1]), "dose must lie between the first and last of nodes.")
    # Weights of exactly 0 and 1 return a node's own response unrounded, and still pass on any NaN.
    value = resp[0]
    for (left, right), response in zip(pairwise(nodes), resp[1:], strict=True):
        weight = np.clip((dose - left) / (right - left), 0, 1)
        value = (1 - weight) * value + weight * response
    return value


def _rise(e0: Floats, eMax: Floats, log_odds: Floats) -> Floats:
    odds_against: Floats = np.exp(-log_odds)
    return e0 + eMax / (1 + odds_against)


def _check_signs(dose: Floats, **positive: Floats) -> None:
    refuse(dose < 0, "dose must not be negative.")
    for name, value in positive.items():
        refuse(value <= 0, f"{name} must be above 0.")


SHAPES: dict[str, Callable[..., Floats]] = {
    shape.__name__: shape
    for shape in (linear, linlog, quadratic, emax, sigEmax, exponential, logistic, betaMod, linInt)
}
