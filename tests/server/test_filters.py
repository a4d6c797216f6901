"""Searching by time and area."""

import time

import pytest

from tests.samples import GYOR, HOUSTON
from tests.server.site import on_one_database


@pytest.fixture(params=["Pacific/Auckland", "America/Los_Angeles"])
def any_server_zone(request, monkeypatch):
    monkeypatch.setenv("TZ", request.param)
    time.tzset()
    yield
    monkeypatch.undo()
    time.tzset()


def test_a_date_is_the_photos_own_day_wherever_the_server_is(site, any_server_zone):
    late = site.add(taken="2024:05:14 23:30:00", offset="-05:00")
    early = site.add(taken="2024:05:15 00:00:00", offset="+09:00")

    assert late["taken_at"] == "2024-05-14T23:30:00-05:00"
    assert site.ids(from_="2024-05-14", to="2024-05-14") == [late["id"]]
    assert site.ids(from_="2024-05-15") == [early["id"]]
    # As instants, the photo from the 15th was taken first.
    assert site.ids(to="2024-05-14T15:00:00Z") == [early["id"]]
    assert site.ids(from_="2024-05-15T06:30:00+02:00") == [late["id"]]
    assert site.ids() == [late["id"], early["id"]]


def test_a_time_without_an_offset_takes_its_positions_zone_or_stays_as_it_is(site):
    placed = site.add(taken="2024:05:14 12:00:00", position=GYOR)
    floating = site.add(taken="2024:05:14 12:00:00")

    assert placed["taken_at"] == "2024-05-14T12:00:00+02:00"
    assert floating["taken_at"] == "2024-05-14T12:00:00"
    assert site.ids(from_="2024-05-14T11:00-05:00", to="2024-05-14T13:00-05:00") == [floating["id"]]


@on_one_database
def test_an_unknown_time_is_not_the_day_of_import(site):
    undated = [site.add(), site.add(taken="0000:00:00 00:00:00")]
    dated = site.add(taken="1999:01:01 10:00:00")

    assert [photo["taken_at"] for photo in undated] == [None, None]
    assert site.ids(from_="1900-01-01") == site.ids(to="2999-01-01") == [dated["id"]]
    assert site.ids(sort="newest")[0] == dated["id"]


@on_one_database
def test_an_area_across_the_antimeridian_finds_both_sides(site):
    west, east = site.add(position=(-16.8, 179.5)), site.add(position=(-16.8, -179.5))
    greenwich, equator = site.add(position=(51.5, 0)), site.add(position=(0, -78.5))
    site.add(position=(0, 0))

    assert set(site.ids(bbox="179,-20,-179,-10")) == {west["id"], east["id"]}
    assert set(site.ids(bbox="-179,-90,179,90")) == {greenwich["id"], equator["id"]}


def test_a_photo_without_a_position_is_found_counted_and_can_be_placed(site):
    site.add("survey 1.jpg", position=HOUSTON)
    lost = site.add("survey 2.jpg", taken="2024:05:14 12:00:00")

    page = site.search("survey")
    assert (page["total"], page["unlocated"]) == (2, 1)
    assert site.ids("survey", located=False) == [lost["id"]]

    placed = site.client.edit_photo(lost["id"], latitude=GYOR[0], longitude=GYOR[1])
    assert (placed.place, placed.taken_at.isoformat()) == ("Győr", "2024-05-14T12:00:00+02:00")
    assert site.search("survey")["unlocated"] == 0
    assert site.ids("gyor") == [lost["id"]]

    moved = site.client.edit_photo(lost["id"], latitude=HOUSTON[0], longitude=HOUSTON[1])
    assert moved.taken_at.isoformat() == "2024-05-14T12:00:00-05:00"
    assert site.ids("gyor") == []


def test_an_offset_that_the_camera_wrote_outlives_the_position(site):
    photo = site.add(taken="2024:05:14 23:30:00", offset="-05:00", position=HOUSTON)

    for latitude, longitude in (GYOR, (None, None)):
        moved = site.client.edit_photo(photo["id"], latitude=latitude, longitude=longitude)
        assert moved.taken_at.isoformat() == "2024-05-14T23:30:00-05:00"


@on_one_database
def test_a_filter_that_keeps_one_photo_in_a_thousand_misses_none(site):
    rare = site.add_many(3000, position=lambda n: GYOR if n % 1000 == 7 else HOUSTON)[7::1000]

    page = site.search("a green hill", bbox="17,47,18,48", all=True, limit=3)

    assert {photo["id"] for photo in page["items"]} == set(rare)
    assert (page["total"], page["next_cursor"]) == (3, None)


@on_one_database
def test_bad_filters_are_refused_with_their_cause(site):
    for parameters, cause in [
        ({"from": "14/05/2024"}, "2024-05-14"),
        ({"from": "2024-05-15", "to": "2024-05-14"}, "before it starts"),
        ({"bbox": "1,2,3"}, "four numbers"),
        ({"bbox": "0,50,10,40"}, "south is not above north"),
        ({"bbox": "nan,0,1,1"}, "longitudes"),
        ({"limit": 501}, "500"),
        ({"pin": "x"}, "pin"),
        ({"cursor": "../token"}, "cursor"),
    ]:
        response = site.http.get("/search", params=parameters)
        assert response.status_code == 422
        assert cause in response.json()["detail"]
