"""A local worker: one pickled ending for each pickled job. It stops at once when its caller does, however that ends."""

import os
import pickle
import queue
import sys
import threading
from contextlib import suppress

from ptareport.batch.job import Job, close_kernels, run_job


def _listen(jobs: queue.SimpleQueue[Job]) -> None:
    batch = ""
    with suppress(EOFError, pickle.UnpicklingError):
        while job := pickle.load(sys.stdin.buffer):
            batch = job.batch
            jobs.put(job)
    try:
        close_kernels(batch)
    finally:
        os._exit(0)


def main() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that nothing a library prints is taken for an answer
    jobs: queue.SimpleQueue[Job] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(jobs,)).start()
    with suppress(BrokenPipeError):
        while True:
            pickle.dump(run_job(jobs.get()), answers)
            answers.flush()


if __name__ == "__main__":
    main()
