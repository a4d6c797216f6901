"""Adding, exporting, correcting and signing in, in the real window against a real server."""

import csv
import os
import re
from datetime import datetime
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from PIL import Image, ImageDraw

from scenesift.settings import Settings
from scenesift_client.api import Search
from tests import commands
from tests.clips import clip, flight_log, scenes
from tests.pictures import jpeg, random_image
from tests.samples import HOUSTON, crop_of, write_files, write_samples

PASSWORD = "long enough"


@pytest.fixture(scope="module")
def server(tmp_path_factory, model_files):
    folder = tmp_path_factory.mktemp("screens")
    settings = Settings(home=folder / "home")
    photos = write_samples(folder / "photos")
    twin = crop_of("cat.jpg", 1)
    write_files(photos, {f"burst{n}.jpg": twin + bytes(n) for n in range(3)})
    write_files(photos, {"flight.mp4": clip(scenes(1, 2))})
    imported = commands.run(settings, "import", photos)
    assert imported.returncode == 0, imported.stderr
    with commands.server_process(settings) as server:
        for photo in server.client.photos(Search()):
            if photo.filename.startswith("burst"):
                when = datetime(2030, 5, 14, 9, 42)
                server.client.edit_photo(photo.id, taken_at=when, latitude=1.5, longitude=2.5)
        yield server


def named(server, filename, **search):
    return next(p for p in server.client.photos(Search(**search)) if p.filename == filename)


def open_photo(user, wanted):
    photos = user.state.search.results.photos
    user.state.open_photo(next(n for n, photo in enumerate(photos) if wanted(photo)))
    user.pause()
    return user.state.viewer.photo


def fill(user, field, text):
    field.value = ""
    user.pause()
    user.click(field.entry)
    user.type(text)


def test_a_stack_is_one_card_that_opens_its_frames_and_counts_them_all(user, server):
    results, card = user.state.search.results, user.grid.cards[0]
    assert card.photo.stack_size == 3
    assert results.total == len(results.photos) + 2 == server.client.status().photos

    user.click(user.spot(card, *card.stack_target.centre))

    frames = user.results(stack_of=results.photos[0].id).photos
    assert sorted(photo.filename for photo in frames) == [f"burst{n}.jpg" for n in range(3)]
    user.click("Similar frames")
    assert user.state.search.results is results
    user.state.open_photo(len(results.photos) - 1)
    assert user.find(f"{results.total} of {results.total}")
    assert not user.state.viewer.can_step(1)


def test_flagging_a_stack_hides_all_its_frames_until_undone(user, server):
    leader = user.grid.cards[0].photo
    ids = sorted([leader.id, *leader.twins])

    for hidden in (ids, []):
        user.judge(0, "flag")
        user.saved()
        assert (len(ids), server.client.gone(ids)) == (3, hidden)


def test_a_frame_opens_its_clip_at_its_offset(user, server, monkeypatch):
    opened = []
    monkeypatch.setattr("webbrowser.open", lambda url: opened.append(url) or True)
    frame = open_photo(user, lambda photo: (photo.offset_seconds or 0) >= 2)

    user.click(f"Play from 0:0{int(frame.offset_seconds)}")

    page = Path(url2pathname(urlsplit(user.until(lambda: opened)[0]).path))
    name, seconds = re.search(r'src="(.+)#t=(.+?)"', page.read_text()).groups()
    assert float(seconds) == pytest.approx(frame.offset_seconds, abs=0.01)
    assert (page.parent / name).read_bytes() == server.client.picture(frame.id, "original")


def test_added_files_join_the_incident_which_filters_the_search_and_its_export(
    user, server, tmp_path
):
    from kivy.core.window import Window

    log = flight_log(*["[latitude: 47.68] [longitude: 17.65]"] * 2)
    files = {
        "洪水.jpg": jpeg(random_image(7)),
        "more/x.mp4": clip(scenes(8)),
        "more/x.SRT": log,
        "cut.jpg": b"\xff\xd8",
    }
    write_files(tmp_path / "card", files)
    write_files(tmp_path, {"again.jpg": jpeg(random_image(7))})
    user.click("Add")
    user.click("None")
    user.click(user.overlay.name)
    user.type("May flood")
    user.click("Use")

    Window.dispatch("on_drop_file", os.fsencode(tmp_path / "card"), 0, 0)

    user.find("3 of 3")
    (skipped,) = user.state.adding.skipped
    assert Path(skipped.file).name == "cut.jpg"
    assert skipped.reason == user.state.writes.refused[0].refusal
    assert named(server, "x.mp4", incident="May flood").latitude == 47.68
    user.click("Add more")
    picker = user.overlay
    picker.address.field.text = ""
    user.click(picker.address)
    user.type(str(tmp_path))
    user.press("enter")
    names = user.until(
        lambda: [e.path.name for e in picker.listing.entries if e.path.parent == tmp_path]
    )
    row = names.index("again.jpg") + 0.5
    user.click(user.spot(picker.listing, 100, row * picker.listing.row_height))
    user.click("Add 1 file")
    user.until(lambda: user.state.writes.uploads.duplicates == 1)

    user.click("Search")
    user.click("All incidents")
    user.click("May flood")
    assert user.results(incident="May flood").total == 2
    user.state.export.folder = tmp_path / "out"
    user.click("Export")
    user.find("1 of 2 photos has no position, and will be listed but not mapped.")
    user.click("CSV")
    path, _ = user.until(lambda: user.state.export.saved)
    rows = csv.DictReader(path.read_text("utf-8-sig").splitlines())
    assert sorted(row["filename"] for row in rows) == ["x.mp4", "洪水.jpg"]

    user.state.export.folder = path
    user.click("KMZ")
    assert "Cannot save in" in str(user.until(lambda: user.state.export.saving.error))


