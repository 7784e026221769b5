"""Many probit regressions on the same terms, one for each cell, by Newton's method."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import cholesky
from scipy.linalg.lapack import dtrtri
from scipy.special import ndtr, ndtri

from ptareport.arrays import Array, Floats, Ints
from ptareport.estimate.shares import balance

MOST_STEPS, LONGEST_STEP, SETTLED = 30, 2.0, 0.5
"""A fit has settled once a step moves it by less than the last figure, in squared standard errors."""
STALE = 0.2
"""The curvature is worked out again once a probit has moved this far."""
FARTHEST = 7.0
"""On the probit scale. Beyond it a share is within 1e-12 of 0 or 1."""
HIGHEST_LEVERAGE = 0.999
FEWEST_TO_NARROW, WORTH_NARROWING = 6, 0.12
"""A narrower prior costs a further step, so it has to spare this part of the degrees of freedom."""


def density(scores: Array) -> Array:
    """Of the standard normal distribution."""
    return np.asarray(np.exp(-0.5 * scores * scores) / math.sqrt(2 * math.pi))


@dataclass(frozen=True)
class Design:
    """The terms at all draws, of which the `anchors` are fitted, with a weak normal prior for each coefficient."""

    terms: Array
    """(draw, term)."""
    anchors: Ints
    prior_sd: Floats
    ranks: Sequence[slice]
    """Groups of terms. Each cell narrows the prior of a group to what its own shares show."""

    @cached_property
    def fitted(self) -> Floats:
        """The anchors' terms."""
        return self.terms[self.anchors].astype(float, order="C")

    @cached_property
    def remoteness(self) -> Floats:
        """By draw: the variance of an unweighted regression on the other anchors, for a noise of variance 1."""
        [root] = self.roots(np.ones((1, len(self.anchors))), np.full((1, len(self.prior_sd)), 1e-3))
        spread = root.astype(np.float32) @ self.terms.T
        remoteness: Floats = np.einsum("td,td->d", spread, spread).astype(float)
        remoteness[self.anchors] /= 1 - np.minimum(remoteness[self.anchors], HIGHEST_LEVERAGE)
        return remoteness

    def roots(self, weights: Floats, precisions: Floats) -> Floats:
        """R, such that R'R is the coefficients' covariance, from (cell, anchor) weights and (cell, term) priors."""
        # Cell by cell, the work stays in the cache.
        roots = np.empty((len(weights), len(self.prior_sd), len(self.prior_sd)))
        for root, scales, prior in zip(roots, np.sqrt(weights), precisions, strict=True):
            scaled = scales[:, None] * self.fitted
            information = (scaled.T @ scaled).T
            np.fill_diagonal(information, information.diagonal() + prior)
            factor = cholesky(information, lower=True, overwrite_a=True, check_finite=False)
            root[:] = dtrtri(factor, lower=1, overwrite_c=1)[0]
        return roots


class Probit:
    """Fits (cell, anchor) `shares`, each as precise as a count of `worth` patients."""

    def __init__(self, design: Design, shares: Floats, worth: Floats) -> None:
        self.design = design
        self.coefficients, self._roots, weights = _maximise(design, shares, worth)
        scores = self.coefficients @ design.fitted.T
        _, pulls = _weights_and_pulls(scores, shares, worth)
        stacked = self._roots.astype(np.float32).reshape(-1, len(design.prior_sd))
        spread = (stacked @ design.terms[design.anchors].T).reshape(len(shares), -1, len(design.anchors))
        variances = np.einsum("cta,cta->ca", spread, spread).astype(float)
        self.leverage = np.minimum(weights * variances, HIGHEST_LEVERAGE)
        self.unseen_variances = variances / (1 - self.leverage)
        self.unseen_scores = scores - self.unseen_variances * pulls
        """With `unseen_variances`: each anchor's probit as predicted from all the others."""
        self._pulls = pulls / np.sqrt(1 - self.leverage)

    @cached_property
    def _scores(self) -> Array:
        return self.coefficients.astype(np.float32) @ self.design.terms.T

    def predicted(self) -> tuple[Floats, Floats]:
        """(cell, draw) probits and their variances, none of which rests on the draw's own patients.

        A variance is a power of the draw's remoteness times a smooth function of its probit, as the anchors show.
        That is close to the exact quadratic form, at a small part of the cost.
        """
        design = self.design
        scores = self._scores
        seen = scores[:, design.anchors].clip(-FARTHEST, FARTHEST)
        low, high = seen.min(axis=1, keepdims=True), seen.max(axis=1, keepdims=True)
        places = (scores.clip(low, high) - low) / (high - low + 1e-12)
        remoteness = np.log(design.remoteness, dtype=np.float32)
        at_anchors = np.broadcast_arrays(
            1, places[:, design.anchors], places[:, design.anchors] ** 2, remoteness[design.anchors]
        )
        basis = np.stack(at_anchors, axis=1, dtype=float)
        ratios = np.log(self.unseen_variances) - remoteness[design.anchors]
        curve = np.linalg.solve(basis @ basis.mT + 1e-6 * np.eye(4), basis @ ratios[..., None])
        level, slope, bend, power = curve.astype(np.float32).swapaxes(0, 1)
        variances = np.exp(level + places * (slope + places * bend) + (1 + power) * remoteness)
        scores, variances = scores.astype(float), variances.astype(float)
        scores[:, design.anchors], variances[:, design.anchors] = self.unseen_scores, self.unseen_variances
        return scores, variances

    def variance_of_mean(self, weights: Floats) -> Floats:
        """Of each cell's fitted shares, summed with (cell, draw) weights. A sandwich estimate: it holds lack of fit."""
        gradient = (weights * density(self._scores)).astype(np.float32) @ self.design.terms
        influence = _solved(self._roots, gradient) @ self.design.fitted.T
        return np.asarray(np.square(influence * self._pulls).sum(axis=1))


