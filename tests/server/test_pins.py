"""Pins, and the photos that each lists."""

from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from scenesift.model.retrieval.search import pins
from scenesift.model.retrieval.search.coverage import Found
from tests.samples import GYOR, HOUSTON
from tests.server.atlases import Scene
from tests.server.site import on_one_database


@on_one_database
def test_a_pin_lists_exactly_its_photos_under_any_filter_at_any_zoom(site):
    scatter = np.random.default_rng(0).normal(0, 0.3, (200, 2)) + HOUSTON
    site.add_many(200, position=lambda n: tuple(scatter[n]) if n % 10 else None)

    for filters in ({}, {"q": "a hill", "all": True}, {"bbox": "-95.5,29,-95,30"}, {"q": "even"}):
        page = site.search(**filters)
        for zoom in (0, 6, 9):
            listed = []
            for pin in site.get("/search/pins", zoom=zoom, **filters)["pins"]:
                ids = site.ids(pin=pin["id"], **filters)
                assert len(ids) == pin["count"]
                listed += ids
            assert len(listed) == len(set(listed)) == page["total"] - page["unlocated"] > 0


@on_one_database
def test_five_hundred_photos_at_one_spot_are_one_named_pin_at_the_closest_zoom(site):
    ids = site.add_many(500, position=lambda n: GYOR)
    site.add(position=HOUSTON)

    (pin,) = site.get("/search/pins", zoom=22, view="17,47,18,48")["pins"]

    assert (pin["count"], pin["place"], pin["latitude"], pin["longitude"]) == (500, "Győr", *GYOR)
    assert sorted(site.ids(pin=pin["id"])) == ids


@given(
    seed=st.integers(0, 1000),
    zoom=st.integers(0, pins.MAX_ZOOM),
    centre=st.sampled_from([(0, 0), (47, 17), (-16, 180), (-16, -180), (89, 10)]),
)
def test_pins_share_out_the_photos_and_keep_their_distance(seed, zoom, centre):
    spread = np.random.default_rng(seed).normal(centre, 120 / 2**zoom, (60, 2))
    latitudes, longitudes = spread.clip((-90, -180), (90, 180)).T
    scene = Scene()
    ids = scene.put(latitudes, longitudes)
    placed, everything = scene.atlas.placed(), scene.columns.exists

    found = pins.cluster(placed, Found(everything, everything), [None], zoom=zoom, view=None)

    members = np.array([np.isin(ids, pins.in_pin(placed, pin.id)) for pin in found])
    assert members.sum(axis=1).tolist() == [pin.count for pin in found]
    assert (members.sum(axis=0) == 1).all()
    pixels = 256 * 2**zoom / 360
    for one, other in combinations(found, 2):
        mercator = [
            np.degrees(np.arcsinh(np.tan(np.radians(np.clip(pin.latitude, -85.05, 85.05)))))
            for pin in (one, other)
        ]
        apart = np.hypot(one.longitude - other.longitude, mercator[0] - mercator[1]) * pixels
        assert apart > pins.PIN_SPACING_PIXELS - 2
