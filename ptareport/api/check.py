"""From an analysis and any replacements to a checked plan."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from ptareport.language.syntax import Place
from ptareport.spec.overrides import changed
from ptareport.spec.source import Draft, read_draft
from ptareport.study.plan import Plan, plan

Analysis = str | PathLike[str] | Mapping[str, Any]
SAMPLED_ONLY = ("estimates", "matrix", "correlation", "scale", "size", "covariance")
"""Keys of `draws` that describe the draws being replaced, not the new ones."""


def check(analysis: Analysis, draws: object = None, changes: Mapping[str, Any] | None = None) -> Plan:
    """Read and check everything, without simulating."""
    draft = read_draft(analysis).with_changes(changes or {})
    if draws is None:
        return plan(draft)
    listed = list(draws) if isinstance(draws, list | tuple) else [draws]
    paths = [str(Path(item).absolute()) for item in listed if isinstance(item, str | PathLike)]
    return plan(_with_draws(draft, paths), None if paths else draws)


def _with_draws(draft: Draft, paths: list[str]) -> Draft:
    """The other keys of `draws`, such as its kind, stay. No paths means that the draws are in memory."""
    place, section = Place("--draws"), draft.data.get("draws")
    if draft.data.get("simulations") and len(paths) == 1:
        return draft.with_changes({"simulations.file": paths[0]}, place)
    if draft.data.get("models") or (isinstance(section, Mapping) and section.get("sources")):
        remedy = "Name the one to replace, as in --set models.NAME.draws.file=FILE or draws.sources.NAME.file=FILE."
        return replace(draft, problems=(*draft.problems, place.problem("This analysis has several draw sets.", remedy)))
    kept = (
        {k: v for k, v in section.items() if k not in ("file", *SAMPLED_ONLY)} if isinstance(section, Mapping) else {}
    )
    if isinstance(section, Mapping) and section.get("covariance") and paths:
        kept = {key: value for key, value in section.items() if key != "file"}
        kept["covariance"] = str(Path(paths[0]).with_suffix(".cov"))
    draft = replace(draft, data=changed(draft.data, ["draws"], kept))
    return draft.with_changes({"draws.file": paths if len(paths) > 1 else paths[0]}, place) if paths else draft
