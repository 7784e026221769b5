"""The estimator against plain NumPy and an earlier release: python benchmarks/estimator.py [FOLDER OF RELEASE 0.1.0]

An error is the root mean square, over the first draws, of a share's distance from a far more precise run in which each
draw has only its own patients. It is the largest over doses and scenarios.
"""

import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from oral.oral_numpy import joint_shares
from reference.nested_numpy import joint_fractions

import ptareport

FOLDER = Path(__file__).resolve().parent
REGIMENS = [(1000, 12, 0.5), (1000, 8, 0.5), (1000, 8, 3), (2000, 8, 0.5), (2000, 8, 3), (2000, 6, 1)]
MICS = 2.0 ** np.arange(-2, 6)
CHECKED = 40
"""The draws on which errors are measured."""
ROUNDS = 9


def timed(function):
    """The wall and CPU seconds."""
    start = np.array([time.perf_counter(), time.process_time()])
    function()
    return [time.perf_counter(), time.process_time()] - start


def ratios(ours, theirs):
    wall, cpu = theirs / ours
    return f"{wall:.0f}x ({ours[0]:.2f} s against {theirs[0]:.1f} s; {cpu:.0f}x in CPU time)"


class Baseline(NamedTuple):
    """Its time is in proportion to the draws, so it is scaled up from a `sample` of them."""

    shares: Callable
    draws: pd.DataFrame
    sample: int = CHECKED

    def seconds(self):
        return timed(lambda: self.shares(self.draws.head(self.sample))) * len(self.draws) / self.sample


def compare(name, baseline, truth, analysis, draws=None, **changes):
    """The two take turns, so that a change in the machine's speed touches both. Times are medians."""

    def error(shares):
        shares = np.reshape(shares[:CHECKED], (CHECKED, -1))
        return np.sqrt(np.mean((shares - truth[:, : shares.shape[1]]) ** 2, axis=0)).max()

    changes = {f"population.{key}": value for key, value in changes.items()}
    analyse = partial(ptareport.analyse, analysis, draws, changes=changes, progress=False)
    ours, theirs = np.median([(timed(analyse), baseline.seconds()) for _ in range(ROUNDS)], axis=0)
    errors = error(analyse().shares().to_numpy()), error(baseline.shares(baseline.draws.head(CHECKED)))
    print(f"{name}: {ratios(ours, theirs)}, error {errors[0]:.4f} against {errors[1]:.4f}", flush=True)


def precise(analysis, draws):
    changes = {"population.precision": 0.0006, "seed": 99}
    return ptareport.analyse(analysis, draws.head(CHECKED), changes=changes, progress=False).shares().to_numpy()


def oral_job():
    analysis = FOLDER / "oral/analysis.yaml"
    draws, table = (pd.read_csv(FOLDER / "oral" / name) for name in ("draws.csv", "patients.csv"))
    baseline = Baseline(partial(joint_shares, table=table), draws)
    first = timed(lambda: ptareport.analyse(analysis, progress=False))
    print(f"Oral job, with its compiling: {ratios(first, baseline.seconds())}")
    truth = precise(analysis, draws)
    compare("Oral job", baseline, truth, analysis)
    compare("The same at NumPy's precision", baseline, truth, analysis, precision=0.005)
    print(f"  The process has held at most {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3:.0f} MB")


def week_job(release):
    """The earlier release takes several minutes."""
    analysis = FOLDER / "jobs/week-of-doses.yaml"
    script = f"""import time, ptareport, scipy.stats
wall, cpu = time.perf_counter(), time.process_time()
ptareport.analyse({str(analysis)!r}, progress=False)
print(time.perf_counter() - wall, time.process_time() - cpu)"""
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=release, env=os.environ | {"PYTHONPATH": ""})
    theirs = np.array(printed.split(), float)
    ours = timed(lambda: ptareport.analyse(analysis, progress=False))
    print(f"A week of doses, against release 0.1.0: {ratios(ours, theirs)}")


def reference_job():
    analysis, table = FOLDER / "reference/analysis.yaml", pd.read_csv(FOLDER / "reference/draws.csv")
    baseline, truth = Baseline(joint_fractions, table, 400), precise(analysis, table)
    compare("Reference job", baseline, truth, analysis)
    compare("The same at NumPy's precision", baseline, truth, analysis, precision=0.005)
    # The same model with its outcomes behind max(), which no bound can be solved through.
    hidden = {"efficacy": "max(benefit, -1000) >= 10", "safety": "max(burden, -1000) <= 8"}
    compare("The same with nothing integrated", baseline, truth, analysis, targets=hidden)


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
    compare("Time above MIC", Baseline(time_on_a_grid, draws, 10), precise(analysis, draws), analysis, draws)


if __name__ == "__main__":
    reference_job()
    oral_job()
    time_above_mic()
    if sys.argv[1:]:
        week_job(sys.argv[1])
