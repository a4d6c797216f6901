"""Batches, and mending their times and positions."""

import json
import random
from datetime import UTC, datetime, timedelta
from io import BytesIO

import numpy as np
from sqlalchemy import select

from scenesift.controller.cli import uploading
from scenesift.errors import UnreadableFileError
from scenesift.model.library.batches import adjusting
from scenesift.model.library.batches.gpx import read_track
from scenesift.model.library.importing.catalogue import read_catalogue
from scenesift.model.library.importing.describing import apply_catalogue
from scenesift.model.library.importing.folders import list_files
from scenesift.model.library.schema import Photo
from scenesift_client.api import Search
from tests import commands
from tests.clips import clip, flight_log, scenes
from tests.pictures import jpeg, random_image, xmp
from tests.samples import HOUSTON, NEW_ORLEANS, write_files
from tests.server.site import on_one_database

START = datetime(2024, 5, 14, 15, tzinfo=UTC)
IN_GAP = "taken during a gap in the track (between segments, or over 2 min or 5 km)"


def gpx(*segments):
    """Each point is its seconds after `START`, its latitude and its longitude."""
    point = '<trkpt lat="{1}" lon="{2}"><ele>12</ele><time>{0:%Y-%m-%dT%H:%M:%SZ}</time></trkpt>'
    parts = (
        "".join(point.format(START + timedelta(seconds=at), *where) for at, *where in points)
        for points in segments
    )
    body = "".join(f"<trkseg>{part}</trkseg>" for part in parts)
    namespace = "http://www.topografix.com/GPX/1/1"
    return f'<gpx version="1.1" xmlns="{namespace}"><trk>{body}</trk></gpx>'.encode()


WALK = gpx([(0, 29.76, -95.37), (100, 29.77, -95.36), (1000, 29.78, -95.35)])


def track(site, batch, content=WALK, headers=None, **fields):
    files = {"file": ("walk.gpx", content)}
    return site.http.post(f"/batches/{batch}/track", files=files, data=fields, headers=headers)


def catalogued(folder, text):
    source = write_files(folder.parent, {"list.csv": text.encode()}) / "list.csv"
    listing = list_files([folder])
    apply_catalogue(listing, read_catalogue(source), source)
    return listing


def stored(site):
    with site.library.database.reading() as db:
        return db.execute(select(Photo.__table__).order_by(Photo.id)).all()


def test_a_track_gives_positions_only_across_short_gaps():
    content = gpx(
        [(0, 10, 179.999), (100, 10.002, -179.997), (221, 10.003, -179.997), (230, 11, 0)],
        [(300, 20, 20), (310, 0, 0), (320, 20.002, 20)],
        [(315, 30, 30), (316, 30, 30)],
    )
    seconds = START.timestamp() + np.array([0, 50, 221, 310, 150, 225, 250, 315, -1, 321])

    found = read_track(BytesIO(b"\xef\xbb\xbf" + content), "a.gpx").locate(seconds)

    as_utf16 = f"\n<?xml version='1.0' encoding='UTF-16'?>{content.decode()}".encode("utf-16")
    assert read_track(BytesIO(as_utf16), "a.gpx").locate(seconds) == found
    assert found[:4] == [
        *((10, 179.999, 12), (10.001, -179.999, 12), (10.003, -179.997, 12), (20.001, 20, 12))
    ]
    assert found[4:7] == [IN_GAP] * 3
    assert found[7] == "taken while the track is in two places"
    assert (
        found[8:]
        == ["taken outside the track's time (2024-05-14 15:00 to 2024-05-14 15:05 UTC)"] * 2
    )


def test_a_damaged_track_is_read_or_refused_with_a_reason():
    chance, refused = random.Random(0), 0
    scraps = [b"", b"nan", b"inf", b"1e999", b"+99:99", b"\xff", b"<", b"0000", b"-"]
    for _ in range(500):
        at = chance.randrange(len(WALK))
        content = WALK[:at] + chance.choice(scraps) + WALK[at + chance.randrange(6) :]
        try:
            found = read_track(BytesIO(content), "").locate(START.timestamp() + np.arange(100.0))
        except UnreadableFileError:
            refused += 1
        else:
            assert all(np.isfinite(fix[:2]).all() for fix in found if not isinstance(fix, str))
    assert 0 < refused < 500


