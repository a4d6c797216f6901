import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scenesift.model.learning.metrics import average_precision
from scenesift.model.learning.teaching import pick_photos
from tests.learning.scenes import PLACES, make_places


def picked(scenes, count, labelled=(), present=(), logits=None):
    picks = pick_photos(
        scenes.vectors,
        scenes.by_words if logits is None else logits,
        scenes.vectors[list(labelled)],
        np.array(present, bool),
        count,
    )
    return [row for row, _ in picks]


def test_twenty_answers_teach_more_than_twenty_at_random():
    scenes = make_places()
    rows, logits = [], scenes.by_words
    for _ in range(2):
        rows += picked(scenes, 10, rows, scenes.truth[rows], logits)
        logits = scenes.train(rows).detector.logits(scenes.vectors)

    by_chance = scenes.train(np.arange(20)).detector.logits(scenes.vectors)

    assert len(set(rows)) == 20
    taught = average_precision(scenes.truth, logits)
    assert taught > max(average_precision(scenes.truth, by_chance), 0.95)


def test_equally_doubtful_photos_are_taken_from_places_not_yet_asked_about():
    scenes = make_places()
    logits = np.random.default_rng(0).normal(0, 0.1, len(scenes.truth)).astype("f4")

    rows = picked(scenes, PLACES - 2, [0, 1], [True, False], logits)

    assert {row % PLACES for row in rows} == set(range(2, PLACES))


def test_one_sided_answers_move_the_questions_toward_the_missing_answer():
    scenes = make_places()

    after_yes, after_no = (picked(scenes, 10, range(10), [each] * 10) for each in (True, False))

    assert scenes.by_words[after_yes].mean() < 0 < scenes.by_words[after_no].mean()


def test_the_few_matches_of_a_rare_concept_are_asked_about():
    scenes = make_places()
    logits = np.full(len(scenes.truth), -8, "f4")
    logits[[5, 6]] = 2

    assert {5, 6} <= set(picked(scenes, 10, logits=logits))


def test_something_absent_is_asked_of_the_likeliest_photos():
    scenes = make_places(bias=-20)

    rows = picked(scenes, 10)

    assert len(rows) == 10
    assert scenes.by_words[rows].min() > np.median(scenes.by_words)


def test_each_pick_says_why():
    pool = np.eye(3, dtype="f4")

    picks = pick_photos(pool, np.array([4, 0, -5], "f4"), pool[:0], np.zeros(0, bool), 3)

    assert picks == [(1, "unsure"), (0, "likely"), (2, "different")]


@settings(max_examples=60)
@given(
    shots=st.lists(st.integers(0, 7), max_size=20),
    labelled=st.lists(st.integers(0, 7), max_size=3),
    level=st.sampled_from([-32, 0, 32]),
    count=st.integers(1, 10),
)
@pytest.mark.filterwarnings("error")
def test_a_burst_is_asked_about_once_and_not_after_one_of_it_is_labelled(
    shots, labelled, level, count
):
    rng, views = np.random.default_rng(0), np.eye(8, dtype="f4")
    pool = (views[shots] + rng.normal(0, 0.01, (len(shots), 8))).astype("f4")
    logits = rng.normal(level, 3, len(shots)).astype("f4")

    picks = pick_photos(pool, logits, views[labelled], np.ones(len(labelled), bool), count)

    new, asked = set(shots) - set(labelled), {shots[row] for row, _ in picks}
    assert asked <= new
    assert len(picks) == len(asked) == min(count, len(new))
