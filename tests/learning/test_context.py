"""The context that the server trains, stores and asks with."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scenesift.errors import InvalidInputError
from scenesift.model.learning.context import model, training
from scenesift.model.learning.context.experiment import compare_questions
from scenesift.model.learning.context.model import Context, probabilities
from scenesift.model.learning.context.statistics import precisions
from scenesift.model.learning.context.training import train_context
from scenesift.model.learning.scorers import floats
from tests.learning.streets import FLOOD, KIOSK, ROAD, make_streets

NAN = np.nan
KNOWN, NEW = make_streets(600), make_streets(1000, seed=1)


def moved_by_a_flood(context, answer=1):
    """The log-odds of an undecided photo, once it is known to show a flood."""
    answers = np.full((1, context.concepts), NAN, np.float32)
    answers[0, FLOOD] = answer
    return context.update(np.zeros_like(answers), answers)[0]


def test_a_surprise_moves_linked_concepts_and_changes_the_next_question():
    links = floats([[0, 4], [4, 0]])
    context = replace(Context.independent(3), linked=np.array([0, 2]), links=links)
    logits, answers = floats([[np.log(1 / 3), 1, 0]]), floats([[1, NAN, NAN]])

    # A yes at a probability of 1/4 is a surprise of 3/4, and the link is 4.
    assert context.update(logits, answers)[0] == pytest.approx([np.log(1 / 3), 1, 3])
    assert context.worth(logits, answers * NAN)[0] == pytest.approx([0.25, 0.269, 0.5], abs=1e-3)
    assert context.worth(logits, answers)[0] == pytest.approx([-np.inf, 0.269, 0.047], abs=1e-3)


@pytest.mark.parametrize("share_known", [1, 0.4])
def test_an_answer_moves_what_goes_with_it_and_nothing_else(share_known):
    context = train_context(KNOWN.logits, KNOWN.answers(share=share_known))

    yes, no = moved_by_a_flood(context), moved_by_a_flood(context, 0)

    assert probabilities(yes)[ROAD] > 0.8
    assert probabilities(no)[ROAD] < 0.2
    assert not yes[KIOSK:].any()
    updated = context.update(NEW.logits, NEW.answers(FLOOD))
    assert precisions(updated, NEW.labels)[ROAD] > precisions(NEW.logits, NEW.labels)[ROAD] + 0.15


def test_a_few_dozen_answers_link_two_concepts():
    labels = KNOWN.answers(FLOOD, ROAD)
    labels[30:] = NAN

    assert moved_by_a_flood(train_context(KNOWN.logits, labels))[ROAD] > 0.5


@pytest.mark.parametrize(("photos", "linked"), [(0, True), (200, False)])
def test_twin_detectors_are_linked_until_labels_say_otherwise(photos, linked):
    logits = KNOWN.logits.copy()
    logits[:, KIOSK] = logits[:, FLOOD]
    labels = KNOWN.labels * NAN
    labels[-1, FLOOD] = labels[-2, KIOSK] = 1
    labels[:photos, FLOOD] = KNOWN.labels[:photos, FLOOD]
    labels[:photos, KIOSK] = KNOWN.labels[:photos, KIOSK] * (1 - KNOWN.labels[:photos, FLOOD])

    assert (moved_by_a_flood(train_context(logits, labels))[KIOSK] > 0.5) == linked


def test_a_catalogue_of_only_yes_teaches_nothing_false():
    context = train_context(KNOWN.logits, np.where(KNOWN.labels == 1, KNOWN.labels, NAN))

    assert not context.links.any()
    assert not context.bias.any()


def test_detectors_that_are_all_too_low_are_not_linked_but_are_doubted():
    unrelated = make_streets(600, (1.5,) * 8)
    logits, labels = unrelated.logits[:, 1:] - 3, unrelated.labels[:, 1:]

    context = train_context(logits, labels)

    assert abs(moved_by_a_flood(context)).max() < 0.3
    # Log-odds of -1 really mean 2, so a "no" there is probably wrong.
    assert context.worth(-np.ones_like(logits[:1]), labels[:1] * NAN).min() > 0.7


def test_unlabelled_concepts_stay_put_and_are_asked_about_later():
    context = train_context(KNOWN.logits, KNOWN.answers(FLOOD, ROAD))

    worth = context.worth(np.zeros((1, 5), np.float32), KNOWN.answers()[:1])[0]

    assert context.linked.tolist() == [FLOOD, ROAD]
    assert 0 < worth[KIOSK] < worth[ROAD] / 5


def test_only_the_most_labelled_concepts_are_linked(monkeypatch):
    monkeypatch.setattr(training, "MAX_LINKED", 2)

    assert train_context(KNOWN.logits, KNOWN.answers(1, 4, share=0.5)).linked.tolist() == [1, 4]


@settings(max_examples=40)
@given(st.integers(0, 30), st.integers(0, 6), st.floats(0, 1), st.sampled_from([0, 2, 100]))
def test_any_labels_give_a_model_that_keeps_its_promises(photos, concepts, share, spread):
    rng, shape = np.random.default_rng(photos), (photos, concepts)
    logits = floats(rng.normal(size=shape) * spread)
    labels = floats(np.where(rng.random(shape) < share, rng.random(shape) < 0.5, NAN))

    trained = train_context(logits, labels)

    context, known = Context.from_bytes(trained.to_bytes()), ~np.isnan(labels)
    updated, worth = context.update(logits, labels), context.worth(logits, labels)
    assert context.to_bytes() == train_context(logits, labels).to_bytes()
    assert np.array_equal(updated, trained.update(logits, labels))
    assert np.array_equal(context.update(logits, labels * NAN), logits)
    assert np.array_equal(updated[known], logits[known])
    assert (abs(updated - logits) <= model.MAX_SHIFT + 1e-3).all()
    assert (worth[known] == -np.inf).all()
    assert ((worth[~known] >= 0) & (worth[~known] <= 1)).all()


def test_a_damaged_or_newer_model_is_refused(monkeypatch):
    data = Context.independent(3).to_bytes()

    with pytest.raises(InvalidInputError, match="damaged"):
        Context.from_bytes(data[:-5])
    monkeypatch.setattr(model, "FORMAT_VERSION", 0)
    with pytest.raises(InvalidInputError, match="in format 1"):
        Context.from_bytes(data)


def test_serving_needs_neither_scikit_learn_nor_scipy():
    code = f"import sys, {model.__name__}; print({{'sklearn', 'scipy'}} & set(sys.modules))"

    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize("share_known", [1, 0.7])
def test_the_experiment_finds_chosen_questions_better_than_random_ones(share_known):
    streets = make_streets(600, (2.5,) * 12)
    labels = streets.answers(share=share_known)

    results = compare_questions(streets.logits, labels)

    wrong, unasked, everything = results.scores.values()
    mistaken = ((streets.logits > 0) != labels) & ~np.isnan(labels)
    assert wrong["individual"] == pytest.approx([mistaken.sum() / 600] * 3)
    assert wrong["served"][2] < wrong["served"][0] < wrong["individual"][0]
    assert max(wrong["served"][2], wrong["eq4"][2]) < 0.6 * wrong["random"][2]
    # Answers raise MAP a great deal only where they are counted themselves.
    assert 0 <= unasked["served"][2] - unasked["individual"][2] < 0.02
    assert everything["served"][2] > everything["individual"][2] + 0.03
    assert results.gate.both <= min(results.gate.opened, results.gate.helped)
    assert np.argmax(results.gains) in (FLOOD, ROAD)


def test_the_experiment_needs_photos_with_two_labels():
    assert compare_questions(KNOWN.logits, KNOWN.answers(FLOOD)) is None
