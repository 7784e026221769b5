"""Statements as TeX mathematics. Users' names reach the output only as letters and digits inside fixed commands."""

import re

from ptareport.language.syntax import Call, Expression, Name, Number, Statement, Text

GREEK = "alpha beta gamma delta epsilon eta theta kappa lambda mu nu pi rho sigma tau phi psi omega".split()  # noqa: SIM905
INFIX = {
    "or": (1, r"\;\text{or}\;"),
    "and": (2, r"\;\text{and}\;"),
    "<": (4, "<"),
    "<=": (4, r"\leq"),
    ">": (4, ">"),
    ">=": (4, r"\geq"),
    "==": (4, "="),
    "!=": (4, r"\neq"),
    "+": (5, "+"),
    "-": (5, "-"),
    "*": (6, r"\cdot"),
}
BINDING = {**{symbol: level for symbol, (level, _) in INFIX.items()}, "not": 3, "neg": 5, "/": 7, "^": 8}
LONGEST = 95
"""Statements with more characters than this would run off a page, and are shown as typed instead."""


def typeset(statement: Statement) -> str | None:
    """None if the statement is too long for a line, or holds text that mathematics cannot show as typed."""
    names = ", ".join(name.name for name in statement.names)
    if len(names + statement.source(statement.value)) > LONGEST:
        return None
    try:
        left = r",\;".join(map(_tex, statement.names))
        return left + (r" \sim " if statement.random else " = ") + _tex(statement.value)
    except ValueError:
        return None


def _word(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_,.()\[\] ]+", text):
        raise ValueError(text)
    return rf"\{text} " if text in GREEK else r"\text{" + text.replace("_", r"\_") + "}"


def _name(name: str) -> str:
    stem, _, rest = name.partition("_")
    return f"{{{_word(stem)}}}_{{{_word(rest)}}}" if stem in GREEK and rest else _word(name)


def _tex(part: Expression, least: int = 0) -> str:
    match part:
        case Number():
            digits, _, exponent = f"{part.value:.12g}".partition("e")
            return rf"\left({digits} \times 10^{{{int(exponent)}}}\right)" if exponent else digits
        case Name():
            return _name(part.name)
        case Text():
            return r"\text{“}" + _word(part.value) + r"\text{”}"
    text = _call(part)
    return rf"\left({text}\right)" if BINDING.get(part.function, 9) < least else text


def _call(call: Call) -> str:
    if call.function in INFIX:
        level, symbol = INFIX[call.function]
        return f"{_tex(call.args[0], level + (level == 4))} {symbol} {_tex(call.args[1], level + 1)}"
    match call.function, call.args:
        case "/", (top, bottom):
            return rf"\frac{{{_tex(top)}}}{{{_tex(bottom)}}}"
        case "^", (base, exponent):
            return f"{{{_tex(base, 9)}}}^{{{_tex(exponent)}}}"
        case "neg", (value,):
            return "-" + _tex(value, 6)
        case "not", (value,):
            return r"\text{not}\;" + _tex(value, 5)
        case "sqrt", (value,):
            return rf"\sqrt{{{_tex(value)}}}"
    labels = [""] * (len(call.args) - len(call.keywords)) + [f"{_word(key)} = " for key in call.keywords]
    inside = r",\;".join(label + _tex(arg) for label, arg in zip(labels, call.args, strict=True))
    return rf"\left[{inside}\right]" if call.function == "[]" else rf"{_word(call.function)}\left({inside}\right)"
