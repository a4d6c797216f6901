"""Active context-based concept fusion, as printed."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator

from scenesift.model.learning.context.asking import Chooser, ask
from scenesift.model.learning.context.equations import (
    ContextBlend,
    ContextGate,
    ContextSvms,
    blend,
    informativeness,
    question_worth,
)
from scenesift.model.learning.context.statistics import (
    error_rates,
    fill_in,
    mutual_information,
    precisions,
    wrong_labels,
)
from scenesift.model.learning.scorers import floats
from scenesift.model.learning.words import Floats

BETAS = (0, 0.001, 0.005, 0.02, 0.1, 0.5, 1)
# An exact SVM takes more than proportional time.
_MOST_SVM_PHOTOS = 4000


class Acbcf(BaseEstimator):
    """Jiang et al., Sections 2 and 3. X is held-out detector probabilities, and Y their labels.

    As in the paper's Table 1, the SVMs and the parameters learn from different photos: half train
    the SVMs, a quarter choose λ, and a quarter choose θ, γ, η and β. Filling unknown labels in
    from X, and choosing β by the wrong labels left after three questions, are our choices.
    """

    def __init__(self, kernel: str = "rbf", C: float = 1, betas: Sequence[float] = BETAS) -> None:
        self.kernel = kernel
        self.C = C
        self.betas = betas

    def fit(self, X: Floats, Y: Floats) -> Self:
        chances, labels = floats(X), floats(Y)
        filled = fill_in(chances, labels)
        self.errors_ = error_rates(chances, labels)
        self.information_ = mutual_information(filled)
        rows = np.random.default_rng(0).permutation(len(labels))
        training, first, second = rows[::2][:_MOST_SVM_PHOTOS], rows[1::4], rows[3::4]
        self.svms_ = ContextSvms(self.kernel, self.C).fit(filled[training] > 0.5)
        by_context = self.svms_.predict_proba(chances[first])
        self.blend_ = ContextBlend().fit(by_context, chances[first], labels[first])
        chances, labels = chances[second], labels[second]
        self.gate_ = ContextGate().fit(self.errors_, self.information_, self.gains(chances, labels))
        self.open_ = self.gate_.predict(self.errors_, self.information_)
        self.lambdas_ = floats(self.blend_.lambdas_ * self.open_)
        self.beta_ = min(
            self.betas, key=lambda beta: self.wrong_after_asking(chances, labels, beta)
        )
        return self

    @property
    def parameters(self) -> dict[str, float]:
        gate = self.gate_
        return {"theta": gate.theta_, "gamma": gate.gamma_, "eta": gate.eta_, "beta": self.beta_}

    def predict_proba(self, X: Floats, answers: Floats | None = None) -> Floats:
        """Return P_F. Answers replace probabilities, in the SVMs' input and in the result."""
        mixed = X if answers is None else fill_in(X, answers)
        fused = blend(self.svms_.predict_proba(mixed, self.lambdas_ > 0), X, self.lambdas_)
        return fused if answers is None else fill_in(fused, answers)

    def chooser(self, X: Floats, beta: float) -> Chooser:
        """Choose by Eq. (4), which heeds only whether a question is the first."""

        def choose(answers: Floats) -> Floats:
            informative = informativeness(self.information_, first=bool(np.isnan(answers).all()))
            return question_worth(X, self.errors_, informative, beta)

        return choose

    def gains(self, X: Floats, Y: Floats) -> Floats:
        """Return what Eq. (1) would add to each concept's AP, were the gate open to all."""
        fused = self.blend_.predict_proba(self.svms_.predict_proba(X), X)
        return np.nan_to_num(precisions(fused, Y) - precisions(X, Y))

    def wrong_after_asking(self, X: Floats, Y: Floats, beta: float) -> float:
        """Return the wrong labels a photo once Eq. (4) has asked its questions with this β."""
        answers = ask(self.chooser(X, beta), Y)[-1]
        return wrong_labels(self.predict_proba(X, answers), Y)
