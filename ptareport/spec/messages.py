"""Schema violations in the user's terms."""

import typing
from typing import Any

from pydantic import BaseModel
from pydantic_core import ErrorDetails

from ptareport.errors import suggest

PLAIN = {
    "dict_type": "It needs 'key: value' entries.",
    "model_type": "It needs 'key: value' entries.",
    "string_type": "It needs text. Put text that starts with [ or { in quotes.",
    "list_type": "It needs a list such as [a, b].",
    "tuple_type": "It needs a list such as [a, b].",
    "int_parsing": "It needs a whole number, written without separators.",
    "float_parsing": "It needs a number, with a decimal point and no unit.",
    "bool_parsing": "It needs true or false.",
}


def _sections(annotation: Any) -> list[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return [annotation]
    return [section for arg in typing.get_args(annotation) for section in _sections(arg)]


def _fields(section: type[BaseModel]) -> dict[str, Any]:
    return {field.alias or name: field.annotation for name, field in section.model_fields.items()}


def keys_at(root: type[BaseModel], path: tuple[str | int, ...]) -> list[str]:
    """The keys allowed in the section at `path`."""
    section, skip = root, False
    for part in path:
        if not skip:
            annotation = _fields(section).get(str(part))
            section = next(iter(_sections(annotation)), section)
        skip = not skip and typing.get_origin(annotation) in (dict, list)
    return list(_fields(section))


def explain(root: type[BaseModel], error: ErrorDetails) -> tuple[str, str]:
    """The cause and the remedy."""
    path = error["loc"]
    name, parent = ".".join(map(str, path)), ".".join(map(str, path[:-1]))
    if error["type"] == "extra_forbidden":
        key, allowed = str(path[-1]), keys_at(root, path[:-1])
        homes = [home for home in _fields(root) if key in keys_at(root, (home,)) and key not in _fields(root)]
        remedy = suggest(key, allowed)
        if path[:-1] and key in _fields(root):
            remedy = "It belongs at the top level, without indentation."
        elif homes:
            remedy = f"It belongs under {' or '.join(map(repr, homes))}."
        return f"'{key}' is not a known key{f' of {parent!r}' if parent else ''}.", remedy
    if error["type"] == "missing":
        return f"'{name}' is missing.", "Add it."
    if error["type"] == "value_error":
        return f"{name}{': ' * bool(name)}{error['ctx']['error']}", ""
    given = "is empty" if error["input"] is None else f"cannot be {repr(error['input'])[:60]}"
    return f"'{name}' {given}.", PLAIN.get(error["type"], error["msg"].replace("Input should", "It should") + ".")
