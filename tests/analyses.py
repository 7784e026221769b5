"""Runs small analyses for tests, and holds every result to the guarantees that all results have."""

import json
import warnings

import numpy as np
from scipy.signal import lfilter
from scipy.special import ndtri

import ptareport

INDEPENDENT = {"kind": "posterior", "independent": True}
CHAINED = {"kind": "posterior"}
WEIGHTED = {"kind": "importance", "weights": "w"}


def run(data=None, *, threads=None, **analysis):
    """Keywords are the analysis file's keys. Draws in `data` are independent unless `draws` says otherwise."""
    analysis = {"doses": [1]} | ({} if data is None else {"draws": INDEPENDENT}) | analysis
    with warnings.catch_warnings(action="error", category=RuntimeWarning):
        results = ptareport.analyse(analysis, data, threads=threads, progress=False)
    stored = json.loads(results.record.model_dump_json())
    json.dumps(stored, allow_nan=False)
    for outcome in (stored, *stored["variants"]):
        for series in outcome["series"]:
            assert (None in series["value"]) == bool(series["reason"]), series
    return results


def numbers(results, estimand, statistic, target="t", column="value", **scenario):
    """One column of `results.csv`, by dose. A scenario variable that is not named must be empty."""
    table = results.table(estimand)
    rows = table[(table["target"] == target) & (table["statistic"] == statistic)]
    for name in results.record.scenarios[0]:
        rows = rows[rows[name] == scenario[name] if name in scenario else rows[name].isna()]
    assert len(rows), f"no {statistic} of {target}"
    return rows[column].to_numpy()


def findings(results):
    return {finding.code: finding for finding in results.record.findings}


def evenly(size):
    """A standard normal distribution as evenly spaced quantiles, so that results have next to no error from draws."""
    return ndtri((np.arange(size) + 0.5) / size)


def autoregressive(lengths, correlation, seed=0):
    """Standard normal AR(1) chains, as the columns `theta` and `chain`."""
    rng, scale = np.random.default_rng(seed), np.sqrt(1 - correlation**2)
    chains = [lfilter([scale], [1, -correlation], rng.standard_normal(length + 200))[200:] for length in lengths]
    return {"theta": np.concatenate(chains), "chain": np.repeat(np.arange(len(lengths)), lengths)}


def csv_file(path, **columns):
    rows = zip(*columns.values(), strict=True)
    path.write_text("\n".join(",".join(map(str, row)) for row in (columns, *rows)) + "\n")
    return str(path)
