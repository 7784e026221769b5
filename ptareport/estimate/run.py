"""A whole analysis: the primary result, its models, its sensitivity analyses and its sweep."""

import platform
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

import numpy as np
import scipy

from ptareport import __version__
from ptareport.estimate.duration import simulation_seconds, study_seconds
from ptareport.estimate.outcome import Detailed, Simulated, decisive, detailed, simulate_models
from ptareport.estimate.outcomes.gather import gather_outcomes
from ptareport.estimate.precision.findings import precision_of
from ptareport.estimate.robustness.drivers import drivers_of
from ptareport.estimate.robustness.sweep import run_sweep
from ptareport.estimate.work import Work, one_blas_thread
from ptareport.results.compare import robustness_findings
from ptareport.results.per_draw import PerDraw
from ptareport.results.record import Outcome, Provenance, Record, Variant
from ptareport.results.series import Scenario
from ptareport.study.plan import Plan, departure
from ptareport.study.prepare import Study
from ptareport.study.privacy import without_identities
from ptareport.study.studied import studied_words

WORTH_COMPILING = 0.8
"""Expected seconds of one core."""


def run(planned: Plan, work: Work) -> tuple[Record, PerDraw]:
    """The record to store, and each draw's shares."""
    work.pace.later = simulation_seconds(planned)
    work = replace(work, compiles=work.pace.later > WORTH_COMPILING)
    with one_blas_thread():
        models = simulate_models(planned.primary, work)
        summary = detailed(planned.primary, models, work)
        record = _record(planned, models, summary, work)
    studies = (planned.primary, *planned.sensitivity.values())
    identities = [study.patients.identities for study in studies if study.patients]
    return without_identities(record, identities), _per_draw(models, summary)


def _record(planned: Plan, models: list[Simulated], summary: Detailed, work: Work) -> Record:
    study, outcome = planned.primary, summary.outcome
    analysis, draft = study.source.analysis, study.source.draft

    def rerun(other: Study) -> Outcome:
        return decisive(other, simulate_models(other, work, like=models), work)

    def swept(changes: dict[str, object], scenarios: Sequence[Scenario], left: int) -> Outcome:
        other = departure(draft, changes, draft.place("sweep"), planned.cache).within(scenarios)
        work.pace.later = left * study_seconds(other)
        return rerun(other)

    variants = list(_each_model(study, models, work))
    variants += [_variant(name, "sensitivity", rerun(other)) for name, other in planned.sensitivity.items()]
    gathered = gather_outcomes(study, [model.source for model in models], summary.sample, work)
    findings = [*outcome.findings, *robustness_findings(outcome, variants), *gathered.findings]
    imported, targets = analysis.imported, outcome.target_names("population")
    return Record(
        **outcome.parts(series=[*outcome.series, *gathered.series], findings=findings),
        analysis=draft.without_paths(analysis.model_dump(mode="json", by_alias=True)),
        dose_order=study.grid.order.text,
        order_kind=study.grid.order.kind,
        studied=studied_words(study.source),
        precision=list(precision_of(outcome, analysis.precision)),
        curves=[*summary.curves, *gathered.curves],
        exceedance=summary.exceedance,
        drivers=drivers_of(models, summary),
        variants=variants,
        sweep=run_sweep(planned.threshold, outcome, swept) if planned.threshold else None,
        logo=planned.logo,
        sections=planned.sections,
        outcomes=gathered.outcomes,
        imported=imported.check(analysis.model, analysis.constants, targets) if imported else None,
        provenance=_provenance(study),
    )


def _provenance(study: Study) -> Provenance:
    versions = {"ptareport": __version__, "Python": platform.python_version()}
    return Provenance(
        computed=datetime.now(UTC).date().isoformat(),
        analysis_file=study.source.draft.file,
        seed=study.source.analysis.seed,
        versions=versions | {"NumPy": np.__version__, "SciPy": scipy.__version__},
    )


def _per_draw(models: list[Simulated], summary: Detailed) -> PerDraw:
    by_model = [model.shares.values for model in models if model.shares]
    shares = {
        target: np.concatenate([values[index] for values in by_model], axis=-1)
        for index, target in enumerate(summary.outcome.target_names("population"))
    }
    return PerDraw(shares, summary.sample.weights, [(model.model.name, model.stratum.size) for model in models])


def _variant(name: str, role: Any, outcome: Outcome) -> Variant:
    return Variant(name=name, role=role, **outcome.parts())


def _each_model(study: Study, models: list[Simulated], work: Work) -> Iterator[Variant]:
    for one in models if len(models) > 1 else ():
        alone = replace(one, stratum=replace(one.stratum, share=1.0))
        yield _variant(str(one.model.name), "model", decisive(study.only(one.model), [alone], work))
