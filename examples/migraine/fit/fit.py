"""Fits three dose-response models to the migraine trial, rewrites ../draws and prints the model weights.

The data are those of trial NCT00712725, as given in the R package DoseFinding.
Needs ptareport and CmdStan, whose folder the environment variable CMDSTAN must name. Run: python fit.py
"""

import json
import os
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit, softmax
from scipy.stats import binom

from ptareport.language.shapes import emax, linlog, quadratic

HERE = Path(__file__).resolve().parent
CMDSTAN = Path(os.environ["CMDSTAN"])
EXE = ".exe" if os.name == "nt" else ""
TRIAL = pd.read_csv(HERE / "migraine.csv")
MODELS = {
    "emax": (emax, ["e0", "eMax", "ed50"]),
    "linlog": (lambda dose, e0, delta: linlog(dose, e0, delta, off=1), ["e0", "delta"]),
    "quadratic": (quadratic, ["e0", "b1", "b2"]),
}


def sample(model: str, folder: Path) -> list[Path]:
    """Four chains of 1,000 draws. CmdStan copies file names into its output, so it gets relative ones."""
    shutil.copy(HERE / f"{model}.stan", folder)
    program = folder / f"{model}{EXE}"
    subprocess.run(["make", program.as_posix()], cwd=CMDSTAN, check=True)
    (folder / "data.json").write_text(json.dumps({"arms": len(TRIAL), **TRIAL.to_dict("list")}))
    names = [f"{model}-{chain}.csv" for chain in range(1, 5)]
    for chain, name in enumerate(names, start=1):
        options = f"sample adapt delta=0.95 id={chain} random seed=712725 data file=data.json output sig_figs=4"
        subprocess.run([program, *options.split(), "refresh=0", f"file={name}"], cwd=folder, check=True)
    for tool in ("stansummary", "diagnose"):
        subprocess.run([CMDSTAN / "bin" / f"{tool}{EXE}", *names], cwd=folder, check=True)
    return [Path(shutil.copy(folder / name, HERE.parent / "draws")) for name in names]


def aic(model: str, chains: list[Path]) -> float:
    """Akaike's criterion at the maximum of the binomial likelihood, searched for from the posterior median."""
    shape, parameters = MODELS[model]
    start = pd.concat(pd.read_csv(chain, comment="#") for chain in chains)[parameters].median().to_numpy()

    def deviance(relative):
        rate = expit(shape(TRIAL["dose"], *(relative * start)))
        return -2 * binom.logpmf(TRIAL["painfree"], TRIAL["patients"], rate).sum()

    return minimize(deviance, [1.0] * len(start), method="Nelder-Mead").fun + 2 * len(parameters)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        table = pd.DataFrame({"AIC": {model: aic(model, sample(model, Path(scratch))) for model in MODELS}})
    table["weight"] = softmax(-table["AIC"].to_numpy() / 2)  # Akaike weights
    print(table.round(3))
