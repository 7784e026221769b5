"""The decision rules. No rule stated, no recommendation."""

from collections.abc import Iterator, Sequence

from ptareport.language.functions import TIE
from ptareport.results.design import Rule
from ptareport.results.record import Status, Verdict
from ptareport.results.series import MIC, Estimate, Scenario, Series

TOO_CLOSE = 2
"""An estimate within this many Monte Carlo errors of its rule does not decide."""


def status_of(estimate: Estimate, least: float) -> tuple[bool, Status]:
    """Whether the estimate passes, and whether that is beyond Monte Carlo doubt."""
    value = estimate.value or 0.0
    passes = value >= least * (1 - TIE)
    if estimate.bound is not None:
        close = (estimate.bound >= least) != passes
    else:
        close = abs(value - least) < TOO_CLOSE * (estimate.mcse or 0)
    return passes, "close" if close else "meets" if passes else "fails"


def decide(rules: Sequence[Rule], series: Sequence[Series], scenarios: Sequence[Scenario]) -> Iterator[Verdict]:
    ruled: dict[object, list[tuple[Rule, Series]]] = {}
    for found in series:
        for rule in rules:
            if rule.key == (found.estimand, found.target, found.statistic):
                ruled.setdefault(frozenset(found.scenario.items()), []).append((rule, found))
    for scenario in scenarios:
        if not (pairs := ruled.get(frozenset(scenario.items()))):
            yield Verdict(scenario=scenario, outcome="no_rule")
            continue
        doses = [[status_of(s.at(dose), rule.least) for rule, s in pairs] for dose in range(len(pairs[0][1].value))]
        order: tuple[Status, ...] = ("fails", "close", "meets")
        status = [min((found for _, found in dose), key=order.index) for dose in doses]
        first = next((dose for dose, found in enumerate(status) if found != "fails"), None)
        clear = first is not None and status[first] == "meets"
        yield Verdict(
            scenario=scenario,
            outcome="qualifies" if clear else "none" if first is None else "close",
            chosen=first if clear else None,
            by_estimate=next((index for index, dose in enumerate(doses) if all(ok for ok, _ in dose)), None),
            status=status,
        )


def mic_coverage(verdicts: Sequence[Verdict], target: str) -> Iterator[Series]:
    """For each dose, the highest listed MIC up to which it clearly qualifies without a gap."""
    groups: dict[tuple[tuple[str, float | str], ...], dict[float, list[Status]]] = {}
    for verdict in verdicts:
        if verdict.status and isinstance(mic := verdict.scenario.get(MIC), float):
            others = tuple(item for item in verdict.scenario.items() if item[0] != MIC)
            groups.setdefault(others, {})[mic] = verdict.status
    for others, by_mic in groups.items():
        mics = sorted(by_mic)
        covered = [
            [*(status == "meets" for status in dose), False]
            for dose in zip(*map(by_mic.__getitem__, mics), strict=True)
        ]
        value = [[None, *mics][dose.index(False)] for dose in covered]
        reason = "the dose does not qualify at the lowest MIC" if None in value else None
        yield Series(
            estimand="coverage",
            target=target,
            statistic="highest_mic",
            scenario=dict(others),
            value=value,
            reason=reason,
        )
