"""Formulas that are written for NumPy, and run as one compiled loop when a run is long enough to repay compiling.

NumPy takes all patients through memory once for each operation. A loop keeps eight of them in the processor for all.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np

from ptareport.language.nests import numbered

Formula = TypeVar("Formula", bound=Callable[..., Any])
FEWEST_VALUES = 256
_fusing = ContextVar("fusing", default=False)


@contextmanager
def fusing(on: bool) -> Iterator[None]:
    """Whether this thread compiles. Compiled results differ from NumPy's by rounding, so the choice must not vary."""
    token = _fusing.set(on)
    try:
        yield
    finally:
        _fusing.reset(token)


def fused(formula: Formula) -> Formula:
    """For a function from nests of arrays to a nest of arrays. It may test the nests' form, but no value.

    `branches` has what it can use for that.
    """

    @wraps(formula)
    def call(*arguments: Any) -> Any:
        compiled = _compiled(formula, arguments) if _fusing.get() else None
        return formula(*arguments) if compiled is None else compiled

    return cast(Formula, call)


def _compiled(formula: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    """None where NumPy would do better."""
    form, arrays = numbered(arguments)
    if max(map(np.size, arrays)) < FEWEST_VALUES:
        return None
    from ptareport.language.machine.jit import once
    from ptareport.language.machine.loops import Loop

    return once(Loop, formula, form).run(arrays)
