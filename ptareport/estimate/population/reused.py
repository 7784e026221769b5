"""The error of a cohort that another tool simulated, which is the same for every draw that is applied to it."""

from dataclasses import replace

import numpy as np

from ptareport.arrays import Floats, blocks
from ptareport.estimate.population.blocks import BLOCK
from ptareport.estimate.population.patients import Simulator
from ptareport.estimate.precision.sample import Sample
from ptareport.estimate.shares import Shares
from ptareport.estimate.work import Work

PROBES, REPLICATES = 8, 64
REPEATS = 32
"""Each row is simulated so often, so that its own share is known apart from the luck of its random numbers."""
MOST_ROWS = 4_096


def cohort_replicates(shares: Shares, simulator: Simulator, sample: Sample, work: Work) -> Shares:
    """Adds the cohort's error to the shared one, by a multiplier bootstrap of its rows at a few draws."""
    rows, grid = simulator.rows, simulator.study.grid
    assert rows is not None
    probed = min(PROBES, sample.size)
    probes = np.cumsum(sample.weights).searchsorted((np.arange(probed) + 0.5) / probed)
    rng = np.random.default_rng(simulator.study.source.analysis.seed)
    chosen = rng.permutation(rows.size)[:MOST_ROWS]
    signs = rng.choice([-1.0, 1.0], (len(chosen), REPLICATES))
    repeats = REPEATS if simulator.program.random else 1
    cohorts = simulator.sampled("cohort").cohorts

    def moves(draw: int) -> Floats:
        """(event, dose, *scenario axes, replicate)."""
        by_row = np.empty((len(simulator.program.roots), *grid.shape, len(chosen)))
        for part in blocks(len(chosen), 10 * BLOCK // (grid.cells * repeats)):
            # Each row is a cohort of its own, and its repeats lie on the axis of draws.
            varying = {name: column[None, ..., chosen[part]] for name, column in rows.columns.items()}
            numbers = {key: cohorts.numbers(*key, chosen[part], slice(0, repeats)) for key in simulator.program.random}
            spread = {key: x.T[:, *[None] * len(grid.axes)] for key, x in numbers.items()}
            for total, values in zip(
                by_row, simulator.evaluated(np.full(repeats, draw), varying | spread), strict=True
            ):
                total[..., part] = values.mean(axis=0)
        weights = rows.weights[..., chosen]
        centre = np.vecdot(by_row, weights) / weights.sum(axis=-1)
        return np.asarray((weights * (by_row - centre[..., None])) @ signs * np.sqrt(rows.size / len(chosen)))

    moved = grid.reported(np.concatenate(work.map("Simulating patients", moves, probes.tolist()), axis=-1))
    moved = moved.reshape(*moved.shape[:-1], probed, REPLICATES)
    # The fit's error is independent of the cohort's, so the variances add.
    if shares.shared is not None:
        fitted = np.sqrt(shares.shared.var(axis=-1, ddof=1).mean(axis=-1))
        moved += fitted[..., None, None] * rng.choice([-1.0, 1.0], (probed, REPLICATES))
    return replace(shares, shared=np.clip(shares.values[..., probes, None] + moved, 0, 1))
