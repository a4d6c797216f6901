"""What the classifiers share: scikit-learn's conventions, and folds."""

from collections.abc import Callable
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from scenesift.model.learning.metrics import average_precision
from scenesift.model.learning.scorers import Flags, Indices
from scenesift.model.learning.words import Floats


class Scores(Protocol):
    def score(self, vectors: Floats) -> Floats: ...


class ConceptClassifier(ClassifierMixin, BaseEstimator):
    """Tells photos with a concept from those without.

    A subclass writes `learn`, which returns plain arrays that score. The server stores those
    arrays, and `decision_function` runs the same ones.
    """

    def learn(self, vectors: Floats, present: Flags) -> Scores:
        raise NotImplementedError

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        vectors, labels = validate_data(self, X, y, dtype=np.float32)
        check_classification_targets(labels)
        self.classes_ = np.unique(labels)
        if len(self.classes_) > 2:
            raise ValueError("Only binary classification is supported.")
        if len(self.classes_) < 2:
            raise ValueError("The labels are all of one class.")
        self.scorer_ = self.learn(vectors, labels == self.classes_[1])
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return self.scorer_.score(validate_data(self, X, dtype=np.float32, reset=False))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        found = self.decision_function(X) > 0
        return np.asarray(self.classes_[found.astype(int)])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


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
    scores = np.empty(len(vectors), np.float32)
    for fold in np.unique(folds):
        held = folds == fold
        scores[held] = learn(vectors[~held], present[~held]).score(vectors[held])
    return scores


def precision_over_folds(present: Flags, scores: Floats, folds: Indices) -> float:
    """Average each fold's AP, since the folds' models need not share a scale."""
    held = [folds == fold for fold in np.unique(folds[present])]
    return float(np.mean([average_precision(present[each], scores[each]) for each in held]))
