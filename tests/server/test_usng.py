"""References of the US National Grid: writing them, and searching by them."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scenesift.errors import InvalidInputError
from scenesift.model.library.usng import reference
from scenesift.model.retrieval.search.query import Names, parse_query
from scenesift.model.retrieval.search.squares import in_square
from tests.samples import GYOR
from tests.server.atlases import Scene, scatter
from tests.server.site import on_one_database

MONUMENT = 38.88947, -77.03524
NAMES = Names({("flood",): "flood"}, lambda words: False)


@pytest.mark.parametrize(
    ("position", "expected"),
    [
        # The Washington Monument, the example of the USNG standard, to its 100 metres.
        (MONUMENT, "18S UJ 234.. 064.."),
        # GeographicLib's example.
        ((33.3, 44.4), "38S MB 441.. 847.."),
        # A central meridian is 500 km east, and the poles are 2,000 km each way.
        ((0.000001, 3.000001), "31N EA 00000 00000"),
        ((90, 0), "Z AH 00000 00000"),
        ((21.3, -157.8), "4Q FJ ..... ....."),
        # Bergen, where zone 32 is widened.
        ((60.39, 5.32), "32V KN ..... ....."),
    ],
)
def test_known_places_have_their_published_references(position, expected):
    assert re.fullmatch(expected, reference(*position))


@pytest.mark.parametrize(
    "query",
    [
        "flood, 18S UJ 234 064",
        "flood in 18suj234064",
        "flood 18SUJ 23480 06479",
        'flood "18 S UJ 2306"',
        "flood near 18S-UJ-2-0",
        "flood 18S UJ",
    ],
)
def test_a_reference_is_a_term_of_its_own_however_it_is_spelt(query):
    flood, square = (term.alternatives[0] for term in parse_query(query, NAMES))

    assert (flood.concepts, square.is_square) == (("flood",), True)


@pytest.mark.parametrize("query", ["2 men in a boat", "4k tv", "3 men 2 boats", "12DSC001"])
def test_ordinary_words_and_names_are_no_reference(query):
    (term,) = parse_query(query, NAMES)

    assert (term.alternatives[0].text, term.alternatives[0].is_square) == (query, False)


@pytest.mark.parametrize("query", ["18S UJ 234 06", "18S UJ 2 3406", "18S AA 23 06"])
def test_a_mistyped_reference_is_refused(query):
    with pytest.raises(InvalidInputError, match="not a USNG/MGRS square"):
        parse_query(query, NAMES)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    seed=st.integers(0, 1000),
    digits=st.integers(0, 5),
    # Where zones, bands and hemispheres meet, and at the poles.
    centre=st.sampled_from([MONUMENT, (32, -96), (0, 180), (64, 3), (84, 9), (90, 0), (-80, 0)]),
)
def test_a_square_holds_the_photos_whose_references_begin_alike(seed, digits, centre):
    scene = Scene()
    positions = scatter(np.random.default_rng(seed), centre, 0.5 / 10**digits, 400)
    scene.put(*positions)
    cut = [
        f"{zone} {letters} {easting[:digits]} {northing[:digits]}"
        for zone, letters, easting, northing in map(str.split, map(reference, *positions))
    ]

    found = in_square(scene.atlas, cut[0])

    assert sorted(found) == [n for n, each in enumerate(cut) if each == cut[0]]


@on_one_database
def test_a_photo_is_found_by_the_reference_that_it_shows(site):
    near = site.add(position=MONUMENT)
    north = site.add(position=(MONUMENT[0] + 0.002, MONUMENT[1]))
    far = site.add(position=GYOR)

    assert site.ids(near["usng"]) == [near["id"]]
    assert site.ids("18SUJ2306") == [north["id"], near["id"]]
    assert site.ids("-18S UJ 23 06") == [far["id"]]
    assert site.ids(f"{north['usng']} or {far['usng']}") == [far["id"], north["id"]]
