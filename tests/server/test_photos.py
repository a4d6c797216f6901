"""Uploading, showing, correcting and deleting photos."""

from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from urllib.parse import unquote

import numpy as np
from PIL import Image, ImageOps
from sqlalchemy import select

from scenesift.model.library.schema import Edit
from tests.pictures import jpeg
from tests.samples import HOUSTON, sample_image
from tests.server.site import on_one_database


def stored_files(site):
    return [path for path in (site.settings.home / "store").rglob("*") if path.is_file()]


@on_one_database
def test_the_original_comes_back_untouched_and_only_it_keeps_its_metadata(site):
    content = jpeg(taken="2024:05:14 23:30:00", position=HOUSTON)
    photo = site.post(content, "C:\\cards\\Győr árvíz №3 (1).JPG").json()

    original = site.http.get(site.url + photo["url"])
    assert original.content == content
    assert unquote(original.headers["content-disposition"]).endswith("''Győr árvíz №3 (1).JPG")
    for kind in ("thumbnail", "preview"):
        picture = site.http.get(f"/photos/{photo['id']}/{kind}")
        assert not Image.open(BytesIO(picture.content)).getexif()
        again = site.http.get(picture.url, headers={"If-None-Match": picture.headers["etag"]})
        assert again.status_code == 304


@on_one_database
def test_every_orientation_is_upright_in_size_thumbnail_and_features(site):
    upright = sample_image("rocket.jpg")
    reference = site.post(jpeg(upright)).json()["id"]
    for orientation in range(2, 9):
        # Turning by the opposite orientation gives the pixels that such a camera would store.
        opposite = {6: 8, 8: 6}.get(orientation, orientation)
        stored = ImageOps.exif_transpose(Image.open(BytesIO(jpeg(upright, orientation=opposite))))
        site.post(jpeg(stored, orientation=orientation))
    site.work()

    def thumbnail(photo_id):
        return np.asarray(Image.open(BytesIO(site.client.picture(photo_id, "thumbnail"))), float)

    alike = site.search(like=reference)["items"]
    assert len(alike) == 7
    for photo in alike:
        assert (photo["width"], photo["height"]) == upright.size
        assert np.abs(thumbnail(photo["id"]) - thumbnail(reference)).mean() < 3
        assert photo["score"] > 0.99


def test_the_same_bytes_at_the_same_moment_are_one_photo(site):
    with ThreadPoolExecutor(8) as threads:
        replies = list(threads.map(lambda n: site.post(jpeg(), f"{n}.jpg"), range(8)))

    assert sorted(reply.status_code for reply in replies) == [200] * 7 + [201]
    assert len({reply.json()["id"] for reply in replies}) == 1
    assert (site.get("/status")["photos"], len(stored_files(site))) == (1, 2)


def test_corrections_stand_when_the_same_bytes_come_again(site):
    content = jpeg(position=HOUSTON)
    photo_id = site.post(content, "first.jpg", subject="Old").json()["id"]
    site.client.edit_photo(photo_id, subject="Corrected", latitude=None, longitude=None)

    fields = {"subject": "Old", "credit": "Team 2", "latitude": 1, "longitude": 2}
    again = site.post(content, "second.jpg", incident="Spring flood", **fields).json()

    assert (again["id"], again["filename"], again["subject"]) == (
        photo_id,
        "first.jpg",
        "Corrected",
    )
    assert (again["latitude"], again["credit"]) == (None, "Team 2")
    assert site.ids(incident="spring FLOOD") == [photo_id]
    with site.library.database.reading() as db:
        edit = db.scalars(select(Edit).where(Edit.field == "subject")).one()
        assert (edit.before, edit.after, edit.edited_by) == (
            "Old",
            "Corrected",
            site.library.owner.id,
        )


def test_an_edit_shows_in_the_next_search(site):
    photo = site.add(fields={"subject": "Mill Lane"})
    assert site.ids("mill") == [photo["id"]]

    site.client.edit_photo(
        photo["id"], subject="=SUM(1) <b>'; --", taken_at="2020-02-02T10:00+01:00"
    )

    assert site.ids("mill") == []
    assert site.search(to="2020-02-02")["items"][0]["subject"] == "=SUM(1) <b>'; --"


def test_deleting_removes_the_photo_and_its_files_and_its_id_is_not_used_again(site):
    photo_id = site.post(jpeg()).json()["id"]
    assert site.ids() == [photo_id]

    site.client.delete_photo(photo_id)

    assert (site.ids(), stored_files(site), site.get("/status")["pending"]) == ([], [], 0)
    assert site.http.get(f"/photos/{photo_id}/thumbnail").status_code == 404
    assert site.post(jpeg()).json()["id"] > photo_id


def test_bad_uploads_are_refused_with_their_cause_and_leave_nothing(site):
    for content, fields, cause in [
        (b"", {}, "empty"),
        (jpeg()[:-300], {}, "cut short"),
        (b"plain text", {}, "not a JPEG"),
        (jpeg(), {"latitude": 91, "longitude": 0}, "latitude"),
        (jpeg(), {"latitude": 10}, "together"),
        (jpeg(), {"taken_at": "1715700000"}, "taken_at"),
        (jpeg(), {"subject": "a\0b"}, "NUL"),
        (jpeg(), {"concepts": "a/b"}, "cannot name a concept"),
        (jpeg(), {"subjet": "typo"}, "subjet"),
    ]:
        response = site.post(content, **fields)
        assert response.status_code == 422
        assert cause in response.json()["detail"]

    two = [("file", jpeg(seed=1)), ("file", jpeg(seed=2))]
    assert site.http.post("/photos", files=two).status_code == 422
    assert (site.ids(), stored_files(site)) == ([], [])


def test_a_photo_that_cannot_be_encoded_is_counted_and_tried_again(site, tmp_path):
    (tmp_path / "a.jpg").write_bytes(jpeg())
    photo = site.post(jpeg()).json()
    assert site.get("/status")["pending"] == 1
    next((site.settings.home / "store" / "thumbnails").rglob(photo["sha256"])).unlink()

    site.work()
    status = site.client.status()
    assert (status.photos, status.pending, status.failed) == (1, 0, 1)
    assert site.client.photo_concepts(photo["id"]) == []

    assert site.import_paths(tmp_path / "a.jpg").duplicates == 1
    assert site.client.status().failed == 0
    assert site.client.photo_concepts(photo["id"])


def test_a_flagged_photo_tells_an_uploader_nothing_and_only_an_admin_deletes_it(site):
    content = jpeg(position=(29.76, -95.37))
    photo = site.post(content, description="Private").json()["id"]
    site.http.post("/feedback", json={"photo_id": photo, "verdict": "flag"})
    analyst = {"Authorization": f"Bearer {site.token_for('ana')}"}

    again = site.post(content, headers=analyst).json()

    assert (again["id"], again["description"], again["place"]) == (photo, None, None)
    assert site.http.delete(f"/photos/{photo}", headers=analyst).status_code == 404
    assert site.http.delete(f"/photos/{photo}").status_code == 204
    assert site.client.flags() == []
