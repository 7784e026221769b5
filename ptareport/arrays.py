"""Array type names, and cutting an axis into blocks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Flags = NDArray[np.bool_]
Array = NDArray[Any]


def blocks(stop: int, size: int, start: int = 0) -> list[slice]:
    size = max(size, 1)
    return [slice(first, min(first + size, stop)) for first in range(start, stop, size)]
