"""Exact integration against plain sampling, which this file does itself with scipy.stats.

Set MODELS in the environment for a longer search.
"""

import operator
import os
import random
from functools import cache

import numpy as np
import pytest
from language.running import built, node
from scipy import special, stats

import ptareport
from ptareport.language.evaluate import Program, Undefined
from ptareport.language.exact import integrate

PATIENTS = 3000
DOSES = np.array([[0.0], [1.0], [2.5]])
NUMBERS = [-2, -1, -0.5, 0, 0.1, 0.3, 0.5, 1, 1, 2, 3]
ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": np.divide}
UNARY = {"exp": np.exp, "log": np.log, "expit": special.expit, "-": operator.neg, "abs": np.abs}


def compare(symbol, a, b):
    tie = np.isclose(a, b, rtol=1e-12, atol=0)
    holds = {">=": (a > b) | tie, "<=": (a < b) | tie, ">": (a > b) & ~tie, "<": (a < b) & ~tie, "==": tie, "!=": ~tie}
    return np.where(np.isnan(a) | np.isnan(b), np.nan, holds[symbol])


def truncated(law, u, lower, upper):
    return law.ppf(law.cdf(lower) + u * (law.cdf(upper) - law.cdf(lower)))


class Generated:
    """A random model. Each term is its text with a function of the dose that gives every patient's value."""

    def __init__(self, seed):
        self.pick, self.rng = random.Random(seed), np.random.default_rng(seed)
        self.lines, self.terms, self.random = [], [], {}
        for index in range(self.pick.randint(1, 4)):
            self.pick.choice([self.variable] * 6 + [self.pair])(f"x{index}")
            if self.pick.random() < 0.4:
                self.define(f"y{index}", "=", *self.expression())
        self.events = [self.event(self.pick.randint(0, 2)) for _ in range(self.pick.randint(1, 2))]

    def define(self, name, sign, text, function):
        self.lines += [f"{name} {sign} {text}"] if sign else []
        self.terms.append((name, cache(function)))

    def uniform(self, name):
        u = self.random["uniform", name] = self.rng.random((1, PATIENTS))
        self.random["normal", name] = special.ndtri(u)
        return u

    def setting(self):
        k = self.pick.choice(NUMBERS)
        return self.pick.choice(
            [(f"({k})", lambda d: np.float64(k))] * 3
            + [("dose", np.float64), (f"(dose + {k})", lambda d: np.float64(d + k))]
        )

    def location(self):
        if not self.terms or self.pick.random() < 0.6:
            return self.setting()
        name, f = self.pick.choice(self.terms)
        return f"tanh({name})", lambda d: np.tanh(f(d))

    def variable(self, name):
        (m, mean), u = self.location(), self.uniform(name)
        z = special.ndtri(u)
        s, sd = self.pick.choice([("1", lambda d: 1), ("0.4", lambda d: 0.4), ("0", lambda d: 0), ("dose", float)])
        laws = [(f"normal({m}, {s})", lambda d: mean(d) + sd(d) * z)] * 5
        laws += [(f"lognormal({m}, {s})", lambda d: np.exp(mean(d) + sd(d) * z))] * 4
        laws += [
            (f"normal({m}, 2, lower=-1, upper=2)", lambda d: truncated(stats.norm(mean(d), 2), u, -1, 2)),
            ("lognormal(0, 1, upper=2 + dose)", lambda d: truncated(stats.lognorm(1), u, 0, 2 + d)),
            (f"bernoulli(expit({m}))", lambda d: (u > 1 - special.expit(mean(d))) + 0 * mean(d)),
            ("bernoulli(dose / 5)", lambda d: 1.0 * (u > 1 - d / 5)),
            ("poisson(dose)", lambda d: stats.poisson.ppf(u, d)),
            ("binomial(3, 0.4, lower=1)", lambda d: truncated(stats.binom(3, 0.4), u, 0, 3)),
            (f"uniform(-6, {m})", lambda d: -6 + u * (mean(d) + 6)),
            ("exponential(1 + dose)", lambda d: stats.expon.ppf(u, scale=1 / (1 + d))),
            (f"student_t(2, {m}, 1)", lambda d: mean(d) + (2 * u - 1) / np.sqrt(2 * u * (1 - u))),
            ("weibull(2, 1 + dose)", lambda d: stats.weibull_min.ppf(u, 2, scale=1 + d)),
        ]
        self.define(name, "~", *self.pick.choice(laws))

    def pair(self, name):
        rho = self.pick.choice([-0.6, 0, 0.8, 1])
        a, b = (special.ndtri(self.uniform(name + side)) for side in "ab")
        self.lines.append(f"{name}a, {name}b ~ mvnormal(1, {rho} * (1 + dose), (1 + dose)^2)")
        self.define(name + "a", "", "", lambda d: a)
        self.define(name + "b", "", "", lambda d: (1 + d) * (rho * a + np.sqrt(1 - rho**2) * b))

    def term(self):
        name, f = self.pick.choice(self.terms + self.terms[-1:])
        if self.pick.random() < 0.15:
            other = self.pick.choice([0.0, 2.0])
            return f"at({name}, {other})", lambda d: f(other)
        return name, f

    def expression(self):
        found = self.term()
        for _ in range(self.pick.choice([0, 0, 1, 1, 2, 3])):
            found = self.step(*found)
        return found

    def step(self, text, f):
        if self.pick.random() < 0.3:
            name = self.pick.choice([*UNARY, "exp"])
            return f"({name}({text}))", lambda d: UNARY[name](f(d))
        symbol = self.pick.choice(list(ARITHMETIC))
        sides = [(text, f), self.term() if self.pick.random() < 0.25 else self.setting()]
        (left, g), (right, h) = self.pick.sample(sides, 2)
        return f"({left} {symbol} {right})", lambda d: ARITHMETIC[symbol](g(d), h(d))

    def event(self, depth):
        kind = self.pick.choice(["and", "or", "or", "not"] if depth else ["compare"] * 5 + ["window"])
        if depth:
            (a, f), (b, g) = self.event(depth - 1), self.event(depth - 1)
            if kind == "not":
                return f"(not {a})", lambda d: 1 - f(d)
            return f"({a} {kind} {b})", lambda d: (np.minimum if kind == "and" else np.maximum)(f(d), g(d))
        text, f = self.expression()
        if kind == "window":
            return f"(0 <= {text} < 2)", lambda d: compare(">=", f(d), 0) * compare("<", f(d), 2)
        symbol = self.pick.choice([">=", "<=", ">", "<"] * 2 + ["==", "!="])
        bound, g = self.term() if self.pick.random() < 0.1 else self.setting()
        return f"({text} {symbol} {bound})", lambda d: compare(symbol, f(d), g(d))


