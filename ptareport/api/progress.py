"""A progress bar that appears only once a run has taken a while."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

PATIENCE = 2.0
"""Seconds."""


@contextmanager
def progress_bar(wanted: bool = True) -> Iterator[Callable[[str, float], None]]:
    """Yields a function to call with the name of a stage and the part of it that is done."""
    start = time.monotonic()
    with ExitStack() as stack:

        @cache
        def bar() -> Callable[[str, float], None]:
            from rich.console import Console
            from rich.progress import Progress

            console = Console(stderr=True, force_jupyter=False)
            shown = Progress(console=console, transient=True)
            if console.is_terminal:
                stack.enter_context(shown)
            task = shown.add_task("", total=1)
            return lambda stage, done: shown.update(task, description=stage, completed=min(done, 0.999))

        def report(stage: str, done: float) -> None:
            if wanted and time.monotonic() - start > PATIENCE:
                bar()(stage, done)

        yield report
