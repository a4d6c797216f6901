"""The ways to make a concept's detector, each tried on the same folds of its labels."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scenesift.model.learning.calibration import calibrate
from scenesift.model.learning.folds import FOLDS, deal_folds, out_of_fold, precision_over_folds
from scenesift.model.learning.fusion import ScoreFusion
from scenesift.model.learning.hcfg import (
    Candidate,
    Hcfg,
    Learner,
    fuse,
    held_out_scores,
    top_candidates,
    try_out,
)
from scenesift.model.learning.logistic import GuidedLogistic
from scenesift.model.learning.preprocessing import even_scaling
from scenesift.model.learning.scorers import Committee, Flags, Linear, Member, Scaling, floats
from scenesift.model.learning.spread import Spread
from scenesift.model.learning.svm import CappedSvm
from scenesift.model.learning.trained import TrainedDetector
from scenesift.model.learning.words import Detector, Floats

# Clean labels reward a closer fit than noisy ones, so both are offered and the folds decide.
BOLD_C, BOLDNESS = 3.0, 3.0
# Q. Choosing it for each concept follows the noise of the folds, and ranks worse.
FUSED = 4


@dataclass(frozen=True)
class Recipe:
    """A model learned from all the labels, with out-of-fold scores for them."""

    candidates: list[Candidate]
    committee: Committee
    held_out: Floats

    @classmethod
    def alone(cls, candidate: Candidate) -> "Recipe":
        unchanged = Linear(floats([1]), floats(0))
        return cls([candidate], Committee((candidate.member,), unchanged), candidate.held_out)


class Trial:
    """One concept's labels and the models made from them. Each is learned when first asked for."""

    def __init__(
        self, vectors: Floats, present: Flags, words: Detector | None, background: Floats
    ) -> None:
        self.vectors, self.present, self.words = floats(vectors), np.asarray(present, bool), words
        self.background = floats(background).reshape(-1, self.vectors.shape[1])
        self.positives = int(self.present.sum())
        self.negatives = len(self.present) - self.positives
        self.folds = deal_folds(self.present, FOLDS)

    def precision(self, held_out: Floats) -> float:
        return precision_over_folds(self.present, held_out, self.folds)

    @cached_property
    def by_words(self) -> Candidate | None:
        if self.words is None:
            return None
        member = Member(Linear(floats(self.words.weights), floats(self.words.bias)))
        return Candidate("words", member, member.score(self.vectors))

    @cached_property
    def _spread(self) -> Spread:
        return Spread.of(np.vstack([self.vectors, self.background]))

    @cached_property
    def guided(self) -> Candidate:
        return self._try("logistic", GuidedLogistic(self.words, self._spread))

    def _try(self, name: str, estimator: Learner, scaling: Scaling | None = None) -> Candidate:
        return try_out(name, estimator, scaling, self.vectors, self.present, self.folds)

    @cached_property
    def hcfg(self) -> Hcfg:
        return Hcfg().fit(self.vectors, self.present)

    @cached_property
    def fusion(self) -> Recipe:
        """The paper's fusion, with our members beside its own."""
        hcfg, scaling = self.hcfg, even_scaling(self.vectors)
        everyone = [
            *filter(None, [self.by_words]),
            self.guided,
            self._try("bold logistic", GuidedLogistic(self.words, self._spread, BOLDNESS)),
            self._try("all-features SVM", CappedSvm(), scaling),
            self._try("bold all-features SVM", CappedSvm(C=BOLD_C), scaling),
            self._try("nearly linear SVM", CappedSvm(C=BOLD_C, linear=1), scaling),
            *hcfg.svms_,
            *hcfg.mcas_,
        ]
        best = top_candidates(everyone, self.present, FUSED)
        held_out = out_of_fold(ScoreFusion().learn, held_out_scores(best), self.present, self.folds)
        return Recipe(best, fuse(best, self.present), held_out)

    def detector(self, recipe: Recipe) -> tuple[TrainedDetector, Floats]:
        """Return the recipe calibrated, and its out-of-fold log-odds for the labelled photos."""
        said = None
        if words := self.by_words:
            said = np.concatenate([words.held_out, words.member.score(self.background)])
        unlabelled = recipe.committee.score(self.background)
        calibration = calibrate(recipe.held_out, self.present, unlabelled, said)
        detector = TrainedDetector(self.vectors.shape[1], recipe.committee, calibration)
        return detector, detector.calibrated(recipe.held_out)
