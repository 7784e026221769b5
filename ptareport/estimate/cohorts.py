"""The random numbers of simulated patients: shared across doses, and randomised afresh for each draw."""

import warnings
import zlib
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import ndtri

from ptareport.arrays import Floats

BITS = 30
DIMENSION_STEP = 16
"""The scrambling depends on the number of dimensions, so that is rounded up: adding a variable moves no other."""


class Cohorts:
    """One cohort for each of `rows` rows. A variable's numbers depend only on the seed, its name and its dimension."""

    def __init__(self, key: Sequence[int], rows: int, net: "Net | None") -> None:
        self.key, self.rows, self.net = list(key), rows, net
        self._shifts = {
            name: self._generator(name).integers(2**BITS, size=(rows, 1), dtype=np.int32) for name in net or ()
        }

    def _generator(self, name: str, *more: int) -> np.random.Generator:
        return np.random.default_rng([*self.key, zlib.crc32(name.encode()), *more])

    def numbers(self, kind: str, name: str, rows: slice, patients: slice) -> Floats:
        """(row, patient) numbers, `uniform` or `normal`."""
        if self.net is None:
            shape = (rows.stop - rows.start, patients.stop - patients.start)
            whole = self._generator(name, rows.start, patients.start).integers(2**BITS, size=shape, dtype=np.int32)
        else:
            # A random digital shift makes each point uniform and keeps the net's even spread.
            whole = self.net.points[name][patients] ^ self._shifts[name][rows]
        uniform = (whole + 0.5) * 2.0**-BITS
        return ndtri(uniform, out=uniform) if kind == "normal" else uniform


class Net:
    """A scrambled Sobol sequence with one dimension for each name, made as far as it is needed."""

    def __init__(self, names: Sequence[str], seed: int) -> None:
        from scipy.stats.qmc import Sobol

        self._sobol = Sobol(-(-len(names) // DIMENSION_STEP) * DIMENSION_STEP, bits=BITS, rng=seed)
        self.points = {name: np.empty(0, np.int32) for name in names}

    def __iter__(self) -> Iterator[str]:
        return iter(self.points)

    def extend(self, count: int) -> None:
        parts = []
        with warnings.catch_warnings(action="ignore"):  # any stretch of the sequence is unbiased once shifted
            while (missing := count - self._sobol.num_generated) > 0:
                block = self._sobol.random(min(missing, 2**16))[:, : len(self.points)]
                parts.append((block * 2**BITS).astype(np.int32))
        for index, (name, points) in enumerate(self.points.items()):
            self.points[name] = np.concatenate([points, *(part[:, index] for part in parts)])
