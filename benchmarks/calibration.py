"""Stated Monte Carlo errors against real ones, over many seeds: python benchmarks/calibration.py [SEEDS]

The model is hypothetical, with a closed form for every result. Its one parameter is standard normal, and
    response = theta + dose,    share = Phi(LEVEL + SLOPE * response).
A ratio is the root mean square of the stated errors over that of the distances from the truth, so bias counts.
"""

import sys
import tempfile
from collections import defaultdict
from pathlib import Path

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
SIMULATED = f"""response = theta + dose
a ~ normal(0, 0.8)
b ~ normal(0, 0.48)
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
        tally.add(("share at fixed parameters", ""), found.mcse, found.value - share(0))
        section, draws = independent(np.random.default_rng(seed), size)
        results = analyse(seed, SIMULATED, METHODS[method], draws, draws=section)
        missed = results.shares().to_numpy() - share(draws["theta"])
        tally.add(("one draw's share", ""), results.record.models[0].patients.error, np.sqrt((missed**2).mean(0).max()))
        mean = results.record.find("population", "t", "mean")
        tally.add(("patients' part of the mean", ""), mean.mcse_patients, missed.mean(axis=0))
        tally.add_series(results.record, truth)
    return tally.ratios()


SPREADS = {
    "shares near 0.5": lambda rng, size: rng.normal(0, 0.3, size),
    "shares near 0.98": lambda rng, size: rng.normal(2, 0.3, size),
    "shares near 0.999": lambda rng, size: rng.normal(3, 0.5, size),
    "shares near 0.9999, skewed": lambda rng, size: rng.normal(4.2, 0.8, size),
    "1% of draws near 0.5, the rest at 1": lambda rng, size: np.where(rng.random(size) < 0.01, 0.0, 8.0),
}


def precision_rule(spread, sampling, seeds, size=1000):
    """Each draw's real standard error over the one allowed, the mean error, and the share of runs that widened."""
    probit = SPREADS[spread](np.random.default_rng(0), size)
    section, draws = {"kind": "posterior", "independent": True}, {"theta": (probit - LEVEL) / SLOPE}
    runs = [analyse(seed, SIMULATED, {"sampling": sampling}, draws, draws=section, doses=0) for seed in range(seeds)]
    missed = np.array([run.shares().to_numpy()[:, 0] for run in runs]) - ndtr(probit)
    ratios = np.sqrt((missed**2).mean(axis=0)) / np.clip(ndtr(probit).std() / 10, 0.001, 0.005)
    return ratios, missed.mean(), np.mean([run.record.models[0].patients.widened for run in runs])


def print_table(title, rows):
    columns = list(next(iter(rows.values())))
    print(f"\n| {' | '.join([title, *columns])} |\n|{'---|' * (len(columns) + 1)}")
    for name, row in rows.items():
        print(f"| {' | '.join([name, *row.values()])} |", flush=True)


def span(ratios):
    return " to ".join(dict.fromkeys(f"{end(ratios):.2f}" for end in (min, max)))


def main(seeds):
    every = []
    for title, study, names in (("Draws", from_draws, DRAWS), ("Patients", from_patients, METHODS)):
        rows = {name: study(name, seeds) for name in names}
        print_table(title, {name: {key: span(ratios) for key, ratios in row.items()} for name, row in rows.items()})
        every += [ratio for row in rows.values() for ratios in row.values() for ratio in ratios]
    rules = {}
    for spread in SPREADS:
        for sampling in ("auto", "sobol"):
            ratios, bias, widened = precision_rule(spread, sampling, seeds // 4)
            rules[f"{spread}, `{sampling}`"] = {
                "draws within the rule": f"{(ratios <= 1).mean():.1%}",
                "worst error / allowed": f"{ratios.max():.2f}",
                "bias": f"{bias:.0e}",
                "runs widened": f"{widened:.0%}",
            }
    print_table("Precision rule", rules)
    print(f"\n{len(every)} ratios from {seeds} seeds: {span(every)}")
    return 0 if min(every) >= LOWEST and max(every) <= HIGHEST else 1


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 400))
