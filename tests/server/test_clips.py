"""Clips and sidecars in a collection, and the files of real cameras."""

import json
import time
from datetime import datetime
from io import BytesIO

import pytest
from PIL import Image
from sqlalchemy import select, update

from scenesift.errors import TooLargeError, UnreadableFileError
from scenesift.model.library.content import intake, photos
from scenesift.model.library.library import open_library
from scenesift.model.library.schema import Photo, Task, now
from scenesift.model.library.work import heartbeat, tasks
from scenesift.settings import Settings
from tests.clips import clip, flight_log, scenes
from tests.pictures import difference, encode, exif_tags, jpeg, random_image, xmp
from tests.samples import HOUSTON, sample_image, write_files
from tests.server.site import on_one_database
from tests.shared import shared_photos

LATE_IN_HOUSTON = {"creation_time": "2024-05-15T04:30:00Z"}


def post(site, content, sidecar=None, **fields):
    files = {"file": ("DJI_0001.MP4", content)}
    files |= {} if sidecar is None else {"sidecar": ("any", sidecar)}
    return site.http.post("/photos", files=files, data=fields)


def frames(site, **filters):
    return sorted(site.search(**filters)["items"], key=lambda photo: photo["id"])


def values(photos, *names):
    return [tuple(photo[name] for name in names) for photo in photos]


def stored(settings, kind):
    return [path for path in (settings.home / "store" / kind).rglob("*") if path.is_file()]


def test_a_clips_frames_are_searched_labelled_and_mapped_like_photos(site):
    views = [
        sample_image(name).resize((320, 240)) for name in ("coffee.jpg", "cat.jpg", "rocket.jpg")
    ]
    content = clip(scenes(*views, seconds=1), tags=LATE_IN_HOUSTON | {"location": "+29.76-095.37/"})

    reply = post(site, content, incident="Storm", concepts="survey", credit="Team 2")
    site.work()

    coffee, cat, _ = found = frames(site, incident="storm", from_="2024-05-14", to="2024-05-14")
    assert (reply.status_code, reply.json()["id"]) == (201, coffee["id"])
    assert values(found, "offset_seconds", "taken_at", "credit", "place") == [
        (n, f"2024-05-14T23:30:0{n}-05:00", "Team 2", "Houston") for n in range(3)
    ]
    assert site.ids("cat") == [cat["id"]]
    assert len(site.ids("survey")) == site.get("/search/pins", zoom=5)["pins"][0]["count"] == 3
    for kind in ("thumbnail", "preview"):
        other = site.http.get(f"/photos/{coffee['id']}/{kind}").headers["etag"]
        picture = site.http.get(f"/photos/{cat['id']}/{kind}", headers={"If-None-Match": other})
        assert difference(Image.open(BytesIO(picture.content)), views[1]) < 10
    original = site.http.get(site.url + cat["url"])
    assert (original.content, original.headers["content-type"]) == (content, "video/mp4")
    part = site.http.get(original.url, headers={"Range": "bytes=10-19"})
    assert (part.status_code, part.content) == (206, content[10:20])
    assert post(site, content).status_code == 200
    assert site.get("/status")["photos"] == 3
    refusal = site.http.post("/search/by-photo", files={"file": content})
    assert "still picture" in refusal.json()["detail"]


def test_a_clips_time_follows_a_later_position_log_and_catalogue(site):
    content = clip(scenes(1, 2, 3, seconds=1), tags=LATE_IN_HOUSTON)
    first = post(site, content).json()
    assert first["taken_at"] == "2024-05-15T04:30:00Z"

    site.client.edit_photo(first["id"], latitude=HOUSTON[0], longitude=HOUSTON[1])
    assert frames(site)[0]["taken_at"] == "2024-05-14T23:30:00-05:00"

    post(site, content, flight_log(*(f"GPS (17.6{n}, 47.68, 16)" for n in range(3))))
    assert values(frames(site), "longitude", "taken_at") == [
        (HOUSTON[1], "2024-05-14T23:30:00-05:00"),
        (17.61, "2024-05-15T06:30:01+02:00"),
        (17.62, "2024-05-15T06:30:02+02:00"),
    ]

    post(site, content, flight_log(*(f"2024.05.15 07:00:0{n}" for n in range(3))))
    post(site, content, taken_at="2024-05-15T00:00", replace=True)
    assert frames(site)[2]["taken_at"] == "2024-05-15T07:00:02+02:00"

    post(site, content, taken_at="2024-05-16T09:00", replace=True)
    assert frames(site)[2]["taken_at"] == "2024-05-16T09:00:02+02:00"


