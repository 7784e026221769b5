"""Reading the draws that an analysis names."""

from collections.abc import Collection
from pathlib import Path

import numpy as np
from pyarrow import csv

from ptareport.draws.model import Draws
from ptareport.draws.options import DrawsSpec
from ptareport.files import sha256, shown_path
from ptareport.results.inputs import InputFile, Reading


def read_draws(
    spec: DrawsSpec,
    folder: Path,
    wanted: Collection[str] | None,
    *,
    may_be_missing: Collection[str] = (),
    seed: int = 1,
    data: object = None,
) -> Draws:
    path = folder / spec.file[0]
    table = csv.read_csv(path)
    names, size = tuple(table.column_names), table.num_rows

    def column(name: str) -> np.ndarray:
        return np.array(table[name].to_pylist(), float)

    columns = {name: column(name) for name in wanted or names if name in names}
    columns |= {n: np.where(np.isfinite(columns[n]), columns[n], np.inf) for n in may_be_missing if n in columns}
    label = spec.chain or next((name for name in ("chain", ".chain") if name in names), None)
    chain = None
    if spec.kind in ("posterior", None) and not spec.independent:
        chain = np.unique(column(label), return_inverse=True)[1] if label else np.zeros(size, np.intp)
    weights = column(spec.weights) if spec.weights else None
    if spec.log_weights:
        weights = np.exp(column(spec.log_weights) - column(spec.log_weights).max())
    file = InputFile(name=shown_path(path, folder), sha256=sha256(path))
    reading = Reading(format="table", files=[file], kind=spec.kind, rows=size, kept=size)
    weights = None if weights is None else weights / weights.sum()
    return Draws(columns, names, size, spec.kind, chain, weights, readings=(reading,))
