"""Where photos were taken, whether or not they match."""

from datetime import timedelta

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from scenesift.model.retrieval.search import coverage, pins
from scenesift.model.retrieval.search.coverage import Found, cover
from scenesift.model.retrieval.search.filters import Area
from scenesift_client.api import Search
from tests.samples import GYOR, HOUSTON
from tests.server.atlases import START, Scene, scatter


def test_pins_and_coverage_count_the_photos_that_do_not_match_and_follow_changes(site):
    site.add("a1.jpg", position=HOUSTON, taken="2024:05:14 10:00:00")
    # By their own clocks, the second of these is the later.
    late = site.add("b1.jpg", position=HOUSTON, taken="2024:05:15 23:30:00")
    far = site.add("c1.jpg", position=GYOR, taken="2024:05:16 01:00:00")
    site.add("nowhere.jpg", taken="2025:01:01 00:00:01")

    def pin(**filters):
        (only,) = site.get("/search/pins", q="a1.jpg", zoom=9, **filters)["pins"]
        return only["count"], only["taken"], only["latest"]

    def totals(**filters):
        found = site.get("/search/coverage", q="a1.jpg", zoom=9, **filters)
        assert sum(cell["taken"] for cell in found["cells"]) == found["taken"]
        return found["matches"], found["taken"], found["latest"]

    assert pin() == (1, 2, "2024-05-15T23:30:00-05:00")
    assert pin(to="2024-05-14") == (1, 1, "2024-05-14T10:00:00-05:00")
    assert totals() == (1, 3, "2024-05-15T23:30:00-05:00")
    assert totals(view="17,47,18,48") == (0, 1, "2024-05-16T01:00:00+02:00")
    assert totals(view="0,0,1,1") == (0, 0, None)
    assert totals(priority=True)[:2] == (0, 3)

    site.client.give_feedback(late["id"], Search(), "flag")
    assert pin() == (1, 1, "2024-05-14T10:00:00-05:00")
    site.client.edit_photo(far["id"], latitude=HOUSTON[0], longitude=HOUSTON[1])
    assert pin() == totals() == (1, 2, "2024-05-16T01:00:00-05:00")


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    seed=st.integers(0, 1000),
    zoom=st.integers(2, pins.MAX_ZOOM),
    centre=st.sampled_from([(0, 0), (47, 17), (-16, 180), (84, 10)]),
)
def test_a_view_gives_what_counting_each_photo_would(seed, zoom, centre):
    random, scene, spread = np.random.default_rng(seed), Scene(), 200 / 2**zoom
    ids = scene.put(*scatter(random, centre, spread, 200))
    ids = np.append(ids, scene.put(*scatter(random, centre, 30, 100)))
    scene.put(*scatter(random, centre, spread, 20), ids[::15])
    taken = random.random(300) < 0.8
    matched = taken & (random.random(300) < 0.4)
    found = Found(scene.atlas.marking(ids[matched]), scene.atlas.in_order(taken))
    south, north = np.clip([centre[0] - spread, centre[0] + spread], -90, 90)
    west, east = (np.array([-spread, spread]) + centre[1] + 180) % 360 - 180
    view, placed = Area(west, south, east, north), scene.atlas.placed()

    covered = cover(placed, found, zoom=zoom, view=view)
    shown = pins.cluster(placed, found, [None], zoom=zoom, view=view)

    def counts(some):
        kept = some[taken[some]]
        return matched[some].sum(), len(kept), START + timedelta(seconds=int(kept.max()))

    in_view = view.holds(scene.columns.latitude, scene.columns.longitude)
    assert (covered.matches, covered.taken, covered.latest) == counts(ids[in_view])
    for pin in shown:
        assert (pin.count, pin.taken, pin.latest) == counts(pins.in_pin(placed, pin.id))
    whole = pins.cluster(placed, found, [None], zoom=zoom, view=None)
    assert shown == [pin for pin in whole if view.holds(pin.latitude, pin.longitude)]


def test_coverage_grows_its_cells_rather_than_leave_photos_out():
    scene = Scene()
    scene.put(*scatter(np.random.default_rng(0), HOUSTON, 1, 3 * coverage.MAX_CELLS))
    everything = scene.columns.exists

    covered = cover(scene.atlas.placed(), Found(everything, everything), zoom=16, view=None)

    assert coverage.MAX_CELLS / 4 < len(covered.cells) <= coverage.MAX_CELLS
    assert sum(cell.taken for cell in covered.cells) == 3 * coverage.MAX_CELLS
