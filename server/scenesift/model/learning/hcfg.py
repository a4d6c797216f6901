"""The whole of Yang et al., "A Multimedia Semantic Retrieval Mobile System Based on HCFGs"."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from scenesift.model.learning.base import ConceptClassifier
from scenesift.model.learning.folds import FOLDS, deal_folds, out_of_fold
from scenesift.model.learning.fusion import ScoreFusion, best_first
from scenesift.model.learning.grouping import Correlation, FeatureGrouper
from scenesift.model.learning.mca import McaClassifier
from scenesift.model.learning.preprocessing import Normaliser
from scenesift.model.learning.scorers import Committee, Flags, Indices, Member, Scaling, Scorer
from scenesift.model.learning.svm import CappedSvm
from scenesift.model.learning.words import Floats

# A group's SVM may fit closely, since fusion averages its noise away.
GROUP_C = 2.0


class Learner(Protocol):
    def learn(self, vectors: Floats, present: Flags) -> Scorer: ...


@dataclass(frozen=True)
class Candidate:
    """A model learned from all the labels, and its scores for them from models that were not."""

    name: str
    member: Member
    held_out: Floats


def try_out(
    name: str,
    estimator: Learner,
    scaling: Scaling | None,
    vectors: Floats,
    present: Flags,
    folds: Indices,
) -> Candidate:
    seen = scaling.apply(vectors) if scaling else vectors
    member = Member(estimator.learn(seen, present), scaling)
    return Candidate(name, member, out_of_fold(estimator.learn, seen, present, folds))


def held_out_scores(candidates: Sequence[Candidate]) -> Floats:
    return np.column_stack([each.held_out for each in candidates])


def top_candidates(candidates: Sequence[Candidate], present: Flags, top: int) -> list[Candidate]:
    return [candidates[each] for each in best_first(held_out_scores(candidates), present)[:top]]


def fuse(candidates: Sequence[Candidate], present: Flags) -> Committee:
    blend = ScoreFusion().learn(held_out_scores(candidates), present)
    return Committee(tuple(each.member for each in candidates), blend)


class Hcfg(ConceptClassifier):
    """Normalises, groups the features, trains an SVM and an MCA classifier on each group, and
    fuses the `top` (Q) best of them.

    The paper judges models on their training photos, where an SVM is nearly perfect. We use
    out-of-fold scores. `svms_` and `mcas_` hold every group's models, chosen or not.
    """

    def __init__(
        self, correlation: Correlation = "pearson", preference: float = -10, top: int = 6
    ) -> None:
        self.correlation = correlation
        self.preference = preference
        self.top = top

    def learn(self, vectors: Floats, present: Flags) -> Committee:
        self.scaling_ = Normaliser().fit(vectors).scaling_
        self.grouper_ = FeatureGrouper(self.correlation, self.preference)
        self.grouper_.fit(self.scaling_.apply(vectors), present)
        labelled = vectors, present, deal_folds(present, FOLDS)
        self.svms_: list[Candidate] = []
        self.mcas_: list[Candidate] = []
        for number, group in enumerate(self.grouper_.groups_, 1):
            part = self.scaling_.part(group)
            self.svms_.append(try_out(f"group {number} SVM", CappedSvm(C=GROUP_C), part, *labelled))
            self.mcas_.append(try_out(f"group {number} MCA", McaClassifier(), part, *labelled))
        return fuse(top_candidates([*self.svms_, *self.mcas_], present, self.top), present)
