"""What a formula may use in place of `if` and `while`, on arrays. `machine.tracing` has the same for compiled loops."""

from collections.abc import Callable
from functools import cache, singledispatch
from typing import Any

import numpy as np

from ptareport.arrays import Flags, Floats, Ints, broadcast_positions
from ptareport.language.nests import mapped, numbered

State = tuple[Floats, ...]
Step = Callable[[Any, State], tuple[State, Flags]]
"""From the given values and the state to the next state, and where that is not yet final."""
MOST_STEPS = 100


@singledispatch
def only_where(needed: Any, formula: Callable[..., State], arguments: tuple[Any, ...], otherwise: State) -> State:
    """The formula's results, for which only the `needed` elements pay."""
    if not needed.any():
        return otherwise
    if needed.all():
        return formula(*arguments)
    needed, *_ = np.broadcast_arrays(needed, *numbered(arguments)[1], *otherwise)
    chosen = np.flatnonzero(needed)

    # Many arrays share a shape, and so an index.
    @cache
    def index(own: tuple[int, ...]) -> Ints:
        return chosen if own == needed.shape else broadcast_positions(own, needed.shape).take(chosen, mode="clip")

    picked = mapped(lambda values: np.ravel(values).take(index(np.shape(values)), mode="clip"), arguments)
    results = tuple(np.broadcast_to(values, needed.shape).copy() for values in otherwise)
    for values, computed in zip(results, formula(*picked), strict=True):
        values.put(chosen, computed, mode="clip")
    return results


def iterate(step: Step, given: tuple[Any, ...], state: State) -> State:
    """Takes each element through steps until it is final, and no further, so that it depends on no other."""
    return iterate_on(state[0], step, given, state, MOST_STEPS)


@singledispatch
def iterate_on(first: Any, step: Step, given: tuple[Any, ...], state: State, steps: int) -> State:
    """As `iterate`, by the type of the `first` value of the state."""
    state, moving = step(given, state)
    if steps == 1:
        return state

    def go_on(given: tuple[Any, ...], state: State) -> State:
        return iterate_on(first, step, given, state, steps - 1)

    return only_where(moving, go_on, (given, state), state)
