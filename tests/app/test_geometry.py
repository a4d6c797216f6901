import pytest
from hypothesis import given
from hypothesis import strategies as st

from scenesift_client.app.state.box import Box
from scenesift_client.app.state.map.viewport import MAX_ZOOM, Tile, Viewport, project, unproject
from scenesift_client.app.state.photo.framing import Framing
from scenesift_client.app.state.search.grid import MIN_CARD_WIDTH, Grid

positions = st.tuples(st.floats(-80, 80), st.floats(-179.99, 179.99))


def looking_at(latitude, longitude, zoom):
    return Viewport(400, 600, *project(latitude, longitude), zoom).panned(0, 0)


views = st.builds(looking_at, st.floats(-85, 85), st.floats(-180, 180), st.floats(0, MAX_ZOOM))


@given(positions)
def test_projection_is_reversible(position):
    assert unproject(*project(*position)) == pytest.approx(position, abs=1e-9)


def test_greenwich_is_in_its_well_known_tile():
    view = looking_at(51.4779, -0.0015, 10)

    middle = next(tile for tile, box in view.tiles(10) if box.overlaps(Box(200, 300, 0.1, 0.1)))

    assert middle == Tile(10, 511, 340)


@given(positions, st.floats(8, 17), st.floats(-2, 2), st.floats(-150, 150), st.floats(-150, 150))
def test_zooming_keeps_the_place_under_the_pointer(position, zoom, levels, right, down):
    view = looking_at(*position, zoom).panned(right, down)
    [pointer] = view.points(*position, margin=0)

    assert view.zoomed(levels, *pointer).points(*position, margin=0) == [
        pytest.approx(pointer, abs=0.01)
    ]


def test_a_smooth_zoom_ends_on_the_whole_level():
    view = looking_at(0, 0, 8)
    for _ in range(7):
        view = view.zoomed(-1 / 7, 200, 300)

    assert view.zoom == 7


@given(views)
def test_tiles_exist_and_cover_the_screen(view):
    zoom = round(view.zoom)
    tiles = list(view.tiles(zoom))

    assert all(0 <= tile.x < 2**zoom and 0 <= tile.y < 2**zoom for tile, _ in tiles)
    covered = sum(
        (min(box.right, 400) - max(box.x, 0)) * (min(box.bottom, 600) - max(box.y, 0))
        for _, box in tiles
    )
    assert covered == pytest.approx(400 * min(600, view.world_size))


@given(views)
def test_an_area_is_always_in_range(view):
    west, south, east, north = view.area()

    assert -180 <= west <= 180
    assert -180 <= east <= 180
    assert west != east
    assert -90 <= south < north <= 90


def test_an_area_across_the_antimeridian_has_west_beyond_east():
    area = looking_at(0, 180, 7).area()

    # 200 dp either side, of a world 32,768 dp round, is 2.197 degrees.
    assert (area.west, area.east) == pytest.approx((177.803, -177.803), abs=0.001)


@given(st.lists(positions, min_size=1, max_size=8))
def test_fitting_shows_every_position(spots):
    view = Viewport(400, 600).fitted(spots, Box(40, 40, 320, 520), max_zoom=17)

    assert all(view.points(*spot, margin=0) for spot in spots)


def test_fitting_goes_the_short_way_across_the_antimeridian():
    view = Viewport(400, 600).fitted([(-17, 179), (-17, -179)], Box(0, 0, 400, 600), max_zoom=17)

    # Two degrees take 364 dp at zoom 8.
    assert view.zoom == 8
    assert view.points(-17, 179, margin=0) == [pytest.approx((18, 300), abs=0.1)]


def test_a_tile_knows_its_part_of_an_ancestor():
    assert Tile(5, 13, 6).ancestor(2) == (Tile(3, 3, 1), Box(0.25, 0.5, 0.25, 0.25))


def test_the_scale_bar_allows_for_latitude():
    # At zoom 10 a dp is 152.9 m on the equator and half that at 60 degrees.
    assert looking_at(0, 0, 10).scale_bar(80) == (pytest.approx(65.4, abs=0.1), "10 km")
    assert looking_at(60, 0, 10).scale_bar(80) == (pytest.approx(65.4, abs=0.1), "5 km")


@st.composite
def grids(draw):
    count = draw(st.integers(1, 60))
    matches = draw(st.integers(0, count))
    return Grid(draw(st.integers(300, 2500)), count, matches, matches < count)


@given(grids(), st.floats(0, 1), st.floats(100, 1200))
def test_the_grid_finds_every_card_in_view_and_few_others(grid, fraction, height):
    window = Box(0, fraction * grid.height, grid.width, height)
    in_view = {index for index in range(grid.count) if grid.box(index).overlaps(window)}

    found = set(grid.between(window.y, window.bottom))

    assert in_view <= found <= set(range(grid.count))
    assert len(found - in_view) <= 2 * grid.columns


@given(grids())
def test_cards_are_wide_enough_and_clear_of_the_divider(grid):
    for box in map(grid.box, range(grid.count)):
        assert box.width >= MIN_CARD_WIDTH
        assert box.right <= grid.width
        assert not box.overlaps(grid.divider)


def test_arrow_keys_cross_the_divider():
    # Three columns: 0 1 2 / 3 / divider / 4 5 6.
    grid = Grid(784, count=7, matches=4, divided=True)

    assert [grid.above_or_below(index, 1) for index in (2, 3, 5)] == [3, 4, 5]
    assert [grid.above_or_below(index, -1) for index in (6, 3, 1)] == [3, 0, 1]


def test_a_picture_opens_fitted_and_zooms_about_the_pointer():
    framing = Framing(800, 600, aspect=2)
    assert framing.box == Box(0, 100, 800, 400)

    assert framing.zoomed(1, 0, 300).box == Box(0, -100, 1600, 800)


@given(st.floats(-5000, 5000), st.floats(-5000, 5000))
def test_a_zoomed_picture_cannot_be_dragged_off_its_edges(right, down):
    box = Framing(800, 600, aspect=2).zoomed(1, 400, 300).panned(right, down).box

    assert max(box.x, box.y, 800 - box.right, 600 - box.bottom) < 1e-6
