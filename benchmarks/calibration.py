"""Stated Monte Carlo errors against real ones, over many seeds: python benchmarks/calibration.py [SEEDS [TABLE...]]

The model is hypothetical, with a closed form for every result. Its one parameter is standard normal, and
    response = theta + dose,    share = Phi(LEVEL + SLOPE * response).
A ratio is the root mean square of the stated errors over that of the distances from the truth, so bias counts.
"""

import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.signal import lfilter
from scipy.special import ndtr, ndtri

import ptareport

DOSES, THRESHOLD, LEVEL, SLOPE, FRACTION = np.array([0.0, 1.0, 2.0]), 0.5, 0.6, 0.25, 0.78
LEVELS = {"median": 0.5, "lower": 0.025, "upper": 0.975}
MIXTURE = {"first": (0.7, 0.0, 2000), "second": (0.3, 1.0, 500)}
"""Each model's weight, its shift of theta and its number of draws."""
LOWEST, HIGHEST = 0.8, 1.25
EXACT = f"response = theta + dose\ny ~ normal({LEVEL} + {SLOPE} * response, 1)"
SIMULATED = f"""a ~ normal(0, 0.8)
b ~ normal(0, 0.48)
response = theta + dose
y ~ normal({LEVEL} + {SLOPE} * response + a + b, 0.36)"""
POPULATION = {"targets": {"t": "y >= 0"}, "fraction": FRACTION}
METHODS = {
    "Sobol, exact integration": {"patients": 256},
    "Sobol, exact integration, default rule": {},
    "Sobol, no exact integration": {"sampling": "sobol"},
    "plain, 5,000 patients": {"sampling": "plain", "patients": 5000},
    "plain, 200 patients": {"sampling": "plain", "patients": 200},
}


def chained(rng, lengths, correlation):
    """Stationary AR(1) chains."""
    noise = [rng.standard_normal(length + 200) for length in lengths]
    runs = [lfilter([np.sqrt(1 - correlation**2)], [1, -correlation], one)[200:] for one in noise]
    return {"kind": "posterior"}, {"theta": np.concatenate(runs), "chain": np.repeat(range(len(runs)), lengths)}


def independent(rng, size=2000):
    return {"kind": "posterior", "independent": True}, {"theta": rng.standard_normal(size)}


def weighted(section, draws):
    """The draws become a proposal, normal(0.5, 1.4), that is weighted back."""
    theta = 0.5 + 1.4 * draws["theta"]
    return section | {"log_weights": "lw"}, draws | {"theta": theta, "lw": (draws["theta"] ** 2 - theta**2) / 2}


DRAWS = {
    "independent": independent,
    "4 chains, AR(1) 0.8": lambda rng: chained(rng, [1000] * 4, 0.8),
    "4 chains, AR(1) -0.4": lambda rng: chained(rng, [500] * 4, -0.4),
    "1 chain of 40,000, AR(1) 0.95": lambda rng: chained(rng, [40_000], 0.95),
    "chains of 2,500, 1,500 and 3": lambda rng: chained(rng, [2500, 1500, 3], 0.8),
    "500 chains of 8": lambda rng: chained(rng, [8] * 500, 0.8),
    "weighted": lambda rng: weighted(*independent(rng)),
    "weighted chains": lambda rng: weighted(*chained(rng, [1000] * 4, 0.8)),
    "two models averaged": None,
}


def share(theta):
    return ndtr(LEVEL + SLOPE * (np.asarray(theta)[..., None] + DOSES))


def truths(parts=((1.0, 0.0),)):
    """By column of the table, then by series. `parts` are the weights and means of theta's normal mixture."""

    def above(limit):
        return sum(weight * ndtr(mean - limit) for weight, mean in parts)

    ends = {name: brentq(lambda x, p=level: 1 - above(x) - p, -9, 9) for name, level in LEVELS.items()}
    mean = sum(weight * ndtr((LEVEL + SLOPE * (shift + DOSES)) / np.hypot(1, SLOPE)) for weight, shift in parts)
    return {
        "P(target)": {("pta", "probability"): above(THRESHOLD - DOSES)},
        "mean share": {("population", "mean"): mean},
        "P(share ≥ fraction)": {("population", "prob_fraction_met"): above((ndtri(FRACTION) - LEVEL) / SLOPE - DOSES)},
        "median and interval ends": {("population", name): share(theta) for name, theta in ends.items()},
    }


