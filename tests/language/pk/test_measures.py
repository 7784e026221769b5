"""The measures against an ODE solver, textbook limits and each other."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.integrate import solve_ivp

from ptareport.errors import DomainError
from ptareport.language.pk import auc, cmax, cmin, conc, fraction_above, pk

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")  # the evaluator silences floating-point warnings
seeded = settings(derandomize=True, deadline=None, max_examples=60, database=None)
TWO = {"q": 7.0, "v2": 50.0}
ROUTES = [{}, {"duration": 1.5}, {"ka": 0.9}]
SCHEDULES = [{}, {"tau": 8.0}, {"tau": 8.0, "doses": 3.0, "loading": 2500.0}]
KINDS = [
    {"dose": 1000.0, "cl": 9.0, "v": 24.0, **compartments, **route, **schedule}
    for compartments in ({}, TWO)
    for route in ROUTES
    for schedule in SCHEDULES
]
kinds = pytest.mark.parametrize("model", KINDS, ids=lambda model: "-".join(list(model)[3:]))


class Solved:
    """The mass-balance equations, integrated from event to event. The state is depot, central, peripheral, AUC."""

    def __init__(self, dose, cl, v, q=0, v2=1, ka=0, duration=0, tau=None, f=1, lag=0, loading=None, doses=None):
        self.v, self.ka, self.duration, self.tau, self.lag = v, ka, duration, tau, lag
        self.flows = np.array(
            [[-ka, 0, 0, 0], [ka, -(cl + q) / v, q / v2, 0], [0, q / v, -q / v2, 0], [0, 1 / v, 0, 0]]
        )
        self.amounts = lambda number: f * (loading if number == 0 and loading is not None else dose)
        self.count = doses if tau else 1
        self.state = np.zeros(4)
        if self.count is None:
            # One interval maps amounts linearly, so its fixed point is the steady state.
            self.lag = lag % tau - tau
            zero, *units = (self.run(state, self.lag, self.lag + tau, 0)[0][:3] for state in np.eye(4)[[3, 0, 1, 2]])
            self.state[:3] = np.linalg.solve(np.eye(3) - (np.array(units) - zero).T * [bool(ka), 1, bool(q)], zero)

    def run(self, state, start, end, level):
        """The state at end, and the concentration's extremes, area and time above the level from start to end."""
        times = [self.lag + number * (self.tau or 0) for number in range(int(self.count or 50))]
        edges = sorted(t for t in {self.lag, start, end, *times, *(t + self.duration for t in times)} if t <= end)
        state, seen, area, above = state.copy(), [], 0, 0
        for left, right in pairwise(edges):
            rate = 0
            for number, time in enumerate(times):
                if time == left and not self.duration:
                    state[0 if self.ka else 1] += self.amounts(number)
                elif time <= left < time + self.duration:
                    rate = self.amounts(number) / self.duration

            def slope(_, y, rate=rate):
                return self.flows @ y + [0, rate, 0, 0]

            events = [lambda _, y: y[1] / self.v - level, lambda t, y: slope(t, y)[1]]
            path = solve_ivp(
                slope, (left, right), state, "DOP853", dense_output=True, events=events, rtol=1e-11, atol=1e-11
            )
            if left >= start:
                seen += [path.sol(t)[1] / self.v for t in (left, right, *path.t_events[1])]
                area += path.y[3, -1] - state[3]
                cuts = pairwise([left, *path.t_events[0], right])
                above += sum(b - a for a, b in cuts if path.sol((a + b) / 2)[1] / self.v > level)
            state = path.y[:, -1].copy()
        return state, min(seen), max(seen), area, above / (end - start)

    def measures(self, start, end, level):
        state, *rest = self.run(self.state, start, end, level)
        return [state[1] / self.v, *rest]


def measures(profile, start, end, level):
    window = (start, end)
    extremes = [cmin(profile, *window), cmax(profile, *window)]
    return [conc(profile, end), *extremes, auc(profile, *window), fraction_above(profile, level, *window)]


def assert_solves_ode(model, start, end, height=0.4):
    profile = pk(**model)
    level = 1e-3 + height * cmax(profile, start, end) + (1 - height) * cmin(profile, start, end)
    expected = Solved(**model).measures(start, end, level)
    np.testing.assert_allclose(measures(profile, start, end, level), expected, rtol=1e-6, atol=1e-7)


def spread(low, high):
    return st.integers(0, 1000).map(lambda step: low * (high / low) ** (step / 1000))


