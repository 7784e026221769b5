"""Runs independent blocks on all cores. The blocks never depend on the number of threads, so neither do the results."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

T = TypeVar("T")
R = TypeVar("R")
Progress = Callable[[str, float], None]
"""Told the name of a stage and the part of it that is done."""


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Work:
    threads: int | None = None
    progress: Progress | None = None

    def map(self, stage: str, function: Callable[[T], R], items: Sequence[T]) -> list[R]:
        """Results in order; the first item to fail, in that order, raises."""
        # Freeing one large block makes glibc keep freed memory for reuse, which halves the cost of temporaries.
        np.empty(30_000_000, np.uint8)
        threads = min(self.threads or cores(), len(items))
        pool = ThreadPoolExecutor(max(threads, 1))
        try:
            results = []
            for result in (pool.map if threads > 1 else map)(function, items):
                results.append(result)
                if self.progress:
                    self.progress(stage, len(results) / len(items))
            return results
        finally:
            pool.shutdown(cancel_futures=True)