class Tally:
    """Squared errors, stated and real, by column and series."""

    def __init__(self):
        self.stated, self.real = defaultdict(list), defaultdict(list)

    def add(self, key, stated, real):
        self.stated[key].append(np.square(np.array(stated, float)))
        self.real[key].append(np.square(real))

    def add_series(self, record, truth):
        for column, series in truth.items():
            for (estimand, statistic), value in series.items():
                if found := record.find(estimand, "t", statistic):
                    self.add((column, statistic), found.mcse, found.value - value)

    def add_patients(self, record, missed, weights, doses=slice(None)):
        """`missed` is each draw's share less its exact one. The stated error is that of the noisiest of `doses`."""
        self.add(
            ("one draw's share", ""), record.models[0].patients.error, np.sqrt(weights @ missed[:, doses] ** 2).max()
        )
        mean = record.find("population", "t", "mean")
        self.add(("patients' part of the mean", ""), mean.mcse_patients, weights @ missed)

    def ratios(self):
        """For each column, a ratio for every dose and series."""
        columns = defaultdict(list)
        for key, stated in self.stated.items():
            columns[key[0]] += np.ravel(np.sqrt(np.mean(stated, axis=0) / np.mean(self.real[key], axis=0))).tolist()
        return dict(columns)


def analyse(seed, model, population, data=None, **sections):
    analysis = {"doses": DOSES.tolist(), "seed": seed, "model": model, "population": POPULATION | population}
    return ptareport.analyse(analysis | sections, data, threads=1, progress=False)


def from_draws(kind, seeds):
    tally, pta = Tally(), {"targets": {"t": f"response >= {THRESHOLD}"}}
    truth = truths() if DRAWS[kind] else truths([part[:2] for part in MIXTURE.values()])
    for seed in range(seeds):
        if DRAWS[kind]:
            section, draws = DRAWS[kind](np.random.default_rng(seed))
            results = analyse(seed, EXACT, {}, draws, draws=section, pta=pta)
        else:
            with tempfile.TemporaryDirectory() as folder:
                results = analyse(seed, EXACT, {}, models=averaged(np.random.default_rng(seed), folder), pta=pta)
        tally.add_series(results.record, truth)
    return tally.ratios()


def averaged(rng, folder):
    models = {}
    for name, (weight, mean, size) in MIXTURE.items():
        section, draws = independent(rng, size)
        np.savetxt(file := Path(folder, f"{name}.csv"), draws["theta"] + mean, header="theta", comments="")
        models[name] = {"weight": weight, "draws": section | {"file": str(file)}}
    return models


def from_patients(method, seeds, size=500):
    """At fixed parameters, and with fresh draws for each seed."""
    tally, truth = Tally(), truths()
    for seed in range(seeds):
        found = analyse(seed, SIMULATED, METHODS[method], constants={"theta": 0}).record.find("population", "t", "mean")
        # A few Sobol scrambles are a hundred times worse than most, and would decide a ratio of plain errors.
        tally.add(("share at fixed parameters", ""), np.ones(len(DOSES)), (found.value - share(0)) / found.mcse)
        section, draws = independent(np.random.default_rng(seed), size)
        results = analyse(seed, SIMULATED, METHODS[method], draws, draws=section)
        tally.add_patients(results.record, results.shares().to_numpy() - share(draws["theta"]), np.full(size, 1 / size))
        tally.add_series(results.record, truth)
    return tally.ratios()


class Shape(NamedTuple):
    """How the share depends on the draw: `response` as a model line writes it, and `exact` as NumPy does."""

    response: str = "theta"
    exact: Callable = lambda theta: theta
    draws: Callable = lambda rng: independent(rng, 1000)
    quantile: Callable = ndtri
    """Of theta."""
    model: str = SIMULATED
    rows: bool = False
    """Whether a patient's `a` comes from two columns of a table."""


