"""The situation report, as Poppler reads and draws it."""

import re
import sqlite3
from contextlib import closing
from datetime import datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st
from PIL import Image
from pypdf import PdfReader

from scenesift.model.library.schema import Photo
from scenesift.model.retrieval.memory.columns import wall_clock_seconds
from scenesift.view.report.lettering import Style
from scenesift.view.report.sheet import BODY, Sheet
from scenesift.view.report.spread import bulk, unwrapped
from scenesift.view.report.timeline import bin_times
from scenesift.view.tiles.grid import project
from scenesift.view.tiles.mosaic import Window
from scenesift_client.api import Search
from tests import commands
from tests.pictures import encode, jpeg
from tests.programs import run_program
from tests.samples import HOUSTON, sample_image
from tests.server.site import Site, on_one_database


def text_of(path):
    return " ".join(run_program("pdftotext", "-layout", path, "-").split())


def report(client, tmp_path, search):
    client.report(search, tmp_path / "report.pdf")
    return text_of(tmp_path / "report.pdf")


def test_every_count_is_of_photos_and_split(site, tmp_path):
    cat = sample_image("cat.jpg")
    when = {"taken": "2024:05:14 23:30:00", "offset": "-05:00"}
    fields = {"credit": "Győr Légi Egység", "subject": "=SUM(1) <b> ]]> Казань", "incident": "Ike"}
    site.post(jpeg(cat, position=HOUSTON, **when), "cat.jpg", incident="Ike")
    site.post(jpeg(cat.crop((4, 4, 440, 300)), position=HOUSTON), "twin.jpg", incident="Ike")
    springfields = [(39.80, -89.64), (37.21, -93.29), None]
    others = [site.add(position=at, fields=fields, **when) for at in springfields]
    flagged = site.add("flagged.jpg", position=HOUSTON, fields=fields)
    site.work()
    site.client.add_concept("cat")
    for photo in (*others, flagged):
        site.client.label(photo["id"], "cat", present=True)
    site.client.give_feedback(flagged["id"], Search(), "flag")

    text = report(site.client, tmp_path, Search("cat", incident="ike"))

    for expected in (
        "Search cat Incident Ike Period Any time",
        "5 photos 3 photos 2 photos found, of 5 taken confirmed by a person estimated",
        "No position: 1 photo (1 confirmed, 0 estimated).",
        "No time: 1 photo (0 confirmed, 1 estimated).",
        "Counts are of photos, not of structures",
        "Map: GSHHG, GeoNames.",
        "Confirmed Estimated All photos cat 3 2 5",
        "Houston, Texas 0 2 2 of 2 14 May 2024, 23:30 Springfield, Illinois 1 0 1 of 1",
        "Springfield, Missouri 1 0 1 of 1",
        "No position 1 0 1 of 1",
        "14 May 2024, 23:30 UTC-05:00",
        "Credit: Győr Légi Egység",
        "=SUM(1) <b> ]]> Казань",
    ):
        assert expected in text
    assert ("cat.jpg" in text) != ("twin.jpg" in text)
    assert "flagged.jpg" not in text
    assert "Left out" not in text
    # The twin has no time, and one photo has no position. Springfield is known to lie outside.
    in_texas = Search("cat", start="2024-05-14", bbox="-100,25,-94,31")
    assert "a time or position: 2 more photos" in report(site.client, tmp_path, in_texas)


def test_a_report_makes_sense_with_nothing_to_draw(demo_server, tmp_path):
    nothing = report(demo_server.client, tmp_path, Search("flood", start="2024-06-01"))
    bare = report(demo_server.client, tmp_path, Search("page.jpg"))

    assert re.search("Period From 1 Jun 2024 .* None detected in the 3 photos searched.", nothing)
    assert "Photographed" in nothing
    assert "Selected photos" not in nothing
    for expected in ("1 photo 0 photos", "there is no map", "there is no timeline", "No position"):
        assert expected in bare


