"""Questions and corrections on the Photo screen, and the Teach queue."""

import pytest

from scenesift_client.api import RefusedError, Search, UnreachableError
from scenesift_client.app.state.teach.teaching import ROUND, UP_NEXT
from tests.app.fakes import World

FIRST, SECOND, LAST = "concept 0", "concept 1", "concept 11"


@pytest.fixture
def keywords(world):
    world.find("flood")
    world.state.open_photo(0)
    world.wait()
    return world.viewer.keywords


@pytest.fixture
def teach(world):
    world.state.start_teaching()
    world.wait()
    return world.state.teach


def answer(world, asking, *answers):
    for present in answers:
        asking.answer(present, world.now)
        world.wait(0.4)


def queued(teach):
    return [prompt.photo.id for prompt in teach.queue]


def test_an_answer_moves_the_other_keywords_but_no_row(world, keywords):
    rows = list(keywords.listed)
    answer(world, keywords, False, True)

    assert keywords.listed == rows
    assert (keywords.label(FIRST), keywords.label(SECOND)) == (False, True)
    assert keywords.score("concept 2").probability == pytest.approx(
        keywords.before["concept 2"] + 0.1
    )
    assert (keywords.answered_in_round, keywords.question.concept) == (2, "concept 2")


def test_questions_stop_after_three_until_more_are_asked_for(world, keywords):
    answer(world, keywords, None, None, None, True)
    assert list(world.client.labels.values()) == [None] * 3
    assert (keywords.question, keywords.before) == (None, {})

    keywords.ask_more()
    world.wait()
    assert (keywords.answered_in_round, len(keywords.questions)) == (0, 3)


def test_a_question_cannot_be_answered_twice_while_the_server_is_slow(world, keywords):
    keywords.answer(True, world.now)
    keywords.answer(False, world.now + 5)
    assert keywords.label(FIRST) is True
    world.wait()

    assert world.client.labels == {(0, FIRST): True}


def test_undo_asks_again_even_before_the_answer_has_arrived(world, keywords):
    keywords.answer(True, world.now)
    keywords.undo()
    world.wait()

    assert (world.client.labels, keywords.question.concept) == ({}, FIRST)


def test_a_refused_answer_is_rolled_back_and_asked_again(world, keywords):
    world.client.write_error = RefusedError(403, "down")
    answer(world, keywords, True)

    assert (keywords.label(FIRST), keywords.last_change) == (None, None)
    assert keywords.question.concept == FIRST
    assert [write.refusal for write in world.state.writes.refused] == ["down"]


def test_corrections_add_flip_and_remove_a_label_and_each_can_be_undone(world, keywords):
    assert LAST in keywords.unlisted
    seen = []
    for present in (True, False, None):
        keywords.correct(LAST, present)
        world.wait()
        seen.append(world.client.labels.get((0, LAST), "none"))
    for _ in range(3):
        keywords.undo()
        world.wait()
        seen.append(world.client.labels.get((0, LAST), "none"))

    assert seen == [True, False, "none", False, True, "none"]
    assert keywords.listed[-1] == LAST


def test_undo_takes_verdicts_and_answers_back_newest_first(world, keywords):
    world.viewer.judge("up")
    world.wait()
    answer(world, keywords, True)

    world.viewer.undo()
    world.wait()
    assert (world.client.labels, world.client.verdict_on(0)) == ({}, "up")
    world.viewer.undo()
    world.wait()
    assert world.client.verdict_on(0) is None


def test_teach_advances_at_once_and_ignores_a_double_tap(world, teach):
    assert queued(teach) == list(range(UP_NEXT + 1))

    for delay in (0, 0.29, 0.31):
        teach.answer(True, world.now + delay)
    assert queued(teach)[0] == 2
    world.wait()

    assert list(world.client.labels) == [(0, FIRST), (1, FIRST)]
    assert queued(teach) == list(range(2, UP_NEXT + 3))


def test_teach_never_repeats_a_question_that_the_server_has_not_heard_the_answer_to(world, teach):
    answer(world, teach, True)
    teach.answer(True, world.now)
    teach.refill()
    teach.answer(False, world.now + 1)
    while world.network.jobs:
        world.network.jobs.pop()()

    assert queued(teach) == list(range(3, UP_NEXT + 4))


def test_teach_undo_brings_the_question_back(world, teach):
    answer(world, teach, True, None)
    teach.undo()
    assert (queued(teach)[0], teach.done_in_round) == (1, 1)
    world.wait()

    assert world.client.labels == {(0, FIRST): True}


def test_a_refused_teach_answer_is_asked_again_after_the_photo_on_screen(world, teach):
    world.client.write_error = RefusedError(403, "down")
    answer(world, teach, True)

    assert (queued(teach)[:2], teach.answers) == ([1, 0], [])


def test_teach_drops_a_photo_that_was_flagged_meanwhile(world, teach):
    for photo_id in (0, UP_NEXT + 1):
        world.client.give_feedback(photo_id, Search(), "flag")
    answer(world, teach, True, True)

    assert not {0, UP_NEXT + 1} & set(queued(teach))
    assert world.state.error is None


def test_a_full_round_shows_until_the_next_answer(world, teach):
    answer(world, teach, *[True] * ROUND)
    assert teach.done_in_round == ROUND
    answer(world, teach, True)
    assert teach.done_in_round == 1


def test_a_chosen_concept_replaces_the_queue_and_a_late_reply_is_dropped(world, teach):
    teach.limit_to(SECOND)
    teach.limit_to(LAST)
    world.wait()

    assert {prompt.question.concept for prompt in teach.queue} == {LAST}


def test_teach_runs_dry_and_resumes_with_new_photos(tmp_path):
    world = World(tmp_path, count=1)
    teach = world.state.teach
    world.state.start_teaching()
    world.wait()
    answer(world, teach, True)
    assert (teach.queue, teach.exhausted) == ([], True)

    world.client.add_photo()
    world.wait(2)
    assert (queued(teach), teach.exhausted) == ([1], False)


def test_teach_recovers_by_itself_when_the_server_comes_back(world):
    world.client.error = UnreachableError("down")
    world.state.start_teaching()
    world.wait(2)
    assert (world.state.server.error, world.state.teach.exhausted) == ("down", False)

    world.client.error = None
    world.wait(2)
    assert world.state.teach.queue
    assert (world.state.error, world.state.server.offline) == (None, False)


def test_concepts_keep_their_places_and_a_new_one_comes_first(world, teach):
    lessons, added = world.state.lessons, []
    order = [lesson.concept for lesson in lessons.lessons]
    world.client.concepts.reverse()

    lessons.add_concept("kite", "", " flyer, ;glider ", added.append, pytest.fail)
    world.wait()

    assert added[0].synonyms == ("flyer", "glider")
    assert [lesson.concept for lesson in lessons.lessons] == ["kite", *order]


def test_estimates_follow_training_while_the_question_stays(world):
    world.state.open_photo(0)
    world.wait()
    keywords = world.viewer.keywords
    question, before = keywords.question, keywords.score("concept 1").probability

    world.client.label(0, question.concept, present=True)
    world.wait(1.5)

    assert keywords.score("concept 1").probability > before
    assert keywords.question == question
