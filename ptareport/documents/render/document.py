"""What there is to render."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from ptareport.documents.markup import Markdown

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, kw_only=True)
class Document:
    """One document, for any format. Only `body` is markup: all other text is shown as it is."""

    title: str
    body: Markdown
    """Pandoc's Markdown, with the fenced divs that templates/style/report.lua lists."""
    subtitle: str | None = None
    authors: Sequence[str] = ()
    date: str | None = None
    version: str | None = None
    draft: bool = False
    logo: Path | None = None
    figures: Mapping[str, "Figure"] = field(default_factory=dict)
    """By the name that `::: {.fig name="..."}` gives."""
    scripts: Sequence[str] = ()
    """JavaScript, run at the end of the HTML page."""
    data: Mapping[str, object] = field(default_factory=dict)
    """JSON for the scripts, each value in an element whose id is its key."""
    downloads: Mapping[str, bytes] = field(default_factory=dict)
    """Files by name, offered in HTML where `::: downloads` stands."""
