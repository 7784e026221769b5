"""Simulates as many patients as the precision rule and the nearness of the decision rules call for."""

import numpy as np

from ptareport.arrays import Flags, Floats
from ptareport.estimate.population.coherent import reconcile
from ptareport.estimate.population.doubt import Doubt, error_at, reaching
from ptareport.estimate.population.goal import Estimated, Goal
from ptareport.estimate.population.lending import Lender, can_lend
from ptareport.estimate.population.replicated import Replicated
from ptareport.estimate.population.separately import Separately
from ptareport.estimate.population.terms import draw_coordinates
from ptareport.estimate.population.two_level import NEAR_THE_RULE
from ptareport.estimate.precision.columns import event_error
from ptareport.estimate.precision.tolerance import noise_summary
from ptareport.estimate.shares import Shares, balance
from ptareport.results.patients import Patients
from ptareport.study.rules import main_target

PROBES = 128
FOR_THE_RULE_SECONDS, FOR_THE_RULE_TIMES = 4, 3
"""Doubt at a rule may cost this many expected seconds, on top of this many times what the precision rule cost."""
SLIGHT_DOUBT = 0.0025
"""A probability with no more error from patients than this is left as it is."""
ALL_BUT_NONE = 1e-6
"""No smooth fit can show that a share is closer to 1 than this."""


def adaptively(patients: Replicated, goal: Goal, described: Patients) -> Shares:
    """`described` lacks only what the simulation finds out."""
    fractions = _fractions(patients)
    method = _method(patients, goal, max(fractions.values(), default=0))
    estimated = method.settle()
    settled_limit = patients.limit
    extra_limit = min(settled_limit, FOR_THE_RULE_TIMES * patients.spent + FOR_THE_RULE_SECONDS)
    while (near := _near_a_doubtful_rule(patients, goal, estimated, fractions)).any():
        patients.limit = extra_limit
        patients.work.pace.current = patients.spent
        if not method.sharpen(near):
            break
        patients.limit = settled_limit
        estimated = method.settle()
    return _shares(patients, goal, estimated, described)


def _fractions(patients: Replicated) -> dict[int, float]:
    """By cell, the fraction that a rule holds it to."""
    section, events = patients.simulator.study.population, list(patients.simulator.model.population)
    ruled = {main_target(section.targets), *(name for name, target in section.targets.items() if target.ruled)}
    cells = np.arange(len(patients.shares)).reshape(len(events), -1)
    return {
        cell: fraction
        for target in sorted(ruled)
        if (fraction := section.fraction_of(target))
        for cell in cells[events.index(("population", target))].tolist()
    }


def _method(patients: Replicated, goal: Goal, highest_fraction: float) -> Lender | Separately:
    simulator = patients.simulator
    study, size = simulator.study, simulator.model.size
    if study.population.sampling == "auto" and highest_fraction < 1 - ALL_BUT_NONE and can_lend(size, 0):
        coordinates = draw_coordinates(simulator, list(simulator.model.population.values()))
        if can_lend(size, coordinates.shape[1]):
            return Lender(patients, goal, coordinates, study.source.analysis.seed)
    return Separately(patients, goal)


def _near_a_doubtful_rule(patients: Replicated, goal: Goal, estimated: Estimated, fractions: dict[int, float]) -> Flags:
    """The draws that could lie on either side of a fraction, where patients limit the statistic that it decides."""
    sample, counts = goal.sample, patients.counts.astype(float)
    near, simulated = np.zeros(sample.size, bool), float(counts.sum())
    doubt = Doubt(sample.weights, counts, simulated, estimated.lending is not None)
    for cell, fraction in fractions.items():
        shares, worth = estimated.values[cell], estimated.worth[cell]
        close = np.abs(shares - fraction) < NEAR_THE_RULE * error_at(fraction, worth, simulated)
        if not close.any():
            continue
        if not goal.fixed:
            met = reaching(shares, fraction)
            case = fraction, shares, worth, estimated.shared[cell], sample.mean(met)
            [error], _ = doubt.errors(*(np.array([value]) for value in case))
            if error <= SLIGHT_DOUBT or error <= event_error(sample, met):
                continue
        near |= close
    return near & (sample.weights > 0)


def _shares(patients: Replicated, goal: Goal, estimated: Estimated, described: Patients) -> Shares:
    shape, counts, sample = patients.shape, patients.counts, goal.sample
    values = estimated.values.reshape(*shape, -1)
    if estimated.lending:
        reconcile(
            values, patients.shares.reshape(values.shape), list(patients.simulator.model.population), sample.weights
        )
    flat = values.reshape(estimated.worth.shape)
    noise = np.maximum(sample.mean(balance(flat) / estimated.worth), estimated.shared)
    found = {
        "count": int(counts.min()),
        "most": int(counts.max()) if np.ptp(counts) else None,
        "lending": estimated.lending,
        "precise": estimated.precise,
        **noise_summary(noise, sample.spread(flat)),
    }
    return Shares(
        values,
        _replicates(patients, flat, noise),
        described.model_copy(update=found),
        binomial=noise.reshape(shape),
        shared=_replicates(patients, flat, estimated.shared) if estimated.lending else None,
        worth=estimated.worth.reshape(values.shape),
    )


def _replicates(patients: Replicated, values: Floats, variance: Floats) -> Floats:
    """Values with this variance in each cell, and with the correlation between cells of the same patients."""
    levels = patients.levels
    # The draws with the most patients show the correlation best, but a few extreme ones are no guide to the rest.
    eligible = np.flatnonzero(levels >= np.sort(levels)[-min(PROBES, len(levels))])
    probes = eligible[np.unique(np.linspace(0, len(eligible) - 1, PROBES).astype(np.intp))]
    deviations = np.moveaxis(patients.by_cohort[..., probes] - patients.shares[:, None, probes], 1, -1)
    measured = deviations.var(axis=-1, ddof=1).mean(axis=-1)
    scale = np.sqrt(variance / np.where(measured > 0, measured, np.inf))
    replicates = np.clip(values[:, probes, None] + scale[:, None, None] * deviations, 0, 1)
    return replicates.reshape(*patients.shape, *replicates.shape[1:])
