"""The commands that copy shipped files out: demo, init, templates and schema."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from ptareport.cli import analysis
from ptareport.cli.options import Formats, Output, Renderer
from ptareport.errors import InputError, Problem, suggest
from ptareport.files import publish, shipped

DEMO, STARTER = "migraine", "efficacy-safety"
Folder = Annotated[Path, typer.Argument(metavar="DIR", file_okay=False, help="The folder to write to.")]


def demo(output: Output = Path("ptareport-demo"), to: Formats = "html,pdf", renderer: Renderer = None) -> None:
    """Build the report of a real migraine trial."""
    analysis.report(shipped("examples") / DEMO / "analysis.yaml", output, to=to, renderer=renderer)


def init(
    folder: Folder, example: Annotated[str, typer.Option(metavar="NAME", help="The example to start from.")] = STARTER
) -> None:
    """Write a commented analysis.yaml and its draws, ready to run."""
    examples = {path.parent.name: path.parent for path in sorted(shipped("examples").glob("*/analysis.yaml"))}
    if example not in examples:
        raise InputError(Problem(f"There is no example '{example}'.", suggest(example, examples)))
    _copy(_files(examples[example]), folder)
    print(f"Wrote the example '{example}'. Next: ptareport report {folder / 'analysis.yaml'} -o {folder / 'report'}")


def templates(
    folder: Folder,
    only: Annotated[list[str] | None, typer.Argument(metavar="[FILE]...", help="Copy only these files.")] = None,
) -> None:
    """Copy the templates and the notebook out, for use with --templates. Delete those you leave unchanged."""
    files = dict([*_files(shipped("templates")), *_files(shipped("notebooks"))])
    for name in (name for name in only or () if name not in files):
        raise InputError(Problem(f"There is no template '{name}'.", suggest(name, files)))
    _copy(((name, files[name]) for name in only or files), folder)
    print(f"Wrote the templates. Use them with: ptareport report ANALYSIS -o DIR --templates {folder}")


def schema(
    results: Annotated[bool, typer.Option("--results", help="That of results.json instead.")] = False,
) -> None:
    """Print the JSON Schema of the analysis file, for editors."""
    from ptareport.results.record import Record
    from ptareport.spec.analysis import Analysis

    print(json.dumps((Record if results else Analysis).model_json_schema(), indent=1))


def _files(root: Path) -> list[tuple[str, Path]]:
    found = (path for path in sorted(root.rglob("*")) if path.is_file() and "__pycache__" not in path.parts)
    return [(path.relative_to(root).as_posix(), path) for path in found]


def _copy(files: Iterable[tuple[str, Path]], folder: Path) -> None:
    contents = {folder / name: path.read_bytes() for name, path in files}
    for path in (path for path in contents if path.exists()):
        raise InputError(
            Problem("This file exists already, so nothing was written.", "Choose a new folder.", str(path))
        )
    for path, content in contents.items():
        publish(path.parent, {path.name: content})
