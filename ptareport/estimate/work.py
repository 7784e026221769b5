"""Runs independent blocks on all cores or on a cluster. The blocks never depend on where, so neither do the results."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from itertools import chain
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from ptareport.arrays import blocks
from ptareport.estimate.pace import Pace
from ptareport.language.fusion import fusing

T = TypeVar("T")
R = TypeVar("R")
Progress = Callable[[str, float], None]
"""Told the name of the current stage, and the part of the whole run that is done, which never falls."""
THREAD_SECONDS, TASK_SECONDS = 0.0015, 0.3
"""The work that is worth handing to another thread, which competes for the GIL, and to another process."""


def cores() -> int:
    """The number of cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def one_blas_thread() -> AbstractContextManager[object]:
    """BLAS's own threads would compete with ours, doubling the CPU time of a fit, and would change its rounding."""
    limited: AbstractContextManager[object] = _thread_pools().limit(limits=1, user_api="blas")
    return limited


@cache
def _thread_pools() -> Any:
    return ThreadpoolController()


@dataclass(frozen=True)
class Work:
    """Where the blocks of one run are computed, and who is told of its progress."""

    threads: int | None = None
    progress: Progress | None = None
    executor: Executor | None = None
    """For the blocks of simulated patients, in place of threads."""
    compiles: bool = False
    """Whether the run is long enough to repay compiling its formulas."""
    pace: Pace = field(default_factory=Pace, compare=False)

    def map(self, stage: str, function: Callable[[T], R], items: Sequence[T], seconds: float = 0) -> list[R]:
        """On threads. Results are in order; the first item to fail, in that order, raises.

        `seconds` is the expected cost, if it is known.
        """
        return list(self._on_threads(stage, function, items, seconds))

    def spread(self, stage: str, function: Callable[[T], R], items: Sequence[T], seconds: float) -> Iterable[R]:
        """As `map`, but on the executor if there is one, so all must be picklable."""
        if self.executor is None or seconds < TASK_SECONDS:
            return self._on_threads(stage, function, items, seconds)
        batches = [items[part] for part in blocks(len(items), int(len(items) * TASK_SECONDS / seconds))]
        task = partial(_each, partial(_apply, self.compiles, function))
        return chain.from_iterable(self._submitted(self.executor, stage, task, batches, seconds))

    def _on_threads(self, stage: str, function: Callable[[T], R], items: Sequence[T], seconds: float) -> Iterable[R]:
        # Freeing one large array makes glibc reuse freed memory. The oral job then has 5,000 page faults, not 330,000.
        np.empty(30_000_000, np.uint8)
        task = partial(_apply, self.compiles, function)
        if min(self.threads or cores(), len(items)) < 2 or 0 < seconds < THREAD_SECONDS * len(items):
            return self._paced(stage, map(task, items), len(items), seconds)
        return self._submitted(self._pool, stage, task, items, seconds)

    def _submitted(
        self, executor: Executor, stage: str, task: Callable[[T], R], items: Sequence[T], seconds: float
    ) -> Iterable[R]:
        """What has not begun is cancelled if the results are no longer wanted."""
        futures = deque(executor.submit(task, item) for item in items)
        try:
            yield from self._paced(stage, (futures.popleft().result() for _ in items), len(items), seconds)
        finally:
            for future in futures:
                future.cancel()

    @cached_property
    def _pool(self) -> ThreadPoolExecutor:
        """Its threads end when this object goes."""
        return ThreadPoolExecutor(self.threads or cores())

    def _paced(self, stage: str, results: Iterable[R], count: int, seconds: float) -> Iterable[R]:
        for result, done in zip(results, self.pace.stage(count, seconds), strict=True):
            if self.progress:
                self.progress(stage, done)
            yield result


def _apply(compiles: bool, function: Callable[[T], R], item: T) -> R:
    with fusing(compiles):
        return function(item)


def _each(function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    return [function(item) for item in items]
