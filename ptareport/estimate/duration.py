"""Roughly how long an analysis will take, from what its models say one evaluation costs."""

from ptareport.estimate.models import estimable
from ptareport.estimate.robustness.sweep import MOST_RERUNS, NARROWING_RERUNS
from ptareport.estimate.work import cores
from ptareport.language.evaluate import Program
from ptareport.study.model import Model
from ptareport.study.plan import Plan
from ptareport.study.prepare import Study

PER_RUN = 0.04
"""Seconds that no thread shortens, to prepare, fit and decide."""
PER_SHARE, PER_RESPONSE = 1.5e-7, 2e-8
"""Seconds to summarise one draw at one dose and scenario, for each `population` and `pta` target."""
SUMMARISED_PATIENTS = 1_000
EACH_FURTHER_THREAD = 0.6


def simulation_seconds(planned: Plan) -> float:
    """Of one core, for the patients of the primary analysis, its sensitivity analyses and its sweep."""
    return sum(times * study_seconds(study) for study, times in _studies(planned))


def study_seconds(study: Study) -> float:
    """Of one core, for its patients."""
    return sum(estimable(study, model).seconds() for model in study.models if study.source.analysis.population)


def expected_seconds(planned: Plan, threads: int | None = None) -> float:
    """The wall time of the whole computation, to within a factor of about three. Nothing is simulated."""
    summaries = sum(
        times * model.size * study.grid.cells * (PER_SHARE * len(model.population) + PER_RESPONSE * len(model.pta))
        for study, times in _studies(planned)
        for model in study.models
    )
    summaries += sum(
        times * _summary_seconds(study, model) for study, times in _studies(planned) for model in study.models
    )
    speed = 1 + EACH_FURTHER_THREAD * ((threads or cores()) - 1)
    return PER_RUN * _runs(planned) + (simulation_seconds(planned) + summaries) / speed


def _runs(planned: Plan) -> int:
    narrowing = min(NARROWING_RERUNS * len(planned.primary.grid.scenarios()), MOST_RERUNS)
    return 1 + len(planned.sensitivity) + (planned.threshold.sweep.points + narrowing if planned.threshold else 0)


def _summary_seconds(study: Study, model: Model) -> float:
    """Of mean() and its kin, with their repeats."""
    nanoseconds = sum(Program(model.graph, [summary.value]).cost for summary in model.summaries.values())
    return nanoseconds * 1e-9 * SUMMARISED_PATIENTS * model.size * study.grid.cells


def _studies(planned: Plan) -> list[tuple[Study, int]]:
    """Each with the number of times that it, or one like it, is run."""
    reruns = planned.threshold.sweep.points + NARROWING_RERUNS if planned.threshold else 0
    return [(planned.primary, 1 + reruns), *((study, 1) for study in planned.sensitivity.values())]