@st.composite
def models(draw):
    model = {"dose": draw(spread(100, 2000)), "cl": draw(spread(1, 30)), "v": draw(spread(10, 100))}
    model |= {"f": draw(spread(0.3, 1)), "lag": draw(st.sampled_from([0, 0.37, 13.1]))}
    tau = draw(spread(3, 24))
    if draw(st.booleans()):
        model |= {"q": draw(spread(1, 30)), "v2": draw(spread(10, 200))}
    duration = tau * draw(spread(0.02, 0.9))
    model |= draw(st.sampled_from([{}, {"duration": duration}, {"ka": draw(spread(0.05, 4))}]))
    course = {"tau": tau, "doses": draw(st.integers(1, 5)), "loading": draw(spread(100, 5000))}
    return model | draw(st.sampled_from([{}, {"tau": tau}, course]))


@kinds
@pytest.mark.parametrize(("start", "end"), [(0, 8), (1, 3), (3, 29)])
def test_matches_ode(model, start, end):
    assert_solves_ode(model, start, end)


@seeded
@given(models(), spread(0.11, 30), spread(0.5, 40), spread(0.05, 0.95))
def test_random_models_match_ode(model, start, length, height):
    assert_solves_ode(model, start, start + length, height)


@pytest.mark.parametrize("schedule", SCHEDULES)
@pytest.mark.parametrize("offset", [0, 1e-15, -1e-9])
@pytest.mark.parametrize("compartments, rate", [({}, 3), ({"q": 20, "v2": 10}, 6), ({"q": 20, "v2": 10}, 1)])
def test_ka_equal_to_an_elimination_rate(compartments, rate, offset, schedule):
    # With k10 = 3 and k12 = k21 = 2, the two phases have rates 6 and 1.
    assert_solves_ode({"dose": 1000, "cl": 30, "v": 10, "ka": rate + offset, **compartments, **schedule}, 0.2, 11)


def test_valley_during_an_infusion_after_a_loading_dose():
    model = {"dose": 1000, "cl": 2, "v": 10, "q": 20, "v2": 200, "duration": 8, "tau": 8, "doses": 3, "loading": 3000}
    profile = pk(**model)
    assert cmin(profile, 8, 16) < min(conc(profile, 8), conc(profile, 16))
    assert_solves_ode(model, 8, 16, height=0.02)


@pytest.mark.parametrize("route", [{}, {"ka": 0.03}, {"duration": 2}])
@pytest.mark.parametrize("loading", [0, 500, 2000, 9000])
def test_the_default_peak_covers_the_whole_course(route, loading):
    model = {"dose": 500, "cl": 2, "v": 50, "tau": 12, "doses": 6, "loading": loading, **route}
    assert cmax(pk(**model)) == pytest.approx(Solved(**model).measures(0, 200, 1)[2], rel=1e-6)


@kinds
def test_default_windows(model):
    model = model | {"lag": 0.5}
    profile, solved = pk(**model), Solved(**model)
    start, end = (16, 24) if "doses" in model else (0, 8) if "tau" in model else (0, 400)
    *_, area, fraction = solved.measures(start, end, 9)
    highest = solved.measures(0, 60, 9)[2] if "doses" in model else solved.measures(start, end, 9)[2]
    assert [cmax(profile), auc(profile)] == pytest.approx([highest, area], rel=1e-7)
    if "tau" in model:
        assert fraction_above(profile, 9) == pytest.approx(fraction, rel=1e-7)
        assert cmin(profile) == pytest.approx(solved.measures(start, end + 0.5, 9)[0], rel=1e-7)


@seeded
@given(spread(1e-3, 50), st.sampled_from([0, 1e-9, 0.1, 0.5, 0.999]), spread(1e-3, 0.999))
def test_steady_state_shortcut_agrees_with_any_whole_interval(k_tau, infused, height):
    profile = pk(1000, k_tau * 3, 24, tau=8, duration=8 * infused)
    level = cmin(profile) + height * (cmax(profile) - cmin(profile))
    assert fraction_above(profile, level) == pytest.approx(fraction_above(profile, level, 3, 19), abs=1e-9)


