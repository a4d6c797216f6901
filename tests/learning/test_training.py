import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scenesift.model.learning.metrics import average_precision, f1_at_cut_off
from scenesift.model.learning.trained import TrainedDetector
from scenesift.model.learning.training import choose, train_concept
from scenesift.model.learning.words import Detector
from tests.learning.scenes import WIDTH, make_ring, make_scenes


def gains(scenes, rows):
    """Over the words: in AP on the unlabelled photos, and in F1 on all of them."""
    logits = scenes.train(rows).detector.logits(scenes.vectors)
    rest = np.delete(np.arange(len(logits)), rows)
    return np.subtract(
        *(
            (average_precision(scenes.truth[rest], each[rest]), f1_at_cut_off(scenes.truth, each))
            for each in (logits, scenes.by_words)
        )
    )


@pytest.mark.parametrize("share", [0.05, 0.5])
@pytest.mark.parametrize(("yes", "no"), [(5, 0), (40, 0), (10, 10), (40, 40), (40, 400)])
def test_labels_improve_both_order_and_cut_off_for_rare_and_common_concepts(share, yes, no):
    scenes = make_scenes(share=share)

    # A handful of labels may be unlucky.
    assert min(gains(scenes, scenes.rows(yes, no))) > (0.01 if yes > 10 else -0.005)


@pytest.mark.parametrize("count", [1, 5])
def test_the_first_positives_help_on_average(count):
    scenes = make_scenes()

    each = [gains(scenes, rows) for rows in scenes.rows(10 * count).reshape(10, count)]

    assert min(np.mean(each, axis=0)) > 0


def test_labels_from_the_top_of_a_search_do_not_make_everything_a_match():
    scenes = make_scenes()

    assert min(gains(scenes, np.argsort(-scenes.by_words)[:30])) > 0


def test_many_wrong_results_from_the_top_do_limited_harm_beside_one_right_one():
    scenes = make_scenes()
    order = np.argsort(-scenes.by_words)
    rows = np.r_[scenes.rows(1), order[~scenes.truth[order]][:20]]

    # They differ from the concept in one feature only, and one positive cannot say which.
    assert min(gains(scenes, rows)) > -0.08


def test_a_page_of_rejections_alone_sinks_the_photos_like_them():
    scenes = make_scenes()
    lookalikes = np.flatnonzero(~scenes.truth)[:100]
    # The words see feature 2, and only labels can show what the next ones mean.
    scenes.vectors[lookalikes, 2:10] += 5

    assert min(gains(scenes, lookalikes[scenes.by_words[lookalikes] > 0][:10])) > 0.05


def test_positives_alone_find_what_the_words_missed_altogether():
    scenes = make_scenes()
    scenes.words = Detector(np.eye(WIDTH, dtype="f4")[-1], -8)

    order, cut_off = gains(scenes, scenes.rows(80))

    assert order > 0.6
    assert cut_off > 0.6


def test_positives_alone_are_enough_without_words():
    scenes = make_scenes()

    logits = scenes.train(scenes.rows(60), words=None).detector.logits(scenes.vectors)

    assert average_precision(scenes.truth, logits) > 0.9
    assert f1_at_cut_off(scenes.truth, logits) > 0.6


@pytest.mark.parametrize(("yes", "no", "unlabelled"), [(0, 0, 50), (0, 20, 50), (20, 0, 0)])
def test_the_words_go_on_serving_when_nothing_can_be_learned(yes, no, unlabelled):
    scenes = make_scenes()

    training = scenes.train(scenes.rows(yes, no), background=scenes.vectors[:unlabelled])

    assert (training.detector, training.recipe) == (None, "words")
    assert (training.summary["positives"], training.summary["negatives"]) == (yes, no)


def test_probabilities_are_calibrated_when_everything_is_labelled():
    scenes, new = make_scenes(5000), make_scenes(20_000, seed=1)

    logits = scenes.train(np.arange(5000)).detector.logits(new.vectors)

    for low, high in [(-30, -2), (-2, 0), (0, 2), (2, 30)]:
        band = (low < logits) & (logits <= high)
        promised = (1 / (1 + np.exp(-logits[band]))).mean()
        assert new.truth[band].mean() == pytest.approx(promised, abs=0.1)