def clustered(rng):
    section, draws = independent(rng, 1000)
    return section, {"theta": draws["theta"] - 7 * (rng.random(1000) < 0.01)}


def cluster_quantile(levels):
    grid = np.linspace(-13, 6, 20_001)
    return np.interp(levels, 0.99 * ndtr(grid) + 0.01 * ndtr(grid + 7), grid)


def sixty(rng):
    parts = rng.standard_normal((60, 1000)) / np.sqrt(60)
    return independent(rng)[0], {f"p{index}": part for index, part in enumerate(parts)} | {"theta": parts.sum(axis=0)}


SHAPES = {
    "smooth": Shape(),
    # Only plain normal variables can be rotated, which makes the other rows' Sobol patients nearly exact.
    "smooth, not rotated": Shape(model=SIMULATED.replace("0.8)", "0.8, lower=-9)").replace("0.48)", "0.48, lower=-9)")),
    "covariate rows": Shape(model=SIMULATED.replace("a ~ normal(0, 0.8)", "a = first + log(second)"), rows=True),
    "a jump": Shape("theta + where(theta > 0.8, 1.5, 0)", lambda theta: theta + 1.5 * (theta > 0.8)),
    "a kink": Shape("max(2 * theta - 1, theta / 2)", lambda theta: np.maximum(2 * theta - 1, theta / 2)),
    # A patient's own variable is in the condition, so no intermediate result of the draw shows the step.
    "a hidden jump": Shape("theta + where(theta + a / 1e9 > 0.8, 1.5, 0)", lambda theta: theta + 1.5 * (theta > 0.8)),
    "a hidden kink": Shape(
        "max(2 * theta - 1 + a / 1e9, theta / 2)", lambda theta: np.maximum(2 * theta - 1, theta / 2)
    ),
    "1% of draws far off": Shape(draws=clustered, quantile=cluster_quantile),
    "60 parameters": Shape(" + ".join(["a / 1e9", *(f"p{index}" for index in range(60))]), draws=sixty),
    "100 draws": Shape(draws=lambda rng: independent(rng, 100)),
    "4 chains": Shape(draws=lambda rng: chained(rng, [500] * 4, 0.5)),
    "weighted": Shape(draws=lambda rng: weighted(*independent(rng, 1000))),
}


def write_rows(folder, size=5000):
    """Neither column's order is that of their sum, which is normal to within about 1e-5 in probability."""
    total, first = ndtri((np.arange(size) + 0.5) / size), np.random.default_rng(0).standard_normal(size)
    columns = np.column_stack([first, np.exp(0.8 * total / total.std() - first)])
    np.savetxt(file := Path(folder, "rows.csv"), columns, delimiter=",", header="first,second", comments="")
    return {"covariates": {"file": str(file)}}


def with_lending(name, seeds):
    """Ratios, and each draw's real error over the one that the precision rule allows."""
    shape, tally, errors = SHAPES[name], Tally(), []
    every = share(shape.exact(shape.quantile((np.arange(200_000) + 0.5) / 200_000)))
    truth = {
        "mean share": {("population", "mean"): every.mean(axis=0)},
        "P(share ≥ fraction)": {("population", "prob_fraction_met"): (every >= FRACTION).mean(axis=0)},
        "median and interval ends": {("population", key): np.quantile(every, p, axis=0) for key, p in LEVELS.items()},
    }
    model = shape.model.replace("theta + dose", f"{shape.response} + dose")
    targets, folder = {"targets": {"t": "max(y, -1000) >= 0"}}, tempfile.TemporaryDirectory()
    covariates = write_rows(folder.name) if shape.rows else {}
    for seed in range(seeds):
        section, draws = shape.draws(np.random.default_rng(seed))
        results = analyse(seed, model, targets, draws, draws=section, **covariates)
        weights = np.exp(draws.get("lw", 0 * draws["theta"]))
        missed = results.shares().to_numpy() - share(shape.exact(draws["theta"]))
        # The first dose is the noisiest. A fit's error has few degrees of freedom, so the worst of three overstates it.
        tally.add_patients(results.record, missed, weights / weights.sum(), slice(1))
        tally.add_series(results.record, truth)
        errors.append(missed / np.clip(every.std(axis=0) / 10, 0.001, 0.005))
    folder.cleanup()
    return tally.ratios(), np.array(errors)