@seeded
@given(models(), spread(0.11, 30), spread(0.5, 40))
def test_fraction_is_exactly_one_or_zero_if_the_level_is_never_crossed(model, start, length):
    profile = pk(**model)
    for window in [
        (model["lag"] + start, model["lag"] + start + length),
        *[()] * (set(model) & {"tau", "doses"} == {"tau"}),
    ]:
        assert fraction_above(profile, cmin(profile, *window) * (1 - 1e-9), *window) == 1
        assert fraction_above(profile, cmax(profile, *window) * (1 + 1e-9), *window) == 0
        assert fraction_above(profile, 0, *window) == 1


@pytest.mark.parametrize("compartments", [{}, TWO])
def test_continuous_infusion_is_flat(compartments):
    profile = pk(2400, 10, 24, tau=24, duration=24, **compartments)
    assert [cmin(profile), cmax(profile), conc(profile, 5)] == pytest.approx([10] * 3, rel=1e-14)
    assert fraction_above(profile, np.array([0, 9.999, 10.001])).tolist() == [1, 1, 0]


@kinds
def test_placebo_is_never_above_any_level(model):
    profile = pk(**model | {"dose": 0} | ({"loading": 0} if "loading" in model else {}))
    assert measures(profile, 1, 20, 0) == [0] * 5
    assert cmax(profile) == 0


@pytest.mark.parametrize("route", ROUTES)
def test_negligible_elimination(route):
    steady, counted = pk(100, 1e-12, 10, tau=8, **route), pk(100, 1e-12, 10, tau=48, doses=5, **route)
    assert [cmin(steady), cmax(steady), auc(steady, 1, 9) / 8] == pytest.approx([100 / 8e-12] * 3, rel=1e-10)
    assert [cmin(counted), auc(counted, 240, 241)] == pytest.approx([50, 50], rel=1e-9)


@pytest.mark.parametrize("compartments", [{}, TWO])
@pytest.mark.parametrize("route", ROUTES)
def test_doses_far_apart_are_single_doses(route, compartments):
    single, steady = (pk(1000, 9, 24, **route, **compartments, **schedule) for schedule in ({}, {"tau": 1e7}))
    assert [cmin(steady), cmax(steady)] == pytest.approx([0, cmax(single)], rel=1e-12)
    assert fraction_above(steady, 2) * 1e7 == pytest.approx(fraction_above(single, 2, 0, 100) * 100, rel=1e-9)


@pytest.mark.parametrize("route", ROUTES)
def test_many_doses_reach_steady_state(route):
    steady, counted = (pk(1000, 9, 24, tau=8, lag=1, **TWO, **route, **more) for more in ({}, {"doses": 100_000}))
    for measure in (cmin, cmax, auc, lambda profile: fraction_above(profile, 12)):
        assert measure(counted) == pytest.approx(measure(steady), rel=1e-9)


def test_the_side_of_a_bolus_survives_rounding():
    profile = pk(10, 5, 1, tau=0.1, doses=9)
    troughs = 10 * np.cumsum(np.exp(-0.5 * np.arange(1, 5)))
    assert [conc(profile, -1), conc(profile, 0)] == [0, 10]
    for third in (0.3, 0.1 * 3):
        assert conc(profile, third) == pytest.approx(troughs[2])
        assert cmax(profile, 0, third) == pytest.approx(troughs[1] + 10)
        assert cmin(profile, third, 0.4) == pytest.approx(troughs[3])


@kinds
def test_arrays_give_what_their_elements_do(model):
    axes = {"cl": [2, 9], "lag": [0, 2.5], "level": [3, 14, 30], "end": [5, 31]}
    regimens = {"dose": [500, 900], "tau": [8, 12], "duration": [0, 12], "doses": [4, 1]}
    arrays = dict(zip(axes, np.ix_(*(np.array(values, dtype=float) for values in axes.values())), strict=True))
    arrays |= {name: np.reshape(values, (2, 1, 1, 1, 1)) * 1.0 for name, values in regimens.items() if name in model}
    for array in arrays.values():
        array.flags.writeable = False

    def everything(level, end, **changes):
        profile = pk(**model | changes)
        defaults = [cmin(profile), fraction_above(profile, level)] if "tau" in model else []
        return [*measures(profile, 1, end, level), cmax(profile), auc(profile), *defaults]

    shape = (2, 2, 2, 3, 2)
    together = np.stack([np.broadcast_to(result, shape) for result in everything(**arrays)], axis=-1)
    for index in list(np.ndindex(shape))[::5]:
        alone = everything(**{name: np.broadcast_to(array, shape)[index] for name, array in arrays.items()})
        np.testing.assert_allclose(together[index], alone, rtol=1e-10)