def _solved(roots: Floats, vectors: Array) -> Floats:
    """Each cell's covariance times its vector."""
    return np.asarray((roots.mT @ (roots @ vectors[..., None]))[..., 0])


def _weights_and_pulls(scores: Floats, shares: Floats, worth: Floats) -> tuple[Floats, Floats]:
    """The curvature, negated, and the slope of each draw's log-likelihood in its probit."""
    distance = np.minimum(np.abs(scores), FARTHEST)
    rarer, slope = ndtr(-distance), density(distance)
    seen = np.where(scores > 0, 1 - shares, shares)
    inwards, outwards = slope / rarer, slope / (1 - rarer)  # the inverse Mills ratios
    weights = seen * inwards * (inwards - distance) + (1 - seen) * outwards * (outwards + distance)
    return worth * weights, np.copysign(worth, scores) * ((1 - seen) * outwards - seen * inwards)


def _narrowed(ranks: Sequence[slice], precisions: Floats, coefficients: Floats, roots: Floats) -> Floats:
    """Empirical Bayes: where a rank's terms are mostly noise, their prior shrinks to what is left, plus its error."""
    narrowed, variances = precisions.copy(), np.square(roots).sum(axis=1)
    for rank in ranks:
        if (count := rank.stop - rank.start) >= FEWEST_TO_NARROW:
            prior = 1 / precisions[:, rank].mean(axis=1)
            learnt = np.maximum(1 - variances[:, rank].mean(axis=1) / prior, 1e-6)
            noise = prior * (1 - learnt) / learnt
            signal = np.maximum(np.square(coefficients[:, rank]).mean(axis=1) / learnt**2 - noise, 0)
            narrowed[:, rank] = 1 / np.minimum(signal + noise * np.sqrt(2 / count), prior)[:, None]
    spared = 1 - 1 / (1 + variances * (narrowed - precisions))
    return np.where(spared.mean(axis=1, keepdims=True) > WORTH_NARROWING, narrowed, precisions)


def _maximise(design: Design, shares: Floats, worth: Floats) -> tuple[Floats, Floats, Floats]:
    """The coefficients, with their roots and the weights behind those. It starts from the shares' own probits."""
    least, terms = 0.5 / worth.sum(axis=1, keepdims=True), design.fitted
    mean = np.clip(shares.mean(axis=1, keepdims=True), least, 1 - least)
    # Half a patient of the rarer kind, among as many as that takes, keeps a share of 0 or 1 finite.
    weighed_at = ndtri((shares * worth + 0.5 / (1 - mean)) / (worth + 0.5 / balance(mean))).clip(-FARTHEST, FARTHEST)
    weights, _ = _weights_and_pulls(weighed_at, shares, worth)
    loose = np.tile(design.prior_sd**-2, (len(shares), 1))
    roots = design.roots(weights, loose)
    coefficients = _solved(roots, (weights * weighed_at) @ terms)
    precisions = _narrowed(design.ranks, loose, coefficients, roots)
    weighed_at[(precisions != loose).any(axis=1)] = np.inf
    moving = np.arange(len(shares))
    for _ in range(MOST_STEPS):
        scores = (coefficients[moving] @ terms.T).clip(-FARTHEST, FARTHEST)
        curvatures, pulls = _weights_and_pulls(scores, shares[moving], worth[moving])
        stale = np.abs(scores - weighed_at[moving]).max(axis=1) > STALE
        renewed = moving[stale]
        weighed_at[renewed], weights[renewed] = scores[stale], curvatures[stale]
        roots[renewed] = design.roots(curvatures[stale], precisions[renewed])
        gradient = pulls @ terms - coefficients[moving] * precisions[moving]
        step = _solved(roots[moving], gradient)
        coefficients[moving] += step / np.maximum(np.abs(step @ terms.T).max(axis=1, keepdims=True) / LONGEST_STEP, 1)
        moving = moving[(step * gradient).sum(axis=1) > SETTLED]
        if not len(moving):
            break
    return coefficients, roots, weights
