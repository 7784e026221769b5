"""One draw set, from its inputs to its folder. This is what a worker runs, here or on Dask."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import scipy

from ptareport import __version__
from ptareport.api.check import check, planned_files
from ptareport.api.receipt import Mark, Origin, publish_results, read_receipt
from ptareport.api.render import NOTEBOOK, Style, render_with, report_kernel
from ptareport.api.results import Results
from ptareport.documents.kernel import Kernel
from ptareport.errors import InputError, PtaError, RunError
from ptareport.estimate.run import run
from ptareport.estimate.work import Work
from ptareport.files import clear_partial, sha256, shipped
from ptareport.results.inputs import InputFile
from ptareport.results.store import load_record


@dataclass(frozen=True)
class Job:
    name: str
    folder: Path
    origin: Origin
    style: Style | None
    """None for numbers only."""
    look: str
    """A hash of the style, with its templates and its renderer's version."""
    batch: str
    """Tells this batch from others on the same workers."""
    version: str = __version__


@dataclass(frozen=True)
class Ending:
    state: Literal["done", "kept", "failed"]
    error: PtaError | None = None


def look_of(style: Style | None) -> str:
    if style is None:
        return ""
    from ptareport.documents.render import choose_renderer

    files = {path.relative_to(shipped("templates")): path for path in shipped("templates").rglob("*")}
    if own := style.templates:
        # The user's folder may hold anything else, even the output.
        named = (own / name for name in list(files) if (own / name).is_file())
        files |= {path.relative_to(own): path for path in (*named, *own.rglob("*.j2"), *own.glob("style/*"))}
    hashes = sorted((name.as_posix(), sha256(path)) for name, path in files.items() if path.is_file())
    return _hashed(sorted(style.formats), choose_renderer(style.renderer).description, sha256(style.notebook), hashes)


def run_job(job: Job) -> Ending:
    try:
        return Ending(_run(job))
    except (InputError, RunError) as error:
        # A plain copy: subclasses may carry a whole notebook, and a traceback holds on to every array.
        return Ending("failed", InputError(*error.problems) if isinstance(error, InputError) else RunError(str(error)))
    except Exception as error:  # whatever it is, the other sets must finish
        return Ending("failed", RunError(f"{type(error).__name__}: {error}"))


def _run(job: Job) -> Literal["done", "kept"]:
    if job.version != __version__:
        raise RunError(f"A worker has ptareport {__version__}, not {job.version}. Install the same on all of them.")
    clear_partial(job.folder)  # Dask runs a job again if its worker is killed
    origin = job.origin
    planned = check(origin.analysis, origin.draws or None, origin.changes)
    inputs = planned_files(planned)
    versions = __version__, np.__version__, scipy.__version__
    stamp = _hashed(versions, job.look, origin.changes, planned.logo, [file.model_dump() for file in inputs])
    if _finished(job, stamp, inputs):
        return "kept"
    if job.style is None:
        publish_results(job.folder, run(planned, Work(1))[0], origin, mark=Mark(job.name, stamp))
    else:
        with _kernel(job.batch) as kernel:
            results = Results(run(planned, Work(1))[0], origin=origin)
            render_with(kernel, results, job.folder, job.style, Mark(job.name, stamp))
    return "done"


def _finished(job: Job, stamp: str, inputs: list[InputFile]) -> bool:
    receipt = read_receipt(job.folder)

    def current(name: str) -> bool:
        entry = receipt.intact(job.folder / name)
        return entry is not None and entry.stamp == stamp

    documents = [NOTEBOOK, *(f"report.{kind}" for kind in job.style.formats)] if job.style else []
    if not all(map(current, ["results.json", "results.csv", *documents])):
        return False
    record = load_record(job.folder)
    return set(record.input_files()) <= set(inputs) and (not record.variants or current("robustness.csv"))


def _hashed(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, default=str).encode()).hexdigest()


_idle: dict[str, list[Kernel]] = {}
"""Warm kernels by batch. A kernel keeps the templates that it has read, so no other batch may use it."""


@contextmanager
def _kernel(batch: str) -> Iterator[Kernel]:
    idle = _idle.setdefault(batch, [])
    try:
        kernel = idle.pop()
    except IndexError:
        kernel = report_kernel().__enter__()
    try:
        yield kernel
    except BaseException:
        kernel.close()  # it may be what failed
        raise
    idle.append(kernel)
    if batch not in _idle:  # the batch was stopped meanwhile
        kernel.close()


def close_kernels(batch: str) -> None:
    with suppress(KeyError):
        for kernel in _idle.pop(batch):
            kernel.close()
