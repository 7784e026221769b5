"""The commands that take one analysis: check, compute and report."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

from ptareport.cli.options import Analysis, DrawFiles, Formats, Output, Renderer, Settings, Templates, Threads
from ptareport.errors import InputError, Problem

if TYPE_CHECKING:
    from ptareport.api.results import Results


def check(analysis: Analysis, draws: DrawFiles = None, settings: Settings = None) -> None:
    """List every problem in an analysis and its inputs, without simulating."""
    from ptareport.api.check import check as checked
    from ptareport.present.wording import plain
    from ptareport.spec.overrides import parse_settings

    study = checked(analysis, draws or None, parse_settings(settings or ())).primary
    print(plain("cli/check.txt.j2", name=analysis, study=study), end="")


def compute(
    analysis: Analysis, output: Output, draws: DrawFiles = None, settings: Settings = None, threads: Threads = None
) -> None:
    """Write results.json and results.csv, and print the decision table."""
    results = _analyse(analysis, draws, settings, threads)
    _finish(str(results), output, results.save(output))


def report(
    analysis: Analysis,
    output: Output,
    draws: DrawFiles = None,
    settings: Settings = None,
    to: Formats = "html,pdf",
    renderer: Renderer = None,
    templates: Templates = None,
    threads: Threads = None,
) -> None:
    """Write the report and its numbers. ANALYSIS may also be a stored results.json."""
    from ptareport.api.render import render_with, report_kernel, style_of

    with report_kernel() as kernel:
        style = style_of(to, renderer, templates)
        if analysis.suffix.lower() != ".json":
            results = _analyse(analysis, draws, settings, threads)
        elif draws or settings:
            raise InputError(Problem("Stored results cannot be changed.", "Give the analysis file.", str(analysis)))
        else:
            from ptareport.api.results import load

            results = load(analysis)
        with ThreadPoolExecutor(1) as pool:
            summary = pool.submit(str, results)  # while the kernel draws
            written = render_with(kernel, results, output, style)
        _finish(summary.result(), output, written)


def _analyse(analysis: Path, draws: list[Path] | None, settings: list[str] | None, threads: int | None) -> "Results":
    from ptareport.api.analyse import analyse
    from ptareport.spec.overrides import parse_settings

    return analyse(analysis, draws or None, changes=parse_settings(settings or ()), threads=threads)


def _finish(summary: str, folder: Path, written: list[Path]) -> None:
    from ptareport.api.receipt import DOCUMENTS

    print(summary)
    list_files(written, [folder / name for name in (*DOCUMENTS, "report.ipynb", "robustness.csv")])


def list_files(written: list[Path], related: list[Path]) -> None:
    """What was written, and any `related` files that could be taken for part of it."""
    for path in written:
        print(f"Wrote {path}")
    for path in related:
        if path not in written and path.exists():
            print(f"{path} is from an earlier run and was left as it is.")
