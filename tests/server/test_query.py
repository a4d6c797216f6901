"""Reading a query's words."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scenesift.errors import InvalidInputError
from scenesift.model.library.words import split_words
from scenesift.model.retrieval.search.query import Names, parse_query

CONCEPTS = ["flood", "bridge", "road", "flooded road", "collapsed building", "boat", "road debris"]
NAMES = {split_words(name): name for name in CONCEPTS} | {
    ("flooded",): "flood",
    ("debris",): "debris",
}
KNOWN = Names(NAMES, {split_words("Baton Rouge")}.__contains__)


def read(query):
    """Write each term back as text, with concepts in capitals."""
    return [
        "-" * term.excluded
        + " | ".join(
            "&".join(r.concepts).upper() or "=" * r.is_name + r.text for r in term.alternatives
        )
        for term in parse_query(query, KNOWN)
    ]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("", []),
        (" , -, or ", []),
        ("FLOODS", ["FLOOD"]),
        ("flood bridge", ["FLOOD&BRIDGE"]),
        ("the flooded roads", ["FLOODED ROAD"]),
        ("flooded road debris", ["FLOODED ROAD&DEBRIS"]),
        ("flood near a bridge", ["flood near a bridge"]),
        ("flood, bridge OR red car", ["FLOOD", "BRIDGE | red car"]),
        ("flooded houses, road -boat", ["flooded houses", "ROAD", "-BOAT"]),
        ("-boat flood", ["FLOOD", "-BOAT"]),
        ("flood -collapsed building bridge", ["FLOOD&BRIDGE", "-COLLAPSED BUILDING"]),
        ('flood -"red car"', ["FLOOD", "-red car"]),
        ("flood -boat or car", ["FLOOD", "-BOAT | car"]),
        ("flood -boat or -car", ["FLOOD", "-BOAT", "-car"]),
        ("flood and bridge", ["FLOOD&BRIDGE"]),
        ("flood or red car in baton rouge", ["FLOOD | red car", "=baton rouge"]),
        ("people in water", ["people in water"]),
        ("DJI_0042 or mill.jpg or 2 boats", ["=DJI_0042 | =mill.jpg | 2 boats"]),
        ("close-up", ["close-up"]),
        ("🌊", ["🌊"]),
    ],
)
def test_queries_are_read_as_documented(query, expected):
    assert read(query) == expected


@pytest.mark.parametrize(
    "pair",
    ["house houses", "avalanche avalanches", "volcano volcanoes", "crash crashes", "city cities"],
)
def test_plurals_fold_with_their_singulars(pair):
    singular, plural = split_words(pair)
    assert singular == plural


def test_long_queries_are_refused_naming_the_limit():
    with pytest.raises(InvalidInputError, match="500 characters"):
        parse_query("x" * 501, KNOWN)
    with pytest.raises(InvalidInputError, match="12 phrases"):
        parse_query(",".join(f"thing {n}" for n in range(13)), KNOWN)


@given(
    st.lists(st.sampled_from([*CONCEPTS, "or", "-", ",", '"', " ", " ", "x", "the"]), max_size=12)
)
def test_any_query_gives_terms_that_can_be_found_in_it(pieces):
    query = "".join(pieces)

    for term in parse_query(query, KNOWN):
        assert term.alternatives
        assert all(word in query for word in term.text.split())
