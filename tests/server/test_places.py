from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scenesift.model.library.places import DATA_VERSION, MAX_DISTANCE_KM, Places, Town


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("places") / "cache"


@pytest.fixture(scope="module")
def places(folder):
    return Places(folder)


@pytest.fixture(scope="module")
def everywhere(places):
    return places.within(-180, -90, 180, 90)


def test_threads_share_one_cache_file_that_later_starts_reuse(places, folder):
    with ThreadPoolExecutor(4) as pool:
        towns = set(pool.map(lambda _: places.nearest(47.68, 17.63), range(4)))
    [cached] = folder.iterdir()
    written = cached.stat().st_mtime_ns

    assert towns == {Places(folder).nearest(47.68, 17.63)} == {Town("Győr", None, "Hungary")}
    assert DATA_VERSION in cached.name
    assert cached.stat().st_mtime_ns == written


def test_nothing_is_loaded_before_the_first_question(tmp_path):
    Places(tmp_path)

    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("position", "town"),
    [
        ((29.76, -95.37), Town("Houston", "Texas", "United States")),
        ((-33.87, 151.21), Town("Sydney", None, "Australia")),
        ((78.3, 15.9), Town("Longyearbyen", None, "Svalbard and Jan Mayen")),
    ],
)
def test_a_position_is_named_by_town_region_and_country(places, position, town):
    assert places.nearest(*position) == town


@pytest.mark.parametrize(
    ("position", "name"),
    [
        ((41.853, 12.489), "Rome"),
        ((48.887, 2.340), "Paris"),
        ((47.627, -122.337), "Seattle"),
        ((51.539, -0.143), "London"),
    ],
)
def test_a_city_is_preferred_to_its_quarters(places, position, name):
    assert places.nearest(*position).name == name


@pytest.mark.parametrize(
    ("position", "name"),
    [
        ((40.736, -74.172), "Newark"),
        ((-4.266, 15.283), "Brazzaville"),
        ((48.8, 2.13), "Versailles"),
    ],
)
def test_a_city_does_not_swallow_its_neighbours(places, position, name):
    assert places.nearest(*position).name == name


@pytest.mark.parametrize("position", [(0, -140), (23, 12), (90, 0), (-90, 180)])
def test_remote_positions_have_no_town(places, position):
    assert places.nearest(*position) is None


def test_towns_are_found_across_the_antimeridian(places):
    # The town is at 179.35° E, 35 km to the west.
    assert places.nearest(63.06, -179.95).name == "Beringovskiy"


def test_a_box_may_cross_the_antimeridian(places):
    towns = places.within(178, -22, 186, -17, min_population=20_000)

    assert {"Suva", "Nuku‘alofa"} <= {places.town(town_id).name for town_id in towns.ids}
    assert towns.populations.min() >= 20_000


@settings(derandomize=True, deadline=None, database=None, max_examples=50)
@given(st.integers(0, 200_000), st.floats(-1, 1), st.floats(-1, 1))
def test_the_answer_agrees_with_measuring_to_every_town(places, everywhere, index, north, east):
    latitude, longitude = everywhere.latitudes[index] + north, everywhere.longitudes[index] + east
    lat, town_lats = np.radians(latitude), np.radians(everywhere.latitudes)
    across = np.sin(np.radians(everywhere.longitudes - longitude) / 2) ** 2
    haversine = np.sin((town_lats - lat) / 2) ** 2 + np.cos(lat) * np.cos(town_lats) * across
    in_reach = everywhere.ids[2 * 6371 * np.arcsin(np.sqrt(haversine)) <= MAX_DISTANCE_KM]

    assert places.nearest(latitude, longitude) in ([*map(places.town, in_reach)] or [None])