def test_more_recipes_compete_as_labels_grow():
    scenes = make_scenes()

    compared = [set(scenes.train(scenes.rows(n, n)).summary["held_out"]) for n in (9, 10, 30)]

    assert compared == [set(), {"words", "logistic"}, {"words", "logistic", "fusion"}]


def test_the_fusion_is_promoted_where_it_is_better_and_says_what_it_is_made_of():
    ring, new = make_ring(), make_ring(seed=1)

    training = ring.train(np.arange(600), incumbent="logistic")

    summary = json.loads(json.dumps(training.summary, allow_nan=False))
    assert training.recipe == "fusion"
    assert f"against {summary['held_out']['logistic']:.3f} for the logistic" in training.reason
    assert sum(summary["groups"]) == WIDTH
    assert sum(member["weight"] for member in summary["members"]) == pytest.approx(1)
    assert average_precision(new.truth, training.detector.logits(new.vectors)) > 0.9


def words_that_are_right(bias):
    """Feature 0 tells the concept by a hair, so learning can only add noise."""
    scenes = make_scenes(200)
    scenes.vectors = np.random.default_rng(1).standard_normal((200, WIDTH), np.float32)
    scenes.vectors[:, 0] = np.where(scenes.truth, 0.01, -0.01) * np.arange(1, 201)
    scenes.words = Detector(np.eye(WIDTH, dtype="f4")[0], bias)
    return scenes


def test_words_that_nothing_beats_are_kept():
    scenes = words_that_are_right(bias=0)

    training = scenes.train(scenes.rows(15, 15))

    assert (training.detector, training.recipe) == (None, "words")
    assert training.summary["held_out"]["logistic"] < training.summary["held_out"]["words"] == 1


def test_words_with_the_best_order_still_get_a_better_cut_off():
    scenes = words_that_are_right(bias=-5)

    training = scenes.train(scenes.rows(25, 200))

    assert training.recipe == "calibrated words"
    assert f1_at_cut_off(scenes.truth, training.detector.logits(scenes.vectors)) > 0.7


SCORES = st.floats(0, 1)


@given(
    st.fixed_dictionaries({"words": SCORES, "logistic": SCORES, "fusion": SCORES}),
    st.sampled_from(["words", "logistic", "fusion"]),
    st.floats(0, 0.2),
)
def test_the_winner_is_never_worse_than_the_recipe_in_service(held_out, serving, margin):
    assert held_out[choose(held_out, serving, margin)] >= held_out[serving]


def test_a_lead_within_the_noise_does_not_displace_the_logistic_model():
    held_out = {"logistic": 0.9, "fusion": 0.91}

    assert [choose(held_out, "logistic", margin) for margin in (0.02, 0)] == ["logistic", "fusion"]


def test_training_twice_gives_the_same_bytes():
    first, second = (make_ring().train(np.arange(300)).detector.to_bytes() for _ in range(2))

    assert first == second


@settings(max_examples=40)
@given(
    yes=st.sampled_from([1, 2, 10, 31]),
    no=st.sampled_from([0, 1, 10, 31]),
    unlabelled=st.sampled_from([0, 1, 40]),
    width=st.sampled_from([1, 2, 9]),
    different=st.sampled_from([1, 2, 200]),
    has_words=st.booleans(),
)
@pytest.mark.filterwarnings("error")
def test_odd_collections_give_a_sound_detector_or_none(
    yes, no, unlabelled, width, different, has_words
):
    rng = np.random.default_rng(0)
    photos = rng.standard_normal((different, width), np.float32)
    vectors = photos[rng.integers(different, size=yes + no + unlabelled)]

    training = train_concept(
        vectors[: yes + no],
        np.arange(yes + no) < yes,
        words=Detector(np.ones(width, np.float32), -1) if has_words else None,
        background=vectors[yes + no :],
        incumbent=None,
    )

    assert json.loads(json.dumps(training.summary, allow_nan=False))["positives"] == yes
    if training.detector:
        logits = TrainedDetector.from_bytes(training.detector.to_bytes()).logits(vectors)
        assert (abs(logits) < 29).all()
