"""Arranges patients' random numbers so that Sobol points count the targets as precisely as they can.

Sobol points are spread best along single axes, so a limit that cuts across an axis is counted several times more
precisely than one that cuts diagonally, or in zigzags. So the normal numbers are rotated until the targets depend most
on the first of them, and the rows are sorted by their effect. Neither changes the distribution of patients.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ptareport.arrays import Array, Floats, Ints
from ptareport.estimate.population.blocks import BLOCK
from ptareport.estimate.population.patients import Sampled, Simulator
from ptareport.estimate.population.rows import Rows
from ptareport.estimate.shares import Recipe, Rotation, balance
from ptareport.language.evaluate import Inputs

PILOT_DRAWS, FEWEST, MOST = 8, 64, 512
"""The pilot has so many draws, each with between the other two figures of patients."""
RAREST, HUGE = 0.01, 1e100
RIDGE = 0.01
"""Added to the columns' correlations, since some columns may nearly repeat others."""


def aligned(source: Sampled, simulator: Simulator, earlier: Recipe) -> tuple[Sampled, Recipe]:
    """A departure keeps what it can of the `earlier` arrangement, and so meets the same patients."""
    pilot, rows = _Pilot(simulator), source.rows
    names = tuple(name for kind, name in source.random if kind == "normal")
    rotation, order = earlier.rotation, earlier.row_order
    if rotation is None or rotation.names != names:
        rotation = pilot.rotation(names) if len(names) > 1 else None
    if rows is not None:
        order = order if order is not None and len(order) == rows.size else pilot.row_order(rows)
        rows = rows.in_order(order)
    return replace(source, rotation=rotation, rows=rows), Recipe(source.cohorts.dimensions, rotation, order)


@dataclass(frozen=True)
class _Pilot:
    """A few patients of a few draws. Its arrays are (dose, *scenario axes, all of these patients)."""

    simulator: Simulator

    def rotation(self, names: tuple[str, ...]) -> Rotation:
        """By Stein's lemma, an event's covariance with normal numbers is its mean gradient."""
        numbers = self._centred([self._patients["normal", name] for name in names])
        return Rotation(names, np.linalg.eigh(self._importance(numbers))[1][:, ::-1])

    def row_order(self, rows: Rows) -> Ints:
        """By the combination of the columns that explains most of the events within the subgroups."""
        columns, picks = [], []
        for name, column in rows.columns.items():
            if column.size == rows.size and np.abs(column).max() < HUGE:
                # Covariates mostly act through powers, which are straight on the log scale.
                scale = np.log if column.min() > 0 else np.positive
                picked = scale(self._patients[name], dtype=float)
                if np.ptp(picked, axis=-1).any():
                    columns.append(scale(column.ravel(), dtype=float))
                    picks.append(picked)
        if len(columns) < 2:
            return np.arange(rows.size)
        centred = self._centred(picks)
        flat = centred.reshape(-1, len(columns))
        covariance = flat.T @ flat
        whitening = np.linalg.inv(np.linalg.cholesky(covariance + RIDGE * np.diag(covariance.diagonal()))).T
        leading = whitening @ np.linalg.eigh(self._importance(centred @ whitening))[1][:, -1]
        return np.argsort(leading @ columns, kind="stable")

    @cached_property
    def _count(self) -> int:
        most = int(np.clip(BLOCK // (PILOT_DRAWS * self.simulator.study.grid.cells), FEWEST, MOST))
        return 1 << (most.bit_length() - 1)

    @cached_property
    def _patients(self) -> Inputs:
        return self.simulator.sampled("pilot").patients(np.arange(PILOT_DRAWS), slice(0, self._count))[0]

    @cached_property
    def _events(self) -> list[Floats]:
        """Centred, and scaled so that a rare event counts nearly as much as a common one."""
        draws = np.linspace(0, self.simulator.model.size - 1, PILOT_DRAWS + 2)[1:-1].round().astype(np.intp)
        events = []
        for values in map(self._side_by_side, self.simulator.evaluated(draws, self._patients)):
            shares = values.mean(axis=-1, keepdims=True)
            events.append((values - shares) / np.sqrt(balance(shares).clip(0) + RAREST))
        return events

    def _side_by_side(self, values: Array) -> Floats:
        full = np.broadcast_to(values, (PILOT_DRAWS, *values.shape[1:-1], self._count))
        return np.moveaxis(full, 0, -2).reshape(*values.shape[1:-1], -1).astype(float)

    def _centred(self, inputs: list[Array]) -> Floats:
        """With the inputs on a further axis."""
        values = np.stack(list(map(self._side_by_side, inputs)), axis=-1)
        return np.asarray(values - values.mean(axis=-2, keepdims=True))

    def _importance(self, inputs: Floats) -> Floats:
        """The products of the inputs' covariances with each event, summed over all cells."""
        count = inputs.shape[-1]
        covariances = np.vstack([(event[..., None, :] @ inputs).reshape(-1, count) for event in self._events])
        return np.asarray(covariances.T @ covariances)
