"""What the model language reads from a profile."""

from collections.abc import Callable

import numpy as np

from ptareport.arrays import Floats
from ptareport.language.domain import refuse
from ptareport.language.fusion import fused
from ptareport.language.pk.course import carried_over, concentration, position, stretches
from ptareport.language.pk.crossings import slopes
from ptareport.language.pk.exponentials import ONE, ZERO
from ptareport.language.pk.profile import Profile, any_nan
from ptareport.language.pk.segment import Segment, total
from ptareport.language.pk.turns import highest_of, lowest_of
from ptareport.language.pk.usage import check_usage


def conc(profile: Profile, t: Floats) -> Floats:
    """The concentration at time t after the first dose or, at steady state, after any dose."""
    refuse(np.isinf(t), "t must be finite.")
    return _scaled(concentration(profile, position(profile, t)), profile, t)


def cmin(profile: Profile, start: Floats | None = None, end: Floats | None = None) -> Floats:
    """The lowest concentration from start to end; by default the trough that follows the last dose."""
    window = _window("cmin", profile, start, end)
    if start is None:
        lowest = total(carried_over(profile, ZERO if profile.doses is None else profile.doses))
    else:
        lowest = _extreme(np.minimum, np.inf, lowest_of, profile, window)
    return _scaled(lowest, profile, start, end)


def cmax(profile: Profile, start: Floats | None = None, end: Floats | None = None) -> Floats:
    """The highest concentration from start to end; by default over the whole course."""
    window = _window("cmax", profile, start, end)
    if start is None and profile.doses is not None:
        window = _peak_window(profile, profile.doses)
    return _scaled(_extreme(np.maximum, -np.inf, highest_of, profile, window), profile, start, end)


def auc(profile: Profile, start: Floats | None = None, end: Floats | None = None) -> Floats:
    """The area under the curve from start to end; by default over the last dosing interval, or all of a single dose."""
    window = _window("auc", profile, start, end)
    if start is None and "doses" not in profile.given:
        area = profile.amount / profile.cl
    else:
        areas = (part.repeats * part.segment.area(part.length) for part in stretches(profile, *window))
        area = sum(areas, np.zeros(()))
    return _scaled(area, profile, start, end)


def fraction_above(profile: Profile, level: Floats, start: Floats | None = None, end: Floats | None = None) -> Floats:
    """The fraction (0 to 1) of the time from start to end spent above level; by default of the last dosing interval."""
    window = _window("fraction_above", profile, start, end)
    refuse(level < 0, "level must not be negative.")
    undefined = level, start, end
    level = np.where(profile.scale > 0, level / profile.scale, np.inf)
    if start is None and profile.doses is None and profile.ka is None and len(profile.rates) == 1:
        fraction = _steady_infusion_fraction(profile, level)
    else:
        # Both sums add the same numbers in the same order if the level is never crossed, so their ratio is exactly 1.
        above, whole = ZERO, ZERO
        for part in stretches(profile, *window):
            for slope in slopes(part):
                above, whole = slope.add_time_above(level, above), whole + slope.time
        fraction = above / whole
    return _mark_undefined(fraction, profile, *undefined)


def _steady_infusion_fraction(profile: Profile, level: Floats) -> Floats:
    """One compartment at steady state, where the times of rising and falling past the level share one logarithm.

    For an infusion of length T that tends to the plateau P, the time above L is
    T + log((P / L - 1) (1 - exp(-k T)) / (1 - exp(-k (tau - T)))) / k, held between 0 and tau.
    """
    tau, decay = profile.tau, -profile.rates[0]
    # The formula has limits at T = 0 (a bolus) and T = tau (continuous), which these floors reach to within rounding.
    infusing = np.maximum(profile.duration, 1e-100 * tau)
    pause = np.maximum(tau - profile.duration, 1e-100 * tau)
    ratio = np.expm1(decay * infusing) / np.expm1(decay * pause)
    plateau = profile.amount / infusing / profile.cl
    return _time_by_logarithm(plateau, np.abs(level), ratio, (-1 / tau) / decay, profile.duration / tau)


@fused
def _time_by_logarithm(plateau: Floats, level: Floats, ratio: Floats, lifetime: Floats, infused: Floats) -> Floats:
    """The only step that has every axis. `lifetime` and `infused` are 1 / k and T, as parts of tau."""
    logarithm = np.log(np.fmax((plateau / level - 1) * ratio, 0))
    fraction: Floats = np.minimum(np.maximum(infused + lifetime * logarithm, 0), 1)
    return fraction


def _window(function: str, profile: Profile, start: Floats | None, end: Floats | None) -> tuple[Floats, Floats]:
    """The first and last positions of the window, given or default."""
    given = {name for name, value in (("start", start), ("end", end)) if value is not None}
    check_usage(function, given, profile.given)
    if start is None or end is None:
        return _default_window(profile)
    refuse(np.isinf(start) | np.isinf(end), "start and end must be finite.")
    first, last = position(profile, start), position(profile, end)
    if function == "auc":
        refuse(last < first, "end must not be before start.")
    else:
        refuse(last <= first, "end must be after start.")
    return first, last


def _default_window(profile: Profile) -> tuple[Floats, Floats]:
    if profile.doses is None:
        return ZERO, ONE
    return position(profile, (profile.doses - 1) * profile.tau), position(profile, profile.doses * profile.tau)


def _peak_window(profile: Profile, doses: Floats) -> tuple[Floats, Floats]:
    """Positions that enclose the peak of a course. Drug accumulates, so only a loading dose can put it early."""
    last_dose = doses - 1
    # A dose has peaked by the end of its infusion, or within its slowest time constant.
    rising = ONE if profile.ka is None else 1 / (profile.slowest * profile.tau)
    first = np.where(profile.first_amount > profile.amount, 0, last_dose) if "loading" in profile.given else last_dose
    return first, last_dose + profile.duration / profile.tau + rising


def _extreme(
    better: np.ufunc,
    worst: float,
    best_of: Callable[[Segment, Floats], Floats],
    profile: Profile,
    window: tuple[Floats, Floats],
) -> Floats:
    best = np.full((), worst)
    for part in stretches(profile, *window):
        value, counted = best_of(part.segment, part.length), part.length * part.repeats > 0
        best = better(best, value if counted.all() else np.where(counted, value, worst))
    return best


def _scaled(result: Floats, profile: Profile, *arguments: Floats | None) -> Floats:
    return _mark_undefined(result * profile.scale, profile, *arguments)


def _mark_undefined(result: Floats, profile: Profile, *arguments: Floats | None) -> Floats:
    """NaN wherever an argument is, since comparisons and clipping on the way may have turned it into a number."""
    undefined = profile.undefined | any_nan(value for value in arguments if value is not None)
    return np.where(undefined, np.nan, result) if undefined.any() else result
