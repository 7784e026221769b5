"""The last step to HTML: everything that the page needs goes into the one file."""

import json
import re
from base64 import b64encode
from collections.abc import Mapping
from html import escape

from ptareport.documents.render.document import Document


def complete_page(page: str, marker: str, document: Document, images: Mapping[str, bytes], css: str) -> bytes:
    """Replace each `MARKER:name` in the converted page.

    The converter never sees these parts, so it neither waits for the figures nor spends time parsing them.
    """
    parts = {name: b64encode(image).decode() for name, image in images.items()}
    parts |= {f"download-{i}": b64encode(file).decode() for i, file in enumerate(document.downloads.values(), 1)}
    parts |= {"css": css, "scripts": _scripts(document)}
    return re.sub(rf"{marker}:([\w.-]+)", lambda found: parts[found[1]], page).encode()


def _scripts(document: Document) -> str:
    # Only "<" can end a script element or change how it is parsed, and in JSON it occurs only inside strings.
    data = {key: json.dumps(value, allow_nan=False).replace("<", r"\u003c") for key, value in document.data.items()}
    elements = [f'<script type="application/json" id="{escape(key)}">{text}</script>' for key, text in data.items()]
    codes = (re.sub("(?i)<(?=/script|!--)", r"\\x3c", script) for script in document.scripts)
    return "\n".join([*elements, *(f"<script>\n{code}\n</script>" for code in codes)])
