"""Exports, as GDAL, a CSV reader and sha256sum see them."""

import csv
import hashlib
import json
import subprocess
import tracemalloc
from io import BytesIO, StringIO
from xml.etree import ElementTree
from zipfile import ZipFile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from sqlalchemy import select

from scenesift.model.library.changes import announce_photos
from scenesift.model.library.schema import Photo, picture_key
from scenesift.model.retrieval.search.filters import Search as Wanted
from scenesift.model.retrieval.search.results import Results
from scenesift.view.exports.archive import Member, write_archive
from scenesift.view.exports.table import csv_rows
from scenesift_client.api import RefusedError, Search, UnreachableError
from scenesift_client.api.saving import Saved, save
from tests import commands
from tests.programs import run_program
from tests.samples import GYOR, HOUSTON
from tests.server.site import on_one_database

FORMATS = ("geojson", "kmz", "csv", "zip")
KML = "{http://www.opengis.net/kml/2.2}"
AWKWARD = '=SUM(1) <b> ]]> & [size=99] "x",\x0b\ny'


def fetch(site, extension, **parameters):
    response = site.http.get("/export", params={"format": extension} | parameters)
    assert response.status_code == 200, response.text
    return response


def rows_of(content):
    return list(csv.DictReader(StringIO(content.decode("utf-8-sig"), newline="")))


def read_by_gdal(path, *options):
    """Give each feature's position, or None, by its file name."""
    output = run_program("ogrinfo", "-ro", "-al", *options, path)
    features = {}
    for feature in output.split("OGRFeature(")[1:]:
        name = feature.partition("  filename (String) = ")[2].partition("\n")[0]
        point = feature.partition("  POINT")[2].partition("(")[2].partition(")")[0].split()
        features[name] = (float(point[1]), float(point[0])) if point else None
    assert f"Feature Count: {len(features)}\n" in output or not features
    return features


def make_frames(site, photo_id, offsets):
    """Turn a photo's file into a clip with frames at these offsets, and return their ids."""
    store = site.library.store
    with site.library.database.writing() as db:
        first = db.get(Photo, photo_id)
        thumbnail = store.read("thumbnails", first.picture_key)
        more = [Photo(file=first.file, width=1, height=1, words="") for _ in offsets[1:]]
        for frame, offset in zip([first, *more], offsets, strict=True):
            frame.offset_seconds = offset
            store.put("thumbnails", picture_key(first.file.sha256, offset), thumbnail)
        db.add_all(more)
        db.flush()
        ids = list(db.scalars(select(Photo.id).where(Photo.file_id == first.file_id)))
        announce_photos(db, ids)
    return sorted(ids)


def flag(site, photo_id):
    site.client.give_feedback(photo_id, Search(), "flag")


def test_gdal_reads_every_photo_at_its_position(site, tmp_path):
    positions = {
        "Győr árvíz №3 (1).JPG": GYOR,
        "洪水.jpg": (-16.8, 179.99),
        "east.jpg": (-16.8, -179.99),
        "greenwich.jpg": (51.5, 0),
        "<b>&]]>.jpg": (0.00001, 9),
        "nowhere.jpg": None,
    }
    for name, position in positions.items():
        site.add(name, position=position, fields={"description": AWKWARD})
    columns = ("-oo", "X_POSSIBLE_NAMES=longitude", "-oo", "Y_POSSIBLE_NAMES=latitude")

    for extension, options in (("geojson", ()), ("kmz", ()), ("csv", columns)):
        path = tmp_path / f"all.{extension}"
        assert site.client.export(Search(), extension, path) == Saved(total=6, unlocated=1)
        expected = {name: at and pytest.approx(at, abs=1e-7) for name, at in positions.items()}
        assert read_by_gdal(path, *options) == expected

        site.client.export(Search(bbox="179,-20,-179,-10"), extension, path)
        assert set(read_by_gdal(path, *options)) == {"洪水.jpg", "east.jpg"}
        assert site.client.export(Search(start="2030-01-01"), extension, path).total == 0
        assert read_by_gdal(path, *options) == {}


