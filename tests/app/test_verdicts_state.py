from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scenesift_client.api import RefusedError, Search, UnreachableError
from tests.app.fakes import World, make_photo

VERDICTS = ("up", "down", "wrong", "flag")
FAULTS = {"send": None, "lose": UnreachableError("down"), "refuse": RefusedError(403, "No.")}


@pytest.fixture
def results(world):
    return world.find("flood")


def test_a_verdict_shows_at_once_and_a_second_tap_undoes_it(world, results):
    photo, verdicts = results.photos[3], results.verdicts

    verdicts.toggle(photo, "up")
    assert (verdicts.on(photo), world.client.verdict_on(3)) == ("up", None)
    world.wait()
    assert world.client.verdict_on(3) == "up"

    verdicts.toggle(photo, "up")
    assert verdicts.on(photo) is None
    world.wait()
    assert world.client.verdict_on(3) is None


@pytest.mark.parametrize("verdict", VERDICTS)
@pytest.mark.parametrize("is_sent", [True, False])
def test_a_stack_takes_a_verdict_whole_and_one_undo_leaves_it_as_it_was(world, verdict, is_sent):
    client = world.client
    client.photos[0] = make_photo(0, stack_size=3, twins=(7, 8))
    client.give_feedback(8, Search("flood"), "down")
    results = world.find("flood")

    results.verdicts.toggle(results.photos[0], verdict)
    if is_sent:
        world.wait()
        assert [client.verdict_on(n) for n in (0, 7, 8, 9)] == [verdict, verdict, verdict, None]
    results.verdicts.undo(results.verdicts.last_given.photo_id)
    world.wait()

    assert [client.verdict_on(n) for n in (0, 7, 8)] == [None, None, "down"]


def test_a_stacks_verdict_from_an_earlier_list_is_undone_on_all_its_frames(world):
    world.client.photos[0] = photo = make_photo(0, stack_size=2, twins=(7,))
    for _ in range(2):
        world.find("flood").verdicts.toggle(photo, "down")
        world.wait()
    assert (world.client.changes, world.client.verdicts) == (4, {})


def test_writes_keep_their_order_even_if_the_newest_job_always_runs_first(world, results):
    for verdict in ("up", "down", "wrong", "wrong"):
        results.verdicts.toggle(results.photos[0], verdict)

    while world.network.jobs:
        world.network.jobs.pop()()

    assert [given.verdict for given in world.client.verdicts.values()] == ["up", "down"]
    assert results.verdicts.on(results.photos[0]) == "down"


@given(
    st.lists(
        st.tuples(st.integers(0, 1), st.sampled_from(VERDICTS)) | st.sampled_from(list(FAULTS)),
        max_size=20,
    )
)
def test_the_cards_end_up_agreeing_with_the_server_whichever_writes_fail(steps):
    world = World(Path("/nonexistent"), count=2)
    world.wait(0.2)
    results, client = world.find("flood"), world.client
    for step in steps:
        if isinstance(step, tuple):
            results.verdicts.toggle(results.photos[step[0]], step[1])
        elif world.network.jobs:
            client.write_error = FAULTS[step]
            world.network.jobs.pop(0)()
    client.write_error = None
    world.network.deliver()
    world.state.writes.retry()
    world.network.deliver()

    for photo in results.photos:
        assert results.verdicts.on(photo) == client.verdict_on(photo.id)
        assert results.verdicts.hides(photo) == (client.verdict_on(photo.id) == "flag")


def test_refused_writes_are_rolled_back_and_counted_until_dismissed(world, results):
    world.client.write_error = RefusedError(403, "Viewers may not.")
    results.verdicts.toggle(results.photos[0], "up")
    results.verdicts.toggle(results.photos[1], "flag")
    world.wait()

    assert not results.verdicts.exist
    assert [write.refusal for write in world.state.writes.refused] == ["Viewers may not."] * 2


def test_undoing_a_verdict_from_an_earlier_day_uncovers_the_one_it_replaced(world):
    for verdict in ("up", "down"):
        world.client.give_feedback(2, Search("flood"), verdict)
    results = world.find("flood")
    photo = results.photos[2]
    assert (results.verdicts.on(photo), results.verdicts.last_given) == ("down", None)

    results.verdicts.toggle(photo, "down")
    world.wait()

    assert results.verdicts.on(photo) == "up"


def test_cards_stay_until_re_rank_which_waits_for_the_verdicts(world, results):
    assert world.search.offer is None
    results.verdicts.toggle(results.photos[0], "wrong")
    world.client.add_photo()
    world.wait(10)
    assert (world.search.results, world.search.offer) == (results, "Re-rank")

    results.verdicts.toggle(results.photos[1], "wrong")
    world.search.run()
    while world.network.jobs:
        world.network.jobs.pop()()

    assert world.ids[0] == 2


def test_a_quick_re_rank_is_not_offered_again_for_the_same_verdict(world, results):
    results.verdicts.toggle(results.photos[0], "flag")
    world.search.run()
    world.network.deliver()
    re_ranked = world.search.results
    world.wait(5)

    assert (world.search.results, world.search.offer) == (re_ranked, None)


def test_a_search_that_a_verdict_overtakes_is_made_again(world, results):
    world.search.run()
    results.verdicts.toggle(results.photos[0], "flag")
    world.wait()

    assert world.ids[0] == 1


def test_training_offers_re_rank_and_moves_nothing(world, results):
    world.client.changes, world.client.training = 1, 1
    world.wait(10)
    assert not world.state.server.has_news
    assert (world.search.results, world.search.offer) == (results, "Re-rank")

    world.search.run()
    world.wait(3)
    assert world.search.offer is None


@pytest.mark.parametrize("q", ["", "-boat"])
def test_a_search_that_asks_for_nothing_takes_only_flags(world, q):
    results = world.find(q)
    for verdict in VERDICTS:
        results.verdicts.toggle(results.photos[0], verdict)
    world.wait()

    assert [given.verdict for given in world.client.verdicts.values()] == ["flag"]


def test_a_flagged_photo_is_forgotten_and_stays_hidden_until_the_server_has_the_undo(
    world, results
):
    photo = results.photos[0]
    world.state.open_photo(0)
    world.viewer.judge("flag")
    world.wait()
    assert (world.forgotten, world.viewer.hidden, world.state.error) == ([photo], True, None)

    world.viewer.undo()
    assert world.viewer.hidden
    world.wait()
    assert not world.viewer.hidden
    assert world.viewer.keywords.question


def test_a_photo_that_someone_else_flagged_is_forgotten_when_it_is_opened(world, results):
    world.client.give_feedback(0, Search(), "flag")
    world.state.open_photo(0)
    world.wait()

    assert results.verdicts.is_gone(results.photos[0])
    assert (world.forgotten, world.state.error) == ([results.photos[0]], None)
