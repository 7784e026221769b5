"""Figures and the logo as image files."""

import io
import threading
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ptareport.documents.markup import printable
from ptareport.documents.render.typesetting import rasterise
from ptareport.errors import InputError, Problem, RunError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DPI = 200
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


def printed_size(figure: "Figure") -> dict[str, float]:
    """Width and height in inches: the figure's own, unless that would not fit the page."""
    width, height = map(float, figure.get_size_inches())
    scale = min(1, _WIDEST / width, _TALLEST / height)
    return {"width": round(width * scale, 3), "height": round(height * scale, 3)}


def draw(figure: "Figure") -> bytes:
    """The figure as SVG."""
    import matplotlib

    file = io.StringIO()
    metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
    with _SETTINGS_LOCK, matplotlib.rc_context(_SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # the browser or Typst finds a font that has it
        figure.savefig(file, format="svg", dpi=DPI, facecolor="white", metadata=metadata)
    # A control character in a label would make the SVG malformed.
    return printable(file.getvalue()).encode()


def draw_logo(path: Path, folder: Path) -> dict[str, bytes]:
    """logo.png, of its printed size. Every format takes that, and it keeps none of the file's metadata."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(Problem(f"Cannot read the logo: {error.strerror}.", file=str(path))) from error
    try:
        return rasterise({"logo": content}, folder, 2 * DPI, room=(45, 12))
    except RunError as error:
        raise InputError(Problem("The logo is not an image.", "Give a PNG, JPEG or SVG file.", str(path))) from error
