"""Coverage, layers, filters and saved searches in the real window, against a real server."""

import json
from dataclasses import replace

import pytest

from scenesift_client.api import Client, Search
from scenesift_client.app.state.pictures.loading import photo_source
from tests.samples import HOUSTON, NEW_ORLEANS


@pytest.fixture
def server(demo_server):
    yield demo_server
    client = demo_server.client
    for saved in client.saved_searches():
        client.delete_saved_search(saved.id)
    for layer in client.layers():
        client.delete_layer(layer.id)
    for photo in client.photos(Search(priority=True)):
        client.mark(photo.id, priority=False, damage=None)


def named(server, filename):
    return next(photo for photo in server.client.photos(Search()) if photo.filename == filename)


def filenames(results):
    return [photo.filename for photo in results.photos]


def colour_on_map(user, position, right=0):
    [(x, y)] = user.state.map.view.points(*position, 0)
    return user.colour_at(*user.spot(user.map, x + right, y))


def square(name, latitude, longitude):
    corners = ((-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1))
    ring = [[longitude + x / 2, latitude + y / 2] for x, y in corners]
    geometry = {"type": "Polygon", "coordinates": [ring]}
    return {"type": "Feature", "properties": {"name": name}, "geometry": geometry}


def test_photos_that_do_not_match_are_grey_dots_and_count_as_taken(user):
    user.search("cat")
    view = user.state.map.view
    user.state.map.move(view.fitted([HOUSTON, NEW_ORLEANS], user.map.box.inset(100), 17))

    user.find("1 match of 7 photos taken")
    user.until(lambda: user.state.map.coverage.dots.serve(user.state.map.view))
    assert len(user.state.map.coverage.dots.matching) == 1
    assert user.shell.search.legend.detail == "In view · Latest: 21 May 2024, 16:05"
    # The theme's outline grey, through which a little of the map shows.
    shown = list(bytes.fromhex(colour_on_map(user, NEW_ORLEANS)))
    assert shown == pytest.approx([0x71, 0x80, 0x96], abs=35)

    [(_, pin)] = user.map.placed_pins
    user.click(user.spot(user.map, *pin.centre))
    user.find("1 match of 4 photos taken")


def test_a_layer_is_added_searched_by_district_and_removed(user, tmp_path):
    districts = [square("Bayou", *HOUSTON), square("Prairie", 33, -99)]
    (tmp_path / "gis").mkdir()
    layer = {"type": "FeatureCollection", "features": districts}
    (tmp_path / "gis/wards.geojson").write_text(json.dumps(layer))
    before = user.until(lambda: user.state.map.base).version
    user.search("cat")

    user.click("Layers")
    user.click("Add a GeoJSON file")
    user.click(user.overlay.address)
    user.overlay.address.field.text = str(tmp_path / "gis/wards.geojson")
    user.press("enter")
    user.click("2 districts")

    choices = user.until(lambda: user.overlay.list.choices)
    assert [(choice.name, choice.detail) for choice in choices] == [
        ("Bayou", "1 match of 4 photos taken · Latest: 16 May 2024, 12:00"),
        ("Prairie", "Not photographed"),
    ]
    user.click(user.spot(user.overlay.list, 100, 84))
    user.find("No photos of Prairie")
    assert user.state.map.view.points(33, -99, 0)
    assert user.state.map.base.version != before

    user.click("Layers")
    user.click(user.find("2 districts").parent.children[0])
    user.click("Remove")
    assert filenames(user.results(district=None)) == ["cat.jpg"]


def test_filters_become_chips_and_a_saved_search_shows_what_is_new(user, server):
    server.client.mark(named(server, "rocket.jpg").id, priority=True, damage="major")
    user.click("Filters")
    user.click("Priority")
    user.click("Major")
    user.click("Show 1 photo")
    user.click("Saved")
    user.click(user.overlay.name)
    user.type("Urgent")
    user.press("enter")
    user.find("Urgent")
    user.press("escape")
    user.click("Major damage")
    user.click("Priority")
    user.results(priority=None, damage=())

    server.client.mark(named(server, "cat.jpg").id, priority=True, damage="major")
    user.click("Saved")
    user.find("1 new")
    user.click("Urgent")
    assert user.results(priority=True, damage=("major",)).total == 2

    user.click("Just the 1 new")
    user.find("New since last opened")
    assert filenames(user.results(priority=True)) == ["cat.jpg"]
    assert [saved.new for saved in server.client.saved_searches()] == [0]

    user.click("Saved")
    user.click(user.find("Urgent").parent.children[0])
    user.click("Delete")
    user.until(lambda: "Urgent" not in user.texts())
    assert server.client.saved_searches() == []


def test_a_batch_and_a_time_of_arrival_are_chosen_in_filters(user, server):
    batch = server.client.batches()[0]
    user.click("Filters")
    user.click("Last 24 h")
    user.click("Any")
    user.until(lambda: user.overlay.list.choices)
    user.click(user.spot(user.overlay.list, 100, 24))
    results = user.results(batch=batch.id)
    assert (results.total, bool(results.search.arrived_from)) == (batch.photos, True)

    user.click("Custom")
    month = user.overlay.month
    month.picker.move_months(-2)
    for _ in range(2):
        user.click(user.spot(month, *month.cell(*next(iter(month.picker.cells()))).centre))
    user.click("Apply")
    user.find("Show 0 photos")


def test_a_grid_reference_finds_its_photos(user, server):
    reference = named(server, "coins.jpg").usng

    assert sorted(filenames(user.search(reference))) == ["coins.jpg", "photographer.jpg"]


def test_the_matched_part_the_direction_and_the_wait_for_a_closer_look_are_shown(user):
    results = user.search("cat")
    [cat] = results.photos
    user.until(lambda: user.app.pictures.get(photo_source(cat, "thumbnail")))

    results.photos[0] = replace(cat, region=(0.25, 0.25, 0.75, 0.75), heading_degrees=90)
    results.first_page = replace(results.first_page, awaiting_closer_look=3)
    user.state.map.follow(results)
    user.until(lambda: user.state.map.facing)

    card = user.grid.cards[0]
    across = {user.colour_at(*user.spot(card, card.box.width / 4 + x, 75)) for x in range(4)}
    assert "FFE14D" in across
    east, west = (bytes.fromhex(colour_on_map(user, HOUSTON, right)) for right in (30, -30))
    assert east[2] - east[0] > west[2] - west[0] + 40
    user.click("Look at these first")
    user.find("3 photos await a closer look. Next in line.")


def test_a_viewer_opens_saved_searches_but_is_offered_no_changes(window, server, tmp_path):
    from tests.app.driver import Driver

    accounts = server.client.accounts
    server.client.save_search("Cats", Search("cat"))
    accounts.add_user("val", "viewer")
    with Client(server.url, accounts.add_token("val").token) as client:
        user = Driver(client, tmp_path)
        try:
            user.until(lambda: user.state.account.role)
            user.click("Saved")
            assert len(user.find("Cats").parent.children) == 1
            assert "Save" not in user.texts()
            user.click("Cats")
            results = user.results(q="cat")
            results.first_page = replace(results.first_page, awaiting_closer_look=1)
            user.state.backend.changed()
            user.find("1 photo awaits a closer look. Small things may be missed.")
            assert not {"Layers", "Look at these first"} & set(user.texts())
        finally:
            user.close()
            accounts.remove_user("val")
