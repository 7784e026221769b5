"""What the analysis file allows at a path of keys."""

import typing
from collections.abc import Iterable
from types import NoneType, UnionType
from typing import Any

from pydantic import BaseModel

from ptareport.spec.analysis import Analysis


def _options(annotation: Any) -> list[Any]:
    origin, args = typing.get_origin(annotation), typing.get_args(annotation)
    if origin in (typing.Union, UnionType, typing.Annotated):
        return [option for arg in (args[:1] if origin is typing.Annotated else args) for option in _options(arg)]
    return [] if annotation is NoneType else [annotation]


def _fields(option: Any) -> dict[str, Any]:
    fields = option.model_fields if isinstance(option, type) and issubclass(option, BaseModel) else {}
    return {field.alias or name: field.annotation for name, field in fields.items()}


def _inside(option: Any, key: str) -> list[Any]:
    origin, args = typing.get_origin(option), typing.get_args(option)
    if origin in (dict, list, tuple):
        return _options(args[origin is dict])
    return _options(_fields(option).get(key, NoneType))


def types_at(path: Iterable[str | int]) -> list[Any]:
    """The types that the value may have; none if the path is unknown."""
    options: list[Any] = [Analysis]
    for key in path:
        options = [inner for option in options for inner in _inside(option, str(key))]
    return options


def keys_at(path: Iterable[str | int]) -> list[str]:
    """The fixed keys of the section at `path`."""
    return [key for option in types_at(path) for key in _fields(option)]


def homes_of(key: str) -> list[str]:
    """The top-level sections that have this key."""
    return [home for home in keys_at(()) if key in keys_at([home])]
