"""Finding shipped files, reading users' text, and writing outputs so that none is ever half there."""

import hashlib
import os
import uuid
from collections.abc import Mapping
from pathlib import Path

from ptareport.errors import RunError


def shipped(name: str) -> Path:
    """The folder `templates`, `notebooks` or `examples`: inside a wheel, or beside the package in a checkout."""
    package = Path(__file__).parent
    return package / "shipped" / name if (package / "shipped").is_dir() else package.parent / name


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def shown_path(path: Path, folder: Path) -> str:
    """A name for `path` that is safe to print in a report: relative if it lies in `folder`, else its last part."""
    full, root = Path(os.path.normpath(path.absolute())), Path(os.path.normpath(folder.absolute()))
    return full.relative_to(root).as_posix() if full.is_relative_to(root) else full.name


def publish(folder: Path, contents: Mapping[str, bytes]) -> list[Path]:
    """Write every file under a hidden name, then rename them in order. A failed write changes nothing."""
    partial = {folder / name: folder / f".{name}.{uuid.uuid4().hex}.partial" for name in contents}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        try:
            for path, content in zip(partial.values(), contents.values(), strict=True):
                path.write_bytes(content)
            for final, path in partial.items():
                path.replace(final)
        finally:
            for path in partial.values():
                path.unlink(missing_ok=True)
    except OSError as error:
        raise RunError(
            f"Cannot write to {folder}: {error.strerror}. Free some space or choose another folder."
        ) from error
    return list(partial)
