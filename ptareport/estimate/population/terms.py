"""The terms that a share is regressed on: a polynomial in the numbers through which a draw reaches its patients."""

import math
from collections.abc import Sequence
from functools import reduce
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from ptareport.arrays import Array, Floats, blocks
from ptareport.estimate.population.blocks import BLOCK
from ptareport.estimate.population.patients import Simulator
from ptareport.estimate.population.probit import density
from ptareport.estimate.shares import balance
from ptareport.language.frontier import frontier

MOST_SETTINGS = 16
"""A number that varies with the dose or scenario is taken at no more of them than this."""
NEGLIGIBLE = 0.003
"""A direction with less spread than this, among columns of spread 1, is taken to repeat the others."""
CURVED_DIRECTIONS, HIGHEST_DEGREE, BEYOND_SQUARES = 12, 4, 6
DRAWS_PER_PRODUCT, PRODUCTS, MOST_WITH_HIGHER = 40, (10, 64), 45
FIRST_RANK = 8
SEEN, LEAST_SPREAD, UNKNOWN_SPREAD, LEVEL_SD, CURVATURE = 0.002, 0.2, 0.5, 5, 0.08
PER_DEGREE, LEAST_EFFECT = 0.1, 0.2
"""For ranking products: each factor shrinks a term by the first figure, times its direction's relative effect."""


def draw_coordinates(simulator: Simulator, events: Sequence[int]) -> Floats:
    """(draw, direction), uncorrelated and of variance 1: all that tells one draw's patients from another's.

    These are the model's own intermediate results, not its parameters. So a jump or kink that a line makes of the
    parameters is a coordinate itself, and many parameters that are only used together are one.
    """
    model, rows = simulator.model, simulator.rows.columns if simulator.rows else ()
    nodes = frontier(model.graph, events, model.parameters, rows)
    program, parts = simulator.of(nodes).program, []
    for part in blocks(model.size, 10 * BLOCK // simulator.study.grid.cells):
        draws = np.arange(part.start, part.stop)
        values = [x.reshape(len(x), -1) for x in program.run(simulator.inputs(draws))]
        kept = [x[:, :: -(-x.shape[1] // MOST_SETTINGS)] for x in values if len(x) == len(draws)]
        parts.append(np.hstack([np.empty((len(draws), 0)), *kept]).T)
    columns = np.hstack(parts)
    columns = columns[np.isfinite(columns).all(axis=1)]
    return _whitened(_standardised(_least_skewed(columns[np.ptp(columns, axis=1) > 0]))).T


class Polynomial(NamedTuple):
    """Terms that are orthonormal over draws, with a weak prior for their coefficients on the probit scale."""

    terms: Array
    """(draw, term), in single precision: a regression needs nothing exact of its terms."""
    prior_sd: Floats
    ranks: list[slice]
    """Of the products. Each rank holds only what the terms before it do not."""


def polynomial(coordinates: Floats, shares: Floats) -> Polynomial:
    """Every direction gets a slope. If draws are few, products go to those in which the rough `shares` move most."""
    size, directions = coordinates.shape
    mean = shares.mean(axis=1, keepdims=True)
    slopes = ((shares - mean) / np.sqrt(balance(mean) + 1 / size)) @ coordinates / size
    strengths, rotation = np.linalg.eigh(slopes.T @ slopes)
    leading = (coordinates @ rotation[:, ::-1][:, :CURVED_DIRECTIONS]).T.astype(np.float32, order="C")
    strengths = np.sqrt(np.maximum(strengths[::-1], 0))
    effects = (PER_DEGREE * np.maximum(strengths / (strengths.max(initial=0) or 1), LEAST_EFFECT)).tolist()
    products = _products(effects[: len(leading)], int(np.clip(size // DRAWS_PER_PRODUCT, *PRODUCTS)))
    known, ranks = 1 + directions, []
    terms = np.empty((known + len(products), size), np.float32)
    terms[0], terms[1:known] = 1, coordinates.T
    for rank in _ranks(products):
        higher = _standardised(np.array([reduce(np.multiply, (leading[k] for k in one)) for one in rank]))
        higher -= (higher @ terms[:known].T / size) @ terms[:known]
        higher = _whitened(higher)
        ranks.append(slice(known, known + len(higher)))
        terms[ranks[-1]], known = higher, known + len(higher)
    kinds = 1, directions, known - directions - 1
    spread = _probit_spread(mean[:, 0], slopes)
    prior_sd = np.repeat([LEVEL_SD, spread / np.sqrt(max(directions, 1)), CURVATURE * spread], kinds)
    return Polynomial(terms[:known].T, prior_sd, ranks)


def _ranks(products: list[tuple[int, ...]]) -> list[list[tuple[int, ...]]]:
    """The likeliest few, then twice as many, and so on. The last rank takes in a short remainder."""
    ranks, count = [], FIRST_RANK
    while len(products) >= 2 * count:
        ranks.append(products[:count])
        products, count = products[count:], 2 * count
    return [*ranks, products] if products else ranks


def _products(effects: Sequence[float], most: int) -> list[tuple[int, ...]]:
    """As tuples of directions: those of two factors and a few higher ones, the likeliest to matter first."""
    pairs = list(combinations_with_replacement(range(len(effects)), 2))
    strongest = range(min(len(effects), BEYOND_SQUARES))
    higher = [
        one for degree in range(3, HIGHEST_DEGREE + 1) for one in combinations_with_replacement(strongest, degree)
    ]

    def ranked(products: list[tuple[int, ...]]) -> list[tuple[int, ...]]:
        return sorted(products, key=lambda factors: -math.prod(effects[factor] for factor in factors))

    return ranked([*pairs, *ranked(higher)[: max(BEYOND_SQUARES, MOST_WITH_HIGHER - len(pairs))]])[:most]


def _probit_spread(means: Floats, slopes: Floats) -> float:
    """How far a probit varies over draws, at most, in the cells that have patients of both kinds to show it.

    It bounds what may happen in the others, where hardly any patient differs from the rest.
    """
    seen = balance(means) > SEEN
    spreads = np.linalg.norm(slopes[seen], axis=1) * np.sqrt(balance(means[seen])) / density(ndtri(means[seen]))
    return max(LEAST_SPREAD, float(spreads.max())) if seen.any() else UNKNOWN_SPREAD


def _least_skewed(columns: Floats) -> Floats:
    """Each positive column is replaced by its logarithm, unless that makes it more skewed."""
    positive = np.flatnonzero(columns.min(axis=1) > 0)
    both = [columns[positive], np.log(columns[positive])]
    plain, logged = (np.abs(np.einsum("cd,cd,cd->c", x, x, x)) for x in map(_standardised, both))
    columns[positive] = np.where((logged <= plain)[:, None], both[1], both[0])
    return columns


def _standardised(columns: Array) -> Array:
    centred: Array = columns - columns.mean(axis=1, keepdims=True)
    spread = np.sqrt(np.einsum("cd,cd->c", centred, centred) / columns.shape[1])
    centred /= np.where(spread > 0, spread, 1)[:, None]
    return centred


def _whitened(columns: Array) -> Array:
    """From centred (column, draw) to uncorrelated ones of variance 1."""
    variances, directions = np.linalg.eigh(columns @ columns.T / columns.shape[1])
    kept = variances > NEGLIGIBLE**2
    return np.asarray((directions[:, kept] / np.sqrt(variances[kept])).T @ columns)
