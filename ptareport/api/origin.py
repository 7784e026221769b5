"""What a caller asked for, in a form that can be stored and asked for again."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ptareport.api.check import Analysis, draw_paths
from ptareport.api.receipt import Origin, relative
from ptareport.spec.plain import plain
from ptareport.spec.source import PATH_KEYS


def origin_of(analysis: Analysis, draws: object, changes: Mapping[str, Any] | None) -> Origin | None:
    """None if the analysis or its draws are in memory."""
    paths = draw_paths(draws)
    if isinstance(analysis, Mapping) or (draws is not None and not paths):
        return None
    file = Path(analysis).absolute()
    return Origin(analysis=str(file), draws=tuple(map(str, paths)), changes=portable(changes or {}, file.parent))


def portable(changes: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """`changes` as JSON data, with every path relative to `folder`."""

    def moved(value: Any, keys: list[str]) -> Any:
        if isinstance(value, dict):
            return {key: moved(item, [*keys, *key.split(".")]) for key, item in value.items()}
        if isinstance(value, list):
            return [moved(item, keys) for item in value]
        names_file = keys[-1] in (*PATH_KEYS, "draws") or keys[-2:-1] == ["sources"]
        absolute = names_file and isinstance(value, str) and Path(value).is_absolute()
        return relative(Path(value), folder) if absolute else value

    return {key: moved(value, key.split(".")) for key, value in plain(changes).items()}
