"""A regimen together with a patient's disposition."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from ptareport.arrays import Flags, Floats
from ptareport.language.domain import refuse
from ptareport.language.fusion import fused
from ptareport.language.pk.exponentials import ONE, ZERO, accumulation, mean_decay, response
from ptareport.language.pk.usage import check_usage

_POSITIVE = {"cl", "v", "q", "v2", "ka", "tau"}


@dataclass(frozen=True)
class Profile:
    """A concentration-time curve. A unit bolus gives the sum of weight exp(-rate t) over the phases, fastest first."""

    rates: tuple[Floats, ...]
    weights: tuple[Floats, ...]
    cl: Floats
    scale: Floats  # the unit of the amounts: kinetics are linear, so one curve serves all doses
    amount: Floats  # of each dose, the part that reaches the circulation
    first_amount: Floats
    ka: Floats | None
    duration: Floats
    lag: Floats
    tau: Floats  # for a single dose, an arbitrary unit of time
    doses: Floats | None  # None at steady state
    given: frozenset[str]
    undefined: Flags  # where an argument is NaN

    @property
    def slowest(self) -> Floats:
        """The rate at which the last of a dose goes."""
        return self.rates[-1] if self.ka is None else np.minimum(self.rates[-1], self.ka)

    @cached_property
    def steady_troughs(self) -> tuple[Floats, ...]:
        """Each phase's concentration just before a dose, at steady state."""
        return _steady_troughs(self)


@fused
def _steady_troughs(profile: Profile) -> tuple[Floats, ...]:
    tau, ka, duration = profile.tau, profile.ka, profile.duration
    if ka is None:
        parts = [mean_decay(rate * duration) * np.exp(-rate * (tau - duration)) for rate in profile.rates]
    else:
        absorbing = ka * accumulation(ka, tau, None)
        parts = [response(rate, ka, tau) * absorbing for rate in profile.rates]
    phases = zip(profile.rates, profile.weights, parts, strict=True)
    return tuple(weight * part * accumulation(rate, tau, None) * profile.amount for rate, weight, part in phases)


def pk(
    dose: Floats,
    cl: Floats,
    v: Floats,
    q: Floats | None = None,
    v2: Floats | None = None,
    ka: Floats | None = None,
    duration: Floats | None = None,
    tau: Floats | None = None,
    f: Floats | None = None,
    lag: Floats | None = None,
    loading: Floats | None = None,
    doses: Floats | None = None,
) -> Profile:
    """The concentration-time profile after one dose, at steady state (tau) or over the first doses (tau and doses)."""
    given = {name: np.asarray(value, dtype=np.float64) for name, value in locals().items() if value is not None}
    check_usage("pk", given.keys())
    unusual = {name: x for name, x in given.items() if not 0 < x.min() <= x.max() < np.inf}
    _check_values(given, unusual)
    rates, weights = _phases(given["cl"], given["v"], given.get("q"), given.get("v2"))
    scale, amount, first_amount = _amounts(given["dose"], given.get("loading", given["dose"]))
    return Profile(
        rates=rates,
        weights=weights,
        cl=given["cl"],
        scale=scale,
        amount=amount * given.get("f", ONE),
        first_amount=first_amount * given.get("f", ONE),
        ka=given.get("ka"),
        duration=given.get("duration", ZERO),
        lag=given.get("lag", ZERO),
        tau=given.get("tau", ONE),
        doses=ONE if tau is None else given.get("doses"),
        given=frozenset(given),
        undefined=any_nan(unusual.values()),
    )


def any_nan(arrays: Iterable[Floats]) -> Flags:
    """Where any array is NaN. In the usual case, nowhere, the mask is a scalar and costs nothing later."""
    return reduce(np.logical_or, (mask for mask in map(np.isnan, arrays) if mask.any()), np.zeros((), dtype=np.bool_))


def _amounts(dose: Floats, first: Floats) -> tuple[Floats, Floats, Floats]:
    """A unit, and the later and first doses in it. They are single numbers if all regimens are in proportion."""
    if first is dose:
        return dose, ONE, ONE
    ratio = first / dose
    proportional = np.isfinite(ratio).all() and np.ptp(ratio) <= 1e-15 * np.max(ratio)
    return (dose, ONE, np.asarray(np.max(ratio))) if proportional else (ONE, dose, first)


def _check_values(given: dict[str, Floats], unusual: dict[str, Floats]) -> None:
    """The `unusual` ones are not positive and finite throughout."""
    for name, value in unusual.items():
        refuse(np.isinf(value), f"{name} must be finite.")
        if name in _POSITIVE:
            refuse(value <= 0, f"{name} must be above 0.")
        elif name != "doses":
            refuse(value < 0, f"{name} must not be negative.")
    if "doses" in given:
        refuse((given["doses"] < 1) | (given["doses"] % 1 > 0), "doses must be a whole number, 1 or more.")
    if "duration" in given and "tau" in given:
        refuse(given["duration"] > given["tau"], "duration must not exceed the dosing interval tau.")


@fused
def _phases(
    cl: Floats, v: Floats, q: Floats | None, v2: Floats | None
) -> tuple[tuple[Floats, ...], tuple[Floats, ...]]:
    k10 = cl / v
    if q is None or v2 is None:
        return (k10,), (1 / v,)
    k12, k21 = q / v, q / v2
    # alpha - k21 and k21 - beta have the product k12 k21, which gives the smaller of them without cancellation.
    excess, product = k10 + k12 - k21, k12 * k21
    distance = np.abs(excess)
    gap = np.sqrt(excess * excess + 4 * product)
    smaller = 2 * product / (gap + distance)
    above, below = smaller + (distance + excess) / 2, smaller + (distance - excess) / 2
    alpha = k21 + above
    scale = 1 / (gap * v)
    return (alpha, k10 * k21 / alpha), (above * scale, below * scale)
