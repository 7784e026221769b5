"""Time and peak memory as analyses grow: python benchmarks/scaling.py [JOB...]

Each job runs in its own process, after a small run that loads the libraries. All data are hypothetical.
"""

import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import psutil
from scipy.signal import lfilter

import ptareport

EXPOSURE_RESPONSE = """
eta_cl ~ normal(0, omega_cl)
eta_e ~ normal(0, omega_e)
eta_s ~ normal(0, omega_s)
auc = dose / (cl * exp(eta_cl))
benefit ~ normal(e0 + emax * exp(eta_e) * auc^hill / (ec50^hill + auc^hill), sigma_e)
burden ~ normal(s0 + slope * exp(eta_s) * auc, sigma_s)
"""
TYPICAL = {"cl": 5, "omega_cl": 0.35, "e0": 2, "emax": 15, "omega_e": 0.25, "ec50": 4, "hill": 1.5, "sigma_e": 1.5}
TYPICAL |= {"s0": 3, "slope": 0.25, "omega_s": 0.3, "sigma_s": 1.2}


def sampled(names, size, kind):
    """Lognormal draws around typical values: `independent`, in four `chained` runs, or `weighted`."""
    rng = np.random.default_rng(1)
    section, draws = {"kind": "posterior", "independent": kind != "chained"}, {}
    for name in names:
        normal = rng.standard_normal(size)
        draws[name] = TYPICAL[name] * np.exp(
            0.07 * (lfilter([0.8], [1, -0.6], normal) if kind == "chained" else normal)
        )
    if kind == "chained":
        draws["chain"] = np.arange(size) * 4 // size
    if kind == "weighted":
        section["weights"], draws["w"] = "w", rng.lognormal(0, 0.5, size)
    return section, draws


def nested(size, folder):
    section, draws = sampled(TYPICAL, size, "independent")
    targets = {"efficacy": "benefit >= 10", "safety": "burden <= 8"}
    return draws, {
        "doses": [5, 10, 15, 20, 25, 35, 50, 75, 100, 125, 150, 200],
        "draws": section,
        "model": EXPOSURE_RESPONSE,
        "population": {"targets": targets, "fraction": 0.6, "confidence": 0.8},
    }


def parameter_pta(kind, size, folder):
    section, draws = sampled(["e0", "emax", "ec50"], size, kind)
    return draws, {
        "doses": {"from": 0.1, "to": 10, "step": 0.1},
        "draws": section,
        "model": "response = e0 + emax * dose / (ec50 + dose)",
        "pta": {"targets": {"efficacy": "response >= 9"}, "confidence": 0.8},
    }


def regimens(kind, size, folder):
    """10 regimens, 12 MICs and 4 subgroups, with a cheap model so that the summaries show."""
    section, draws = sampled(["cl", "omega_cl"], size, kind)
    (folder / "patients.csv").write_text("group,crcl\na,30\nb,60\nc,90\nd,130\n")
    return draws, {
        "doses": [{"label": f"{dose} mg", "dose": dose} for dose in range(250, 2501, 250)],
        "scenarios": {"mic": [2 ** (step / 3) for step in range(-6, 6)]},
        "covariates": {"file": str(folder / "patients.csv"), "smallest_group": 1, "subgroup_column": "group"},
        "draws": section,
        "model": "clearance ~ lognormal(log(cl * crcl / 90), omega_cl)",
        "population": {"targets": {"efficacy": "dose / clearance / mic >= 200"}, "fraction": 0.9, "confidence": 0.8},
    }


JOBS = {
    "nested-4k": (nested, 4_000),
    "nested-40k": (nested, 40_000),
    **{f"pta-1m-{kind}": (partial(parameter_pta, kind), 10**6) for kind in ("independent", "chained", "weighted")},
    **{f"regimens-{kind}": (partial(regimens, kind), 4_000) for kind in ("independent", "chained")},
}


def measure(name):
    build, size = JOBS[name]
    with tempfile.TemporaryDirectory() as folder:
        for count in (200, size):
            draws, analysis = build(count, Path(folder))
            start, used = time.perf_counter(), time.process_time()
            ptareport.analyse(analysis, draws, progress=False)
    print(f"{name:22} {time.perf_counter() - start:6.2f} s {time.process_time() - used:6.2f} s of CPU", end="")


def watch(name):
    process, peak = psutil.Popen([sys.executable, __file__, "--measure", name], stdout=subprocess.PIPE), 0
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.01)
    print(f"{process.stdout.read().decode()} {peak / 1e6:6.0f} MB", flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--measure"]:
        measure(sys.argv[2])
    else:
        for job in sys.argv[1:] or JOBS:
            watch(job)
