"""Detectors made from words, and the 8-bit scan that applies them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scenesift.model.learning.words import Detector, WordsLearner
from scenesift.model.retrieval.memory.scan import NO_SCORE, PER_LOGIT, VectorTable
from scenesift.model.retrieval.sample import sample_of

AXES = np.eye(8, dtype=np.float32)
QUERY, LOOK, RIVAL, BACKDROP = AXES[:4]


def matches(photos):
    # Opposite subjects average to nothing, so the query is used as it is.
    learner = WordsLearner(photos, np.array([RIVAL, -RIVAL]), BACKDROP[None])
    detector = learner.fit(QUERY)
    return photos @ detector.weights + detector.bias


def photos_of(*groups):
    rows = np.array([vector for count, vector in groups for _ in range(count)], np.float32)
    return rows + np.random.default_rng(0).normal(0, 0.002, rows.shape).astype(np.float32)


def test_sure_matches_bring_in_a_weaker_one_that_looks_like_them():
    sure, unrelated = 0.22 * QUERY + 0.3 * LOOK, np.zeros(8)
    photos = photos_of(
        (20, sure), (200, unrelated), (1, 0.1 * QUERY + 0.3 * LOOK), (1, 0.1 * QUERY)
    )

    logits = matches(photos)

    assert np.flatnonzero(logits > 0).tolist() == [*range(20), 220]


def test_look_alikes_that_another_subject_fits_better_do_not_lower_the_cut_off():
    assert (matches(photos_of((20, 0.14 * QUERY), (200, np.zeros(8))))[:20] > 0).all()
    assert (matches(photos_of((20, 0.14 * QUERY + 0.22 * RIVAL), (200, np.zeros(8)))) < 0).all()


@pytest.mark.parametrize("count", [1, 2, 100])
def test_a_collection_of_nothing_but_matches_is_all_found(count):
    assert (matches(photos_of((count, 0.2 * QUERY))) > 0).all()


@given(st.integers(0, 2_000_000))
def test_the_sample_is_bounded_and_reaches_nearly_the_newest_photo(count):
    ids = np.arange(1, count + 1)

    sample = sample_of(ids, ids)

    assert min(count, 4096) * 0.9 <= len(sample) <= 4100
    assert count == 0 or sample[-1] >= count * 0.9


def test_the_sample_stays_while_a_few_photos_come_or_an_unpicked_one_goes():
    numbers = np.arange(1, 50_001)
    ids = numbers[::-1]
    sample = sample_of(ids, numbers)
    kept = ids != np.setdiff1d(ids, sample)[20_000]

    assert np.array_equal(sample_of(ids[:-100], numbers[:-100]), sample)
    assert np.array_equal(sample_of(ids[kept], numbers[kept]), sample)


@given(seed=st.integers(0, 100), detectors=st.integers(1, 3))
def test_the_scan_agrees_with_plain_arithmetic(seed, detectors):
    random = np.random.default_rng(seed)
    vectors = random.normal(0.01, 0.03, (50, 768)).astype(np.float32)
    weights = random.normal(0, 2, (detectors, 768)).astype(np.float32)
    table = VectorTable(np.full(768, 0.01, np.float32))
    table.grow(20)
    table.put(np.arange(20), vectors[:20])
    table.grow(51)
    table.put(np.arange(20, 50), vectors[20:])

    scores = table.score([Detector(row, -1.0) for row in weights], range(len(table.encoded)))

    assert scores[:, :50] / PER_LOGIT == pytest.approx(weights @ vectors.T - 1, abs=0.1)
    assert (scores[:, 50] == NO_SCORE).all()