def test_a_batch_is_shifted_then_positioned_and_says_what_it_left(site, monkeypatch):
    def add(**tags):
        return site.add(fields={"batch": "Team 1"}, **tags)["id"]

    def get(photo_id, *names):
        return tuple(map(site.get(f"/photos/{photo_id}").get, names))

    slow = "2024:05:14 09:00:50"
    zoned, unzoned = add(taken=slow, offset="-05:00"), add(taken=slow)
    located, by_hand, flagged = (add(taken=slow, position=NEW_ORLEANS) for _ in range(3))
    add(), add(taken="2024:05:14 09:05:00", offset="-05:00")
    other = site.add(taken=slow)
    site.client.edit_photo(by_hand, taken_at="2024-05-14T10:00:10", latitude=1, longitude=1)
    site.client.give_feedback(flagged, Search(), "flag")
    _, batch = site.client.batches()
    assert (batch.name, batch.photos, batch.unlocated, batch.added_by) == ("Team 1", 6, 4, "admin")
    before = stored(site)

    too_early = track(site, batch.id)
    assert too_early.status_code == 422
    assert "2 taken outside the track's time (2024-05-14 15:00 to" in too_early.json()["detail"]
    path, key = f"/batches/{batch.id}/clock", {"Idempotency-Key": "k"}
    shift, _ = (site.http.post(path, json={"seconds": 3600}, headers=key).json() for _ in range(2))
    assert shift["summary"] == (
        "Made 4 of 6 photos 1 h later. Left unchanged: 1 whose time a person had set; "
        "1 with no time."
    )
    assert site.ids(from_="2024-05-14T10:00:50", to="2024-05-14T10:01") == [located, zoned, unzoned]
    assert site.get(f"/photos/{other['id']}")["taken_at"] == other["taken_at"]

    first = track(site, batch.id).json()
    assert first["summary"] == (
        "Positioned 1 of 6 photos from walk.gpx. Left unchanged: 1 with no time zone (give the "
        "clock's UTC offset); 1 with a position already; 1 whose position a person had set; "
        f"1 with no time; 1 {IN_GAP}."
    )
    facts = "latitude", "longitude", "position_source", "altitude_metres", "taken_at"
    halfway = 29.765, -95.365, "track", 12, "2024-05-14T10:00:50-05:00"
    assert (get(zoned, *facts), site.ids("Houston")) == (halfway, [zoned])
    second = track(site, batch.id, utc_offset="-05:00", replace=True).json()
    assert [get(photo, *facts) for photo in (zoned, unzoned, located)] == [halfway] * 3
    listed = site.client.batches()[1].adjustments
    assert [(each.kind, each.photos) for each in listed] == [
        ("clock", 4),
        ("track", 1),
        ("track", 3),
    ]

    warnings = []
    for each in (first, shift, second):
        warnings.append("old clock" in site.client.batches()[1].adjustments[-1].summary)
        site.client.undo_adjustment(each["id"])
    assert warnings == [False, False, True]
    assert stored(site) == before
    assert site.ids("Houston") == []
    actions = [entry.action for entry in site.client.accounts.history(limit=5).entries]
    assert actions == ["undo_adjustment"] * 3 + ["position_from_track"] * 2
    refused = [
        site.http.delete(f"/adjustments/{first['id']}"),
        track(site, 99),
        track(site, batch.id, b"<html/>"),
        track(site, batch.id, utc_offset="CST"),
        *(site.http.post(path, json={"seconds": n}) for n in (0, 10**30, "soon")),
    ]
    assert [reply.status_code for reply in refused] == [404, 404, *[422] * 5]
    monkeypatch.setattr(adjusting, "MAX_ADJUSTED_PHOTOS", 6)
    assert "limit of 6 photos" in site.http.post(path, json={"seconds": 1}).json()["detail"]


def test_undoing_in_any_order_is_exact_and_spares_what_people_corrected(site):
    chance, fields = random.Random(8), {"batch": "all"}
    for position in (None, HOUSTON):
        for offset in (None, "-05:00"):
            site.add(fields=fields, taken="2024:05:14 10:00:30", offset=offset, position=position)
    site.post(clip(scenes(random_image()), tags={"creation_time": f"{START}"}), "a.mp4", **fields)
    timed, placed = (site.add(fields=fields, taken="2024:05:14 10:00:30")["id"] for _ in range(2))
    (batch,) = site.client.batches()
    hours = range(-6 * 3600, 6 * 3600, 100)
    tracks = [gpx([(at, *where) for at in hours]) for where in (NEW_ORLEANS, (47.68, 17.63))]

    def adjust():
        made = [site.client.shift_clock(batch.id, chance.randrange(1, 900)).id for _ in range(2)]
        for content in chance.choices(tracks, k=3):
            offset = chance.choice(["", "-05:00", "-04:00"])
            made.append(
                track(site, batch.id, content, utc_offset=offset, replace=True).json()["id"]
            )
        return chance.sample(made, len(made))

    before = stored(site)
    for _ in range(3):
        made = adjust()
        assert stored(site) != before
        for each in made:
            site.client.undo_adjustment(each)
        assert stored(site) == before

    made = adjust()
    site.client.edit_photo(timed, taken_at="2024-01-01T08:00+01:00")
    site.client.edit_photo(placed, latitude=50, longitude=8)
    for each in made:
        site.client.undo_adjustment(each)
    timed, placed = (site.client.photo(photo) for photo in (timed, placed))
    assert (timed.taken_at.isoformat(), timed.latitude) == ("2024-01-01T08:00:00+01:00", None)
    assert (placed.latitude, f"{placed.taken_at:%H:%M:%S}") == (50, "10:00:30")