@on_one_database
def test_text_stays_text_and_each_file_counts_the_unlocated(site):
    fields = {"description": AWKWARD, "credit": "@home", "incident": "Ike"}
    site.add(position=HOUSTON, taken="2024:05:14 23:30:00", offset="-05:00", fields=fields)
    site.add("nowhere.jpg")
    exports = {each: fetch(site, each).content for each in FORMATS}
    kmz, originals = ZipFile(BytesIO(exports["kmz"])), ZipFile(BytesIO(exports["zip"]))

    collection = json.loads(exports["geojson"])
    assert (collection["total"], collection["unlocated"]) == (2, 1)
    properties = collection["features"][0]["properties"]
    assert (properties["description"], properties["incidents"]) == (AWKWARD, "Ike")
    assert properties["taken_at"] == "2024-05-14T23:30:00-05:00"

    assert exports["csv"].startswith(b"\xef\xbb\xbfid,")
    for table in (exports["csv"], originals.read("photos.csv")):
        row = rows_of(table)[0]
        assert (row["description"], row["credit"]) == (f"'{AWKWARD}", "'@home")
        assert float(row["longitude"]) == pytest.approx(HOUSTON[1])
    assert b"2 photos, 1 without a position" in originals.read("README.txt")

    assert kmz.namelist()[0] == "doc.kml"
    document = ElementTree.fromstring(kmz.read("doc.kml"))[0]
    assert "2 photos, 1 without a position" in document.findtext(f"{KML}description")
    caption = document.findtext(f".//{KML}Data[@name='caption']/{KML}value")
    assert caption == AWKWARD.replace("\x0b", "\ufffd")
    balloon = document.findtext(f"{KML}Placemark/{KML}description")
    assert "=SUM(1) &lt;b&gt; ]]&gt; &amp;" in balloon
    assert Image.open(kmz.open(balloon.split('"')[1])).format == "JPEG"

    token = site.settings.token_file.read_bytes()
    members = [archive.read(name) for archive in (kmz, originals) for name in archive.namelist()]
    assert not any(token in content for content in [*exports.values(), *members])


@on_one_database
def test_rows_follow_the_search_and_say_what_a_person_confirmed(site):
    ids = site.add_samples()
    site.client.add_concept("cat")
    site.client.label(ids["coffee.jpg"], "cat", present=True)

    rows = rows_of(fetch(site, "csv", q="cat", all=True).content)

    assert [int(row["id"]) for row in rows] == site.ids("cat", all=True)
    coffee, cat, *_, last = rows
    assert [row["match"] for row in (coffee, cat, last)] == ["confirmed", "estimated", "unlikely"]
    assert (coffee["confirmed_keywords"], cat["confirmed_keywords"]) == ("cat", "")
    assert "cat" in cat["estimated_keywords"].split("; ")
    assert "cat" not in coffee["estimated_keywords"].split("; ")
    assert rows_of(fetch(site, "csv", q="cat, Houston").content)[0]["match"] == "confirmed"
    assert {row["match"] for row in rows_of(fetch(site, "csv", q="Houston").content)} == {""}


@on_one_database
def test_a_zip_unpacks_to_every_original_with_good_checksums(site, tmp_path):
    names = ["DJI_0001.JPG", "DJI_0001.JPG", "dji_0001.jpg", "洪水.jpg", "..", "洪" * 200 + ".jpg"]
    photos = [site.add(name) for name in [*names, "clip.mp4"]]
    make_frames(site, photos[-1]["id"], [0, 2.5, 61])

    archive = ZipFile(BytesIO(fetch(site, "zip").content))
    archive.extractall(tmp_path / "out")

    checked = subprocess.run(
        ["sha256sum", "--strict", "-c", "SHA256SUMS"], cwd=tmp_path / "out", capture_output=True
    )
    assert (checked.returncode, checked.stdout.count(b": OK")) == (0, 7)
    assert len({name.casefold() for name in archive.namelist()}) == len(archive.namelist()) == 10
    assert {"originals/洪水.jpg", "originals-3/DJI_0001.JPG"} < set(archive.namelist())
    rows = rows_of(archive.read("photos.csv"))
    assert all(hashlib.sha256(archive.read(r["file"])).hexdigest() == r["sha256"] for r in rows)
    frames = {float(r["offset_seconds"]) for r in rows if r["file"] == "originals/clip.mp4"}
    assert frames == {0, 2.5, 61}
    kmz = ZipFile(BytesIO(fetch(site, "kmz").content))
    assert b"<name>clip.mp4 at 0:01:01</name>" in kmz.read("doc.kml")
    assert len(kmz.namelist()) == 1 + 9


