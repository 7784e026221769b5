"""The last step to PDF: Typst sets the converted source."""

from pathlib import Path

import typst

from ptareport.errors import RunError


def typeset(source: Path) -> bytes:
    """Compile a Typst file that lies with its figures and styles. Font files in that folder can be used too."""
    import matplotlib
    from matplotlib.ft2font import FT2Font

    folder = source.parent
    shipped = Path(matplotlib.get_data_path(), "fonts", "ttf")
    # Only the faces in use: matplotlib's folder also has a font that draws a box for every character.
    for font in shipped.glob("DejaVuSans*.ttf"):
        if font.stem.partition("-")[0] == "DejaVuSans":
            (folder / font.name).write_bytes(font.read_bytes())
    texts = (path.read_text(encoding="utf-8") for path in (source, folder / "document.json", *folder.glob("*.svg")))
    sans = FT2Font(str(shipped / "DejaVuSans.ttf"))
    # Looking through the machine's fonts is slow, so it is done only for scripts that DejaVu lacks, such as Chinese.
    covered = all(sans.get_char_index(ord(character)) for character in set("".join(texts)) if not character.isascii())
    try:
        pdf = typst.compile(str(source), font_paths=[str(folder)], ignore_system_fonts=covered)
    except typst.TypstError as error:
        raise RunError(f"Typst could not make the PDF document: {error.message}") from error
    assert isinstance(pdf, bytes)
    return pdf
