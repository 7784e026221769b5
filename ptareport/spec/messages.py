"""Schema violations in the user's terms."""

import re
from difflib import get_close_matches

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


def meant(path: tuple[str | int, ...]) -> str | None:
    """The key of the same section that an unknown one is a misspelling of, unless it is rather out of place."""
    key, allowed = str(path[-1]), keys_at(path[:-1])
    if (other := OTHER_KEYS.get(key.lower())) in allowed:
        return other
    misplaced = homes_of(key) or key in keys_at(())
    return next(iter(get_close_matches(key.lower(), allowed, n=1, cutoff=0.85 if misplaced else 0.6)), None)


def _unknown(path: tuple[str | int, ...]) -> tuple[str, str]:
    key, parent = str(path[-1]), ".".join(map(str, path[:-1]))
    if near := meant(path):
        remedy = f"Did you mean '{near}'?"
    elif len(path) > 2 and key in keys_at(path[:-2]):
        remedy = f"It belongs under '{path[-3]}': indent it less."
    elif key in keys_at(()):
        remedy = "It belongs at the top level, without indentation."
    elif homes := homes_of(key):
        remedy = f"It belongs under {' or '.join(map(repr, homes))}."
    else:
        remedy = suggest(key, keys_at(path[:-1]))
    return f"'{key}' is not a known key{f' of {parent!r}' if parent else ''}.", remedy


def explain(error: ErrorDetails) -> tuple[str, str]:
    """The cause and the remedy."""
    path, kind, given = error["loc"], error["type"], error["input"]
    name = ".".join(map(str, path))
    if kind == "extra_forbidden":
        return _unknown(path)
    if kind == "missing":
        return f"'{name}' is missing.", "Add it."
    if kind == "value_error" and given is not None:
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
    if kind == "dict_type" and path[:-1] == ("sensitivity",):
        remedy = "Give each analysis a name, with its 'key.path: value' entries indented under it."
    return f"'{name}' cannot be {repr(given)[:60]}.", remedy