@on_one_database
def test_one_position_for_a_clip_does_not_flatten_its_flight(site):
    content = clip(scenes(1, 2, 3, seconds=1))
    log = flight_log("GPS (0, 0, 0)", "GPS (17.61, 47.68, 16)", "GPS (17.62, 47.68, 16)")

    post(site, content, log, latitude=47.5, longitude=17.5)
    assert [frame["longitude"] for frame in frames(site)] == [17.5, 17.61, 17.62]
    post(site, content, latitude=47.5, longitude=17.4, replace=True)
    assert [frame["longitude"] for frame in frames(site)] == [17.4, 17.61, 17.62]


def test_frames_are_deleted_singly_and_a_flagged_one_withholds_the_clip(site, tmp_path):
    content = clip(scenes(1, 2, 3, 4, seconds=1))
    site.import_paths(write_files(tmp_path / "card", {"a.mp4": content}))
    dull, flagged, *rest = ids = sorted(site.ids())
    original = f"/photos/{ids[-1]}/original"

    site.client.delete_photo(dull)
    assert site.http.get(original).content == content

    # Importing again mends a lost thumbnail, and brings no deleted frame back.
    max(stored(site.settings, "thumbnails")).unlink()
    assert site.import_paths(tmp_path / "card").duplicates == 1
    assert (sorted(site.ids()), len(stored(site.settings, "thumbnails"))) == (ids[1:], 3)

    with site.library.database.writing() as db:
        db.execute(update(Photo).where(Photo.id == flagged).values(hidden=True))
    assert "withheld" in site.http.get(original).json()["detail"]
    with site.library.database.writing() as db:
        key = photos.delete_photo(db, db.get(Photo, flagged))
    photos.remove_files(site.library, key)
    assert site.http.get(original).status_code == 404
    assert site.http.get(f"/photos/{ids[-1]}/preview").status_code == 200

    for photo_id in rest:
        site.client.delete_photo(photo_id)
    assert stored(site.settings, "") == []
    assert post(site, content, concepts="a/b").status_code == 422
    assert stored(site.settings, "") == []


def test_an_edit_outranks_a_catalogue_then_a_sidecar_then_the_file(site):
    embedded = xmp(dc_title="File", dc_description="File", dc_creator="File", dc_subject=["file"])
    exif = exif_tags(taken="2024:05:14 23:30:00", offset="+09:00", position=HOUSTON)
    content = encode(random_image(), "JPEG", xmp=embedded, exif=exif)
    photo_id = post(site, content, description="Catalogue", subject="Catalogue").json()["id"]
    site.client.edit_photo(photo_id, subject=None)

    for word in ("Early", "Revised"):
        sidecar = xmp(
            dc_title=word,
            dc_description=word,
            dc_creator=word,
            exif_DateTimeOriginal="2024-05-14T23:30:00",
            exif_GPSLatitude="47,41.25N",
            exif_GPSLongitude="17,39E",
        )
        photo = post(site, content, sidecar).json()
        assert values([photo], "subject", "description", "credit", "tags", "place", "taken_at") == [
            (None, "Catalogue", word, ["file"], "Győr", "2024-05-14T23:30:00+09:00")
        ]

    broken = post(site, jpeg(description="Levee"), sidecar[:-80])
    assert (broken.status_code, broken.json()["description"]) == (201, "Levee")
    assert "not used" in broken.headers["sidecar-fault"]
    assert site.ids("levee") == [broken.json()["id"]]


