"""Fits a softmax regression, which chooses one of an example's rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

ROUNDS = 30
LONGEST_STEP = 1.0
"""Far from the answer, a full Newton step overshoots."""


@dataclass(frozen=True)
class Example:
    features: Array
    """A row for each candidate, and a last one of zeros for "nothing fits"."""
    right: NDArray[np.bool_]
    weight: float = 1.0


def fit_softmax(examples: Sequence[Example], penalty: Array, fixed: Array | None = None) -> Array:
    """Return the weights under a ridge penalty, by Newton's method. Those set in `fixed` stay."""
    weights = np.zeros(len(penalty)) if fixed is None else fixed.copy()
    free = weights == 0
    for _ in range(ROUNDS):
        slope, curvature = penalty * weights, np.diag(penalty)
        for example in examples:
            rows, scores = example.features, example.features @ weights
            probabilities = _softmax(scores)
            expected = probabilities @ rows
            wanted = _softmax(scores[example.right]) @ rows[example.right]
            slope += example.weight * (expected - wanted)
            curvature += example.weight * (
                (rows.T * probabilities) @ rows - np.outer(expected, expected)
            )
        step = np.linalg.solve(curvature[np.ix_(free, free)], slope[free])
        weights[free] -= step / max(1.0, np.abs(step).max() / LONGEST_STEP)
    return weights


def _softmax(scores: Array) -> Array:
    odds: Array = np.exp(scores - scores.max())
    return odds / float(odds.sum())