@on_one_database
def test_the_map_uses_the_teams_own_tiles_across_180_degrees(settings, tmp_path):
    tiles = tmp_path / "own.mbtiles"
    green = encode(Image.new("RGB", (512, 512), (0, 200, 0)), "PNG")
    with closing(sqlite3.connect(tiles)) as db, db:
        db.execute("CREATE TABLE metadata AS SELECT 'attribution' name, 'Fiji Survey' value")
        db.execute("CREATE TABLE tiles (zoom_level, tile_column, tile_row, tile_data)")
        rows = [(x % 256, y, green) for x in range(-3, 4) for y in range(112, 120)]
        db.executemany("INSERT INTO tiles VALUES (8, ?, ?, ?)", rows)
    settings = settings.model_copy(update={"tiles": str(tiles)})
    with Site(settings) as site:
        site.add_many(50, position=lambda n: (-16.8, (179.9, -179.9)[n % 2]) if n else HOUSTON)
        with site.library.database.reading() as db:
            key = db.get(Photo, 50).picture_key
        site.library.store.put("thumbnails", key, b"damaged")

    done = commands.run(settings, "report", "--output", tmp_path / "report.pdf")

    assert done.stdout.endswith(": 50 photos, 0 without a position.\n"), done.stderr
    text = text_of(tmp_path / "report.pdf")
    assert re.search(r"179\.?\d*°E 180\.?0*° 179\.?\d*°W", text)
    assert "Far outside this map: 1 photo" in text
    assert "Fiji Survey" in text
    assert "The picture is missing or damaged." in text
    base = max(PdfReader(tmp_path / "report.pdf").pages[0].images, key=lambda i: i.image.width)
    assert np.abs(np.asarray(base.image, int) - (0, 200, 0)).max() < 5


def test_scripts_beyond_the_main_font_are_drawn_and_joined(tmp_path):
    def ink(text):
        sheet = Sheet("", "")
        sheet.text(10, 30, text, Style(20, "#000000"))
        (tmp_path / "line.pdf").write_bytes(sheet.finish())
        area = ("-gray", "-singlefile", "-r", "144", "-W", "400", "-H", "80")
        run_program("pdftoppm", *area, tmp_path / "line.pdf", tmp_path / "line")
        return np.asarray(Image.open(tmp_path / "line.pgm")) < 128

    def pieces(text):
        return np.count_nonzero(np.diff(ink(text).any(axis=0).astype(int)) == 1)

    # Boxes for missing letters would all look alike.
    assert (ink("洪水") != ink("火山")).any()
    assert (pieces("سيل"), pieces("س ي ل")) == (1, 3)
    assert ink("$x^{ سيل $").any()


@hypothesis_settings(max_examples=25)
@given(st.text(max_size=40), st.integers(40, 200))
def test_any_text_wraps_within_its_width(text, width):
    lines = BODY.wrap(text, width, 2)

    assert len(lines) <= 2
    assert all(BODY.width(line) <= width + BODY.size or len(line) <= 2 for line in lines)


@given(st.lists(st.tuples(st.floats(-180, 180), st.floats(-80, 80)), min_size=1, max_size=5))
def test_a_map_holds_all_of_a_few_photos_anywhere(positions):
    points = project(*np.array(positions).T)

    window = Window.around(bulk(unwrapped(points), 0.001), 800, 600, max_zoom=16)

    pixels = window.pixels(points)
    assert ((pixels >= 0) & (pixels <= (800, 600))).all()


@given(st.lists(st.datetimes(datetime(1800, 1, 1), datetime(2199, 1, 1)), min_size=1, max_size=5))
def test_each_of_a_few_photos_falls_in_the_bar_for_its_time(times):
    times = [time.replace(microsecond=0) for time in times]

    _, starts, bars = bin_times(np.array([wall_clock_seconds(time) for time in times]))

    assert len(starts) <= 72
    edges = [*starts, datetime.max]
    assert all(edges[bar] <= time < edges[bar + 1] for time, bar in zip(times, bars, strict=True))


@pytest.mark.parametrize("count", [5, 100])
def test_one_wrong_clock_does_not_flatten_the_timeline(count):
    may = wall_clock_seconds(datetime(2024, 5, 14)) + np.linspace(0, 8.25 * 24 * 3600, count)

    step, starts, bars = bin_times(np.append(may, wall_clock_seconds(datetime(2000, 1, 1))))

    assert (step.name, starts[0], len(starts)) == ("day", datetime(2024, 5, 14), 9)
    assert bars[-1] < 0
