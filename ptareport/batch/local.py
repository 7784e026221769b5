"""Running jobs in processes on this machine.

multiprocessing would run the caller's script again in each worker, lose every job when one worker dies, and leave the
workers behind when the caller is killed.
"""

import os
import pickle
import queue
import subprocess
import sys
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress

from ptareport.batch.job import Ending, Job, close_kernels, run_job
from ptareport.errors import RunError

DIED = "The process that ran this set died. The machine may have run out of memory: try fewer --jobs."


class Worker:
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "ptareport.batch.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={"OPENBLAS_NUM_THREADS": "1", **os.environ},
            start_new_session=True,  # Ctrl-C is for the caller, which then stops the workers
        )

    def run(self, job: Job) -> Ending | None:
        """None if the process has died."""
        assert self.process.stdin and self.process.stdout
        try:
            pickle.dump(job, self.process.stdin)
            self.process.stdin.flush()
            ending: Ending = pickle.load(self.process.stdout)
        except (OSError, ValueError, EOFError, pickle.UnpicklingError):
            return None
        return ending

    def stop(self) -> None:
        assert self.process.stdin and self.process.stdout
        with suppress(OSError, ValueError), self.process.stdin:
            pickle.dump(None, self.process.stdin)
        self.process.wait()
        self.process.stdout.close()


def run_locally(jobs: Sequence[Job], processes: int) -> Generator[tuple[Job, Ending]]:
    """In the order that they finish."""
    if processes > 1:
        yield from _in_workers(jobs, processes)
        return
    try:
        yield from ((job, run_job(job)) for job in jobs)
    finally:
        close_kernels(jobs[0].batch)


def _in_workers(jobs: Sequence[Job], processes: int) -> Iterator[tuple[Job, Ending]]:
    workers = [Worker() for _ in range(processes)]
    idle: queue.SimpleQueue[Worker] = queue.SimpleQueue()
    for worker in workers:
        idle.put(worker)
    pool, dead = ThreadPoolExecutor(processes), queue.SimpleQueue[Worker]()

    def run(job: Job) -> tuple[Job, Ending | None]:
        worker = idle.get()
        ending = worker.run(job)
        (idle if ending else dead).put(worker)
        return job, ending

    try:
        for future in as_completed([pool.submit(run, job) for job in jobs]):
            job, ending = future.result()
            if ending is None:
                # Replaced from this thread, so that none can start after the clearing up below.
                dead.get().stop()
                workers.append(Worker())
                idle.put(workers[-1])
            yield job, ending or Ending("failed", RunError(DIED))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        for worker in workers:
            worker.stop()
            idle.put(worker)  # for a thread that is still waiting for one
