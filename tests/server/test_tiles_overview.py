import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageColor

from scenesift.errors import NotFoundError
from scenesift.model.library.places import Places
from scenesift.view.tiles.grid import project
from scenesift.view.tiles.labels import choose_labels
from scenesift.view.tiles.overview import Overview
from scenesift.view.tiles.palette import DARK, LIGHT

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=25)


@pytest.fixture(scope="module")
def places(tmp_path_factory):
    return Places(tmp_path_factory.mktemp("places"))


@pytest.fixture(scope="module")
def overview(places):
    return Overview(places)


def locate(z, latitude, longitude):
    """A position's tile, and its pixel in that tile."""
    pixel = project(np.array([longitude], float), np.array([latitude], float))[0] * 256 * 2**z
    tile, within = divmod(pixel.astype(int), 256)
    return tile.tolist(), within.tolist()


def picture(overview, z, x, y, dark=False):
    return Image.open(BytesIO(overview.tile(z, x, y, dark=dark).data))


def labels_around(places, z, latitude, longitude):
    """The labels of nine tiles, as (text, x, y, box) in the middle tile's pixels, by tile."""
    (x, y), _ = locate(z, latitude, longitude)
    return {
        (256 * across, 256 * down): {
            (
                label.text,
                label.x + 256 * across,
                label.y + 256 * down,
                tuple(np.add(label.box, [256 * across, 256 * down] * 2)),
            )
            for label in choose_labels(places, z, (x + across) % 2**z, y + down)
        }
        for across, down in product((-1, 0, 1), repeat=2)
        if 0 <= y + down < 2**z
    }


def overlap(a, b):
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]


def test_the_projection_puts_a_known_place_in_its_known_tile():
    # x = (13.38 + 180) / 360 * 1024 = 550.06, and y = (1 - asinh(tan 52.52°) / π) * 512 = 335.8
    assert locate(10, 52.52, 13.38)[0] == [550, 335]


@pytest.mark.parametrize("z", [4, 7, 12, 19])
@pytest.mark.parametrize(
    ("position", "surface"),
    [
        pytest.param((24.5, 18), "land", id="Sahara"),
        pytest.param((30, -40), "water", id="Atlantic"),
        pytest.param((43, 49.5), "water", id="Caspian Sea"),
        pytest.param((47.3, -87), "water", id="Lake Superior"),
        pytest.param((-82, 0.0001), "land", id="Antarctica at Greenwich"),
        pytest.param((-84, -179.9999), "land", id="Antarctica at the antimeridian"),
        pytest.param((67.5, 179.9999), "land", id="Chukotka west of the antimeridian"),
        pytest.param((67.5, -179.9999), "land", id="Chukotka east of the antimeridian"),
        pytest.param((84.9, 100), "water", id="Arctic Ocean"),
    ],
)
def test_land_and_water_are_where_they_belong_with_no_seams(overview, z, position, surface):
    tile, pixel = locate(z, *position)

    for dark, palette in ((False, LIGHT), (True, DARK)):
        colour = picture(overview, z, *tile, dark).getpixel(tuple(pixel))
        assert colour == ImageColor.getrgb(getattr(palette, surface))


def test_an_island_in_a_lake_is_land(overview):
    tile, pixel = locate(10, 47.99, -88.85)  # Isle Royale

    assert picture(overview, 10, *tile).getpixel(tuple(pixel)) == ImageColor.getrgb(LIGHT.land)


def test_a_long_border_is_drawn_in_place_down_to_the_deepest_zoom(overview):
    # Follow the line between Egypt and Libya, at 25° E, each time into the quarter that holds it.
    (x, y), _ = locate(8, 25, 25)
    for z in range(9, 20):
        darkest, x, y = min(
            (np.min(picture(overview, z, *quarter)), *quarter)
            for quarter in product((2 * x, 2 * x + 1), (2 * y, 2 * y + 1))
        )
        assert darkest < min(ImageColor.getrgb(LIGHT.state))
    assert x / 2**19 * 360 - 180 == pytest.approx(25, abs=0.05)


@seeded
@given(st.integers(0, 19), st.floats(0, 1), st.floats(0, 1), st.booleans())
def test_every_tile_of_the_grid_is_a_png(overview, z, across, down, dark):
    tile = overview.tile(z, round(across * (2**z - 1)), round(down * (2**z - 1)), dark=dark)

    image = Image.open(BytesIO(tile.data))
    assert (image.format, image.size) == ("PNG", (256, 256))
    assert (tile.media_type, tile.stand_in) == ("image/png", False)


@pytest.mark.parametrize("address", [(-1, 0, 0), (20, 0, 0), (2, 4, 0), (2, 0, 4), (2, -1, 0)])
def test_there_are_no_tiles_outside_the_grid(overview, address):
    with pytest.raises(NotFoundError):
        overview.tile(*address, dark=False)


def test_smaller_towns_are_named_as_you_zoom_in(places):
    def names(z):
        return {
            text for tile in labels_around(places, z, 47.68, 17.63).values() for text, *_ in tile
        }

    assert "Budapest" in names(5)
    assert "Győr" not in names(5)
    assert "Győr" in names(8)
    assert "Abda" not in names(8)
    assert {"Győr", "Abda"} <= names(12)


@pytest.mark.parametrize("z", [2, 3, 5, 7, 9, 11])
@pytest.mark.parametrize("position", [(50.9, 6.9), (23.7, 90.4), (19.4, -99.1), (-16.5, 179.99)])
def test_names_never_overlap_and_carry_on_across_tile_edges(places, z, position):
    tiles = labels_around(places, z, *position)
    labels = set().union(*tiles.values())

    assert not any(overlap(a[3], b[3]) for a, b in combinations(labels, 2))
    for (left, top), drawn in tiles.items():
        square = left, top, left + 256, top + 256
        assert drawn == {label for label in labels if overlap(label[3], square)}


def test_a_name_is_inked_above_its_town(places, overview):
    tile, (x, y) = locate(9, 23.7, 90.4)
    [label] = [label for label in choose_labels(places, 9, *tile) if label.text == "Dhaka"]

    name = picture(overview, 9, *tile).crop((label.x - 20, label.y - 20, label.x + 20, label.y - 5))

    assert (label.x, label.y) == pytest.approx((x, y), abs=8)
    assert ImageColor.getrgb(LIGHT.name) in [colour for _, colour in name.getcolors(2**16)]


def test_threads_draw_the_same_tiles_as_one(places, overview):
    fresh, addresses = Overview(places), list(product([6], range(32, 36), range(20, 23)))

    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda address: fresh.tile(*address, dark=False), addresses))

    assert together == [overview.tile(*address, dark=False) for address in addresses]
    assert fresh.tile(*addresses[0], dark=False) is together[0]


def test_the_font_is_found_without_importing_kivy():
    script = (
        "import sys; from scenesift.view.tiles.labels import Label;"
        "print(Label('Győr', 0, 0, False).box[2] > 10, 'kivy' in sys.modules)"
    )

    assert subprocess.check_output([sys.executable, "-c", script]).split() == [b"True", b"False"]
