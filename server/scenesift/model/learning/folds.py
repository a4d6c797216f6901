"""Scoring labelled photos with models that did not learn from them."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from scenesift.model.learning.metrics import average_precision
from scenesift.model.learning.scorers import Flags, Indices
from scenesift.model.learning.words import Floats

FOLDS = 3


class Scores(Protocol):
    def score(self, vectors: Floats) -> Floats: ...


def deal_folds(present: Flags, count: int) -> Indices:
    """Give each photo a fold, dealing each class evenly, and in the same way every time."""
    shuffled = np.random.default_rng(0).permutation(len(present))
    folds = np.empty(len(present), np.int64)
    folds[shuffled[np.argsort(present[shuffled], kind="stable")]] = np.arange(len(present)) % count
    return folds


def out_of_fold(
    learn: Callable[[Floats, Flags], Scores], vectors: Floats, present: Flags, folds: Indices
) -> Floats:
    """Score each photo with a model that learned from the other folds."""
    if len(vectors) == 1:
        return learn(vectors, present).score(vectors)
    scores = np.empty(len(vectors), np.float32)
    for fold in np.unique(folds):
        held = folds == fold
        scores[held] = learn(vectors[~held], present[~held]).score(vectors[held])
    return scores


def precision_over_folds(present: Flags, scores: Floats, folds: Indices) -> float:
    """Average each fold's AP, since the folds' models need not share a scale."""
    held = [folds == fold for fold in np.unique(folds[present])]
    return float(np.mean([average_precision(present[each], scores[each]) for each in held]))
