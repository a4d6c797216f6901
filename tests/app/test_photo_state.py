"""The part of the original that a zoomed picture asks for, and the camera's view in words."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scenesift_client.app.state.photo import camera
from scenesift_client.app.state.photo.detail import framed, needed_region, place_of
from scenesift_client.app.state.photo.framing import Framing
from tests.app.fakes import make_photo

SURVEY = make_photo(1, width=6000, height=4000)
FITTED = Framing(900, 600, 1.5)


def test_detail_is_fetched_only_where_the_original_has_more_than_the_preview():
    small, close = make_photo(2, width=1800, height=1200), FITTED.zoomed(2, 450, 300)
    # Twice 900 pixels is within a preview's 2,048, but not on a screen of double density.
    assert needed_region(SURVEY, FITTED.zoomed(1, 450, 300), density=1) is None
    assert needed_region(SURVEY, FITTED.zoomed(1, 450, 300), density=2) == (0.25, 0.25, 0.75, 0.75)
    assert needed_region(SURVEY, close, density=1) == (0.375, 0.375, 0.625, 0.625)
    assert needed_region(small, close, density=1) is None


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.floats(0, 0.8), st.floats(0, 0.8), st.floats(0.02, 0.2))
def test_zooming_to_a_match_shows_all_of_it_and_its_detail_fills_the_view(left, top, side):
    region = left, top, left + side, top + side
    framing = framed(FITTED, region)

    match = place_of(region, framing.box).inset(0.01)
    assert 0 <= match.x < match.right <= 900
    assert 0 <= match.y < match.bottom <= 600
    detail = place_of(needed_region(SURVEY, framing, density=1), framing.box).inset(-0.01)
    assert detail.x <= 0 < 900 <= detail.right <= 900 * 1.3
    assert detail.y <= 0 < 600 <= detail.bottom <= 600 * 1.3


@pytest.mark.parametrize(
    ("values", "lines"),
    [
        ({"heading_degrees": 359.7, "pitch_degrees": -90}, ["Facing N, 0°", "Straight down"]),
        ({"heading_degrees": 0, "pitch_degrees": 0}, ["Facing N, 0°", "Held level"]),
        ({"heading_degrees": 230, "pitch_degrees": -45}, ["Facing SW, 230°", "Tilted 45° down"]),
        (
            {"height_metres": 0, "altitude_metres": -28.2},
            ["0 m above take-off", "28 m below sea level"],
        ),
        ({}, []),
    ],
)
def test_only_what_is_known_of_the_camera_is_said(values, lines):
    photo = make_photo(1, **values)
    assert camera.height_lines(photo) + camera.direction_lines(photo) == lines
