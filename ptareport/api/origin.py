"""What a caller asked for, in a form that can be stored and asked for again."""

from collections.abc import Mapping
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from ptareport.api.check import Analysis, draw_paths
from ptareport.api.receipt import Origin, relative
from ptareport.spec.source import PATH_KEYS


def origin_of(analysis: Analysis, draws: object, changes: Mapping[str, Any] | None) -> Origin | None:
    """None if the analysis or its draws are in memory."""
    paths = draw_paths(draws)
    if isinstance(analysis, Mapping) or (draws is not None and not paths):
        return None
    file = Path(analysis).absolute()
    return Origin(analysis=str(file), draws=tuple(map(str, paths)), changes=portable(changes or {}, file.parent))


def portable(value: Any, folder: Path, key: str = "") -> Any:
    """`value` as JSON data, with every path relative to `folder`."""
    if isinstance(value, Mapping):
        return {str(name): portable(item, folder, str(name).split(".")[-1]) for name, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [portable(item, folder, key) for item in value]
    if key in (*PATH_KEYS, "draws") and isinstance(value, str | PathLike):
        return relative(Path(value), folder) if Path(value).is_absolute() else fspath(value)
    # NumPy's and pandas's values have tolist.
    return to_jsonable_python(value, fallback=lambda other: other.tolist() if hasattr(other, "tolist") else str(other))
