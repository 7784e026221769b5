"""Array type names, and a few small operations that NumPy lacks."""

from functools import lru_cache
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Flags = NDArray[np.bool_]
Array = NDArray[Any]


def blocks(stop: int, size: int, start: int = 0) -> list[slice]:
    """Consecutive slices of at most one size, which together cover a range."""
    size = max(size, 1)
    return [slice(first, min(first + size, stop)) for first in range(start, stop, size)]


def scrambled(keys: Array) -> Array:
    """SplitMix64's finaliser: a one-to-one map of 64-bit keys that spreads every bit over all the others."""
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        keys = (keys ^ (keys >> np.uint64(shift))) * np.uint64(factor)
    return np.asarray(keys ^ (keys >> np.uint64(31)))


@lru_cache(maxsize=16)
def broadcast_positions(own: tuple[int, ...], shape: tuple[int, ...]) -> Ints:
    """For each element of the full shape, its flat position in an array that broadcasts to it."""
    return np.broadcast_to(np.arange(prod(own)).reshape(own), shape).ravel()


def count_true(flags: Flags) -> Any:
    """Along the last axis. Summed as bytes, this is several times as fast as `np.count_nonzero` with an axis."""
    return np.add.reduce(flags.view(np.uint8), axis=-1, dtype=np.uint32)
