"""The reference job's report without ptareport: one papermill run, then Quarto's default HTML and PDF.

Needs papermill, ipykernel, pandas and matplotlib in this environment, and Quarto on PATH.
"""

import subprocess
import tempfile
from pathlib import Path

import papermill
from nbformat import v4

HERE = Path(__file__).resolve().parent
FRONT = "---\ntitle: By hand\nexecute: {echo: false}\nformat:\n  html: {embed-resources: true}\n  typst: default\n---"
COMPUTE = f"""
import sys; sys.path.insert(0, {str(HERE)!r})
import matplotlib.pyplot as plt, numpy as np, pandas as pd
from nested_numpy import DOSES, joint_fractions
q = joint_fractions(pd.read_csv({str(HERE / "draws.csv")!r}))
low, high = np.quantile(q, [0.025, 0.975], axis=0)
pd.DataFrame(dict(dose=DOSES, mean=q.mean(0), low=low, high=high, met=(q >= 0.6).mean(0)))
"""
PLOTS = [
    "plt.plot(DOSES, q.mean(0)); plt.fill_between(DOSES, low, high, alpha=0.2);",
    "plt.plot(DOSES, (q >= 0.6).mean(0));",
    "plt.boxplot(q);",
]

notebook = v4.new_notebook(cells=[v4.new_raw_cell(FRONT), *map(v4.new_code_cell, [COMPUTE, *PLOTS])])
with tempfile.TemporaryDirectory() as folder:
    papermill.execute_notebook(
        notebook, f"{folder}/report.ipynb", kernel_name="python3", language="python", progress_bar=False
    )
    subprocess.run(["quarto", "render", "report.ipynb", "--quiet"], cwd=folder, check=True)
    print(sorted(path.name for path in Path(folder).glob("report.*")))
