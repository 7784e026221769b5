"""Stands in for an array, so that NumPy code writes instructions for lanes. Undefined values behave as in NumPy."""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from ptareport.language.branches import Step, iterate_on, only_where
from ptareport.language.machine.elementary import exp, expm1, log, log1p
from ptareport.language.machine.lanes import Code, Lanes, MutableLanes
from ptareport.language.nests import mapped

UFUNCS: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "negative": lambda x: -1 * x,
    "absolute": abs,
    "sqrt": lambda x: x.intrinsic("sqrt"),
    "exp": exp,
    "expm1": expm1,
    "log": lambda x: (x < 0).choose(math.nan, log(x)),
    "log1p": log1p,
    "minimum": lambda a, b: a.equals(a).choose(a.at_most(b), a),
    "maximum": lambda a, b: a.equals(a).choose(a.at_least(b), a),
    "fmax": lambda a, b: b.equals(b).choose(a.at_least(b), a),
    "less": operator.lt,
    "less_equal": operator.le,
    "greater": operator.gt,
    "greater_equal": operator.ge,
    "equal": Lanes.equals,
    "bitwise_and": operator.and_,
    "invert": operator.invert,
}
"""By the name of the NumPy function."""


class Traced(NDArrayOperatorsMixin):
    """Lanes or a mask."""

    def __init__(self, code: Code, value: Any) -> None:
        self.code, self._value = code, value

    @property
    def value(self) -> Any:
        """The lanes or the mask."""
        return self._value

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **_: Any) -> "Traced":
        return Traced(self.code, UFUNCS[ufunc.__name__](*(lanes_of(self.code, one) for one in inputs)))

    def __array_function__(self, function: object, types: object, args: Any, _: object) -> Any:
        if function is not np.where:
            return NotImplemented
        condition, yes, no = (lanes_of(self.code, one) for one in args)
        return Traced(self.code, condition.choose(yes, no))


def lanes_of(code: Code, value: Any) -> Any:
    """What an operand stands for."""
    return value.value if isinstance(value, Traced) else code.of(value)


@only_where.register
def _(needed: Traced, formula: Callable[..., Any], arguments: tuple[Any, ...], otherwise: tuple[Any, ...]) -> Any:
    """It is skipped unless some lane needs it. The others are given NaN, so that no iteration waits for them."""
    code, mask = needed.code, needed.value
    held = [MutableLanes(lanes_of(code, value)) for value in otherwise]
    with code.if_any(mask):
        results = formula(*mapped(lambda x: Traced(code, mask.choose(lanes_of(code, x), math.nan)), arguments))
        for value, result in zip(held, results, strict=True):
            value.set(lanes_of(code, result), mask)
    return _now(held)


@iterate_on.register
def _(first: Traced, step: Step, given: tuple[Any, ...], state: tuple[Any, ...], steps: int) -> Any:
    """All lanes step on until the last is final, but only the unfinished ones change."""
    code = first.code
    held = [MutableLanes(lanes_of(code, value)) for value in state]
    steps_left = MutableLanes(code.of(steps))
    with code.while_any(lambda: steps_left > 0) as unfinished:
        following, moving = step(given, _now(held))
        for value, new in zip(held, following, strict=True):
            value.set(lanes_of(code, new), unfinished)
        steps_left.set(lanes_of(code, moving).choose(steps_left - 1, 0))
    return _now(held)


def _now(held: list[MutableLanes]) -> Any:
    return tuple(Traced(value.code, value.now()) for value in held)
