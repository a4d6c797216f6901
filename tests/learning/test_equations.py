"""Each equation of the HCFG paper, against arithmetic that a reader can check."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import affinity_propagation
from sklearn.metrics import average_precision_score

from scenesift.model.learning import grouping
from scenesift.model.learning.experiment import mean_by_method
from scenesift.model.learning.fusion import ScoreFusion, best_first
from scenesift.model.learning.mca import McaClassifier
from scenesift.model.learning.metrics import average_precision, f1_at_cut_off
from scenesift.model.learning.preprocessing import Normaliser
from scenesift.model.learning.scorers import floats


def columns(*values):
    return floats(values).T


def test_preprocessing_standardises_and_drops_features_that_hardly_vary():
    usual, constant, one_stray = np.tile([1, 5], 1000), np.full(2000, 7), np.arange(2000) == 0

    normaliser = Normaliser().fit(columns(constant, usual, one_stray))

    # The usual feature has mean 3 and deviation 2.
    assert normaliser.transform([[7, 9, 0]]).tolist() == [[3]]


def test_eq_1_pearson():
    matrix = grouping.pearson(columns([1, 2, 3], [1, 2, 9], [5, 5, 5]))

    # Centred: (-1, 0, 1) and (-3, -2, 5), so 8 / (√2 √38). The constant agrees with nothing.
    r = 8 / 76**0.5
    assert matrix == pytest.approx(np.array([[1, r, 0], [r, 1, 0], [0, 0, 1]]))


def test_eq_2_spearman():
    matrix = grouping.spearman(columns([1, 2, 3], [1, 2, 900], [30, 10, 20], [4, 4, 8]))

    # Centred ranks: (-1, 0, 1) twice, (1, -1, 0), and (-½, -½, 1) for the tie.
    assert matrix[0] == pytest.approx([1, 1, -1 / 2, 1.5 / 3**0.5])


def test_eq_3_similarity_is_correlation_over_the_positives_only():
    vectors = columns([1, 2, 3, 0, 50], [2, 4, 6, 50, 0])

    grouper = grouping.FeatureGrouper().fit(vectors, [1, 1, 1, 0, 0])

    assert grouper.correlation_ == pytest.approx(np.ones((2, 2)))


def test_eq_4_responsibility():
    similarity = floats([[-1, 0.8, 0.1], [0.8, -1, 0.3], [0.1, 0.3, -1]])
    availability = floats([[0, -0.5, 0], [0, 0, 0], [0, 0, 2]])

    result = grouping.responsibilities(similarity, availability)

    # Row 0's offers are (-1, 0.3, 0.1), row 1's (0.8, -1, 0.3) and row 2's (0.1, 0.3, 1).
    expected = [[-1.3, 0.7, -0.2], [0.5, -1.8, -0.5], [-0.9, -0.7, -1.3]]
    assert result == pytest.approx(np.array(expected))


RESPONSIBILITY = floats([[-1, 0.7, -0.2], [0.5, -0.5, -0.5], [0.2, 0.1, -1.3]])


def test_eq_5_availability():
    result = grouping.availabilities(RESPONSIBILITY)

    # Feature 0 offers 1 its own -1 plus 2's 0.2, and offers 2 its own -1 plus 1's 0.5.
    assert result[[1, 2], 0] == pytest.approx([-0.8, -0.5])
    # Feature 1 offers 0 -0.5 + 0.1, and offers 2 -0.5 + 0.7, which is capped at zero.
    assert result[[0, 2], 1] == pytest.approx([-0.4, 0])


def test_eq_6_self_availability():
    result = grouping.availabilities(RESPONSIBILITY)

    assert result.diagonal() == pytest.approx([0.5 + 0.2, 0.7 + 0.1, 0])


def test_eq_7_each_feature_takes_the_exemplar_with_most_evidence():
    evidence = floats([[1, -2, -3, -1], [-1, -2, 2, -4], [-3, -1, 3, -2], [2, -1, -2, -3]])

    assert grouping.choose_exemplars(evidence).tolist() == [0, 2, 2, 0]


def test_groups_are_the_hidden_causes_as_scikit_learn_finds_too():
    rng = np.random.default_rng(0)
    vectors = (
        rng.normal(size=(200, 3)).repeat([40, 30, 20], axis=1) + rng.normal(size=(200, 90)) / 2
    )

    grouper = grouping.FeatureGrouper().fit(vectors, np.ones(200))

    expected = [list(range(40)), list(range(40, 70)), list(range(70, 90))]
    assert [group.tolist() for group in grouper.groups_] == expected
    theirs, _ = affinity_propagation(
        grouper.correlation_.astype(float), preference=-10, damping=0.9, random_state=0
    )
    assert np.unique(grouper.exemplars_).tolist() == theirs.tolist()


@pytest.mark.parametrize("correlation", ["pearson", "spearman"])
@pytest.mark.parametrize("positives", [1, 2, 3])
def test_twins_constants_and_a_handful_of_positives_still_give_a_few_groups(correlation, positives):
    vectors = np.random.default_rng(0).normal(size=(8, 20)).repeat(3, axis=1)
    vectors[:, :5] = 1

    grouper = grouping.FeatureGrouper(correlation).fit(vectors, np.arange(8) < positives)

    assert sorted(np.concatenate(grouper.groups_)) == list(range(60))
    assert len(grouper.groups_) <= 5


def test_mca_sums_the_correlations_of_a_photos_intervals():
    vectors = columns([1, 2, 3, 4, 5, 6], [6, 5, 1, 2, 3, 4])

    mca = McaClassifier(intervals=2).fit(vectors, [0, 0, 0, 0, 1, 1])

    # Feature 0's upper half holds both positives: (2/6 - ½·⅓) / √(½·½·⅓·⅔) = 1/√2.
    # Feature 1's halves hold one each, so they weigh nothing.
    assert mca.decision_function([[9, 0], [3, 9]]) == pytest.approx([0.5**0.5, -(0.5**0.5)])


def test_an_mca_weight_is_the_cosine_in_the_full_correspondence_analysis():
    rng = np.random.default_rng(0)
    values = rng.normal(size=60)
    present = values + rng.normal(size=60) > 0.5
    interval = values.argsort().argsort() // 20
    table = np.column_stack([np.eye(3)[interval], ~present, present]) / 120
    expected = np.outer(table.sum(axis=1), table.sum(axis=0))
    _, strengths, axes = np.linalg.svd((table - expected) / expected**0.5, full_matrices=False)
    places = axes.T * strengths
    places /= np.linalg.norm(places, axis=1, keepdims=True)

    mca = McaClassifier(intervals=3).fit(values[:, None], present)

    assert mca.scorer_.weights[:, 0] == pytest.approx(places[:3] @ places[4], abs=1e-6)


def test_eq_8_fusion():
    scores = columns([3, 1, -1, -3], [2, -1, 1, -2])

    fusion = ScoreFusion(intervals=2).fit(scores, [1, 1, 0, 0])

    # Model 0: α = 2 and γ = 1. Its halves correlate by ±1, so β is 1 above and 0 below.
    # Model 1: α = 1.5 and γ = (1 + ⅔) / 2 = ⅚. Its halves correlate by 0, so β = ½,
    # and γβ / (γ + β) = 5/16.
    fused = fusion.decision_function([[4, 3], [-4, -3]])
    assert fused == pytest.approx([1 / 2 * 4 / 2 + 5 / 16 * 3 / 1.5, 0 - 5 / 16 * 3 / 1.5])


def test_the_top_q_are_those_with_the_best_average_precision():
    scores = columns([1, 2, 3], [3, 2, 1], [2, 3, 1])

    # The one positive comes third, first and second.
    assert best_first(scores, np.array([True, False, False])).tolist() == [1, 2, 0]


def test_eq_10_mean_average_precision():
    flood, fire = average_precision([1, 0, 1, 0]), average_precision([0, 1, 0, 0])

    result = mean_by_method([{"hcfg": flood}, {"hcfg": fire}])

    assert result == {"hcfg": pytest.approx(((1 + 2 / 3) / 2 + 1 / 2) / 2)}


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 5)), max_size=20))
def test_average_precision_treats_ties_as_scikit_learn_does(photos):
    relevant, scores = zip((True, 2), *photos, strict=True)

    assert average_precision(relevant, scores) == pytest.approx(
        average_precision_score(relevant, scores)
    )


def test_f1_counts_positive_logits_as_found():
    # One of the two found is right, and there are three to find.
    assert f1_at_cut_off([1, 1, 1, 0], [2, 0, -1, 3]) == pytest.approx(2 * 1 / (2 + 3))
