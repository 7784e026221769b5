"""Text to syntax tree. The parser knows nothing of names, functions or evaluation."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, reduce
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedInput, v_args

from ptareport.errors import InputError, Problem
from ptareport.language.syntax import Call, Expression, Name, Number, Place, Span, Statement, Text, point_at

MAX_DEPTH = 150
MAX_CHARACTERS = 100_000

GRAMMAR = r"""
statement: name ("," name)* (EQUALS | TILDE) either
?event: either
?either: both | either OR both -> binary
?both: negation | both AND negation -> binary
?negation: comparison | NOT negation -> unary
?comparison: sum (COMPARE sum)*
?sum: product | sum SIGN product -> binary
?product: signed | product TIMES signed -> binary
?signed: power | SIGN signed -> unary
?power: atom | atom POWER signed -> binary
?atom: name | NUMBER -> number | TEXT -> text | OPEN either CLOSE -> group
     | WORD OPEN (argument ("," argument)*)? CLOSE -> call
     | OPEN_LIST either ("," either)* CLOSE_LIST -> items
?argument: either | WORD EQUALS either -> keyword
name: WORD | INDEXED | QUOTED

OR: "or"
AND: "and"
NOT: "not"
INDEXED.2: /[^\W\d]\w*\[[^\[\]\n]+\]/
WORD: /[^\W\d]\w*/
QUOTED: /`[^`\n]+`/
TEXT: /"[^"\n]*"|'[^'\n]*'/
NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?/
COMPARE.2: /<=|>=|==|!=|[<>≤≥≠]/
POWER.2: /\^|\*\*/
TIMES: /[*\/×]/
SIGN: /[+\-−]/
EQUALS: "="
TILDE: "~"
OPEN: "("
CLOSE: ")"
OPEN_LIST: "["
CLOSE_LIST: "]"
%ignore /\s+/
%ignore /#[^\n]*/
"""
SPELLINGS = {"**": "^", "≤": "<=", "≥": ">=", "≠": "!=", "×": "*", "−": "-"}
HINTS = {
    "<-": "Define a name with '='.",
    "=>": "Write '>='.",
    "=<": "Write '<='.",
    "&": "Write 'and'.",
    "|": "Write 'or'.",
    "!": "Write 'not'.",
    "%": "Write a percentage as a fraction, such as 0.6.",
    ".": "A name with a dot goes in backticks: `a.b`. The model language is not Python or R.",
    ";": "Write one statement a line; comments start with '#'.",
    ",": "Decimals take a point, as in 0.5.",
    "=": "Compare with '==', and write one statement a line.",
}


class _Refused(Exception):
    """Text that fits the grammar but is not allowed; the arguments are a span and a cause."""


def _span(first: Any, last: Any) -> Span:
    start = first.start_pos if isinstance(first, Token) else first.span[0]
    end = last.end_pos if isinstance(last, Token) else last.span[1]
    return start or 0, end or 0


def _call(function: str, args: tuple[Expression, ...], span: Span, keywords: tuple[str, ...] = ()) -> Call:
    depth = 1 + max((arg.depth for arg in args if isinstance(arg, Call)), default=0)
    if depth > MAX_DEPTH:
        raise _Refused(span, f"This expression is nested more than {MAX_DEPTH} deep; split it over several lines.")
    return Call(SPELLINGS.get(function, function), args, span, keywords, depth)


@v_args(inline=True)
class _Tree(Transformer[Token, Any]):
    def statement(self, *parts: Any) -> tuple[tuple[Name, ...], Expression, bool]:
        return parts[:-2], parts[-1], parts[-2] == "~"

    def binary(self, left: Expression, symbol: Token, right: Expression) -> Call:
        return _call(symbol.value, (left, right), _span(left, right))

    def unary(self, symbol: Token, value: Expression) -> Expression:
        if symbol == "+":
            return value
        return _call("not" if symbol == "not" else "neg", (value,), _span(symbol, value))

    def comparison(self, *parts: Any) -> Call:
        links = [self.binary(*parts[i : i + 3]) for i in range(0, len(parts) - 1, 2)]
        return reduce(lambda left, right: _call("and", (left, right), _span(left, right)), links)

    def number(self, token: Token) -> Number:
        if not math.isfinite(float(token)):
            raise _Refused(_span(token, token), "This number is too large.")
        return Number(float(token), _span(token, token))

    def text(self, token: Token) -> Text:
        return Text(token[1:-1], _span(token, token))

    def name(self, token: Token) -> Name:
        spelt = token[1:-1] if token.type == "QUOTED" else re.sub(r"\s*([\[\],])\s*", r"\1", token.value)
        return Name(spelt, _span(token, token))

    def group(self, opening: Token, value: Expression, closing: Token) -> Expression:
        return replace(value, span=_span(opening, closing))

    def keyword(self, word: Token, _: Token, value: Expression) -> tuple[str, Expression]:
        return word.value, value

    def call(self, word: Token, _: Token, *rest: Any) -> Call:
        args, span = rest[:-1], _span(word, rest[-1])
        named = [arg for arg in args if isinstance(arg, tuple)]
        plain = args[: len(args) - len(named)]
        if any(isinstance(arg, tuple) for arg in plain):
            raise _Refused(span, "Arguments without a name must come before those with one.")
        return _call(word.value, (*plain, *(value for _, value in named)), span, tuple(key for key, _ in named))

    def items(self, opening: Token, *rest: Any) -> Call:
        return _call("[]", rest[:-1], _span(opening, rest[-1]))


@cache
def _parser() -> Lark:
    return Lark(GRAMMAR, parser="lalr", lexer="basic", start=["statement", "event"], transformer=_Tree())


def _parse(text: str, start: str, place: Place) -> Any:
    if len(text) > MAX_CHARACTERS:
        raise InputError(place.problem(f"This text is longer than the limit of {MAX_CHARACTERS:,} characters."))
    try:
        return _parser().parse(text, start=start)
    except _Refused as refusal:
        raise InputError(point_at(text, refusal.args[0], place, refusal.args[1])) from None
    except UnexpectedInput as error:
        token = getattr(error, "token", None)
        if token is not None and token.type == "$END":
            at, cause = len(text.rstrip()), "The expression ends too soon."
            remedy = "Check its brackets and its last operator."
        else:
            at = error.pos_in_stream or 0
            cause = f"'{token or text[at]}' is not expected here."
            near = (text[at : at + 2], text[max(at - 1, 0) : at + 1], text[at])
            remedy = next((HINTS[part] for part in near if part in HINTS), "")
        general = "A line reads 'name = expression' or 'name ~ distribution(...)'."
        remedy = remedy or (general if start == "statement" else "A target reads like 'gain >= 2', with no unit.")
        raise InputError(point_at(text, (at, at + 1), place, cause, remedy)) from None


def logical_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each statement's text with its first line's number, from 0. A statement runs on while a bracket is open."""
    pending: list[str] = []
    open_brackets = 0
    lines = text.split("\n")
    for number, line in enumerate(lines):
        code = re.sub(r"""`[^`]*`|"[^"]*"|'[^']*'|#.*""", lambda found: "" if found[0][0] == "#" else "x", line)
        if pending or code.strip():
            pending.append(line)
            open_brackets += sum(map(code.count, "([")) - sum(map(code.count, ")]"))
        if pending and (open_brackets <= 0 or number == len(lines) - 1):
            yield number + 1 - len(pending), "\n".join(pending)
            pending, open_brackets = [], 0


def defined_by(text: str) -> list[str]:
    """The names on the left of a statement, whether or not the rest of it parses."""
    left = re.split(r"[=~]|<-", text, maxsplit=1)[0]
    return [name.strip("`") for name in re.findall(r"`[^`]+`|\w+(?:\[[^\]]*\])?", left)]


def parse_model(text: str, place: Place) -> tuple[list[Statement], list[Problem]]:
    """Every statement and every problem. A broken line still defines its names, so later lines are judged fairly."""
    if len(text) > MAX_CHARACTERS:
        return [], [place.problem(f"The model is longer than the limit of {MAX_CHARACTERS:,} characters.")]
    statements = []
    problems: list[Problem] = []
    for number, line in logical_lines(text):
        try:
            names, value, random = _parse(line, "statement", place.below(number))
        except InputError as error:
            problems += error.problems
            names = tuple(Name(name, (0, 0)) for name in defined_by(line)[:1])
            value, random = Call("?", (), (0, 0)), False
        statements.append(Statement(names, value, random, line, place.below(number)))
    return statements, problems


def parse_expression(text: str, place: Place) -> Statement:
    return Statement((), _parse(text, "event", place), False, text, place)
