"""Filters, coverage and closer looks, without a window."""

from dataclasses import replace
from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scenesift_client.api import Area, Search, Tally, UnreachableError
from scenesift_client.app.state.map.viewport import Viewport, project
from scenesift_client.app.state.search.dates import Days, period_between
from scenesift_client.app.state.search.filters import NO_FILTERS, Filters, Named
from scenesift_client.app.state.wording import DAMAGE, tally_text

NOW = datetime(2024, 5, 14, 12, tzinfo=UTC)
switches = st.none() | st.booleans()
grades = st.lists(st.sampled_from(list(DAMAGE)), unique=True).map(tuple)
named = st.none() | st.builds(Named, st.integers(0, 9), st.just("East Weir"))
filters = st.builds(
    Filters,
    priority=switches,
    damage=grades,
    confirmed=switches,
    reviewed=switches,
    batch=named,
    district=named,
)


@given(filters, st.sampled_from(["", "flood, -boat", "None", "洪水"]))
def test_a_search_survives_being_saved_as_parameters(chosen, q):
    search = chosen.narrow(Search(q, stack=True), NOW)

    assert Search.from_parameters(search.parameters()) == search


@given(filters)
def test_removing_every_chip_leaves_no_filter(chosen):
    for name, label in chosen.labels().items():
        assert label
        chosen = chosen.without(name)

    assert chosen == NO_FILTERS


@pytest.mark.parametrize(
    ("start", "end", "label"),
    [
        (None, None, "Any time"),
        ("2024-05-14", "2024-05-16", "14–16 May 2024"),
        ("2024-05-14T09:30:00", None, "Since 14 May, 09:30"),
        (None, "2024-05-16", "Until 16 May 2024"),
    ],
)
def test_a_saved_period_keeps_its_ends(start, end, label):
    period = period_between(start, end)

    assert period.label == label
    assert [bound and bound.isoformat() for bound in period.bounds(NOW)] == [start, end]


def test_days_of_arrival_are_whole_days_on_this_devices_clock():
    day = date(2024, 5, 14)

    search = Filters(arrived=Days(day, day)).narrow(Search(), NOW)

    assert search.arrived_from == datetime(2024, 5, 14).astimezone()
    assert search.arrived_to == datetime(2024, 5, 14, 23, 59, 59, 999_999).astimezone()


def test_just_the_new_survives_sorting_but_not_other_words(world):
    world.find("flood")
    world.search.set_filters(Filters(new_since="mark"))
    world.search.set_sort("newest")
    world.wait()
    assert world.search.results.search.new_since == "mark"

    assert world.find("fire").search.new_since is None


@pytest.mark.parametrize(
    ("q", "matches", "taken", "text"),
    [
        ("flood", 0, 40, "0 matches of 40 photos taken"),
        ("flood", 0, 0, "No photos"),
        ("", 1200, 1200, "1,200 photos taken"),
        ("", 1, 40, "1 match of 40 photos taken"),
    ],
)
def test_a_tally_tells_no_match_from_no_photo(q, matches, taken, text):
    assert tally_text(Tally(matches, taken, None), Search(q)) == text


def look_at(world, latitude, longitude, zoom=10):
    world.map.move(Viewport(400, 400, *project(latitude, longitude), zoom))
    world.wait()


def test_dots_follow_the_map_across_180_and_are_fetched_only_when_it_moves_far(world):
    world.client.add_photo(latitude=-17, longitude=-179.99)
    world.wait(3)
    look_at(world, -17, 179.99)
    coverage = world.map.coverage
    dots = coverage.dots

    world.map.move(world.map.view.panned(-40, 30).zoomed(0.3, 200, 200))
    world.wait()

    assert coverage.dots is dots
    (x, y, scale), [(right, down)] = dots.placing(world.map.view), dots.matching + dots.others
    [spot] = world.map.view.points(-17, -179.99, 0)
    assert (x + right * scale, y + down * scale) == pytest.approx(spot)
    assert coverage.tally.taken == 1

    look_at(world, -17, 178)
    assert (coverage.dots.matching + coverage.dots.others, coverage.tally.taken) == ([], 0)


def test_coverage_that_cannot_be_fetched_is_not_left_on_show(world):
    world.client.add_photo(latitude=30, longitude=-95)
    look_at(world, 30, -95)
    world.client.error = UnreachableError("No route")

    look_at(world, 30, -94)
    assert (world.map.coverage.dots, world.map.coverage.tally) == (None, None)

    world.client.error = None
    look_at(world, 30, -95)
    world.wait(2)
    assert world.map.coverage.tally.taken == 1


def test_a_district_across_180_is_framed_whole(world):
    world.map.show_area(Area(178, -19, -179, -16))

    assert all(world.map.view.points(*corner, 0) for corner in ((-19, 178), (-16, -179)))
    assert world.map.view.zoom >= 5


def test_a_closer_look_is_asked_for_the_search_on_show_and_outlasts_a_refresh(world):
    world.search.filters = replace(NO_FILTERS, district=Named(3, "East Weir"))
    world.find("flood").look_closer()
    world.wait()

    assert [search.district for search in world.client.hurried] == [3]
    assert world.find("flood").hurried
    assert not world.find("fire").hurried
