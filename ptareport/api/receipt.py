"""The hidden file beside the results: where their inputs lie, and which files were written with which numbers.

Paths can hold a user's name, so they are kept here and never in `results.json` or a report.
"""

import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ptareport.base import Frozen
from ptareport.errors import InputError, Problem
from ptareport.files import publish, sha256
from ptareport.results.record import Record
from ptareport.results.store import stored_files

RECEIPT = ".ptareport.json"
DOCUMENTS = ("report.html", "report.pdf", "report.docx")


def relative(path: Path, folder: Path) -> str:
    """The way from `folder` to `path`. Links are followed only as far as `..` needs, so that they can move along."""
    for start, end in ((folder.absolute(), path), (folder.resolve(), path.parent.resolve() / path.name)):
        if start.anchor == end.anchor:
            way = Path(os.path.relpath(end, start))
            if (folder.resolve() / way).resolve() == path.resolve():
                return way.as_posix()
    return path.as_posix()  # on another drive


class Origin(Frozen):
    """What was asked for. Paths are absolute in memory, and relative to the output folder in a receipt."""

    analysis: str
    draws: tuple[str, ...] = ()
    changes: dict[str, Any] = {}
    """Any paths in these are relative to the analysis file."""

    def stored_in(self, folder: Path) -> "Origin":
        analysis, *draws = (relative(Path(path), folder) for path in (self.analysis, *self.draws))
        return Origin(analysis=analysis, draws=tuple(draws), changes=self.changes)

    def seen_from(self, folder: Path) -> "Origin":
        analysis, *draws = (os.path.normpath(folder.resolve() / path) for path in (self.analysis, *self.draws))
        return Origin(analysis=analysis, draws=tuple(draws), changes=self.changes)


class Mark(NamedTuple):
    """What a batch knows its own work by."""

    name: str
    stamp: str
    """A hash of everything that the set's files depend on."""


class Written(Frozen):
    sha256: str
    numbers: str
    """The fingerprint of the results that it was written with."""
    stamp: str | None = None


class Receipt(Frozen):
    origin: Origin | None = None
    draw_set: str | None = None
    """The set's name, if a batch wrote this folder."""
    files: dict[str, Written] = {}

    def describes(self, results: bytes) -> bool:
        return "results.json" in self.files and self.files["results.json"].numbers == fingerprint(results)

    def intact(self, path: Path) -> Written | None:
        """The file's entry, if it is still as it was written."""
        entry = self.files.get(path.name)
        return entry if entry and path.is_file() and sha256(path) == entry.sha256 else None


def read_receipt(folder: Path) -> Receipt:
    """An empty one if it is missing or damaged: nothing is then taken on trust."""
    try:
        return Receipt.model_validate_json((folder / RECEIPT).read_bytes())
    except (OSError, ValueError):
        return Receipt()


def fingerprint(results: bytes) -> str:
    """A hash of a `results.json` that is the same whichever day it was computed."""
    data = json.loads(results)
    del data["provenance"]["computed"]
    return hashlib.sha256(json.dumps(data).encode()).hexdigest()


def publish_results(
    folder: Path, record: Record, origin: Origin | None, documents: Mapping[str, bytes] = {}, mark: Mark | None = None
) -> list[Path]:
    """The receipt goes first and `results.json` last, so that a folder is known as ours before it looks finished."""
    contents, before = {**documents, **stored_files(record)}, read_receipt(folder)
    for name in contents:
        protect_inputs(folder / name, record)
    numbers = fingerprint(contents["results.json"])
    same = "results.json" in before.files and before.files["results.json"].numbers == numbers
    receipt = Receipt(
        origin=origin.stored_in(folder) if origin else before.origin if same else None,
        draw_set=mark.name if mark else before.draw_set if same else None,
        files=before.files | _entries(contents, numbers, mark),
    )
    return publish(folder, {RECEIPT: receipt.model_dump_json(indent=1).encode(), **contents})[1:]


def note_documents(folder: Path, record: Record, paths: list[Path]) -> None:
    before, numbers = read_receipt(folder), fingerprint(record.model_dump_json().encode())
    files = before.files | _entries({path.name: path.read_bytes() for path in paths}, numbers, None)
    publish(folder, {RECEIPT: before.model_copy(update={"files": files}).model_dump_json(indent=1).encode()})


def protect_inputs(path: Path, record: Record) -> None:
    namesakes = {file.sha256 for file in record.input_files() if Path(file.name).name.lower() == path.name}
    if namesakes and path.is_file() and sha256(path) in namesakes:
        raise InputError(Problem("This input would be overwritten.", "Choose another output folder.", str(path)))


def _entries(contents: Mapping[str, bytes], numbers: str, mark: Mark | None) -> dict[str, Written]:
    return {
        name: Written(sha256=hashlib.sha256(content).hexdigest(), numbers=numbers, stamp=mark.stamp if mark else None)
        for name, content in contents.items()
    }
