"""Whether a folder's numbers and reports follow from their inputs. The wording is in `templates/cli/verify.txt.j2`."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path
from typing import Any

from ptareport.api.check import check, draw_paths
from ptareport.api.progress import progress_bar
from ptareport.api.receipt import DOCUMENTS, RECEIPT, Origin, Receipt, fingerprint, read_receipt
from ptareport.batch.mismatch import mismatches
from ptareport.batch.sets import Location
from ptareport.errors import InputError, Problem
from ptareport.estimate.run import run
from ptareport.estimate.work import Work
from ptareport.files import natural, sha256
from ptareport.present.wording import macros, plain
from ptareport.results.inputs import InputFile
from ptareport.results.record import Record
from ptareport.results.store import load_record, stored_files
from ptareport.spec.overrides import parse_settings


@dataclass(frozen=True)
class Fault:
    code: str
    data: dict[str, Any] = field(default_factory=dict)

    def __str__(self) -> str:
        return str(macros("cli/faults.j2").fault(self.code, self.data))


@dataclass(frozen=True)
class Checked:
    folder: Path
    faults: list[Fault]
    inputs: int = 0
    documents: Sequence[str] = ()
    versions: dict[str, tuple[str | None, str]] = field(default_factory=dict)
    """Those that differ: then and now."""


@dataclass(frozen=True, repr=False)
class Verification:
    """True if everything agrees."""

    checked: list[Checked]

    @property
    def faults(self) -> list[Fault]:
        return [fault for one in self.checked for fault in one.faults]

    def __bool__(self) -> bool:
        return not self.faults

    def __str__(self) -> str:
        return plain("cli/verify.txt.j2", checked=self.checked).rstrip()

    __repr__ = __str__


def verify(
    folder: Location,
    analysis: Location | None = None,
    draws: Location | Sequence[Location] | None = None,
    *,
    threads: int | None = None,
    progress: bool = True,
) -> Verification:
    """Check the hashes of the inputs, compute the numbers again, and check the tables and reports against them.

    `folder` holds a `results.json`, or is a batch's. `analysis` and `draws` say where inputs are now, if they have not
    moved together with it. Nothing is written.
    """
    home = Path(folder).parent if Path(folder).name == "results.json" else Path(folder)
    sets = {path.parent for name in (RECEIPT, "results.json") for path in home.glob(f"*/{name}")}
    folders = [home] if (home / "results.json").exists() else sorted(sets, key=lambda path: natural(path.name))
    if not folders:
        raise InputError(Problem("There is no results.json here.", "Give the folder of a report.", str(folder)))
    if draws and len(folders) > 1:
        raise InputError(Problem("--draws can stand for the draws of one set only.", "Give that set's folder."))
    with progress_bar(progress) as report:
        checked = []
        for one in folders:
            try:
                checked.append(_verify(one, analysis, draws, Work(threads, report if one == home else None)))
            except InputError as error:
                if one == home:
                    raise
                checked.append(Checked(one, [Fault("unreadable", {"error": str(error)})]))
            report(one.name, len(checked) / len(folders))
    return Verification(checked)


def _verify(folder: Path, analysis: Location | None, draws: object, work: Work) -> Checked:
    stored, receipt = load_record(folder), read_receipt(folder)
    documents = [name for name in DOCUMENTS if (folder / name).exists()]
    own = [*_tables(folder, stored), *_documents(folder, documents, receipt)]
    if stored.provenance.analysis_file is None:
        return Checked(folder, [Fault("in_memory"), *own])
    if (origin := _locate(folder, stored, receipt, analysis, draws)) is None:
        return Checked(folder, [Fault("in_memory" if receipt.files else "no_receipt"), *own])
    roles = [("analysis", origin.analysis), *(("draws", path) for path in origin.draws)]
    if lost := [Fault("lost", {"role": role, "path": path}) for role, path in roles if not Path(path).exists()]:
        return Checked(folder, [*lost, *own])
    file = Path(origin.analysis)
    inputs = [InputFile(name=file.name, sha256=sha256(file))] if file.is_file() else []
    changed = list(_inputs([stored.provenance.analysis_file], inputs))
    try:
        planned = check(file, origin.draws or None, origin.changes)
        fresh, per_draw = run(planned, work)
    except InputError as error:
        return Checked(folder, [*changed, Fault("not_computed", {"error": str(error)}), *own])
    faults = list(_inputs(stored.input_files(), fresh.input_files()))
    found = (one for one in mismatches(stored, fresh, per_draw) if not (faults and one.place.endswith("sha256")))
    faults += [*own, *(Fault("differs", vars(one)) for one in found)]
    then, now = stored.provenance.versions, fresh.provenance.versions
    versions = {name: (then.get(name), version) for name, version in now.items() if then.get(name) != version}
    return Checked(folder, faults, len(stored.input_files()), documents, versions)


def _locate(folder: Path, stored: Record, receipt: Receipt, analysis: Location | None, draws: object) -> Origin | None:
    given = tuple(map(str, draw_paths(draws)))
    if receipt.origin is None:
        if analysis is None:
            return None
        # Without a receipt, the departures are what the report's own command would pass.
        settings = (f"{key}={value}" for key, value in stored.departures.items() if not (given and key == "draws.file"))
        return Origin(analysis=str(analysis), draws=given, changes=parse_settings(settings))
    origin = receipt.origin.seen_from(folder)
    file = Path(analysis or origin.analysis).absolute()
    # Draws that are not where they were may have moved with the analysis.
    moved = (
        path
        if Path(path).exists()
        else os.path.normpath(file.parent / os.path.relpath(path, Path(origin.analysis).parent))
        for path in origin.draws
    )
    return Origin(analysis=str(file), draws=given or tuple(moved), changes=origin.changes)


def _inputs(stored: Sequence[InputFile], found: Sequence[InputFile]) -> Iterator[Fault]:
    then, now = ({file.sha256: file.name for file in files} for files in (stored, found))
    gone, new = [then[key] for key in then if key not in now], [now[key] for key in now if key not in then]
    yield from (Fault("input_changed" if name in new else "input_unused", {"name": name}) for name in gone)
    yield from (Fault("input_new", {"name": name}) for name in new if name not in gone)


def _tables(folder: Path, stored: Record) -> Iterator[Fault]:
    expected = stored_files(stored)
    if "robustness.csv" not in expected and (folder / "robustness.csv").exists():
        yield Fault("other_numbers", {"name": "robustness.csv"})
    for name in (name for name in expected if name.endswith(".csv")):
        if not (folder / name).is_file():
            yield Fault("missing", {"name": name})
            continue
        # By lines, since version control may change their ends.
        texts = (data.decode("utf-8-sig", "replace") for data in ((folder / name).read_bytes(), expected[name]))
        for line, (found, wanted) in enumerate(zip_longest(*(text.splitlines() for text in texts)), 1):
            if found != wanted:
                yield Fault("row", {"name": name, "line": line, "found": found, "wanted": wanted})


def _documents(folder: Path, names: Sequence[str], receipt: Receipt) -> Iterator[Fault]:
    results = (folder / "results.json").read_bytes()
    if "results.json" in receipt.files and not receipt.describes(results):
        yield Fault("edited", {"name": "results.json"})
    for name in names:
        if name not in receipt.files:
            yield Fault("unrecorded", {"name": name})
        elif (entry := receipt.intact(folder / name)) is None:
            yield Fault("edited", {"name": name})
        elif entry.numbers != fingerprint(results):
            yield Fault("other_numbers", {"name": name})
