"""A `fused` formula as one loop over arrays."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from ptareport.arrays import Floats, broadcast_positions
from ptareport.language.fusion import fusing
from ptareport.language.machine.jit import WIDTH, Kernel
from ptareport.language.machine.lanes import Code, LaneRows, Lanes
from ptareport.language.machine.tracing import Traced, lanes_of
from ptareport.language.nests import mapped, numbered

ZERO = np.zeros(1)


class _Input(Traced):
    """An array that the formula is given, which notes whether any arithmetic reads it."""

    def __init__(self, number: int, lanes: Lanes) -> None:
        super().__init__(lanes.code, lanes)
        self.number, self.read = number, False

    @property
    def value(self) -> Any:
        self.read = True
        return super().value


class Loop:
    """Over rows, and within each over the last axis. `form` is the arguments, with a number in place of each array."""

    def __init__(self, formula: Callable[..., Any], form: tuple[Any, ...]) -> None:
        count = len(numbered(form)[1])
        code = Code(WIDTH, arrays=2 * count + 1, numbers=count + 3)
        *pointers, results = code.arrays
        *strides, rows, columns, size = code.numbers
        with fusing(False), code.count(rows) as row:
            starts = [LaneRows(pointer, code.of(1))[row] for pointer in pointers[count:]]
            arrays = list(map(LaneRows, pointers, strides, starts))
            with code.count(columns / WIDTH) as turn:
                column = (turn * WIDTH).at_most(columns - WIDTH)  # the last turn may overlap the one before
                inputs = [_Input(number, array[column]) for number, array in enumerate(arrays)]
                self._form, values = numbered(formula(*mapped(inputs.__getitem__, form)))
                computed = [value for value in values if not isinstance(value, _Input)]
                for position, value in enumerate(computed):
                    LaneRows(results, size, row * columns + column).set(position, lanes_of(code, value))
        code.builder.ret_void()
        self._handed_on = {at: value.number for at, value in enumerate(values) if isinstance(value, _Input)}
        self._read, self._computed, self._kernel = [one.read for one in inputs], len(computed), Kernel(code)

    def run(self, arrays: Sequence[Floats]) -> Any:
        """The formula's result, or None if the rows are too short for the lanes."""
        read = [array if read else ZERO for array, read in zip(arrays, self._read, strict=True)]
        shape = np.broadcast_shapes((1,), *{np.shape(array) for array in read})
        if shape[-1] < WIDTH:
            return None
        inputs, starts, strides = zip(*(_laid_out(array, shape) for array in read), strict=True)
        results, size = np.empty((self._computed, *shape)), math.prod(shape)
        self._kernel([*inputs, *starts, results], [*strides, size // shape[-1], shape[-1], size])
        values = list(results)
        for at, number in self._handed_on.items():
            values.insert(at, arrays[number])
        return mapped(values.__getitem__, self._form)


def _laid_out(array: Floats, shape: tuple[int, ...]) -> tuple[Floats, Floats, int]:
    """The array, where each row starts in it, and its stride. A row of one number fills the lanes, and stays put."""
    array = np.array(array, float, copy=None, order="C", ndmin=1)
    stride = int(array.shape[-1] > 1)
    array = array if stride else array.repeat(WIDTH, axis=-1)
    return array, _row_starts(array.shape, shape[:-1]), stride


@lru_cache(maxsize=64)
def _row_starts(own: tuple[int, ...], rows: tuple[int, ...]) -> Floats:
    """With room behind the last, since lanes are read whole."""
    return np.append(own[-1] * broadcast_positions(own[:-1], rows), np.zeros(WIDTH))
