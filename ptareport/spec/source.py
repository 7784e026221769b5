"""A validated analysis together with where each part of it came from."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from os import PathLike
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from ptareport.errors import InputError, Problem
from ptareport.files import sha256, shown_path
from ptareport.language.parse import parse_model
from ptareport.language.syntax import Place
from ptareport.results.inputs import InputFile
from ptareport.spec.analysis import Analysis
from ptareport.spec.messages import explain, keys_at
from ptareport.spec.overrides import changed, described
from ptareport.spec.yaml_text import TEXT, KeyPath, parse_yaml
from ptareport.text import read_text

PATH_KEYS = ("file", "covariance", "logo")
NAMING_KEYS = ("doses", "scenarios", "draws", "constants", "covariates", "model", "models", "simulations")
"""Sections that supply the model's names. While one is faulty, checking names would only add false alarms."""


@dataclass(frozen=True)
class Draft:
    """An analysis as written, before validation."""

    data: dict[str, Any]
    folder: Path
    file: InputFile | None = None
    places: Mapping[KeyPath, Place] = field(default_factory=dict)
    departures: Mapping[str, str] = field(default_factory=dict)
    problems: tuple[Problem, ...] = ()

    def place(self, *path: str | int) -> Place:
        """The place of `path`, or of the nearest section that holds it."""
        known = (self.places.get(path[:length]) for length in range(len(path), -1, -1))
        return next((place for place in known if place), Place("the analysis"))

    def text_place(self, *path: str | int) -> Place:
        return self.place(*path, TEXT)

    def with_changes(self, changes: Mapping[str, Any], origin: Place | None = None) -> "Draft":
        data, places, problems = self.data, dict(self.places), list(self.problems)
        for key, value in changes.items():
            path, place = key.split("."), origin or Place(f"--set {key}")
            try:
                data = changed(data, path, value)
            except ValueError as error:
                problems.append(place.problem(str(error)))
            whole = tuple(path[: path.index("model") + 1] if "model" in path else path)
            places = {old: at for old, at in places.items() if old[: len(whole)] != whole}
            places[whole] = Place(f"{place.file}, line {place.line}" if place.line else place.file)
            places |= {whole[:n]: place for n in range(1, len(whole)) if whole[:n] not in places}
        shown = {key: described(self.without_paths(value, key.split(".")[-1])) for key, value in changes.items()}
        return replace(self, data=data, places=places, departures={**self.departures, **shown}, problems=(*problems,))

    def without_paths(self, value: Any, key: str = "") -> Any:
        """`value` with every file named as a report may show it."""
        if isinstance(value, Mapping):
            return {name: self.without_paths(item, str(name).split(".")[-1]) for name, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.without_paths(item, key) for item in value]
        if key in (*PATH_KEYS, "draws") and isinstance(value, str | PathLike):
            return shown_path(self.folder / value, self.folder)
        return value


@dataclass(frozen=True)
class Source:
    draft: Draft
    analysis: Analysis
    problems: tuple[Problem, ...] = ()
    """Faults that were set aside so that the model could be checked too. Nothing is computed while there are any."""


def read_draft(given: str | PathLike[str] | Mapping[str, Any]) -> Draft:
    """From a file, or from a mapping whose paths are relative to the working directory."""
    if isinstance(given, Mapping):
        return Draft(dict(given), Path.cwd())
    path = Path(given)
    parsed = parse_yaml(read_text(path), str(path))
    if not isinstance(parsed.data, dict):
        remedy = "It needs keys such as 'doses:'. 'ptareport init DIR' writes one to start from."
        raise InputError(Problem("This is not an analysis file.", remedy, str(path)))
    file = InputFile(name=path.name, sha256=sha256(path))
    places = {**parsed.places, (): Place(str(path))}
    return Draft(parsed.data, path.absolute().parent, file, places, problems=tuple(parsed.problems))


def validate(draft: Draft) -> Source:
    try:
        return Source(draft, Analysis.model_validate(draft.data), draft.problems)
    except ValidationError as error:
        errors = error.errors()
    missing = {e["loc"] for e in errors if e["type"] == "missing"} & {_meant(e) for e in errors}
    errors = [e for e in errors if e["loc"] not in missing]
    problems = [*draft.problems, *(draft.place(*e["loc"]).problem(*explain(Analysis, e)) for e in errors)]
    try:
        return Source(draft, Analysis.model_validate(_mended(draft.data, errors)), tuple(problems))
    except ValueError:
        if isinstance(model := draft.data.get("model"), str):
            problems += parse_model(model, draft.text_place("model"))[1]
        raise InputError(*problems) from None


def _meant(error: ErrorDetails) -> KeyPath | None:
    """The key that an unknown one is a misspelling of."""
    if error["type"] != "extra_forbidden":
        return None
    *parent, key = error["loc"]
    return next(((*parent, k) for k in get_close_matches(str(key).lower(), keys_at(Analysis, (*parent,)), n=1)), None)


def _mended(data: dict[str, Any], errors: list[ErrorDetails]) -> Any:
    for error in errors:
        meant = _meant(error)
        if not error["loc"] or (error["loc"][0] in NAMING_KEYS and not meant):
            raise ValueError
        data = changed(data, list(map(str, error["loc"])), None)
        if meant:
            data = changed(data, list(map(str, meant)), error["input"])
    return data
