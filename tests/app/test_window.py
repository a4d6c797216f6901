"""The real window, against a real server."""

import os
import signal
import subprocess
import sys
import time
from datetime import timedelta
from pathlib import Path

import pytest

from scenesift_client.api import Search
from scenesift_client.app.state.pictures.loading import photo_source


@pytest.fixture
def server(demo_server):
    return demo_server


@pytest.fixture
def photos(demo_server):
    return {photo.filename: photo for photo in demo_server.client.photos(Search())}


def filenames(user):
    return [card.photo.filename for _, card in sorted(user.grid.cards.items())]


def test_typing_finds_the_photo_and_stops_at_the_cut_off(user, photos):
    user.type("cat")
    results = user.results(q="cat")
    assert filenames(user)[0] == "cat.jpg"
    assert results.total < len(photos)
    user.until(lambda: user.app.pictures.get(photo_source(photos["cat.jpg"], "thumbnail")))

    user.click("Show less likely matches")

    user.until(lambda: len(results.photos) == len(photos))
    assert filenames(user)[0] == "cat.jpg"


def test_a_search_for_what_no_photo_shows_says_so(user, photos):
    user.search("avalanche")

    notice = user.find(f"None detected in {len(photos)} photos")

    assert notice.get_root_window()
    assert not user.grid.get_root_window()


@pytest.fixture
def rocket_concept(demo_server):
    """The samples show none of the built-in concepts."""
    demo_server.client.add_concept("rocket")
    yield
    demo_server.client.delete_concept("rocket")


def test_chips_add_a_concept_and_remove_an_exclusion(rocket_concept, user):
    assert "cat.jpg" not in [photo.filename for photo in user.search("-cat").photos]

    chip = user.find("Rocket")
    promised = int(chip.count)
    user.click(chip)
    assert user.results(q="-cat, rocket").total == promised
    assert filenames(user)[0] == "rocket.jpg"

    user.click("Without cat")
    user.results(q="rocket")
    assert user.shell.search.search_box.field.text == "rocket"


def test_photos_without_a_position_are_one_tap_away(user, photos):
    unlocated = {name for name, photo in photos.items() if photo.latitude is None}

    user.click(f"{len(unlocated)} without a position")
    user.results(located=False)
    assert set(filenames(user)) == unlocated
    assert not user.map.placed_pins

    user.click("Without a position")
    assert user.results(located=None).total == len(photos)


def test_a_pin_lists_exactly_its_photos(user, photos):
    pins = user.until(lambda: user.map.placed_pins)
    assert {pin for pin, _ in pins} == set(user.state.map.pins)
    pin, box = pins[0]

    user.click(user.spot(user.map, *box.centre))

    assert len(user.results(pin=pin.id).photos) == pin.count
    assert f"{pin.count} of {len(photos)} photos" in user.texts()
    assert user.map.placed_pins == pins
    user.click(pin.place or "This pin")
    assert user.results(pin=None).total == len(photos)


def test_the_map_pans_pinches_wheels_and_searches_its_area(user, demo_server):
    start = user.state.map.view
    x, y = user.spot(user.map, 200, 250)

    user.swipe(((x - 30, y), (x - 60, y)), ((x + 30, y), (x + 60, y)))
    assert user.state.map.view.zoom == pytest.approx(start.zoom + 1, abs=0.01)

    pinched = user.state.map.view
    user.swipe(((x, y), (x + 64, y)))
    dragged = (pinched.x - user.state.map.view.x) % 1 * pinched.world_size
    assert dragged == pytest.approx(64, abs=1)

    user.mouse((x, y), "scrolldown")
    user.until(lambda: user.state.map.view.zoom == pytest.approx(pinched.zoom + 0.5))
    user.click("Search this area")
    area = user.state.map.view.area()
    assert user.results(bbox=area).total == demo_server.client.search(Search(bbox=area)).total
    assert "Map area" in user.texts()


def test_the_calendar_limits_the_search_to_a_day(user, photos):
    days = {name: photo.taken_at.date() for name, photo in photos.items() if photo.taken_at}
    day = max(days.values())
    user.click("Custom")
    month = user.overlay.month
    place = next(place for place, shown in month.picker.cells().items() if shown == day)

    user.click(user.spot(month, *month.cell(*place).centre))
    user.click("Apply")

    found = {photo.filename for photo in user.results(start=day, end=day).photos}
    assert found == {name for name, taken in days.items() if taken == day}