SPREADS = {
    "shares near 0.5": lambda rng, size: rng.normal(0, 0.3, size),
    "shares near 0.98": lambda rng, size: rng.normal(2, 0.3, size),
    "shares near 0.999": lambda rng, size: rng.normal(3, 0.5, size),
    "shares near 0.9999, skewed": lambda rng, size: rng.normal(4.2, 0.8, size),
    "1% of draws near 0.5, the rest at 1": lambda rng, size: np.where(rng.random(size) < 0.01, 0.0, 8.0),
}


def precision_rule(spread, seeds, size=1000):
    """Each draw's real standard error over the one allowed, and the mean error."""
    probit = SPREADS[spread](np.random.default_rng(0), size)
    section, draws = {"kind": "posterior", "independent": True}, {"theta": (probit - LEVEL) / SLOPE}
    population = {"targets": {"t": "max(y, -1000) >= 0"}}
    runs = [analyse(seed, SIMULATED, population, draws, draws=section, doses=0) for seed in range(seeds)]
    missed = np.array([run.shares().to_numpy()[:, 0] for run in runs]) - ndtr(probit)
    return np.sqrt((missed**2).mean(axis=0)) / np.clip(ndtr(probit).std() / 10, 0.001, 0.005), missed.mean()


def print_table(title, rows):
    columns = list(next(iter(rows.values())))
    print(f"\n| {' | '.join([title, *columns])} |\n|{'---|' * (len(columns) + 1)}")
    for name, row in rows.items():
        print(f"| {' | '.join([name, *row.values()])} |", flush=True)


def span(ratios):
    return " to ".join(dict.fromkeys(f"{end(ratios):.2f}" for end in (min, max)))


def spans(rows):
    return {name: {key: span(ratios) for key, ratios in row.items()} for name, row in rows.items()}


def on_all_cores(study, names, seeds):
    with ProcessPoolExecutor() as pool:
        return dict(zip(names, pool.map(study, names, repeat(seeds)), strict=True))


def draws_table(seeds):
    rows = on_all_cores(from_draws, DRAWS, seeds)
    print_table("Draws", spans(rows))
    return rows


def patients_table(seeds):
    rows = on_all_cores(from_patients, METHODS, seeds)
    print_table("Patients", spans(rows))
    return rows


def lending_table(seeds):
    rows, beyond = {}, {}
    for name, (ratios, errors) in on_all_cores(with_lending, SHAPES, seeds).items():
        rows[name] = ratios
        beyond[name] = {"errors over twice the rule": f"{(np.abs(errors) > 2).mean():.2%}"}
    print_table("Share", {name: row | beyond[name] for name, row in spans(rows).items()})
    return rows


def rule_table(seeds):
    rows = {}
    for spread, (ratios, bias) in on_all_cores(precision_rule, SPREADS, seeds // 4).items():
        rows[spread] = {
            "draws within the rule": f"{(ratios <= 1).mean():.1%}",
            "worst error / allowed": f"{ratios.max():.2f}",
            "bias": f"{bias:.0e}",
        }
    print_table("Precision rule", rows)
    return {}


TABLES = {"draws": draws_table, "patients": patients_table, "lending": lending_table, "rule": rule_table}


def main(seeds, tables):
    rows = [row for table in tables for row in TABLES[table](seeds).values()]
    every = [ratio for row in rows for ratios in row.values() for ratio in ratios] or [1]
    print(f"\n{len(every)} ratios from {seeds} seeds: {span(every)}")
    return 0 if min(every) >= LOWEST and max(every) <= HIGHEST else 1


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 400, sys.argv[2:] or TABLES))
