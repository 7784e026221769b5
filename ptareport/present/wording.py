"""The templates as plain text, for the terminal and for labels in figures and tables."""

from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from ptareport.files import shipped
from ptareport.present import numbers

FILTERS = {
    name: getattr(numbers, name) for name in ("exact", "significant", "stated", "percent", "error_points", "whole")
}


def search_path(custom: Path | None = None) -> list[Path]:
    """A template in the user's folder takes the place of the shipped one with the same name."""
    return [*([custom] if custom else []), shipped("templates")]


@cache
def _environment(custom: Path | None) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(search_path(custom), encoding="utf-8-sig"),
        undefined=jinja2.StrictUndefined,
        autoescape=jinja2.select_autoescape(["html.j2"], default_for_string=False),
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(FILTERS)
    return environment


def plain(template: str, **context: object) -> str:
    return _environment(None).get_template(template).render(context)


def macros(template: str, custom: Path | None = None) -> Any:
    return _environment(custom).get_template(template).module