def test_results_come_back_where_they_were_after_a_photo(user, photos):
    user.mouse(user.spot(user.grid, 100, 100), "scrollup")
    user.until(lambda: user.grid.offset == 110)
    photo = user.grid.cards[4].photo

    user.click(user.grid.cards[4])
    user.find(f"5 of {len(photos)}")
    user.find("Keywords")
    listed = user.until(lambda: user.state.viewer.keywords.listed)
    user.until(lambda: user.app.pictures.get(photo_source(photo, "preview")))
    assert listed[0].capitalize() in user.texts()
    user.press("right")
    user.find(f"6 of {len(photos)}")
    user.click("Results")

    assert user.grid.get_root_window()
    assert user.grid.offset == 110


def test_dragging_the_grid_scrolls_it_and_opens_nothing(user):
    x, y = user.spot(user.grid, 100, 150)

    user.swipe(((x, y), (x, y + 60)))

    assert user.grid.offset == pytest.approx(60, abs=1)
    assert user.state.viewer.photo is None


def test_the_keyboard_alone_opens_zooms_and_finds_similar_photos(user):
    user.press("down", "right", "enter")
    photo = user.state.viewer.photo
    assert photo == user.state.search.results.photos[1]
    user.type("+")
    user.until(lambda: user.shell.photo.picture.framing.level == pytest.approx(1))

    user.type("m")
    user.results(like=photo.id)
    user.type("?")
    user.find("Keyboard shortcuts")
    user.press("escape", "escape")
    user.type("/m")

    assert user.state.search.text == "m"


def test_a_lost_connection_shows_a_banner_and_keeps_the_search(user, cable):
    cable.plugged_in = False
    user.type("coffee")
    user.press("enter")
    user.find("Retry")
    assert any("unplugged" in text for text in user.texts())
    assert filenames(user)

    cable.plugged_in = True
    user.click("Retry")

    assert user.results(q="coffee").photos[0].filename == "coffee.jpg"
    assert "Retry" not in user.texts()


def test_a_narrow_window_puts_the_map_above_the_list(user):
    user.resize(800, 1000)
    assert user.map.y > user.grid.y + user.grid.height
    height = user.grid.height

    user.click("Hide map")
    assert user.grid.height > height

    user.click("Any time")
    user.click("7 days")
    assert user.state.search.period.span == timedelta(days=7)


def test_the_theme_switches_both_ways(user):
    beside_cards = user.spot(user.grid, 4, 4)
    assert user.colour_at(*beside_cards) == "F2F4F7"
    user.click("Dark")
    assert user.colour_at(*beside_cards) == "0C1420"
    user.click("Light")
    assert user.colour_at(*beside_cards) == "F2F4F7"


def test_text_that_looks_like_markup_is_drawn_as_it_is(window):
    from scenesift_client.app.ui.text import BODY, rendered, shortened, text_width

    [plain], [tagged] = rendered("x", BODY), rendered("[size=99]x", BODY)

    assert tagged.texture.height == plain.texture.height
    assert tagged.texture.width > 5 * plain.texture.width
    assert text_width(shortened("洪水 <b>" * 900, BODY, 200), BODY) <= 200


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send these signals")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_the_app_stops_quietly_and_writes_only_to_its_cache(display, demo_server, tmp_path, stop):
    home, cache = tmp_path / "home", tmp_path / "cache"
    home.mkdir()
    script = (
        "import pathlib, sys; from scenesift_client.app import run; "
        "assert 'kivy' not in sys.modules; run(*sys.argv[1:3], pathlib.Path(sys.argv[3]))"
    )
    command = [sys.executable, "-c", script, demo_server.url, demo_server.token, cache, "--help"]
    # The graphics driver keeps a cache of its own, and X finds its key in the real home.
    environment = os.environ | {"HOME": str(home), "XDG_CACHE_HOME": str(tmp_path / "driver")}
    environment.setdefault("XAUTHORITY", str(Path.home() / ".Xauthority"))
    with subprocess.Popen(
        command, cwd=home, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as app:
        deadline = time.monotonic() + 30
        while (
            app.poll() is None and time.monotonic() < deadline and not any(cache.glob("pictures/*"))
        ):
            time.sleep(0.1)
        app.send_signal(stop)
        output, _ = app.communicate(timeout=10)

    assert (app.returncode, output) == (0, b"")
    assert any(cache.glob("pictures/*"))
    assert not any(home.iterdir())


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems always have a display")
def test_with_no_display_the_app_says_so_in_one_line(demo_server, tmp_path):
    environment = {
        "XDG_CACHE_HOME": str(tmp_path),
        "XDG_RUNTIME_DIR": str(tmp_path),
        "SCENESIFT_URL": demo_server.url,
        "SCENESIFT_TOKEN": demo_server.token,
    }

    app = subprocess.run(
        [sys.executable, "-m", "scenesift_client.app"],
        env=environment,
        capture_output=True,
        text=True,
        timeout=30,
    )

    assert app.returncode == 1
    assert app.stderr.startswith("Cannot open a window")
    assert app.stderr.count("\n") == 1
