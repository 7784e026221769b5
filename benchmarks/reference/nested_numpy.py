"""The reference job as a careful NumPy user writes it: 10,000 fresh patients per draw, shared across doses.

Usage: python nested_numpy.py draws.csv
"""

import sys
import time

import numpy as np
import pandas as pd

DOSES = np.array([5, 10, 15, 20, 25, 35, 50, 75, 100, 125, 150, 200.0])
PATIENTS = 10_000


def joint_fractions(draws):
    rng = np.random.default_rng(1)
    q = np.empty((len(draws), len(DOSES)))
    for row, p in enumerate(draws.itertuples()):
        z = rng.standard_normal((5, PATIENTS))
        auc = DOSES[:, None] / (p.cl * np.exp(p.omega_cl * z[0]))
        power = auc**p.hill
        benefit = p.e0 + p.sigma_e * z[3] + p.emax * np.exp(p.omega_e * z[1]) * power / (p.ec50**p.hill + power)
        burden = p.s0 + p.sigma_s * z[4] + p.slope * np.exp(p.omega_s * z[2]) * auc
        q[row] = ((benefit >= 10) & (burden <= 8)).mean(axis=1)
    return q


if __name__ == "__main__":
    table = pd.read_csv(sys.argv[1])
    start = time.perf_counter()
    fractions = joint_fractions(table)
    print("mean", fractions.mean(axis=0).round(4))
    print(f"{time.perf_counter() - start:.2f} s")
