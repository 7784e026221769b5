"""Compiled formulas against the C library, and against the same formulas in NumPy."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from ptareport.language.branches import iterate, only_where
from ptareport.language.fusion import fused, fusing
from ptareport.language.machine.tracing import Traced
from ptareport.language.pk import auc, cmax, cmin, conc, fraction_above, pk

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
SIZES = np.geomspace(1e-300, 700, 2_000)
AWKWARD = np.array([0, 1, -1, -2, 800, -800, np.inf, -np.inf, np.nan])


def compiled(formula, *arguments):
    with fusing(True):
        return fused(formula)(*arguments)


@pytest.mark.parametrize("name", ["exp", "expm1", "log", "log1p", "sqrt"])
def test_elementary_functions(name):
    values = np.concatenate([SIZES, np.linspace(0.1, 3, 500), [] if name in ("log", "sqrt") else -SIZES[SIZES < 1]])
    assert_allclose(compiled(getattr(np, name), values), list(map(getattr(math, name), values)), rtol=2e-13)
    assert_allclose(compiled(getattr(np, name), np.tile(AWKWARD, 40)), getattr(np, name)(np.tile(AWKWARD, 40)), 1e-14)


@pytest.mark.parametrize("function", [np.minimum, np.maximum, np.fmax, np.divide])
def test_undefined_values_behave_as_in_numpy(function):
    first, second = AWKWARD[:, None], np.tile(AWKWARD, 40)
    assert_array_equal(compiled(function, first, second), function(first, second))


def test_only_large_arrays_are_compiled_and_only_when_asked():
    seen = []

    def formula(x):
        seen.append(isinstance(x, Traced))
        return x + 1

    fused(formula)(SIZES), compiled(formula, SIZES[:9]), compiled(formula, SIZES), compiled(formula, SIZES)
    assert seen == [False, False, True]


@pytest.mark.parametrize("columns", [1, 7, 8, 9, 31])
def test_any_shapes_that_broadcast(columns):
    rng = np.random.default_rng(columns)
    a, b, c = (
        rng.random((300, 1, columns)),
        rng.random((3, 1)),
        rng.random((columns, 300, 2))[..., :1].transpose(1, 2, 0),
    )
    unread = np.ones((5, 1, 1, 1))
    total, (handed_on,) = compiled(lambda pair, c, unread: (pair[0] / pair[1] - c / 2, (unread,)), (a, b), c, unread)
    assert_allclose(total, a / b - c / 2, atol=1e-15)
    assert handed_on is unread


def heron(given, state):
    (square,), (root, steps) = given, state
    better = (root + square / root) / 2
    return (better, steps + 1), np.abs(better - root) > 1e-9 * root


def roots_of_the_large(x):
    return only_where(x > 1, lambda x: iterate(heron, (x,), (x, 0 * x)), (x,), (-x, 0 * x))


@pytest.mark.parametrize("run", [compiled, lambda formula, x: formula(x)])
def test_each_element_takes_its_own_steps(run):
    x = np.random.default_rng(0).lognormal(0, 5, 500)
    roots, steps = run(roots_of_the_large, x)
    assert_allclose(roots, np.where(x > 1, np.sqrt(x), -x), rtol=1e-14)
    assert_array_equal(steps, [roots_of_the_large(one)[1] for one in x])


@pytest.mark.parametrize("schedule", [{}, {"tau": 8.0}, {"tau": 8.0, "doses": 6.0, "loading": 2500.0}], ids=str)
@pytest.mark.parametrize("route", ["", "duration", "ka"])
@pytest.mark.parametrize("compartments", [1, 2])
def test_profiles_of_very_different_patients(compartments, route, schedule):
    """`tests/language/pk` holds the NumPy results to an ODE solver."""
    names = ["cl", "v", "q", "v2"][: 2 * compartments]
    rng = np.random.default_rng(1)
    model = {name: rng.lognormal(np.log(middle), 1.5, 400) for name, middle in zip(names, [9, 24, 7, 50], strict=False)}
    model["cl"][0] = np.nan
    routes = {"duration": np.array([[0.0], [1.5], [8.0]]), "ka": rng.lognormal(0, 2, 400)}
    routes["ka"][1] = model["cl"][1] / model["v"][1]
    model |= {route: routes[route]} if route else {}

    def measures():
        profile = pk(dose=np.array([[0.0], [500], [1000]]), **model, **schedule)
        levels, window = np.array([0, 2.0, 20])[:, None, None], (1.0, 29.0)
        defaults = [cmin(profile), fraction_above(profile, levels)] if schedule else []
        windowed = [reader(profile, *window) for reader in (cmin, cmax, auc)]
        return [conc(profile, 5.0), cmax(profile), fraction_above(profile, levels, *window), *windowed, *defaults]

    with fusing(True):
        fast = measures()
    for found, expected in zip(fast, measures(), strict=True):
        assert_allclose(found, expected, rtol=1e-7, atol=1e-9)
        assert_array_equal(found == 1, expected == 1)
