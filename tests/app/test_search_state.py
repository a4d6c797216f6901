from datetime import date, datetime, timedelta

import pytest

from scenesift_client.api import RefusedError, UnreachableError
from scenesift_client.app.state.map.viewport import Tile
from scenesift_client.app.state.search.dates import PRESETS, Days
from scenesift_client.app.state.search.results import PAGE_SIZE
from scenesift_client.app.state.server import PATIENCE_SECONDS
from tests.app.fakes import World


def test_a_search_typed_while_the_server_starts_is_sent_once_it_is_ready(tmp_path):
    world = World(tmp_path)
    world.client.ready = False
    world.search.submit("flood")
    world.wait(5)
    assert (world.client.searches, world.state.error) == ([], None)

    world.client.ready = True
    world.wait()

    assert [search.q for search in world.client.searches] == ["flood"]


def test_a_server_that_never_starts_counts_as_offline_until_it_does(tmp_path):
    world = World(tmp_path)
    world.client.ready = False
    world.wait(PATIENCE_SECONDS + 1)
    assert "not answering" in world.state.server.error
    assert world.state.server.offline

    world.client.ready = True
    world.state.retry(world.now)
    world.wait()

    assert (world.state.error, world.state.server.offline) == (None, False)


def test_typing_searches_once_after_a_pause(world):
    for text in ("f", "fl", "flood"):
        world.search.type(text, world.now)
        world.wait(0.1)
    world.wait()

    assert [search.q for search in world.client.searches] == ["", "flood"]


def test_a_slow_reply_never_replaces_a_newer_one(world):
    world.search.submit("fire")
    world.search.submit("flood")

    world.network.jobs.reverse()
    world.network.deliver()

    assert world.search.results.search.q == "flood"


def test_recent_periods_are_instants_and_custom_ones_are_days(world):
    world.search.set_period(PRESETS[1])
    world.wait()
    since = datetime.fromisoformat(world.client.searches[-1].parameters()["from"])
    age = datetime.now().astimezone() - since
    assert timedelta(hours=24) <= age < timedelta(hours=24, minutes=1)

    world.search.set_period(Days(date(2024, 5, 14), date(2024, 5, 14)))
    world.wait()
    sent = world.client.searches[-1].parameters()
    assert (sent["from"], sent["to"]) == ("2024-05-14", "2024-05-14")


def test_paging_lists_every_match_once_and_then_the_less_likely(world):
    world.client.matches = 70
    world.search.submit("flood")
    world.wait()
    results = world.search.results
    assert not results.reached_cut_off

    for _ in range(2):
        results.reach(len(results.photos))
        results.reach(len(results.photos))
        world.wait()
    assert world.ids == list(range(70))
    assert results.reached_cut_off

    world.search.show_less_likely()
    world.wait()
    results.reach(len(results.photos))
    world.wait()
    assert world.ids == list(range(150))
    assert (results.match_count, results.total) == (70, 150)


def test_an_expired_cursor_restarts_the_search_without_an_error(world):
    expired = world.search.results
    world.client.error = RefusedError(410, "This search has expired.")
    expired.reach(PAGE_SIZE)
    world.network.jobs.pop()()
    world.client.error = None
    assert world.state.error is None
    world.wait()

    assert world.search.results is not expired
    assert world.state.error is None


def test_a_failed_search_keeps_the_text_and_results_and_recovers_with_the_server(world):
    world.client.error = UnreachableError("Cannot reach the server")
    world.search.submit("flood")
    world.wait(2)
    assert world.state.server.error == "Cannot reach the server"
    assert (world.search.text, len(world.ids)) == ("flood", PAGE_SIZE)

    world.client.error = None
    world.wait(2)

    assert (world.state.error, world.search.results.search.q) == (None, "flood")


def test_a_reply_that_is_not_the_api_s_becomes_an_error(world):
    world.client.error = KeyError("total")
    world.search.submit("flood")
    world.network.deliver()

    assert "Cannot read the server's reply" in world.state.error


def test_results_follow_an_import_every_two_seconds_and_end_complete(tmp_path):
    world = World(tmp_path, count=1)
    for _ in range(50):
        world.client.add_photo()
        world.wait(0.2)
    assert 4 <= len(world.client.searches) <= 6

    world.wait(4)
    assert len(world.ids) == 51
    assert world.search.offer is None


@pytest.mark.parametrize("busy_with", ["scrolling", "a photo"])
def test_cards_being_looked_at_wait_for_refresh(world, busy_with):
    seen = world.search.results
    if busy_with == "scrolling":
        world.state.scrolled = True
    else:
        world.state.open_photo(0)
    world.client.add_photo()
    world.wait(5)
    assert world.search.results is seen
    assert world.search.offer == "Refresh"

    world.search.run()
    world.wait()
    assert world.search.results.total == 151
    assert world.search.offer is None


def test_a_refresh_under_way_is_dropped_if_the_user_starts_to_scroll(world):
    seen = world.search.results
    world.search.run(automatic=True)
    world.state.scrolled = True
    world.wait()

    assert world.search.results is seen


def test_a_pin_filters_the_list_but_not_the_other_pins(world):
    world.client.add_photo(latitude=30, longitude=-91)
    world.client.add_photo(latitude=31, longitude=-90)
    world.wait(4)

    world.search.set_pin(world.map.pins[0])
    world.wait()

    assert (world.ids, world.search.total_without_pin) == ([150], 152)
    assert {search.pin for search in world.client.pin_searches} == {None}


def test_the_map_fits_the_results_until_the_user_moves_it(world):
    world.client.add_photo(latitude=30, longitude=-91)
    world.wait(4)
    assert world.map.view.points(30, -91, margin=0) == [pytest.approx((128, 128))]

    steered = world.map.view.panned(50, 0)
    world.map.move(steered)
    world.client.add_photo(latitude=-20, longitude=40)
    world.wait(4)
    assert (world.map.view, world.map.offers_area) == (steered, True)

    world.map.fit()
    world.wait()
    assert world.map.view.points(-20, 40, margin=1)


def test_tiles_of_another_base_map_or_theme_have_other_keys(world):
    tile = Tile(3, 1, 2)
    keys = {world.map.tile_source(tile, dark=dark).key for dark in (False, True)}
    world.map.use_streets(True)
    world.wait()

    assert len(keys | {world.map.tile_source(tile, dark=False).key}) == 3


def test_next_photo_waits_for_the_next_page(world):
    world.state.open_photo(PAGE_SIZE - 1)
    world.viewer.step(1)
    assert world.viewer.photo.id == PAGE_SIZE - 1

    world.wait()

    assert world.viewer.photo.id == PAGE_SIZE


def test_more_like_this_sets_the_words_aside_until_it_is_removed(world):
    world.search.submit("flood")
    world.wait()
    world.state.open_photo(7)
    world.state.more_like_this()
    world.wait()
    asked = world.search.results.search
    assert (asked.like, asked.q, world.viewer.photo) == (7, "", None)

    world.search.set_like(None)

    assert world.search.text == "flood"


def test_dismissed_problems_stay_dismissed_until_there_are_new_ones(tmp_path):
    def start(failed):
        world = World(tmp_path)
        world.client.failed = failed
        world.wait()
        return world.state.server

    (tmp_path / "choices").write_text("[damaged")
    assert not start(failed=0).has_news
    server = start(failed=2)
    assert server.has_news

    server.dismiss_problems()

    assert [start(failed).has_news for failed in (2, 3)] == [False, True]
