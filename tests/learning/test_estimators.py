import numpy as np
import pytest
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

from scenesift.model.learning import experiment
from scenesift.model.learning.folds import deal_folds, out_of_fold
from scenesift.model.learning.fusion import ScoreFusion
from scenesift.model.learning.grouping import FeatureGrouper
from scenesift.model.learning.hcfg import Hcfg
from scenesift.model.learning.logistic import GuidedLogistic
from scenesift.model.learning.mca import McaClassifier
from scenesift.model.learning.metrics import average_precision
from scenesift.model.learning.preprocessing import Normaliser
from scenesift.model.learning.svm import CappedSvm, find_landmarks
from tests.learning.scenes import make_ring, make_scenes

ESTIMATORS = [
    Normaliser,
    FeatureGrouper,
    McaClassifier,
    CappedSvm,
    GuidedLogistic,
    ScoreFusion,
    Hcfg,
]


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_estimators_follow_scikit_learns_conventions(estimator):
    results = check_estimator(estimator(), on_skip=None, on_fail=None)

    failed = {
        each["check_name"]: each["exception"] for each in results if each["status"] == "failed"
    }
    assert failed == {}


def test_the_capped_svm_ranks_as_well_as_an_exact_one_where_no_line_would():
    known, new = make_ring(), make_ring(seed=1)

    capped, exact = (
        average_precision(
            new.truth, svm.fit(known.vectors, known.truth).decision_function(new.vectors)
        )
        for svm in (CappedSvm(), SVC())
    )

    assert capped > exact - 0.02 > 0.9


def test_the_capped_svm_stops_growing():
    scenes = make_scenes(3000)

    svm = CappedSvm(landmarks=20).fit(scenes.vectors, scenes.truth)

    assert 10 < len(svm.scorer_.landmarks) <= 20


@pytest.mark.parametrize("copies", [1, 5])
def test_no_landmark_is_a_photo_even_an_unusual_or_repeated_one(copies):
    photos = make_scenes(60).vectors
    photos[:10] *= 10

    landmarks = find_landmarks(photos.repeat(copies, axis=0), 64)

    assert np.linalg.norm(landmarks[:, None] - photos, axis=2).min() > 1


def test_folds_share_out_even_a_rare_class():
    present = np.arange(90) < 6

    folds = deal_folds(present, 3)

    assert np.bincount(folds).tolist() == [30, 30, 30]
    assert np.bincount(folds[present]).tolist() == [2, 2, 2]


def test_held_out_scores_know_nothing_of_their_own_labels():
    vectors = np.random.default_rng(0).standard_normal((300, 400), np.float32)
    present = np.arange(300) < 150
    learn = CappedSvm().learn

    held_out = out_of_fold(learn, vectors, present, deal_folds(present, 3))

    assert average_precision(present, learn(vectors, present).score(vectors)) > 0.95
    assert average_precision(present, held_out) < 0.6


def test_hcfg_keeps_the_q_models_whose_groups_tell_the_concept():
    rng = np.random.default_rng(0)
    causes = rng.normal(size=(400, 3))
    vectors = causes.repeat([40, 30, 20], axis=1) + rng.normal(size=(400, 90)) / 4
    present = causes[:, 1] + rng.normal(size=400) / 2 > 0

    hcfg = Hcfg(top=2).fit(vectors, present)

    assert len(hcfg.svms_) == len(hcfg.mcas_) == 3
    kept = [member.scaling.columns.tolist() for member in hcfg.scorer_.members]
    assert kept == [list(range(40, 70))] * 2


@pytest.mark.parametrize("kernel_fits_memory", [True, False])
def test_the_baseline_is_scikit_learns_own_svm(monkeypatch, kernel_fits_memory):
    monkeypatch.setattr(experiment, "_KERNEL_IN_MEMORY_PHOTOS", 1000 * kernel_fits_memory)
    ring = make_ring(150)
    folds = deal_folds(ring.truth, 3)

    result = experiment.cross_validate("ring", ring.vectors, ring.truth, None)

    expected = cross_val_score(
        SVC(C=10), ring.vectors, ring.truth, cv=PredefinedSplit(folds), scoring="average_precision"
    )
    assert [fold.precision["svm"] for fold in result.folds] == pytest.approx(expected)
