"""One analysis on many draw sets."""

import uuid
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from ptareport.api.check import drafted
from ptareport.api.origin import portable
from ptareport.api.progress import progress_bar
from ptareport.api.receipt import Origin
from ptareport.api.render import style_of
from ptareport.batch.cluster import check_installed, run_on_dask
from ptareport.batch.folders import allot
from ptareport.batch.job import Job, look_of
from ptareport.batch.local import run_locally
from ptareport.batch.sets import DrawSet, Location, from_manifest, from_paths
from ptareport.batch.summary import Batch, summarise
from ptareport.errors import InputError, Problem, RunError
from ptareport.estimate.work import cores
from ptareport.files import clear_partial, publish
from ptareport.spec.source import validate

MOST_RENDERING = 8
"""The default limit on workers that render, since each has a kernel of its own in memory."""
MOST_LISTED = 20


class BatchError(RunError):
    """Some sets failed. `batch` holds the others, which are finished and compared."""

    def __init__(self, batch: Batch) -> None:
        failed = [f"The set '{name}' failed. {error}" for name, error in list(batch.failures.items())[:MOST_LISTED]]
        total = len(batch.failures) + len(batch.folders)
        ending = f"{len(batch.failures):,} of {total:,} sets failed. Mend them and run the same command again."
        super().__init__("\n".join([*failed, ending]))
        self.batch = batch


def rerun(
    analysis: Location,
    draws: Location | Sequence[Location] | Mapping[str, Any] | None,
    folder: Location,
    to: str | Sequence[str] | None = None,
    *,
    manifest: Location | None = None,
    changes: Mapping[str, Any] | None = None,
    read_as: str | None = None,
    numbers_only: bool = False,
    renderer: str | None = None,
    templates: Location | None = None,
    jobs: int | None = None,
    dask: bool = False,
    scheduler: str | None = None,
    progress: bool = True,
) -> Batch:
    """Run an analysis file on each draw set, into `folder/<name>/`, and compare the results in `folder`.

    `draws` lists files, folders of chains and globs, or maps names to what a manifest's entries hold. `changes` apply
    to every set. Sets that an earlier call finished are kept. If any set fails, the rest finish and `BatchError` is
    raised. The other arguments are the options of `ptareport rerun`.
    """
    if isinstance(analysis, Mapping):
        raise InputError(Problem("A batch needs the analysis as a file.", "Save it as YAML, and give its path."))
    sets, file, output = _sets(draws, manifest, read_as), Path(analysis).absolute(), Path(folder)
    if problems := validate(drafted(analysis, sets[0].draws or None, changes)).problems:
        raise InputError(*problems)
    if dask or scheduler:
        check_installed()
    style = None if numbers_only else style_of(("html", "pdf") if to is None else to, renderer, templates)
    publish(output, {})
    clear_partial(output)
    look, batch, work = look_of(style), uuid.uuid4().hex, []
    for one, home in allot(sets, file, output):
        own = portable({**(changes or {}), **one.changes}, file.parent)
        origin = Origin(analysis=str(file), draws=tuple(map(str, one.draws)), changes=own)
        work.append(Job(one.name, home.absolute(), origin, style, look, batch))

    processes = min(len(work), jobs or min(cores(), MOST_RENDERING if style else cores()))
    endings = {}
    running = run_on_dask(work, processes, scheduler) if dask or scheduler else run_locally(work, processes)
    with progress_bar(progress) as report, closing(running):
        for job, ending in running:
            endings[job.name] = ending
            report(f"{len(endings):,} of {len(work):,} sets", len(endings) / len(work))

    failures = {job.name: error for job in work if (error := endings[job.name].error)}
    faults = [error.problems for error in failures.values() if isinstance(error, InputError)]
    if len(faults) == len(work):
        raise InputError(*list(dict.fromkeys(problem for found in faults for problem in found))[:MOST_LISTED])
    folders = {job.name: output / job.folder.name for job in work if job.name not in failures}
    if style and to is None:
        style = replace(style, formats=("html",))
    finished = summarise(folders, output, style, failures, [name for name in folders if endings[name].state == "kept"])
    if failures:
        raise BatchError(finished)
    return finished


def _sets(
    draws: Location | Sequence[Location] | Mapping[str, Any] | None, manifest: Location | None, read_as: str | None
) -> list[DrawSet]:
    given: Any = [draws] if isinstance(draws, str | PathLike) else draws
    if given is not None and not isinstance(given, Mapping):
        given = list(given)
        if not all(isinstance(item, str | PathLike) for item in given):
            raise InputError(Problem("A batch reads its draws from files.", "Save them, and give their paths."))
    if bool(given) == bool(manifest):
        raise InputError(Problem("A batch needs its draw sets.", "Give either --draws or --manifest."))
    if manifest or isinstance(given, Mapping):
        if read_as:
            raise InputError(Problem("Each named set is one fit, so --read-as does not apply.", "Remove it."))
        return from_manifest(manifest or given)
    return from_paths(given, read_as)
