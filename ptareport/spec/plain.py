"""Python values as the plain data that an analysis file would give."""

from collections.abc import Iterable, Mapping
from itertools import count
from os import PathLike, fsdecode
from typing import Any

import numpy as np
from pydantic import BaseModel

from ptareport.errors import InputError, Problem
from ptareport.spec.yaml_text import MAX_DEPTH, MAX_VALUES

TOO_LARGE = f"The analysis passes the limit of {MAX_VALUES:,} values or {MAX_DEPTH} levels."


def _text(given: str) -> str:
    """JSON writes some characters as two halves, which YAML leaves apart."""
    try:
        return given.encode("utf-16", "surrogatepass").decode("utf-16")
    except UnicodeError:
        raise InputError(Problem(f"{given[:60]!a} holds a broken character.", "Type it again.")) from None


def plain(given: Any) -> Any:
    """Arrays and tuples become lists, paths and keys text, and NumPy's numbers Python's."""
    counter = count(1)

    def convert(value: Any, path: tuple[str, ...]) -> Any:
        if next(counter) > MAX_VALUES or len(path) > MAX_DEPTH:
            raise InputError(Problem(TOO_LARGE, "Draws in memory go in the argument 'draws'."))
        if isinstance(value, np.ndarray) and value.ndim == 0:
            value = value[()]
        if isinstance(value, np.generic):
            # Through text, a 32-bit 0.8 stays 0.8.
            value = float(str(value)) if isinstance(value, np.floating) else value.item()
        if isinstance(value, int) and abs(value) > 1e300:
            raise InputError(Problem(f"'{'.'.join(path)}' is too large a number."))
        if isinstance(value, PathLike):
            value = fsdecode(value)
        if isinstance(value, str):
            return _text(value)
        if isinstance(value, Mapping):
            found = {_text(str(key)): convert(item, (*path, str(key))) for key, item in value.items()}
            if len(found) < len(value):
                raise InputError(Problem(f"'{'.'.join(path)}' has a key twice, as text and as a number."))
            return found
        if hasattr(value, "columns") or isinstance(value, bytes | bytearray | set | frozenset):
            cause = f"'{'.'.join(path)}' cannot be a {type(value).__name__}."
            raise InputError(
                Problem(cause, "Use text, lists and mappings. Draws in memory go in the argument 'draws'.")
            )
        if isinstance(value, Iterable) and not isinstance(value, BaseModel):
            return [convert(item, (*path, str(index))) for index, item in enumerate(value)]
        return value

    return convert(given, ())
