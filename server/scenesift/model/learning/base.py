"""What the classifiers share: scikit-learn's conventions."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from scenesift.model.learning.folds import Scores
from scenesift.model.learning.scorers import Flags
from scenesift.model.learning.words import Floats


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