@on_one_database
def test_nothing_flagged_leaves_and_a_missing_original_is_named(site):
    kept, lost, flagged, clip = (site.add(f"{name}.jpg") for name in ("a", "lost", "flag", "clip"))
    clean_frame, flagged_frame = make_frames(site, clip["id"], [0, 5])
    under_way = Results(site.library, site.app.state.services.searcher, Wanted())
    flag(site, flagged["id"])
    flag(site, flagged_frame)
    site.library.store.remove(lost["sha256"])
    allowed = {kept["id"], lost["id"], clean_frame}

    assert {record.id for chunk in under_way.chunks(2) for record in chunk} == allowed
    response = fetch(site, "zip")
    assert response.headers["SceneSift-Total"] == "3"
    archive = ZipFile(BytesIO(response.content))
    assert [name for name in archive.namelist() if "/" in name] == ["originals/a.jpg"]
    assert {row["filename"]: row["note"] for row in rows_of(archive.read("photos.csv"))} == {
        "a.jpg": "",
        "lost.jpg": "Original missing from the store",
        "clip.jpg": "Original withheld: a frame of its clip was flagged",
    }
    assert b"originals/lost.jpg" in archive.read("SHA256SUMS")
    assert b"missing from the store (1 photo)" in archive.read("README.txt")
    thumbnails = set(ZipFile(BytesIO(fetch(site, "kmz").content)).namelist()[1:])
    assert thumbnails == {f"thumbnails/{each}.jpg" for each in (kept["id"], clean_frame)}


def test_a_refused_export_names_the_cause_and_writes_nothing(demo_server, tmp_path):
    with pytest.raises(RefusedError, match=r"format: .*geojson"):
        demo_server.client.export(Search(), "shp", tmp_path / "x.shp")
    with pytest.raises(RefusedError, match="No incident"):
        demo_server.client.export(Search(incident="none"), "csv", tmp_path / "x.csv")

    assert list(tmp_path.iterdir()) == []


@on_one_database
def test_the_command_writes_the_same_file_with_or_without_a_server(site, tmp_path):
    for position in (HOUSTON, GYOR, None):
        site.add(position=position, taken="2024:05:14 09:00:00")
    site.add(taken="2020:01:01 09:00:00")
    site.work()
    remote = {"SCENESIFT_URL": site.url, "SCENESIFT_TOKEN": site.settings.token_file.read_text()}
    here, there = tmp_path / "here.CSV", tmp_path / "there.csv"
    export = ("export", "--from", "2024-01-01", "--output")

    local = commands.run(site.settings, *export, here)
    served = commands.run(site.settings, *export, there, "--json", **remote)
    unknown = commands.run(site.settings, *export, tmp_path / "x.shp")

    assert local.stdout == f"Wrote {here}: 3 photos, 1 without a position.\n", local.stderr
    assert json.loads(served.stdout) == {"file": str(there), "total": 3, "unlocated": 1}
    assert here.read_bytes() == there.read_bytes()
    assert len(rows_of(here.read_bytes())) == 3
    assert unknown.returncode == 1
    assert "must end in .geojson or .kmz" in unknown.stderr


@on_one_database
def test_a_server_that_fails_halfway_does_not_pass_for_a_whole_export(site, tmp_path, monkeypatch):
    def unplugged(*_):
        raise OSError("The drive is gone")

    site.add()
    monkeypatch.setattr(site.library.store, "open", unplugged)

    with pytest.raises(UnreachableError):
        site.client.export(Search(), "zip", tmp_path / "originals.zip")

    assert [path.name for path in tmp_path.iterdir()] == ["home"]


def test_a_failure_halfway_leaves_the_earlier_file_alone(tmp_path):
    def broken():
        yield b"half"
        raise KeyboardInterrupt

    path = tmp_path / "export.csv"
    path.write_bytes(b"earlier")

    with pytest.raises(KeyboardInterrupt):
        save(broken(), path)
    with pytest.raises(FileNotFoundError, match=r"absent.export\.csv"):
        save([b""], tmp_path / "absent" / "export.csv")

    assert [(each, each.read_bytes()) for each in tmp_path.iterdir()] == [(path, b"earlier")]


def test_an_archive_keeps_nothing_in_memory_for_each_member():
    def held_bytes(count):
        def members():
            yield from (Member(f"{number}.jpg", b"x", 1) for number in range(count))
            held.append(tracemalloc.get_traced_memory()[0])

        held = []
        tracemalloc.start()
        for _ in write_archive(members()):
            pass
        tracemalloc.stop()
        return held[0]

    assert held_bytes(3000) < held_bytes(100) + 3000 * 20


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1))
def test_any_text_survives_a_csv_and_never_starts_a_formula(text):
    [[cell, number]] = csv.reader(StringIO(csv_rows([[text, -1.5]]).decode(), newline=""))

    assert cell in (text, f"'{text}")
    assert cell[0] not in "=+-@\t\r"
    assert number == "-1.5"
