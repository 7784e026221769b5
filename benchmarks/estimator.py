"""The estimator against plain NumPy, in one process: python benchmarks/estimator.py

An error is the root mean square, over draws, of a share's distance from a far more precise run; the largest over doses.
"""

import time
from pathlib import Path

import numpy as np
import pandas as pd
from reference.nested_numpy import joint_fractions

import ptareport

REFERENCE = Path(__file__).parent / "reference"
REGIMENS = [(1000, 12, 0.5), (1000, 8, 0.5), (1000, 8, 3), (2000, 8, 0.5), (2000, 8, 3), (2000, 6, 1)]
MICS = 2.0 ** np.arange(-2, 6)


def timed(function, repeats=1):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = function()
        times.append(time.perf_counter() - start)
    return result, float(np.median(times))


def compare(name, baseline, truth, analysis, draws=None, **changes):
    def error(shares):
        return np.sqrt(np.mean((np.asarray(shares) - truth) ** 2, axis=0)).max()

    changes = {f"population.{key}": value for key, value in changes.items()}
    results, ours = timed(lambda: ptareport.analyse(analysis, draws, changes=changes, progress=False), 9)
    print(
        f"{name}: {baseline[1] / ours:.0f}x ({ours:.3f} s against {baseline[1]:.1f} s), "
        f"error {error(results.shares()):.4f} against {error(baseline[0]):.4f}, "
        f"{results.record.models[0].patients.count} patients"
    )


def precise(analysis, draws, patients):
    changes = {"population.patients": patients, "seed": 99}
    return ptareport.analyse(analysis, draws, changes=changes, progress=False).shares().to_numpy()


def reference_job():
    analysis, table = REFERENCE / "analysis.yaml", pd.read_csv(REFERENCE / "draws.csv")
    baseline, truth = timed(lambda: joint_fractions(table)), precise(analysis, None, 8192)
    compare("Reference job", baseline, truth, analysis)
    # The same model with its outcomes behind max(), which no bound can be solved through.
    hidden = {"efficacy": "max(benefit, -1000) >= 10", "safety": "max(burden, -1000) <= 8"}
    compare("Nothing integrated, equal error", baseline, truth, analysis, targets=hidden, patients=2048)
    compare("Nothing integrated, default precision", baseline, truth, analysis, targets=hidden)


def time_on_a_grid(draws):
    """Steady-state infusions, for 10,000 patients on 100 time points."""
    rng, shares = np.random.default_rng(1), np.empty((len(draws), len(MICS), len(REGIMENS)))
    for row, p in enumerate(draws.itertuples()):
        cl, v = rng.lognormal(np.log([p.tvcl, p.tvv]), [p.omega_cl, p.omega_v], (10_000, 2)).T[..., None]
        k = cl / v
        for column, (dose, tau, duration) in enumerate(REGIMENS):
            t, plateau = (np.arange(100) + 0.5) * tau / 100, dose / duration / cl
            peak = plateau * np.expm1(-k * duration) / np.expm1(-k * tau)
            trough = peak * np.exp(-k * (tau - duration))
            during = plateau + (trough - plateau) * np.exp(-k * t[t < duration])
            concentration = np.hstack([during, peak * np.exp(-k * (t[t >= duration] - duration))])
            shares[row, :, column] = [np.mean(np.count_nonzero(concentration > mic, axis=1) >= 60) for mic in MICS]
    return shares.reshape(len(draws), -1)


def time_above_mic():
    medians, spreads = {"tvcl": 9, "tvv": 24, "omega_cl": 0.3, "omega_v": 0.2}, [0.06, 0.06, 0.1, 0.12]
    values = np.random.default_rng(2).lognormal(np.log(list(medians.values())), spreads, (1000, 4))
    draws = pd.DataFrame(values, columns=list(medians))
    analysis = {
        "doses": [{"dose": dose, "tau": tau, "duration": duration} for dose, tau, duration in REGIMENS],
        "scenarios": {"mic": MICS},
        "draws": {"kind": "bootstrap"},
        "model": """
            cl ~ lognormal(log(tvcl), omega_cl)
            v ~ lognormal(log(tvv), omega_v)
            profile = pk(dose=dose, cl=cl, v=v, duration=duration, tau=tau)""",
        "population": {"targets": {"efficacy": "fraction_above(profile, mic) >= 0.6"}},
    }
    baseline = timed(lambda: time_on_a_grid(draws))
    compare("Time above MIC", baseline, precise(analysis, draws, 65536), analysis, draws)


if __name__ == "__main__":
    reference_job()
    time_above_mic()
