"""From results to documents, through the notebook."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from ptareport.documents.kernel import Kernel, NotebookError
from ptareport.errors import InputError, Problem, RunError, suggest
from ptareport.files import publish, shipped

if TYPE_CHECKING:
    from ptareport.api.receipt import Mark
    from ptareport.api.results import Results

NOTEBOOK = "report.ipynb"
UNFINISHED = "unfinished"


@dataclass(frozen=True)
class Style:
    """How results become documents."""

    formats: tuple[str, ...]
    renderer: str
    templates: Path | None

    @property
    def notebook(self) -> Path:
        own = self.templates and self.templates / NOTEBOOK
        return own if own and own.is_file() else shipped("notebooks") / NOTEBOOK


def style_of(to: str | Sequence[str], renderer: str | None, templates: str | PathLike[str] | None) -> Style:
    """Checks the options, so that a mistake is found before anything is computed."""
    from ptareport.documents.render import FORMATS, choose_renderer

    formats = tuple(dict.fromkeys(name.strip().lower() for name in (to.split(",") if isinstance(to, str) else to)))
    for name in formats or [""]:
        if name not in FORMATS:
            raise InputError(Problem(f"There is no format '{name}'.", suggest(name, FORMATS)))
    if templates is not None and not Path(templates).is_dir():
        raise InputError(Problem("This is not a folder.", "'ptareport templates DIR' makes one.", str(templates)))
    return Style(formats, choose_renderer(renderer).name, None if templates is None else Path(templates).absolute())


def report_kernel() -> Kernel:
    """Enter it before computing: it gets ready meanwhile."""
    return Kernel(preload=["ptareport.api.results", "ptareport.api.report", "ptareport.documents.warm"])


def render(
    results: "Results",
    folder: str | PathLike[str],
    to: str | Sequence[str] = ("html", "pdf"),
    *,
    renderer: str | None = None,
    templates: str | PathLike[str] | None = None,
) -> list[Path]:
    """Write the report, the executed notebook and the numbers into `folder`, and return their paths.

    `to` is any of `html`, `pdf` and `docx`. `renderer` is `quarto` or `embedded`; the default is Quarto if it is on
    PATH. `templates` is a folder made by `ptareport templates`. If rendering fails, the numbers are still saved.
    """
    with report_kernel() as kernel:
        return render_with(kernel, results, Path(folder), style_of(to, renderer, templates))


def render_with(
    kernel: Kernel, results: "Results", folder: Path, style: Style, mark: "Mark | None" = None
) -> list[Path]:
    """Nothing in `folder` changes until everything is ready."""
    from ptareport.api.receipt import DOCUMENTS, publish_results

    if style.notebook.resolve() == (folder / NOTEBOOK).resolve():
        raise InputError(Problem("The executed notebook would replace your own.", "Choose another output folder."))
    try:
        with tempfile.TemporaryDirectory(prefix="ptareport-") as name:
            scratch = Path(name)
            publish(scratch, {"results.json": results.record.model_dump_json().encode()})
            parameters = {
                "results_file": f"{scratch.as_posix()}/results.json",
                "output": scratch.as_posix(),
                "formats": ",".join(style.formats),
                "renderer": style.renderer,
                "templates": "." if style.templates else "",
            }
            executed = kernel.run(style.notebook, parameters, cwd=style.templates or style.notebook.parent)
            documents = {
                path.name: path.read_bytes() for path in (scratch / f"report.{kind}" for kind in style.formats)
            }
    except (RunError, OSError) as error:
        # New numbers must not sit beside an earlier report, nor replace the numbers that it was made from.
        home = folder / UNFINISHED if any((folder / name).exists() for name in DOCUMENTS) else folder
        failed = {"failed.ipynb": error.notebook} if isinstance(error, NotebookError) and error.notebook else {}
        publish_results(home, results.record, results.origin, failed, mark)
        raise RunError(f"{error}\nThe report was not made, but the numbers are saved in {home}.") from None
    documents[NOTEBOOK] = executed.replace(scratch.as_posix().encode(), b".")
    return publish_results(folder, results.record, results.origin, documents, mark)
