"""Arrays in *nests* of tuples and frozen data classes."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

T = TypeVar("T")


def mapped(function: Callable[[Any], Any], nest: T) -> T:
    """The same nest, with a function applied to each array. None, a switch or a set of names is left as it is."""
    if isinstance(nest, tuple):
        return cast(T, tuple([mapped(function, part) for part in nest]))
    if names := getattr(nest, "__match_args__", None):
        return type(nest)(*[mapped(function, getattr(nest, name)) for name in names])
    return nest if nest is None or isinstance(nest, bool | frozenset) else cast(T, function(nest))


def numbered(nest: T) -> tuple[T, list[Any]]:
    """The nest with a number in place of each array, and the arrays by their numbers."""
    arrays: list[Any] = []

    def number(array: Any) -> int:
        arrays.append(array)
        return len(arrays) - 1

    return mapped(number, nest), arrays
