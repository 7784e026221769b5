"""Typst, which sets the PDF and turns images into PNG."""

import io
import json
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

import typst

from ptareport.errors import RunError

# Each image on a page of its own size, shrunk or stretched to fit `room` if that is given.
_IMAGE_PAGES = """
#set page(width: auto, height: auto, margin: 0pt, fill: none)
#let job = json("images.json")
#for name in job.names {
  let picture = image.with(read(name, encoding: none))
  page(if job.room == none { picture() } else {
    let (width, height) = job.room.map(side => side * 1mm)
    context if measure(picture(height: height)).width > width { picture(width: width) } else { picture(height: height) }
  })
}
"""


def typeset(source: Path) -> bytes:
    """The PDF of a Typst file that lies with its figures, styles and any fonts of the user's."""
    return _compile(source, "pdf")[0]


def rasterise(
    images: Mapping[str, bytes], folder: Path, dpi: int, room: tuple[int, int] | None = None
) -> dict[str, bytes]:
    """Each image as a PNG, under its name with that suffix. `room` is a width and height in millimetres."""
    from PIL import Image

    if not images:
        return {}
    folder.mkdir()
    for name, image in images.items():
        (folder / name).write_bytes(image)
    (folder / "images.json").write_text(json.dumps({"names": list(images), "room": room}))
    (folder / "images.typ").write_text(_IMAGE_PAGES)
    made = {}
    for name, page in zip(images, _compile(folder / "images.typ", "png", dpi), strict=True):
        sized = io.BytesIO()
        Image.open(io.BytesIO(page)).save(sized, "png", dpi=(dpi, dpi))  # Typst records no resolution
        made[f"{Path(name).stem}.png"] = sized.getvalue()
    return made


def _compile(source: Path, kind: Literal["pdf", "png"], dpi: int | None = None) -> list[bytes]:
    import matplotlib
    from matplotlib.ft2font import FT2Font

    folder = source.parent
    shipped = Path(matplotlib.get_data_path(), "fonts", "ttf")
    # Only the faces in use: matplotlib's folder also has a font that draws a box for every character.
    for font in (shipped / "DejaVuSans.ttf", *shipped.glob("DejaVuSans-*.ttf")):
        shutil.copyfile(font, folder / font.name)
    texts = (path.read_bytes() for path in (source, *folder.glob("*.json"), *folder.glob("*.svg")))
    characters = set(b"".join(texts).decode(errors="replace"))
    sans = FT2Font(str(shipped / "DejaVuSans.ttf"))
    # Looking through the machine's fonts is slow, so it is done only for scripts that DejaVu lacks, such as Chinese.
    covered = all(character.isascii() or sans.get_char_index(ord(character)) for character in characters)
    try:
        made = typst.compile(str(source), format=kind, ppi=dpi, font_paths=[str(folder)], ignore_system_fonts=covered)
    except typst.TypstError as error:
        raise RunError(f"Typst could not make the {kind.upper()} file: {error.message}") from error
    return made if isinstance(made, list) else [made]
