"""Finding shipped files, reading users' text, and writing outputs so that none is ever half there."""

import glob
import hashlib
import os
import re
import uuid
from collections.abc import Iterable, Mapping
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


def expand(given: str | os.PathLike[str], folder: Path = Path()) -> list[Path]:
    """The absolute paths that a path or a glob in `folder` stands for, with 10 after 9. With no match, itself."""
    pattern = os.path.expanduser(given)  # noqa: PTH111 (never raises)
    path = (folder / pattern).absolute()
    if "\0" in pattern or os.path.lexists(path):
        return [path]
    # Path.glob refuses absolute patterns, and matches hidden files.
    names = sorted(glob.glob(pattern, root_dir=folder, recursive=True), key=natural)  # noqa: PTH207
    return [(folder / name).absolute() for name in names if not Path(name).name.startswith("~$")] or [path]


def natural(name: str) -> str:
    """A sort key that orders numbers by size."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)


def clear_partial(folder: Path) -> None:
    """Remove what a `publish` that was killed left behind."""
    for path in folder.glob(f".*.{'[0-9a-f]' * 32}.partial"):
        path.unlink(missing_ok=True)


def publish(folder: Path, contents: Mapping[str, bytes | Iterable[bytes]]) -> list[Path]:
    """Write every file under a hidden name, then rename them in order. A failed write changes nothing."""
    partial = {folder / name: folder / f".{name}.{uuid.uuid4().hex}.partial" for name in contents}
    try:
        for path in filter(Path.is_dir, partial):
            raise RunError(f"Cannot write {path}: a folder has that name. Move it or choose another output folder.")
        folder.mkdir(parents=True, exist_ok=True)
        try:
            for path, content in zip(partial.values(), contents.values(), strict=True):
                with path.open("wb") as file:
                    file.writelines([content] if isinstance(content, bytes) else content)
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
