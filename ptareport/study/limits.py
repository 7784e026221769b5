"""Reads a target as one quantity against a lower limit, an upper limit or both."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from ptareport.language.syntax import Call, Expression, Name, Number, names_in


class Side(NamedTuple):
    limit: Expression
    inclusive: bool
    comparison: Call


@dataclass(frozen=True)
class Limits:
    quantity: Expression
    lower: Side | None = None
    upper: Side | None = None

    def joined(self, other: "Limits | None") -> "Limits | None":
        """The window that two one-sided limits on the same quantity make."""
        if other is None or other.quantity != self.quantity or (self.lower and other.lower):
            return None
        if self.upper and other.upper:
            return None
        return Limits(self.quantity, self.lower or other.lower, self.upper or other.upper)


def limits_of(event: Expression, is_setting: Callable[[str], bool]) -> Limits | None:
    """`is_setting` tells constants and scenario variables, of which limits are made, from modelled names."""
    if not isinstance(event, Call):
        return None
    if event.function == "and":
        first, second = (limits_of(arg, is_setting) for arg in event.args)
        return first.joined(second) if first else None
    if event.function not in ("<", "<=", ">", ">="):
        return None
    left, right = (all(map(is_setting, names_in(arg))) for arg in event.args)
    if left == right:
        return None
    quantity, limit = event.args[::-1] if left else event.args
    side = Side(limit, "=" in event.function, event)
    return Limits(quantity, lower=side) if (">" in event.function) == right else Limits(quantity, upper=side)


def plain_value(limit: Expression, constants: Mapping[str, float]) -> float | None:
    """The limit's value, if it is a number or a constant."""
    match limit:
        case Number():
            return limit.value
        case Name():
            return constants.get(limit.name)
        case Call("neg", (Number() as number,)):
            return -number.value
    return None
