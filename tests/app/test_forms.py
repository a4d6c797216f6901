"""What the app makes of typed text and chosen folders, without a window."""

import sys
from datetime import datetime, time, timedelta, timezone
from pathlib import Path
from zipfile import ZipFile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scenesift_client.app.state.account.sign_in import SignIn, recall, remember, server_url
from scenesift_client.app.state.files.adding import batch_name
from scenesift_client.app.state.files.folders import find_uploads, unused_path
from scenesift_client.app.state.photo import corrections
from scenesift_client.app.state.wording import clip_time, offset_text
from tests.pictures import jpeg, random_image
from tests.samples import write_files


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.integers(-14 * 60, 14 * 60))
def test_an_offset_is_read_back_as_it_is_shown(minutes):
    zone = timezone(timedelta(minutes=minutes))
    assert corrections.utc_offset(offset_text(datetime(2024, 5, 14, tzinfo=zone))) == zone


@pytest.mark.parametrize(
    ("read", "text", "value"),
    [
        (corrections.latitude, "30,5", 30.5),
        (corrections.latitude, "12.5° s", -12.5),
        (corrections.longitude, "−91.25", -91.25),
        (corrections.clock_time, "9:42", time(9, 42)),
        (corrections.utc_offset, " ", None),
        (corrections.tag_list, "levee, 堤防，levee,", ("levee", "堤防")),
        (server_url, " photos.example.org/ ", "https://photos.example.org"),
        (clip_time, 134.9, "2:14"),
        (clip_time, 3734, "1:02:14"),
    ],
)
def test_text_is_read_as_people_write_it(read, text, value):
    assert read(text) == value


@pytest.mark.parametrize(
    ("read", "text"),
    [
        *((corrections.latitude, text) for text in ("", "91", "nan", "-5 S", "5 E")),
        *((corrections.clock_time, text) for text in ("", "24:00", "9")),
        *((corrections.utc_offset, text) for text in ("+15", "2:75", "CET")),
        *((server_url, text) for text in ("", "ftp://example.org", "http://", "a b", "x:port")),
    ],
)
def test_unusable_text_is_refused_with_what_to_type(read, text):
    with pytest.raises(ValueError, match=r"^Type "):
        read(text)


@pytest.mark.skipif(sys.platform == "win32", reason="It makes a link")
def test_a_folder_gives_its_photos_with_their_sidecars_and_names_the_rest(tmp_path):
    names = "a.jpg a.XMP b.MP4 b.srt b.jpg b.LRF .hidden Thumbs.db day/c.jpg lone.xmp more.zip"
    write_files(
        tmp_path, dict.fromkeys(names.split(), jpeg(random_image(1))) | {"diary.jpg": b"Dear"}
    )
    (tmp_path / "day" / "loop").symlink_to(tmp_path)

    found = find_uploads([tmp_path, tmp_path / "a.jpg", tmp_path / "gone"])

    pairs = {path.name: beside and beside.name for path, beside in found.files.items()}
    assert pairs == {"a.jpg": "a.XMP", "b.MP4": "b.srt", "b.jpg": None, "c.jpg": None}
    skipped = {str(tmp_path / name) for name in ("lone.xmp", "more.zip", "gone", "diary.jpg")}
    assert {each.file for each in found.skipped} == skipped
    assert find_uploads([tmp_path / "a.jpg"]).files == {tmp_path / "a.jpg": tmp_path / "a.XMP"}


def test_a_zip_is_read_like_a_folder_and_other_files_say_what_to_do_with_them(tmp_path):
    photo = jpeg(random_image(1))
    with ZipFile(tmp_path / "card.zip", "w") as archive:
        for name in ("day/a.jpg", "day/a.xmp", "__MACOSX/day/._a.jpg", "inner.zip"):
            archive.writestr(name, photo)
    write_files(tmp_path, {"cut.zip": b"PK", "captions.csv": b"file", "walk.gpx": b"<gpx/>"})

    found = find_uploads([tmp_path])

    assert found.files == {tmp_path / "card.zip/day/a.jpg": tmp_path / "card.zip/day/a.xmp"}
    reasons = {Path(each.file).name: each.reason for each in found.skipped}
    assert "--catalogue" in reasons.pop("captions.csv")
    assert "Position from GPX" in reasons.pop("walk.gpx")
    assert "Unpack" in reasons.pop("inner.zip")
    assert reasons == {"cut.zip": "The zip archive is damaged or cut short."}


def test_a_batch_is_named_after_its_folder_within_the_servers_limit():
    now = datetime(2024, 5, 14, 9, 42, 7)
    assert batch_name([Path("DCIM/a.jpg"), Path("DCIM/b.jpg")], now) == "DCIM, 14 May 2024 09:42:07"
    assert len(batch_name([Path("x" * 200)], now)) == 100


def test_an_export_never_takes_the_name_of_an_existing_file(tmp_path):
    write_files(tmp_path, {"a.csv": b"", "a-2.csv": b""})
    assert unused_path(tmp_path, "a", ".csv").name == "a-3.csv"


def test_a_remembered_token_is_private_and_only_for_its_own_server(tmp_path):
    path, mine = tmp_path / "app" / "sign-in.json", SignIn("https://one.invalid", "ana", "secret")
    remember(mine, path)

    assert recall(path) == recall(path, "https://one.invalid/") == mine
    assert recall(path, "https://two.invalid") == SignIn("https://two.invalid")
    assert sys.platform == "win32" or path.stat().st_mode & 0o077 == 0
    path.write_text("[1")
    assert recall(path) == SignIn()