@kinds
def test_nan_in_gives_nan_out(model):
    arguments = model | {"f": 0.8, "lag": 0.5, "start": 1, "end": 20, "level": 9}

    def results(start, end, level, **rest):
        profile = pk(**rest)
        defaults = [
            cmax(profile),
            auc(profile),
            *([cmin(profile), fraction_above(profile, 9)] if "tau" in rest else []),
        ]
        return np.array(np.broadcast_arrays(*measures(profile, start, end, level), *defaults))

    clean = results(**arguments)
    affected = {"start": slice(1, 5), "end": slice(5), "level": slice(4, 5)}
    for name, value in arguments.items():
        expected = np.stack([clean, clean], axis=1)
        expected[affected.get(name, slice(None)), 1] = np.nan
        np.testing.assert_allclose(results(**arguments | {name: np.array([value, np.nan])}), expected, err_msg=name)
        np.testing.assert_allclose(results(**arguments | {name: np.nan}), expected[:, 1], err_msg=name)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda profile, x: auc(profile, 1, x), "end must not be before start"),
        (lambda profile, x: cmax(profile, 0, x), "end must be after start"),
        (lambda profile, x: cmin(profile, 0, 1 / x), "must be finite"),
        (lambda profile, x: conc(profile, 1 / x), "must be finite"),
        (lambda profile, x: fraction_above(profile, x - 1), "level must not be negative"),
        (lambda profile, x: auc(profile, 0, 9000 - 8000 * x), "more than 1000 doses"),
    ],
)
def test_impossible_arguments(call, cause):
    with pytest.raises(DomainError, match=cause) as caught:
        call(pk(100, 1, 10, tau=8, doses=5000), np.array([1.0, 0.0]))
    assert caught.value.where.tolist() == [False, True]


@pytest.mark.parametrize("route", [{"ka": 0.4}, {"duration": 2.0}])
def test_a_long_course_is_the_sum_of_its_intervals(route):
    arguments = {"cl": [[0.5], [9.0]], "v": 20, "q": 5, "v2": 15, "tau": 8, "doses": 120, "loading": 900} | route
    course = pk(np.array([100.0, 300.0]), **{name: np.array(x, float) for name, x in arguments.items()})
    ends, level = np.array([3.0, *range(8, 993, 8)]), np.array(3.0)
    with np.errstate(all="ignore"):
        parts = [fraction_above(course, level, a, b) * (b - a) for a, b in pairwise(ends)]
        assert fraction_above(course, level, ends[0], ends[-1]) == pytest.approx(sum(parts) / 989, abs=1e-6)
        areas = [auc(course, a, b) for a, b in pairwise(ends)]
        assert auc(course, ends[0], ends[-1]) == pytest.approx(sum(areas), rel=1e-6)


@pytest.mark.parametrize("schedule", SCHEDULES)
@pytest.mark.parametrize("route", ["ka", "duration"])
@pytest.mark.parametrize("compartments", [1, 2])
def test_measures_match_a_fine_grid_whatever_the_rates(compartments, route, schedule):
    """They include absorption so slow that the curve has long been a single exponential when the window starts."""
    rates = np.random.default_rng(0).lognormal(np.log([0.5, 20, 10, 20, 10]), 2, (1_000, 5)).T
    model = dict(zip(["ka", "cl", "v", "q", "v2"][: 1 + 2 * compartments], rates, strict=False))
    profile = pk(dose=1000.0, **model | ({"ka": None, "duration": 4.0} if route == "duration" else {}), **schedule)
    even = conc(profile, np.linspace(3, 15, 601)[:, None])
    seen = np.vstack([even, conc(profile, 8 + np.geomspace(1e-6, 2, 400)[:, None])])
    peak, trough, level = cmax(profile, 3, 15), cmin(profile, 3, 15), 0.3 * seen.max(axis=0) + 0.7 * seen.min(axis=0)
    np.testing.assert_allclose(peak, seen.max(axis=0), rtol=1e-3, atol=1e-200)
    np.testing.assert_allclose(trough, seen.min(axis=0), rtol=1e-3, atol=1e-200)
    assert (peak >= seen.max(axis=0) * (1 - 1e-7) - 1e-200).all()
    varies = peak > 1.001 * trough + 1e-200
    above = fraction_above(profile, level, 3, 15)
    np.testing.assert_allclose(above[varies], (even > level).mean(axis=0)[varies], atol=0.005)
