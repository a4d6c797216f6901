"""The HCFG paper's experiments for one concept, beside the detector that the server would train."""

from dataclasses import dataclass
from statistics import mean

import numpy as np
from sklearn.decomposition import PCA
from sklearn.svm import SVC

from scenesift.model.learning.folds import FOLDS, deal_folds
from scenesift.model.learning.grouping import FeatureGrouper
from scenesift.model.learning.hcfg import Candidate, fuse, top_candidates
from scenesift.model.learning.metrics import average_precision, f1_at_cut_off
from scenesift.model.learning.recipes import Trial
from scenesift.model.learning.scorers import Flags, Indices, floats, rbf_kernel
from scenesift.model.learning.training import conclude
from scenesift.model.learning.words import Detector, Floats

METHODS = {
    "words": "Words only",
    "svm": "One SVM",
    "scaled_svm": "One SVM, scaled",
    "group_svm": "Mean group SVM",
    "group_mca": "Mean group MCA",
    "hcfg": "HCFG as printed",
    "served": "As served",
}
# Of each class, so that every fold within a fold has some.
FEWEST_LABELS = 2 * FOLDS
LARGEST_Q = 12
_KERNEL_IN_MEMORY_PHOTOS = 6000


@dataclass(frozen=True)
class FeatureMap:
    """Each feature's place on two principal components, and the row of its exemplar."""

    points: Floats
    exemplars: Indices


@dataclass(frozen=True)
class Fold:
    """`precision` and `f1` are by method, and `precision_by_q` starts at Q = 1."""

    precision: dict[str, float]
    f1: dict[str, float]
    precision_by_q: list[float]
    groups: int
    recipe: str
    feature_map: FeatureMap


@dataclass(frozen=True)
class ConceptResult:
    """`logits` has each photo's log-odds from a served detector that did not see its label."""

    name: str
    positives: int
    negatives: int
    folds: list[Fold]
    logits: Floats

    @property
    def precision(self) -> dict[str, float]:
        return mean_by_method([fold.precision for fold in self.folds])

    @property
    def f1(self) -> dict[str, float]:
        return mean_by_method([fold.f1 for fold in self.folds])


def mean_by_method(scores: list[dict[str, float]]) -> dict[str, float]:
    """Over concepts' average precisions, this is the MAP of Eq. (10)."""
    return {method: mean(each[method] for each in scores) for method in scores[0]}


def cross_validate(
    name: str, vectors: Floats, labels: Floats, words: Detector | None
) -> ConceptResult:
    """Train on two folds and test on the third. Only `words` has seen it, without its labels.

    A label is 1, 0 or NaN for unknown.
    """
    known, present = ~np.isnan(labels), labels == 1
    dealt = np.zeros(len(labels), np.int64)
    dealt[known] = deal_folds(present[known], FOLDS)
    folds, logits = [], np.empty(len(labels), np.float32)
    for held in (dealt == fold for fold in range(FOLDS)):
        trial = Trial(vectors[known & ~held], present[known & ~held], words, vectors[:0])
        training = conclude(trial, incumbent=None)
        detector = training.detector or words
        assert detector is not None
        logits[held] = detector.logits(vectors[held])
        tested = known & held
        folds.append(
            _test(trial, training.recipe, vectors[tested], present[tested], logits[tested])
        )
    return ConceptResult(name, int(present.sum()), int((labels == 0).sum()), folds, logits)


def _test(trial: Trial, recipe: str, vectors: Floats, present: Flags, served: Floats) -> Fold:
    def precision(scores: Floats) -> float:
        return average_precision(present, scores)

    def mean_precision(candidates: list[Candidate]) -> float:
        return mean(precision(each.member.score(vectors)) for each in candidates)

    hcfg = trial.hcfg
    logits = {"words": trial.by_words.member.score(vectors)} if trial.by_words else {}
    logits["served"] = served
    scale = hcfg.scaling_.apply
    measured = {method: precision(scores) for method, scores in logits.items()} | {
        "svm": precision(_exact_svm(trial.vectors, trial.present, vectors, C=10)),
        "scaled_svm": precision(
            _exact_svm(scale(trial.vectors), trial.present, scale(vectors), C=1)
        ),
        "group_svm": mean_precision(hcfg.svms_),
        "group_mca": mean_precision(hcfg.mcas_),
        "hcfg": precision(hcfg.decision_function(vectors)),
    }
    best = top_candidates([*hcfg.svms_, *hcfg.mcas_], trial.present, LARGEST_Q)
    scores = np.column_stack([each.member.score(vectors) for each in best])
    return Fold(
        precision={method: measured[method] for method in METHODS if method in measured},
        f1={method: f1_at_cut_off(present, each) for method, each in logits.items()},
        precision_by_q=[
            precision(fuse(best[:q], trial.present).chair.score(scores[:, :q]))
            for q in range(1, LARGEST_Q + 1)
        ],
        groups=len(hcfg.svms_),
        recipe=recipe,
        feature_map=_map_features(hcfg.grouper_),
    )


def _exact_svm(known: Floats, present: Flags, unknown: Floats, C: float) -> Floats:
    """A baseline: LIBSVM with an exact RBF kernel on all features, at scikit-learn's width."""
    deviation = max(known.std(), np.float32(1e-9))
    known, unknown = known / deviation, unknown / deviation
    if len(known) > _KERNEL_IN_MEMORY_PHOTOS:
        return floats(SVC(C=C, gamma="auto").fit(known, present).decision_function(unknown))
    # The same model, several times sooner.
    svm = SVC(C=C, kernel="precomputed").fit(rbf_kernel(known, known), present)
    return floats(svm.decision_function(rbf_kernel(unknown, known)))


def _map_features(grouper: FeatureGrouper) -> FeatureMap:
    """Place each feature by its correlations with all the others."""
    points = np.zeros((len(grouper.correlation_), 2), np.float32)
    if len(points) > 2:
        points[:] = PCA(2, svd_solver="randomized", random_state=0).fit_transform(
            grouper.correlation_
        )
    return FeatureMap(points, grouper.exemplars_)
