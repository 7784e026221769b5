"""The decision rules that an analysis states."""

from collections.abc import Iterator, Mapping

from ptareport.results.design import Rule
from ptareport.results.series import JOINT
from ptareport.spec.analysis import Analysis


def main_target(targets: Mapping[str, object]) -> str:
    return JOINT if len(targets) > 1 else next(iter(targets))


def rules_of(analysis: Analysis, fixed: bool) -> Iterator[Rule]:
    pta, population = analysis.pta, analysis.population
    if pta and pta.confidence:
        yield Rule(estimand="pta", target=main_target(pta.targets), statistic="probability", least=pta.confidence)
    if population and (least := population.fraction if fixed else population.confidence):
        statistic = "mean" if fixed else "prob_fraction_met"
        yield Rule(estimand="population", target=main_target(population.targets), statistic=statistic, least=least)
