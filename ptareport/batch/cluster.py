"""Running jobs on Dask. The workers need the same release of ptareport, and the same files under the same paths."""

import logging
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, suppress
from importlib.util import find_spec
from itertools import islice
from typing import Any

from ptareport.batch.job import Ending, Job, close_kernels, run_job
from ptareport.errors import InputError, Problem, RunError

CONNECT_SECONDS = 10
WORKERLESS_SECONDS = 300
"""Long enough for a queueing system to start workers, or to replace them."""
IN_FLIGHT = 256
"""The fewest jobs that the scheduler holds at a time; with many workers, four for each thread."""


def check_installed() -> None:
    if find_spec("distributed") is None:
        raise InputError(Problem("Dask is not installed.", "Install it with: pip install distributed"))


def run_on_dask(jobs: Sequence[Job], processes: int, scheduler: str | None) -> Generator[tuple[Job, Ending]]:
    """In the order that they finish. With no `scheduler`, on a cluster of local processes."""
    with ExitStack() as stack:
        client = stack.enter_context(_connect(scheduler or stack.enter_context(_local_cluster(processes))))
        try:
            yield from _gather(client, jobs)
        except OSError as error:
            raise RunError(f"The Dask scheduler was lost: {error}. Run the batch again to finish it.") from None
        finally:
            with suppress(Exception):  # a lost worker takes its kernels with it
                client.run(close_kernels, jobs[0].batch, on_error="ignore")


def _local_cluster(processes: int) -> Any:
    from distributed import LocalCluster

    return LocalCluster(  # type: ignore[no-untyped-call]
        n_workers=processes,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        # Even without a dashboard, the scheduler would answer HTTP on port 8787.
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        memory_limit=0,
        silence_logs=logging.CRITICAL,
    )


def _connect(address: Any) -> Any:
    from distributed import Client

    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except ValueError as error:
        raise InputError(Problem(f"'{address}' is not an address: {error}.", "Write it as tcp://HOST:PORT.")) from None
    except OSError:
        raise RunError(f"No Dask scheduler answers at {address}. Check the address, and that it is running.") from None


def _gather(client: Any, jobs: Sequence[Job]) -> Iterator[tuple[Job, Ending]]:
    waiting, running, staffed = iter(jobs), dict[Any, Job](), time.monotonic()
    while True:
        if client.status != "running":
            raise ConnectionError("it closed the connection")
        if threads := sum(client.nthreads().values()):
            staffed = time.monotonic()
        elif time.monotonic() - staffed > WORKERLESS_SECONDS:
            raise RunError(f"The Dask scheduler has had no workers for {WORKERLESS_SECONDS} s. Start some, and rerun.")
        for job in islice(waiting, max(0, max(IN_FLIGHT, 4 * threads) - len(running))):
            running[client.submit(run_job, job, pure=False)] = job
        if not running:
            return
        time.sleep(0.1)
        for future in [future for future in running if future.done()]:
            try:
                ending = future.result(timeout=CONNECT_SECONDS)
            except TimeoutError:
                continue  # its worker died holding the answer, so the job is run again
            except Exception as error:
                ending = Ending("failed", RunError(f"Dask could not run this set. {type(error).__name__}: {error}"))
            yield running.pop(future), ending