def test_a_large_file_is_stored_whole_and_keeps_its_lease(tmp_path, monkeypatch):
    library, content = open_library(Settings(home=tmp_path)), clip(scenes(1, 2))
    monkeypatch.setattr(intake, "_IN_MEMORY_BYTES", 1000)
    monkeypatch.setattr(intake, "_CHUNK_BYTES", 500)
    with library.database.writing() as db:
        db.add(Task(kind=tasks.Kind.READ))
        db.flush()
        tasks.claim(db, tasks.Kind.READ, limit=1)[0].due_at = now()
    monkeypatch.setattr(heartbeat, "_last_renewal", time.monotonic() - heartbeat.RENEWAL_SECONDS)

    arrival = intake.take_in(library, BytesIO(content), "a.mp4")

    assert (len(arrival.pictures), arrival.size_bytes) == (2, len(content))
    assert library.store.read("originals", arrival.sha256) == content
    with library.database.reading() as db:
        assert db.scalar(select(Task.due_at)) > now() + tasks.LEASE / 2
    with pytest.raises(UnreadableFileError, match="cut short"):
        intake.take_in(library, BytesIO(jpeg()[:-300]), "a.jpg")
    library.store.remove(arrival.sha256)
    assert library.store.files.find(library.store.root) == []


class Padded(BytesIO):
    """Seems to be very long, without taking the room."""

    def seek(self, offset, whence=0):
        return self.length if whence == 2 else super().seek(offset, whence)


@pytest.mark.parametrize(
    ("head", "gibibytes", "error", "reason"),
    [
        (b"\0\0\0\x18ftypmp42", 33, TooLargeError, "32 GiB"),
        (jpeg(), 3, TooLargeError, "2 GiB"),
        (b"A disk image", 3, UnreadableFileError, "not a JPEG"),
    ],
    ids=["clip", "picture", "other"],
)
def test_a_huge_file_is_refused_uncopied(tmp_path, monkeypatch, head, gibibytes, error, reason):
    monkeypatch.setattr(intake, "_IN_MEMORY_BYTES", 10)
    content = Padded(head)
    content.length = gibibytes << 30

    with pytest.raises(error, match=reason):
        intake.take_in(open_library(Settings(home=tmp_path)), content, "huge")
    assert not (tmp_path / "store" / "drafts").exists()


# The listing has no time or rotation for clips. These are from their containers' own tags.
CLIPS = {
    "100_0306.AVI": (None, False),
    "ftyp3gp5.mp4": ("2020-10-23T20:27:29+00:00", True),
    "with-gps.mov": ("2019-07-24T11:25:40+03:00", True),
    "with-gps.mp4": ("2017-02-22T08:20:28+00:00", False),
}


@on_one_database
def test_real_cameras_files_import_as_exiftool_reads_them(site, subtests):
    folder = shared_photos("cameras")
    listing = json.loads((folder / "exiftool.json").read_text())

    report = site.import_paths(folder / "photos")

    assert (report.added, list(report.skipped)) == (len(listing), [])
    by_name = {photo["filename"]: photo for photo in frames(site, limit=500)[::-1]}
    for expected in listing:
        name = expected["SourceFile"].removeprefix("photos/")
        with subtests.test(name):
            check_against_exiftool(site, by_name[name], expected)


def check_against_exiftool(site, photo, expected):
    clip_time, is_turned = CLIPS.get(photo["filename"], (None, False))
    size = [int(side) for side in expected["ImageSize"].split()]
    is_sideways = is_turned or expected.get("Orientation", 1) > 4
    assert [photo["width"], photo["height"]] == (size[::-1] if is_sideways else size)
    small = Image.open(BytesIO(site.client.picture(photo["id"], "thumbnail")))
    assert small.width / small.height == pytest.approx(photo["width"] / photo["height"], rel=0.01)

    position = expected.get("GPSLatitude", 0), expected.get("GPSLongitude", 0)
    located = position != (0, 0)
    assert (photo["latitude"], photo["longitude"]) == (
        pytest.approx(position) if located else (None, None)
    )

    taken_at = photo["taken_at"] and datetime.fromisoformat(photo["taken_at"])
    if "DateTimeOriginal" in expected:
        assert f"{taken_at:%Y:%m:%d %H:%M:%S}" == expected["DateTimeOriginal"]
        assert (taken_at.tzinfo is not None) == located
        assert taken_at.isoformat().endswith(expected.get("OffsetTimeOriginal", ""))
    else:
        assert (taken_at and taken_at.isoformat()) == clip_time
