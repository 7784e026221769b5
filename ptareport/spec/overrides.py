"""Departures from an analysis file, as `key.path: value`: from --set, a manifest or a sensitivity analysis."""

import json
from collections.abc import Iterable
from typing import Any

from ptareport.errors import InputError, Problem, suggest
from ptareport.language.parse import defined_by, logical_lines
from ptareport.spec.yaml_text import parse_yaml


def parse_settings(settings: Iterable[str]) -> dict[str, Any]:
    """`key.path=value` texts. A value in [ ] or { } is YAML, `null` removes the key, and anything else is as typed."""
    changes: dict[str, Any] = {}
    for setting in settings:
        key, equals, value = (part.strip() for part in setting.partition("="))
        if not (key and equals):
            raise InputError(Problem(f"'{setting}' is not a setting.", "Write key.path=value, as in seed=2."))
        changes[key] = None if value == "null" else value
        if value[:1] + value[-1:] in ("[]", "{}") and not key.endswith("title"):
            parsed = parse_yaml(value, f"--set {key}")
            if parsed.problems:
                raise InputError(*parsed.problems)
            changes[key] = parsed.data
    return changes


def described(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(described, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {described(item)}" for key, item in value.items()) + "}"
    return json.dumps(value) if value is None or isinstance(value, bool) else str(value).strip()


def changed(data: Any, path: list[str], value: Any, parent: str = "") -> Any:
    """A copy of `data` with one value replaced, or removed if it is None. Raises ValueError for an impossible path."""
    if not path:
        return value
    key, rest = path[0], path[1:]
    if parent == "model" and isinstance(data, str):
        return _with_statement(data, ".".join(path), value)
    if parent == "draws" and isinstance(data, str | list):
        data = {"file": data}
    if isinstance(data, list):
        if not key.isdecimal() or int(key) >= len(data):
            raise ValueError(f"'{parent}' is a list: name a position from 0 to {len(data) - 1}, or replace all of it.")
        return [changed(item, rest, value) if index == int(key) else item for index, item in enumerate(data)]
    if data is not None and not isinstance(data, dict):
        raise ValueError(f"'{parent}' is a single value, with no '{key}' inside it.")
    data = data or {}
    if ".".join(path) in data:
        key, rest = ".".join(path), []
    if value is None and not rest:
        if key not in data:
            raise ValueError(f"There is no '{key}' to remove. {suggest(key, data)}")
        return {name: item for name, item in data.items() if name != key}
    return {**data, key: changed(data.get(key), rest, value, key)}


def _with_statement(model: str, name: str, replacement: Any) -> str:
    statements = [text for _, text in logical_lines(model)]
    for text in statements:
        if name in defined_by(text):
            lines = model.split("\n")
            start = next(number for number, found in logical_lines(model) if found == text)
            lines[start : start + text.count("\n") + 1] = [str(replacement or "").strip()]
            return "\n".join(lines)
    names = [found for text in statements for found in defined_by(text)]
    raise ValueError(f"No line of the model defines '{name}'. {suggest(name, names)}")
