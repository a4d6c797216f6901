"""Choosing the best models and fusing their scores: Yang et al., Eq. (8)."""

from typing import Any

import numpy as np

from scenesift.model.learning.base import ConceptClassifier
from scenesift.model.learning.mca import equal_count_edges, interval_correlations
from scenesift.model.learning.metrics import average_precision
from scenesift.model.learning.scorers import Blend, Flags, Indices, floats
from scenesift.model.learning.words import Floats


def precisions(scores: Floats, present: Flags) -> Floats:
    return floats([average_precision(present, column) for column in scores.T])


def best_first(scores: Floats, present: Flags) -> Indices:
    """Order the models, which are the columns, by average precision."""
    return np.argsort(-precisions(scores, present), kind="stable")


class ScoreFusion(ConceptClassifier):
    """Learns α, β and γ of Eq. (8). X has a column of held-out scores for each model.

    α is a model's mean absolute score, and γ its average precision. β is the MCA correlation
    between the concept and the interval that a photo's score falls in. Mapping it from [-1, 1]
    to [0, 1] is our choice: γ + β could otherwise be zero, and clipping it would tie most photos.
    """

    def __init__(self, intervals: int = 10) -> None:
        self.intervals = intervals

    def learn(self, vectors: Floats, present: Flags) -> Blend:
        edges = equal_count_edges(vectors, self.intervals)
        beta = (1 + interval_correlations(vectors, present, edges).clip(-1, 1)) / 2
        alpha = np.maximum(np.abs(vectors).mean(axis=0), np.float32(1e-6))
        return Blend(edges, beta, alpha, gamma=precisions(vectors, present))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        # Its input is scores that already rise with the concept, so it cannot fit just any data.
        tags.classifier_tags.poor_score = True
        return tags
