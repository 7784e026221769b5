"""Figures and the logo as image files."""

import io
import threading
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typst

from ptareport.documents.markup import printable
from ptareport.errors import InputError, Problem

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Inches: the text of an A4 page, less room for a caption.
_WIDEST, _TALLEST = 6.5, 8.5
_SETTINGS: dict[Any, Any] = {
    # Text stays text: small, quick and searchable. Verdana, where DejaVu is missing, has nearly the same widths.
    "svg.fonttype": "none",
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "svg.hashsalt": "ptareport",
    "svg.image_inline": True,
    "savefig.bbox": "standard",
}
_SETTINGS_LOCK = threading.Lock()  # matplotlib has one set of settings for all threads
_LOGO_DPI = 400
_LOGO_PAGE = b"""
#set page(width: auto, height: auto, margin: 0pt, fill: none)
#let logo = image.with(read("logo", encoding: none))
#context if measure(logo(height: 12mm)).width > 45mm { logo(width: 45mm) } else { logo(height: 12mm) }
"""


def printed_size(figure: "Figure") -> dict[str, float]:
    """Width and height in inches: the figure's own, unless that would not fit the page."""
    width, height = map(float, figure.get_size_inches())
    scale = min(1, _WIDEST / width, _TALLEST / height)
    return {"width": round(width * scale, 3), "height": round(height * scale, 3)}


def draw(figure: "Figure", kind: str) -> bytes:
    """The figure as `svg` or `png`."""
    import matplotlib

    file = io.BytesIO()
    metadata = dict.fromkeys(("Creator", "Date", "Format", "Type") if kind == "svg" else ("Software",))
    with _SETTINGS_LOCK, matplotlib.rc_context(_SETTINGS):
        figure.savefig(file, format=kind, dpi=200, facecolor="white", metadata=metadata)
    # A control character in a label would make the SVG malformed.
    return printable(file.getvalue().decode()).encode() if kind == "svg" else file.getvalue()


def draw_logo(path: Path, folder: Path) -> bytes:
    """The logo as a PNG of its printed size, which every format takes and which keeps none of the file's metadata."""
    from PIL import Image

    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(Problem(f"Cannot read the logo: {error.strerror}.", file=str(path))) from error
    (folder / "logo").write_bytes(content)
    (folder / "logo.typ").write_bytes(_LOGO_PAGE)
    try:
        image = typst.compile(str(folder / "logo.typ"), format="png", ppi=_LOGO_DPI)
    except typst.TypstError as error:
        raise InputError(Problem("The logo is not an image.", "Give a PNG, JPEG or SVG file.", str(path))) from error
    assert isinstance(image, bytes)
    sized = io.BytesIO()
    Image.open(io.BytesIO(image)).save(sized, "png", dpi=(_LOGO_DPI, _LOGO_DPI))  # Typst records no resolution
    return sized.getvalue()
