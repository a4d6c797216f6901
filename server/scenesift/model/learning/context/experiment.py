"""The ACBCF paper's experiments, beside the questions that the server would ask."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from scenesift.model.learning.context.acbcf import BETAS, Acbcf
from scenesift.model.learning.context.asking import ask
from scenesift.model.learning.context.model import probabilities
from scenesift.model.learning.context.statistics import fill_in, mean_precision, wrong_labels
from scenesift.model.learning.context.training import train_context
from scenesift.model.learning.folds import FOLDS
from scenesift.model.learning.scorers import Indices
from scenesift.model.learning.solver import Doubles
from scenesift.model.learning.words import Floats

# So that each of the paper's sets of photos, within each fold, has some.
FEWEST_PHOTOS = 12
QUESTION_METHODS = {
    "individual": "Individual detectors",
    "fusion": "Context fusion",
    "random": "Random questions",
    "eq4": "Eq. 4",
    "served": "As served",
}
MEASURES = {
    "wrong_labels": "Wrong labels a photo",
    "map_unasked": "MAP, unasked",
    "map_all": "MAP, all",
}


@dataclass(frozen=True)
class GateResult:
    """Counts of concepts over the folds: opened by Eq. (2), helped by Eq. (1), and both."""

    opened: int
    helped: int
    both: int

    @property
    def precision(self) -> float | None:
        return self.both / self.opened if self.opened else None

    @property
    def recall(self) -> float | None:
        return self.both / self.helped if self.helped else None


@dataclass(frozen=True)
class QuestionResults:
    """`scores[measure][method]` has a value for each number of questions, starting at one.

    A MAP is None if no yes was left unasked. `wrong_by_beta` is Eq. (4)'s wrong labels after the
    last question. `gains` is what context fusion adds to each concept's AP with the gate open, and
    `opened` the number of folds in which it was.
    """

    scores: dict[str, dict[str, list[float | None]]]
    wrong_by_beta: dict[float, float]
    parameters: list[dict[str, float]]
    gate: GateResult
    gains: list[float]
    opened: list[int]

    @property
    def count(self) -> int:
        """Questions a photo."""
        return len(self.scores["wrong_labels"]["served"])

    @property
    def best_beta(self) -> float:
        """Chosen with hindsight, on the photos that it is tested on."""
        return min(self.wrong_by_beta, key=self.wrong_by_beta.__getitem__)


@dataclass(frozen=True)
class _Fold:
    scores: Doubles
    wrong_by_beta: list[float]
    gains: Floats
    paper: Acbcf


def compare_questions(logits: Floats, labels: Floats) -> QuestionResults | None:
    """Learn context on two thirds of the photos and ask about the rest, three times over.

    `logits` are out-of-fold, and `labels` 1, 0 or NaN. Photos with fewer than two labels are left
    out. Returns None if too few remain.
    """
    usable = np.flatnonzero((~np.isnan(labels)).sum(axis=1) > 1)
    if len(usable) < FEWEST_PHOTOS:
        return None
    parts = np.array_split(np.random.default_rng(0).permutation(usable), FOLDS)
    folds = [_test(logits, labels, np.setdiff1d(usable, held), held) for held in parts]
    means = np.ma.masked_invalid([fold.scores for fold in folds]).mean(axis=0).tolist()
    by_beta = np.mean([fold.wrong_by_beta for fold in folds], axis=0)
    gains = np.array([fold.gains for fold in folds])
    opened, helped = np.array([fold.paper.open_ for fold in folds]), gains > 0
    return QuestionResults(
        {
            measure: dict(zip(QUESTION_METHODS, by_method, strict=True))
            for measure, by_method in zip(MEASURES, means, strict=True)
        },
        dict(zip(BETAS, by_beta.tolist(), strict=True)),
        [fold.paper.parameters for fold in folds],
        GateResult(int(opened.sum()), int(helped.sum()), int((opened & helped).sum())),
        gains.mean(axis=0).tolist(),
        opened.sum(axis=0).tolist(),
    )


def _test(logits: Floats, labels: Floats, known: Indices, held: Indices) -> _Fold:
    paper = Acbcf().fit(probabilities(logits[known]), labels[known])
    served = train_context(logits[known], labels[known])
    logits, labels = logits[held], labels[held]
    chances, rng = probabilities(logits), np.random.default_rng(held[0])
    at_random = ask(lambda answers: rng.random(answers.shape, np.float32), labels)
    by_eq4 = ask(paper.chooser(chances, paper.beta_), labels)
    in_turn = ask(partial(served.worth, logits), labels)
    rounds = {
        "individual": [chances] * len(in_turn),
        "fusion": [paper.predict_proba(chances)] * len(in_turn),
        "random": [paper.predict_proba(chances, answers) for answers in at_random],
        "eq4": [paper.predict_proba(chances, answers) for answers in by_eq4],
        "served": [fill_in(probabilities(served.update(logits, each)), each) for each in in_turn],
    }
    # As in the paper, a cell that any method asked about is left out for all of them.
    unasked = np.where(np.isnan([at_random, by_eq4, in_turn]).all(axis=0), labels, np.nan)
    scores = [
        [[wrong_labels(each, labels) for each in rounds[method]] for method in QUESTION_METHODS],
        [list(map(mean_precision, rounds[method], unasked)) for method in QUESTION_METHODS],
        [[mean_precision(each, labels) for each in rounds[method]] for method in QUESTION_METHODS],
    ]
    by_beta = [paper.wrong_after_asking(chances, labels, beta) for beta in BETAS]
    return _Fold(np.array(scores), by_beta, paper.gains(chances, labels), paper)
