"""The order of work that makes all formats of a document at once."""

import json
import secrets
import shutil
import tempfile
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ptareport.documents.markup import one_line
from ptareport.documents.render import docx, html, images, typesetting
from ptareport.documents.render.document import Document
from ptareport.documents.render.programs import running
from ptareport.documents.render.renderers import SOURCE, Conversion, Renderer
from ptareport.errors import InputError, Problem, RunError, suggest
from ptareport.files import shipped

_CONVERSIONS = {
    "html": Conversion("html", "html", {"template": "template.html", "html-math-method": "mathml", "wrap": "none"}),
    "pdf": Conversion("typst", "typ", {"template": "template.typ", "wrap": "none"}),
    "docx": Conversion("docx", "docx", {"reference-doc": docx.REFERENCE}),
}
FORMATS = tuple(_CONVERSIONS)


def render_document(
    document: Document, formats: Iterable[str], renderer: Renderer, style_dirs: Sequence[Path] = ()
) -> dict[str, bytes]:
    """The finished document in each format.

    A file in `style_dirs` replaces the one of its name in later folders and in templates/style.
    """
    wanted = list(dict.fromkeys(formats))
    if unknown := [name for name in wanted if name not in FORMATS]:
        raise InputError(*(Problem(f"There is no format '{name}'.", suggest(name, FORMATS)) for name in unknown))
    folders = [shipped("templates") / "style", *reversed(style_dirs)]
    try:
        styles = {path.name: path for folder in folders for path in folder.glob("*") if path.is_file()}
        with tempfile.TemporaryDirectory(prefix="ptareport-", ignore_cleanup_errors=True) as root:
            made = _render(document, wanted, renderer, styles, Path(root))
    except OSError as error:
        raise RunError(f"Cannot render the documents: {error}.") from error
    return {name: made[name] for name in wanted}


def _render(
    document: Document, formats: Sequence[str], renderer: Renderer, styles: Mapping[str, Path], root: Path
) -> dict[str, bytes]:
    facts = _facts(document)
    logo = images.draw_logo(document.logo, root / "logo") if document.logo else {}

    def put(name: str, files: Mapping[str, bytes]) -> None:
        for file, content in files.items():
            (root / name / file).write_bytes(content)

    # Each format has a folder to itself, since Quarto's scratch files have fixed names.
    for name in formats:
        (root / name).mkdir()
        for file, path in styles.items():
            shutil.copyfile(path, root / name / file)
        described = json.dumps(facts | {"format": name}, ensure_ascii=False)
        put(name, {SOURCE: document.body.encode(), "document.json": described.encode()})

    with ExitStack() as programs:
        waits = {}

        def start(name: str) -> None:
            command, env = renderer.prepare(_CONVERSIONS[name], root / name)
            waits[name] = programs.enter_context(running(command, root / name, env))

        def converted(name: str) -> Path:
            waits[name]()
            return root / name / _CONVERSIONS[name].output

        # Only DOCX needs the figures before it is converted. The others are converted while they are drawn.
        for name in formats:
            if name != "docx":
                start(name)
        svgs = {f"{facts['figures'][name]['stem']}.svg": images.draw(each) for name, each in document.figures.items()}
        if "docx" in formats:
            put("docx", logo | typesetting.rasterise(svgs, root / "figures", images.DPI))
            docx.write_reference(root / "docx", facts["short_title"], facts["status"])
            start("docx")

        made = {}
        if "pdf" in formats:
            put("pdf", logo | svgs)
            made["pdf"] = typesetting.typeset(converted("pdf"))
        if "html" in formats:
            page, css = (path.read_text(encoding="utf-8") for path in (converted("html"), styles["report.css"]))
            made["html"] = html.complete_page(page, facts["marker"], document, logo | svgs, css)
        if "docx" in formats:
            made["docx"] = converted("docx").read_bytes()
        return made


def _facts(document: Document) -> dict[str, Any]:
    """What the filter and the Typst styles read from document.json. As JSON, none of it is ever taken for markup."""
    title, subtitle, date, version = (
        one_line(str(text or "")).strip()
        for text in (document.title, document.subtitle, document.date, document.version)
    )
    version = version and f"Version {version}"
    return {
        "title": title,
        "subtitle": subtitle,
        "authors": [one_line(author) for author in document.authors],
        "edition": " · ".join(filter(None, (date, version))),
        "draft": document.draft,
        # For the running header, which has one line.
        "short_title": _shorten(title, 75),
        "status": " · ".join(filter(None, (_shorten(version, 30), "DRAFT" * document.draft))),
        "logo": document.logo is not None,
        "figures": {
            name: {"stem": f"figure-{number}", **images.printed_size(figure)}
            for number, (name, figure) in enumerate(document.figures.items(), 1)
        },
        "downloads": [one_line(name) for name in document.downloads],
        "marker": secrets.token_hex(16),  # random, so that no text can imitate it
    }


def _shorten(text: str, width: int) -> str:
    return text if len(text) <= width else textwrap.wrap(text, width - 1)[0] + "…"