def test_a_zip_becomes_a_named_batch_whose_clock_and_positions_are_mended(user, server, tmp_path):
    def fetch():
        photo = named(server, "zipped.jpg")
        return f"{photo.taken_at:%H:%M}", photo.latitude

    with ZipFile(tmp_path / "card.zip", "w", ZIP_DEFLATED) as archive:
        archive.writestr("day/zipped.jpg", jpeg(seed=30, taken="2024:05:14 11:00:00"))
    point = '<trkpt lat="12.5" lon="40"><time>2024-05-14T15:00:00Z</time></trkpt>'
    (tmp_path / "walk.gpx").write_text(f"<gpx><trk><trkseg>{point}</trkseg></trk></gpx>")
    user.click("Add")
    user.click("Automatic")
    user.type("Team 2")
    user.click("Use")
    user.state.start_adding([tmp_path / "card.zip"])
    rows = user.shell.add.batches
    user.until(lambda: rows.batches and rows.batches[0].name == "Team 2")
    user.find("1 of 1")
    user.click(user.spot(rows, 100, rows.row_height / 2))

    user.click("Shift clock")
    user.click("Earlier")
    fill(user, user.overlay.fields["Hours"], "1")
    user.click("Shift")
    user.click("Position from GPX")
    user.click("Choose a GPX file")
    picker = user.overlay
    picker.address.field.text = str(tmp_path)
    user.click(picker.address)
    user.press("enter")
    names = user.until(lambda: [e.path.name for e in picker.listing.entries if not e.is_folder])
    assert names == ["walk.gpx"]
    picker.listing.choose(len(picker.listing.entries) - 1)
    fill(user, user.overlay.zone, "-5")
    user.click("Position")
    user.until(lambda: user.texts().count("Undo") == 2)
    assert fetch() == ("10:00", 12.5)

    for left, now in ((1, ("10:00", None)), (0, ("11:00", None))):
        user.click("Undo")
        user.until(lambda left=left: user.texts().count("Undo") == left)
        assert fetch() == now


def test_a_photo_is_marked_and_its_match_is_seen_in_full_detail(user, server, tmp_path):
    image = Image.new("RGB", (4200, 600), "black")
    for x in range(0, image.width, 2):
        ImageDraw.Draw(image).line((x, 0, x, image.height), "white")
    write_files(tmp_path, {"stripes.jpg": jpeg(image, position=HOUSTON)})
    uploaded, _ = server.client.upload(tmp_path / "stripes.jpg")
    user.until(lambda: uploaded.id in [photo.id for photo in user.state.search.results.photos])
    user.state.search.results.revise(uploaded.id, {"region": (0.5, 0.4, 0.52, 0.6)})
    open_photo(user, lambda photo: photo.id == uploaded.id)
    picture = user.shell.photo.picture
    assert user.find(f"USNG {uploaded.usng}").detail == "Camera’s position · its GPS"

    user.click("Zoom to match")
    user.until(lambda: picture.details and not picture.note)
    # The preview has half the pixels, so in it the stripes are an even grey.
    x, y = user.spot(picture, *picture.box.centre)
    levels = [int(user.colour_at(x + step, y)[:2], 16) for step in range(8)]
    assert max(levels) - min(levels) > 128

    user.click("Mark as priority")
    user.click("Add a note")
    user.type("Roof gone")
    user.click("Save")
    for grade in ("Minor", "Major"):
        user.click(grade)
    user.saved()
    stored = server.client.photo(uploaded.id)
    assert (stored.priority, stored.priority_note, stored.damage) == (True, "Roof gone", "major")
    assert picture.framing.level > 0
    user.click("Major")
    user.saved()
    assert server.client.photo(uploaded.id).damage is None
    server.client.delete_photo(uploaded.id)


