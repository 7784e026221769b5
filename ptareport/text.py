"""Users' text files, in the encodings that editors and spreadsheets save."""

import io
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from charset_normalizer import from_bytes

from ptareport.errors import InputError, Problem

MAX_TEXT_BYTES = 100_000_000

# In order of preference. A statistical guess among all encodings reads "µg" as Chinese, and even misreads short UTF-8.
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn a failure to open or read `path` into a message."""
    try:
        yield
    except FileNotFoundError as error:
        raise InputError(Problem("The file does not exist.", "Check the path.", str(path))) from error
    except OSError as error:
        cause = f"The file cannot be read ({error.strerror or 'it is damaged'})."
        raise InputError(Problem(cause, "Check the file and its permissions.", str(path))) from error


def check_file(path: Path, limit: int) -> None:
    """Refuse anything but an ordinary file of at most `limit` bytes. A pipe or a device could be read for ever."""
    if "\0" in str(path):
        raise InputError(Problem("The path holds a NUL character.", "Check the path.", repr(str(path))))
    with reading(path):
        status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise InputError(Problem("This is not an ordinary file.", "Give the path of a file.", str(path)))
    if status.st_size > limit:
        cause = f"The file is larger than the limit of {limit // 1_000_000:,} MB."
        raise InputError(Problem(cause, "Check that it is the right file.", str(path)))


def encoding_of(data: bytes, path: Path) -> str:
    """The first of `ENCODINGS` that `data` is valid in. UTF-16 and UTF-32 need their byte-order mark."""
    matches = from_bytes(data, cp_isolation=ENCODINGS, threshold=100, preemptive_behaviour=False)
    match = min(matches, key=lambda match: ENCODINGS.index(match.encoding), default=None)
    if match is None or str(match).count("\0", 0, 1000) > 1:
        raise InputError(Problem("This is not text in a known encoding.", "Save it as UTF-8 text.", str(path)))
    return match.encoding.replace("utf_8", "utf_8_sig")


def read_text(path: Path, limit: int = MAX_TEXT_BYTES) -> str:
    """The text of a small file, with `\\n` for every line end."""
    check_file(path, limit)
    with reading(path):
        data = path.read_bytes()
    return io.TextIOWrapper(io.BytesIO(data), encoding_of(data, path)).read()
