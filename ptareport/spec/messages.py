"""Schema violations in the user's terms."""

import re

from pydantic_core import ErrorDetails

from ptareport.errors import suggest
from ptareport.spec.keys import homes_of, keys_at

ENTRIES = "It needs 'key: value' entries, indented under it, with a space after each colon."
PLAIN = {
    "dict_type": ENTRIES,
    "model_type": ENTRIES,
    "string_type": "It needs text. Use quotes if that has ': ' or starts with [ or {.",
    "list_type": "It needs a list such as [a, b].",
    "tuple_type": "It needs a list such as [a, b].",
    "int_parsing": "It needs a whole number, written without separators.",
    "float_parsing": "It needs a number, with a decimal point and no unit.",
    "bool_parsing": "It needs true or false.",
}
OTHER_KEYS = {
    "parameters": "constants",
    "params": "constants",
    "posterior": "draws",
    "samples": "draws",
    "regimens": "doses",
    "path": "file",
    "type": "kind",
    "probability": "confidence",
    "n": "patients",
}
"""Words that users will try for a key."""


def key_remedy(key: str, allowed: list[str]) -> str:
    other = OTHER_KEYS.get(key.lower(), "")
    return suggest(other if other in allowed else key, allowed)


def _unknown(path: tuple[str | int, ...]) -> tuple[str, str]:
    key, parent = str(path[-1]), ".".join(map(str, path[:-1]))
    remedy = key_remedy(key, keys_at(path[:-1]))
    if len(path) > 2 and key in keys_at(path[:-2]):
        remedy = f"It belongs under '{path[-3]}': indent it less."
    elif parent and key in keys_at(()):
        remedy = "It belongs at the top level, without indentation."
    elif key not in keys_at(()) and (homes := homes_of(key)):
        remedy = f"It belongs under {' or '.join(map(repr, homes))}."
    return f"'{key}' is not a known key{f' of {parent!r}' if parent else ''}.", remedy


def explain(error: ErrorDetails) -> tuple[str, str]:
    """The cause and the remedy."""
    path, kind, given = error["loc"], error["type"], error["input"]
    name = ".".join(map(str, path))
    if kind == "extra_forbidden":
        return _unknown(path)
    if kind == "missing":
        return f"'{name}' is missing.", "Add it."
    if kind == "value_error":
        return f"{name}{': ' * bool(name)}{error['ctx']['error']}", ""
    if kind == "too_long":
        return f"'{name}' has more than the limit of {error['ctx']['max_length']} entries.", "Split the analysis."
    if given is None or kind == "too_short":
        return f"'{name}' is empty.", "Fill it in, with any entries indented under it, or remove it."
    remedy = PLAIN.get(kind, error["msg"].replace("Input should", "It should") + ".")
    if kind == "literal_error":
        remedy = suggest(str(given), re.findall("'(.*?)'", error["ctx"]["expected"]))
    if kind == "string_type" and path[-1] == "model":
        remedy = "Write 'model: |', with one statement on each line below it."
    return f"'{name}' cannot be {repr(given)[:60]}.", remedy
