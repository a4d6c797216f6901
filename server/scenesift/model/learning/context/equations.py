"""The parts of Jiang, Chang and Loui, "Active Context-Based Concept Fusion".

Arrays are photos by concepts. `chances` are the detectors' probabilities P_I, and a label is 1, 0
or NaN for unknown.
"""

from collections.abc import Sequence
from itertools import product
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.svm import SVC, LinearSVC

from scenesift.model.learning.context.model import probabilities
from scenesift.model.learning.context.statistics import entropy, precisions
from scenesift.model.learning.scorers import Flags, Kernel, Linear, floats
from scenesift.model.learning.solver import log_loss, minimise
from scenesift.model.learning.words import Floats

_SIGMOID_FREEDOM = 10


class ContextSvms(BaseEstimator):
    """Section 2: for each concept, an SVM on the other concepts' labels, whose sigmoid is P_C.

    The paper's kernel is "rbf". With "linear", `scorers_[i].weights` is what each concept says of
    concept i.
    """

    def __init__(self, kernel: str = "rbf", C: float = 1) -> None:
        self.kernel = kernel
        self.C = C

    def fit(self, present: Flags) -> Self:
        # Far fewer combinations of labels occur than photos.
        patterns, counts = np.unique(present, axis=0, return_counts=True)
        # This gives the kernel scikit-learn's width.
        self.scale_ = np.float32(1 / max(present.std(), 0.01) if self.kernel == "rbf" else 1)
        self.scorers_, self.sigmoids_ = [], []
        for concept, shown in enumerate(patterns.T):
            others = self._others(floats(patterns), concept)
            scorer = self._learn(others, shown, floats(counts))
            design = floats([scorer.score(others), np.ones(len(others))]).T * _SIGMOID_FREEDOM
            slope, bias = minimise(design, log_loss(shown, counts)) * _SIGMOID_FREEDOM
            self.scorers_.append(scorer)
            self.sigmoids_.append((slope, bias))
        return self

    def _others(self, values: Floats, concept: int) -> Floats:
        others = floats(values * self.scale_)
        others[:, concept] = 0
        return others

    def _learn(self, others: Floats, shown: Flags, counts: Floats) -> Linear:
        nothing = np.zeros(others.shape[1], np.float32)
        if shown.all() or not shown.any():
            return Linear(nothing, floats(0))
        if self.kernel == "linear":
            svm = LinearSVC(C=self.C, dual=False).fit(others, shown, counts)
            return Linear(floats(svm.coef_[0]), floats(svm.intercept_[0]))
        svm = SVC(C=self.C, gamma="auto").fit(others, shown, counts)
        parts = svm.intercept_[0], svm.support_vectors_, svm.dual_coef_[0]
        return Kernel(nothing, *map(floats, parts))

    def predict_proba(self, mixed: Floats, wanted: Flags | None = None) -> Floats:
        """Return P_C from labels, probabilities or a mix of them. Unwanted concepts get 0."""
        chances = np.zeros(mixed.shape, np.float32)
        for concept in range(mixed.shape[1]) if wanted is None else np.flatnonzero(wanted).tolist():
            slope, bias = self.sigmoids_[concept]
            scores = self.scorers_[concept].score(self._others(mixed, concept))
            chances[:, concept] = probabilities(slope * scores + bias)
        return chances


def blend(by_context: Floats, chances: Floats, lambdas: Floats) -> Floats:
    """Eq. (1): P_F = λ P_C + (1 - λ) P_I."""
    return floats(lambdas * by_context + (1 - lambdas) * chances)


class ContextBlend(BaseEstimator):
    """Learns each concept's λ of Eq. (1). Picking it from a grid by AP is our choice."""

    def __init__(self, grid: Sequence[float] = (0, 0.05, 0.1, 0.25, 0.5, 0.75)) -> None:
        self.grid = grid

    def fit(self, by_context: Floats, chances: Floats, labels: Floats) -> Self:
        merit = [precisions(blend(by_context, chances, each), labels) for each in floats(self.grid)]
        self.lambdas_ = floats(self.grid)[np.nan_to_num(merit).argmax(axis=0)]
        return self

    def predict_proba(self, by_context: Floats, chances: Floats) -> Floats:
        return blend(by_context, chances, self.lambdas_)


def gate(errors: Floats, information: Floats, theta: float, gamma: float, eta: float) -> Flags:
    """Eq. (2): E_I(Si) > θ, and the mean E_I(Sj) < η over the Sj with I(Sj; Si) > γ."""
    related = (information > gamma) & ~np.eye(len(errors), dtype=bool)
    # Comparing sums also shuts out a concept with no relatives.
    return np.asarray((errors > theta) & (related @ errors < eta * related.sum(axis=1)))


class ContextGate(BaseEstimator):
    """Learns θ, γ and η of Eq. (2) from what Eq. (1) gained each concept on held-out labels.

    Trying `steps` quantiles of each, for the greatest total gain from the fewest concepts, is our
    choice.
    """

    def __init__(self, steps: int = 6) -> None:
        self.steps = steps

    def fit(self, errors: Floats, information: Floats, gains: Floats) -> Self:
        def levels(values: Floats) -> list[float]:
            return [0, *np.quantile(values, np.arange(1, self.steps) / self.steps).tolist()]

        strongest = (information - np.diag(information.diagonal())).max(axis=1)
        # No error rate exceeds 1, so the first choice opens to none.
        choices = [(1, 0, 0), *product(levels(errors), levels(strongest), [*levels(errors), 1])]

        def merit(choice: tuple[float, float, float]) -> tuple[float, int]:
            opened = gate(errors, information, *choice)
            return float(gains @ opened), -int(opened.sum())

        self.theta_, self.gamma_, self.eta_ = max(choices, key=merit)
        return self

    def predict(self, errors: Floats, information: Floats) -> Flags:
        return gate(errors, information, self.theta_, self.gamma_, self.eta_)


def informativeness(information: Floats, *, first: bool) -> Floats:
    """Section 3.1's g, from 0 to 1: Σ I(Si; S) for the first question, and -Σ H(S | Si) after."""
    total = (information if first else information - information.diagonal()).sum(axis=0)
    return floats((total - total.min()) / max(np.ptp(total), 1e-12))


def question_worth(chances: Floats, errors: Floats, informative: Floats, beta: float) -> Floats:
    """Eq. (4): G = β g + (1 - β) E_I(S) H_I(S | x)."""
    return floats(beta * informative + (1 - beta) * errors * entropy(chances))