def test_the_pencils_correct_text_time_and_position(user, server):
    photo = open_photo(user, lambda photo: photo.filename == "cat.jpg")
    details = user.shell.photo.details

    user.click(details.pencils["text"])
    fill(user, user.overlay.fields["subject"], "قطة 猫")
    fill(user, user.overlay.fields["tags"], "pet, кошка")
    user.click("Save")
    user.click(details.pencils["position"])
    dialog = user.overlay
    fill(user, dialog.latitude, "95")
    user.click("Save")
    user.find("Type degrees from −90 to 90")
    fill(user, dialog.latitude, str(HOUSTON[0]))
    fill(user, dialog.longitude, str(HOUSTON[1]))
    user.swipe((user.spot(dialog.map, 200, 100), user.spot(dialog.map, 180, 100)))
    user.click("Save")
    user.saved()
    user.click(details.pencils["time"])
    month = user.overlay.calendar.month
    place, day = next(iter(month.picker.cells().items()))
    user.click(user.spot(month, *month.cell(*place).centre))
    fill(user, user.overlay.clock, "9:42")
    fill(user, user.overlay.offset, "+5:30")
    user.click("Save")
    user.saved()

    stored = server.client.photo(photo.id)
    assert (stored.subject, set(stored.tags)) == ("قطة 猫", {"pet", "кошка"})
    assert stored.taken_at.isoformat() == f"{day}T09:42:00+05:30"
    assert stored.latitude == pytest.approx(HOUSTON[0], abs=1e-5)
    assert 0 < stored.longitude - HOUSTON[1] < 0.2
    assert {"قطة 猫", stored.place} <= set(user.texts())


def test_an_admin_restores_one_flagged_photo_and_deletes_another(user, server, tmp_path):
    write_files(tmp_path, {f"{seed}.jpg": jpeg(random_image(seed)) for seed in (20, 21)})
    doomed, spared = (server.client.upload(tmp_path / f"{seed}.jpg")[0] for seed in (20, 21))
    for photo in (doomed, spared):
        server.client.give_feedback(photo.id, Search(), "flag")
    user.click("Account")
    assert "Sign out" not in user.texts()
    user.click("Flagged photos")
    user.find("21.jpg")
    assert user.overlay.picture.texture is None
    user.click(user.overlay.picture)
    user.until(lambda: user.overlay.picture.texture)

    user.click("Restore")
    user.find("20.jpg")
    assert user.overlay.picture.texture is None
    user.click("Delete")
    user.click("Delete for good")

    user.find("Nothing is flagged.")
    assert server.client.gone([doomed.id, spared.id]) == [doomed.id]


def test_signing_in_is_remembered_shows_what_the_role_allows_and_can_end(window, server, tmp_path):
    from tests.app.driver import Driver

    def sign_in(password):
        fill(user, user.shell.password, password)
        user.press("enter")

    accounts = server.client.accounts
    accounts.add_user("vera", "viewer", PASSWORD)
    user = Driver(None, tmp_path)
    try:
        user.click("Sign in")
        assert any(text.startswith("Type an address") for text in user.texts())
        fill(user, user.shell.address, f"{server.url}/elsewhere")
        fill(user, user.shell.name, "vera")
        sign_in("not the password")
        user.find(f"No SceneSift server is ready at {server.url}/elsewhere.")
        fill(user, user.shell.address, server.url)
        user.press("enter")
        user.find("The name or the password is wrong.")
        sign_in(PASSWORD)
        user.find("Export")
        user.close()

        user = Driver(None, tmp_path)
        user.results(q="")
        user.until(lambda: user.state.account.role == "viewer")
        assert not {"Teach", "Add"} & set(user.texts())
        assert not user.grid.cards[0].actions.targets(user.grid.cards[0].action_row)
        open_photo(user, lambda _: True)
        user.type("f")
        assert not {"Flag: hide", "Yes", "Add a keyword", "Mark as priority"} & set(user.texts())
        assert (user.shell.photo.details.pencils, user.state.writes.count) == ({}, 0)

        accounts.revoke_tokens("vera")
        user.find("Sign in")
        accounts.edit_user("vera", "analyst")
        sign_in(PASSWORD)
        user.find("Teach")
        user.click("Account")
        assert "Flagged photos" not in user.texts()
        sign_out = user.find("Sign out").action
        user.state.backend.link.down = True
        sign_out()
        user.click("Sign out anyway")
        user.until(lambda: not accounts.tokens("vera"))
        assert '"token": ""' in (tmp_path / "sign-in.json").read_text()
    finally:
        user.close()


@pytest.mark.parametrize("letters", ["洪水街道这", "홍수거리물", "فيضان", "Жёлтый"])
def test_other_scripts_are_drawn_as_letters_not_as_one_box(window, letters):
    from scenesift_client.app.ui.text import BODY, rendered

    drawn = {rendered(letter, BODY)[0].texture.pixels for letter in letters}
    assert len(drawn) == len(letters)


def test_a_line_that_starts_in_arabic_runs_leftwards_but_its_numbers_do_not(window):
    from scenesift_client.app.ui.fonts import one_script_for, reading_order, shapeable

    line = [run for run, _ in reading_order("شارع 12 دمشق (A)")]
    assert line == ["(A) ", "دمشق", " 12 ", "شارع"]
    assert shapeable("شارع 12.5", one_script_for("شارع")) == "شارع 5.21"
