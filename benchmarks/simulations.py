"""Time and peak memory for 50 million simulated patients: python benchmarks/simulations.py"""

import tempfile
import time
from pathlib import Path
from subprocess import DEVNULL

import numpy as np
import psutil
import pyarrow as pa
from pyarrow import csv, parquet

DRAWS, PATIENTS, DOSES = 1000, 10_000, np.array([50, 100, 200, 400, 800])
ANALYSIS = """
doses: [50, 100, 200, 400, 800]
simulations: {{file: {name}, draw: sim, kind: bootstrap, patient: id}}
population: {{targets: {{efficacy: auc >= 40, safety: auc <= 110}}, fraction: 0.6, confidence: 0.8}}
"""


def draws():
    rng = np.random.default_rng(1)
    patient, dose = np.repeat(np.arange(PATIENTS), len(DOSES)), np.tile(DOSES, PATIENTS)
    for draw in range(DRAWS):
        clearance = rng.lognormal(rng.normal(1.4, 0.1), 0.3, PATIENTS)[patient]
        yield pa.table(
            {"sim": np.full(len(dose), draw), "id": patient, "dose": dose, "auc": (dose / clearance).round(2)}
        )


if __name__ == "__main__":
    for name, writer in (("s.parquet", parquet.ParquetWriter), ("s.csv", csv.CSVWriter)):
        with tempfile.TemporaryDirectory() as folder:
            with writer(str(Path(folder, name)), next(draws()).schema) as file:
                for table in draws():
                    file.write_table(table)
            Path(folder, "a.yaml").write_text(ANALYSIS.format(name=name))
            start, peak = time.perf_counter(), 0
            with psutil.Popen(["ptareport", "compute", "a.yaml", "-o", "out"], cwd=folder, stdout=DEVNULL) as process:
                while process.poll() is None:
                    peak = max(peak, process.memory_info().rss)
                    time.sleep(0.01)
            print(f"{name}: {time.perf_counter() - start:.0f} s, {peak / 1e6:.0f} MB")