def run(graph, roots, inputs):
    try:
        return np.array([np.broadcast_to(x, (3, PATIENTS)) for x in Program(graph, roots).defined(inputs)], float)
    except Undefined:
        return None


def agrees(seed):
    """Whether the model was integrated. Fails if either method differs from the sampling done here."""
    model = Generated(seed)
    text = "\n".join(model.lines)
    described = f"seed {seed}\n{text}\n{[event for event, _ in model.events]}"
    with np.errstate(all="ignore"):
        met = np.array([[np.broadcast_to(f(d), (1, PATIENTS))[0] for d in DOSES[:, 0]] for _, f in model.events])
    met = np.concatenate([met, met.prod(axis=0, keepdims=True)])
    builder = built(text)
    events = [node(builder, event, "event") for event, _ in model.events]
    events.append(builder.graph.every(events))
    roots, integrated = integrate(builder.graph, events)
    sampled, exact = (run(builder.graph, nodes, model.random | {"dose": DOSES}) for nodes in (events, roots))
    if np.isnan(met).any():
        assert sampled is None, described
        assert exact is None, described
        return False
    assert np.abs(sampled - met).mean(axis=-1).max() < 0.002, described
    if exact is not None:
        assert -1e-6 <= exact.min() <= exact.max() <= 1 + 1e-6, described
        error = np.sqrt(np.abs(exact * (1 - exact)).mean(axis=-1) / PATIENTS)
        assert (np.abs((exact - met).mean(axis=-1)) <= 5 * error + 0.002).all(), described
    return bool(integrated) and exact is not None