def test_imports_form_batches_and_every_position_names_its_source(site, tmp_path, monkeypatch):
    gps = {"exif_GPSLatitude": "29,45N", "exif_GPSLongitude": "95,22W"}
    files = {f"{name}.jpg": jpeg(seed=100 + n) for n, name in enumerate(["row", "side", "none"])}
    files |= {"own.jpg": jpeg(seed=99, position=(30, -90)), "side.xmp": xmp(**gps)}
    files |= {
        "a.mp4": clip(scenes(random_image())),
        "a.srt": flight_log(*["GPS (17.61, 47.68, 16)"] * 3),
    }
    folder = write_files(tmp_path / "card", files)
    rows = "file,latitude,longitude,date\nrow.jpg,30,-91,2024-05-14 10:00\nown.jpg,30,-90,\n"
    interrupted, again = catalogued(folder, rows), catalogued(folder, rows)
    again.batch = "again"
    site.start_import(interrupted)
    site.import_listing(again)
    far = write_files(tmp_path / "far", {"far.jpg": jpeg(seed=98)})
    listing = catalogued(far, "file,latitude,longitude\nfar.jpg,1,2\n")
    monkeypatch.setattr(uploading, "_wait_until_searchable", lambda *_: site.work())
    uploading.upload_files((site.url, site.settings.home_token()), listing, None)
    sent = site.add("sent.jpg", fields={"latitude": 1, "longitude": 2})

    def by_name(field):
        return {photo["filename"]: photo[field] for photo in site.search()["items"]}

    assert by_name("position_source") == {
        "own.jpg": "camera",
        "side.jpg": "sidecar",
        "a.mp4": "flight log",
        "none.jpg": None,
        "row.jpg": "catalogue",
        "far.jpg": "catalogue",
        "sent.jpg": "upload",
    }
    uploads, remote, local = site.client.batches()
    assert (uploads.name, remote.name) == (f"Uploads {sent['added_at'][:10]}", listing.batch)
    assert (local.name, local.photos) == (interrupted.batch, 5)
    assert local.name.startswith(f"{tmp_path.name}/card 20")
    assert site.client.edit_photo(sent["id"], latitude=3, longitude=4).position_source == "person"
    assert site.client.edit_photo(sent["id"], latitude=None, longitude=None).position_source is None

    site.client.shift_clock(local.id, -60)
    site.import_listing(catalogued(folder, rows))
    assert by_name("taken_at")["row.jpg"] == "2024-05-14T09:59:00-05:00"


@on_one_database
def test_the_commands_mend_a_batch_here_or_on_a_server(site, tmp_path):
    def run(*arguments, settings=site.settings):
        result = commands.run(settings, *arguments)
        assert result.returncode == 0, result.stderr
        return result.stdout

    photo = site.add(taken="2024:05:14 11:30:50", fields={"batch": "[b]Team 1"})
    site.add()
    batch, walk = str(photo["batch"]), write_files(tmp_path, {"w.gpx": WALK}) / "w.gpx"
    remote = site.settings.model_copy(update={"url": site.url, "token": site.settings.home_token()})

    assert "1 of 1 photo 1 h 30 min earlier" in run("batch", "shift", batch, "-1h30m")
    made = json.loads(run("batch", "track", batch, walk, "--utc-offset", "-05:00", "--json"))
    found = run("search", "--batch", batch, "--unreviewed", "--json", settings=remote)
    assert [each["latitude"] for each in json.loads(found)["items"]] == [29.765]
    run("batch", "undo", str(made["id"]), settings=remote)
    listed = run("batch", "list")
    assert ("[b]Team 1" in listed, "earlier" in listed, "w.gpx" in listed) == (True, True, False)
