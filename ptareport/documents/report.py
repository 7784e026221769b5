"""The report of one analysis, as the notebook builds it."""

import base64
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from ptareport.documents.compose import compose
from ptareport.documents.markup import Markdown
from ptareport.documents.render import Document, choose_renderer, render_document
from ptareport.files import publish
from ptareport.present import numbers
from ptareport.present.appendix import reproducing_command, resolved_analysis
from ptareport.present.explorer import explorer_data
from ptareport.present.figures import draw_figures
from ptareport.present.tables import Table
from ptareport.present.view import View
from ptareport.present.wording import search_path
from ptareport.results.record import Record
from ptareport.results.store import csv_files

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


class HasRecord(Protocol):
    @property
    def record(self) -> Record: ...


@dataclass(frozen=True)
class Extra:
    """A paragraph, figure or table that a notebook cell added."""

    text: str
    figure: str | None = None
    alt: str = ""
    table: Table | None = None


@dataclass
class Report:
    """`templates` is a folder whose files take the place of the shipped templates of the same name."""

    results: HasRecord
    templates: str | PathLike[str] | None = None
    _extras: list[Extra] = field(default_factory=list, init=False)
    _figures: dict[str, "Figure"] = field(default_factory=dict, init=False)

    def add_text(self, text: str) -> None:
        """Plain text for the section "Further results". A blank line starts a paragraph."""
        self._extras.append(Extra(text))

    def add_figure(self, figure: "Figure", caption: str, alt: str = "") -> None:
        """`alt` describes the figure to readers who cannot see it; the default is the caption."""
        name = f"extra-{len(self._figures) + 1}"
        self._figures[name] = figure
        self._extras.append(Extra(caption, name, alt or caption))

    def add_table(self, table: "pd.DataFrame", caption: str) -> None:
        """A named index is shown as a column. Numbers get four significant digits."""
        flat = table.reset_index(drop=not any(table.index.names))
        rows = [[_cell(value) for value in row] for row in flat.astype(object).where(flat.notna(), None).to_numpy()]
        text = frozenset(index for index, kind in enumerate(flat.dtypes) if kind.kind not in "iuf")
        self._extras.append(Extra(caption, table=Table([str(name) for name in flat.columns], rows, text)))

    def markdown(self, renderer: str, figures: dict[str, Any]) -> Markdown:
        record = self.results.record
        return compose(
            "report.md.j2",
            self._custom,
            v=View(record, self._custom),
            figures=figures,
            extras=self._extras,
            renderer=renderer,
            resolved=resolved_analysis(record),
            command=reproducing_command(record),
        )

    def write(
        self, folder: str | PathLike[str], formats: Sequence[str] = ("html", "pdf"), renderer: str | None = None
    ) -> list[Path]:
        """Render `report.html`, `report.pdf` or `report.docx` into `folder`."""
        record, chosen = self.results.record, choose_renderer(renderer or None)
        view, options, folders = View(record, self._custom), record.analysis["report"], search_path(self._custom)
        figures = draw_figures(view)
        script = next(path for home in folders if (path := home / "explorer.js").is_file())
        with tempfile.TemporaryDirectory() as scratch:
            logo = Path(scratch, "logo")
            logo.write_bytes(base64.b64decode(record.logo or ""))
            document = Document(
                title=record.analysis["title"],
                body=self.markdown(chosen.description, figures),
                authors=options["authors"],
                date=options["date"] or record.provenance.computed,
                version=options["version"],
                draft=options["draft"],
                logo=logo if record.logo else None,
                figures={name: drawn.figure for name, drawn in figures.items()} | self._figures,
                scripts=[script.read_text(encoding="utf-8")],
                data={"explorer-data": explorer_data(view)},
                downloads=csv_files(record),
            )
            made = render_document(document, formats, chosen, [home / "style" for home in folders[:-1]])
        return publish(Path(folder), {f"report.{kind}": content for kind, content in made.items()})

    @property
    def _custom(self) -> Path | None:
        return Path(self.templates).absolute() if self.templates else None


def _cell(value: object) -> str:
    if isinstance(value, float):
        return numbers.exact(value if value.is_integer() else float(f"{value:.4g}"))
    return numbers.MISSING if value is None else str(value)