def test_generated_models_agree_with_plain_sampling():
    count = int(os.environ.get("MODELS", 200))
    assert sum(map(agrees, range(count))) > 0.4 * count


@pytest.mark.parametrize(
    ("model", "events", "expected"),
    [
        ("f ~ normal(0, 1)\na ~ normal(f, 1)\nb ~ normal(f, 1)", ["a >= 1", "b <= 1"], "a b"),
        ("a ~ normal(0, 1)\nb ~ normal(a, 1)", ["a >= 1", "b <= 1"], "b"),
        ("a ~ normal(0, 1)", ["-1 <= a <= 1 or not a < 3"], "a"),
        ("cl ~ lognormal(0, 1)", ["400 <= dose / (2 * cl) <= 600"], "cl"),
        ("eta ~ normal(0, 1)", ["dose / (3 * exp(eta)) / 2 >= 1"], "eta"),
        ("eta ~ normal(0, 1)", ["1 - expit(dose - 2 * eta) > 0.3"], "eta"),
        ("cl ~ gamma(2, 1, upper=4)", ["log(cl) < 1"], "cl"),
        ("a ~ normal(dose, 1)", ["a > 1 and at(a, 0) < 1"], "a"),
        ("a, b ~ mvnormal(1, 0.5, 1)", ["a > 0", "b > 0"], "b"),
        ("k ~ poisson(2)\nhit ~ bernoulli(0.2)", ["k == 2", "not hit"], "k hit"),
        ("a ~ normal(dose, 1)", ["a - at(a, 0) > 1"], ""),
        ("a ~ normal(0, 1)", ["abs(a) > 1"], ""),
        ("a ~ normal(0, 1)", ["1 / a > 1"], ""),
        ("a ~ normal(0, 1)", ["log(a) > 1"], ""),
        ("k ~ poisson(2)", ["0.1 * k >= 0.3"], ""),
    ],
)
def test_which_variables_are_integrated(model, events, expected):
    builder = built(model)
    assert integrate(builder.graph, [node(builder, event, "event") for event in events])[1] == expected.split()


def shares(model, target, doses):
    analysis = {"doses": doses, "model": model, "population": {"targets": {"t": target}}}
    return ptareport.analyse(analysis, progress=False).shares().to_numpy()[0]


@pytest.mark.parametrize("target", ["x * dose / dose > 1", "dose * (log(dose) + x) > 1", "dose * (x / dose) < 1"])
def test_rearranging_does_not_hide_an_undefined_value(target):
    with pytest.raises(ptareport.InputError, match="undefined at dose 0"):
        shares("x ~ normal(0, 1)", target, [0, 1])


def test_an_infinite_term_that_is_defined_is_sampled_instead():
    assert shares("x ~ normal(0, 1)", "log(dose) + x > 0", [0, 1]) == pytest.approx([0, 0.5], abs=0.002)


@pytest.mark.parametrize("target", ["0.1 * 3 + dose * x <= 0.3", "0.3 * exp(dose * x) >= 0.1 * 3"])
def test_ties_survive_rearranging(target):
    assert shares("x ~ normal(0, 1)", target, [0, 1]) == pytest.approx([1, 0.5])


def test_a_case_analysis_that_grows_too_large_is_given_up(monkeypatch):
    builder = built("x ~ normal(0, 1)")
    events = [node(builder, "0 < x < 1 or 2 < x < 3", "event")]
    size = len(builder.graph.nodes)
    monkeypatch.setattr("ptareport.language.graph.MAX_NODES", size + 10)
    assert integrate(builder.graph, events) == (events, [])
    assert len(builder.graph.nodes) == size
