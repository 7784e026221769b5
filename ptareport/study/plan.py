"""An analysis with its sensitivity analyses and its sweep, all read and checked."""

import base64
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from ptareport.errors import InputError, Problem
from ptareport.language.syntax import Place
from ptareport.spec.source import Draft, validate
from ptareport.study.prepare import Shelf, Study, prepare
from ptareport.study.threshold import Threshold, threshold_of

MAX_LOGO_BYTES = 2_000_000


@dataclass(frozen=True)
class Plan:
    """Everything is read and checked; nothing is simulated."""

    primary: Study
    sensitivity: dict[str, Study]
    threshold: Threshold | None
    logo: str | None
    shelf: Shelf


def departure(draft: Draft, changes: Mapping[str, Any], place: Place, shelf: Shelf) -> Study:
    return prepare(validate(replace(draft, departures={}).with_changes(changes, place)), shelf)


def plan(draft: Draft, data: object = None) -> Plan:
    shelf = Shelf(data)
    study = prepare(validate(draft), shelf)
    analysis, sensitivity = study.source.analysis, {}
    problems: list[Problem] = []
    for name, changes in analysis.sensitivity.items():
        place = draft.place("sensitivity", name)
        try:
            if not changes:
                raise InputError(place.problem("It changes nothing.", "Add 'key.path: value' entries."))
            sensitivity[name] = departure(draft, changes, place, shelf)
        except InputError as error:
            problems += (replace(p, cause=f"In the sensitivity analysis '{name}': {p.cause}") for p in error.problems)
    if problems:
        raise InputError(*problems)
    threshold = threshold_of(study, analysis.sweep) if analysis.sweep else None
    return Plan(study, sensitivity, threshold, _logo(draft, analysis.report.logo), shelf)


def _logo(draft: Draft, name: str | None) -> str | None:
    if name is None:
        return None
    from PIL import Image

    path = draft.folder / name
    try:
        if path.stat().st_size > MAX_LOGO_BYTES:
            raise OSError(f"it is larger than {MAX_LOGO_BYTES:,} bytes")
        with Image.open(path, formats=["PNG", "JPEG"]) as image:
            image.load()
    except (OSError, Image.DecompressionBombError) as error:
        cause = f"The logo '{name}' cannot be used: {getattr(error, 'strerror', None) or error}."
        raise InputError(draft.place("report", "logo").problem(cause, "Give a PNG or JPEG file.")) from None
    return base64.b64encode(path.read_bytes()).decode()
