"""Importing folders, and carrying on after a worker dies."""

import os
import subprocess
import sys

from scenesift.controller.cli.uploading import upload_files
from scenesift.model.library.content import photos
from scenesift.model.library.importing import imports, reading
from scenesift.model.library.importing.catalogue import read_catalogue
from scenesift.model.library.importing.describing import apply_catalogue
from scenesift.model.library.importing.folders import list_files
from scenesift.model.library.work import tasks
from scenesift.model.library.work.presence import this_machine
from scenesift_client.api import ImportReport, Search
from tests.pictures import jpeg
from tests.samples import HOUSTON, write_files
from tests.server.site import on_one_database


def test_a_messy_folder_imports_its_photos_and_names_its_bad_files(site, tmp_path):
    clutter = ["._a.jpg", ".DS_Store", "Thumbs.db", "~$list.xlsx", "@eaDir/a.jpg/thumb.jpg"]
    folder = write_files(
        tmp_path / "card",
        {"a/DJI_0001.JPG": jpeg(seed=1), "b/DJI_0001.JPG": jpeg(seed=2), "copy.jpg": jpeg(seed=1)}
        | {
            "really-jpeg.png": jpeg(seed=3),
            "bare": jpeg(seed=4),
            os.fsdecode(b"\xff.jpg"): jpeg(seed=5),
        }
        | {"cut.jpg": jpeg()[:-300], "empty.jpg": b""}
        | dict.fromkeys(clutter, jpeg(seed=9)),
    )
    (folder / "a" / "loop").symlink_to(folder)
    (folder / "self").symlink_to(folder / "self")
    os.mkfifo(folder / "pipe")

    report = site.import_paths(folder, folder / "a")

    assert (report.added, report.duplicates) == (5, 1)
    assert [each.file for each in report.skipped] == [
        str(folder / "cut.jpg"),
        str(folder / "empty.jpg"),
    ]
    assert "cut short" in report.skipped[0].reason
    assert "empty" in report.skipped[1].reason
    assert len(site.ids("DJI_0001")) == 2
    progress = site.client.status().latest_import
    assert (progress.total, progress.remaining, progress.skipped) == (8, 0, 2)


def test_importing_again_reads_only_files_that_changed(site, tmp_path, monkeypatch):
    folder = write_files(tmp_path / "card", {"1.jpg": jpeg(seed=1), "2.jpg": jpeg(seed=2)})
    site.import_paths(folder)
    write_files(folder, {"2.jpg": jpeg(seed=3)})
    taken_in, take_in = [], reading.take_in
    monkeypatch.setattr(reading, "take_in", lambda *a: taken_in.append(a[2]) or take_in(*a))

    report = site.import_paths(folder, incident="Storm")

    assert (report.added, report.duplicates, taken_in) == (1, 1, ["2.jpg"])
    assert (len(site.ids()), len(site.ids(incident="Storm"))) == (3, 2)


def test_a_second_run_settles_an_interrupted_import_too(site, tmp_path):
    folder = write_files(tmp_path / "card", {f"{n}.jpg": jpeg(seed=n) for n in range(40)})
    first = site.start_import(list_files([folder]))
    reading.read_batch(site.library)

    second = site.start_import(list_files([folder]))
    for _ in range(2):
        reading.read_batch(site.library)
    # Neither import is done while photos that it lists wait to be encoded.
    with site.library.database.reading() as db:
        assert [imports.progress(db, each).remaining for each in (first, second)] == [40, 40]
    site.work()

    report = site.client.import_report(second)
    assert (report.added, report.duplicates) == (40 - reading.BATCH_FILES, reading.BATCH_FILES)
    assert (site.client.status().photos, site.client.status().pending) == (40, 0)


def test_files_on_an_unplugged_card_wait_for_it(site, tmp_path):
    card = write_files(tmp_path / "card", {"1.jpg": jpeg()})
    site.start_import(list_files([card]))
    card.rename(tmp_path / "unplugged")
    site.work()
    assert (site.client.status().photos, site.client.status().failed) == (0, 1)

    (tmp_path / "unplugged").rename(card)
    site.work()

    assert (site.client.status().photos, site.client.status().failed) == (1, 0)


def test_an_error_that_one_file_causes_holds_up_no_other(site, tmp_path, monkeypatch):
    def add_photos(db, library, arrival, **options):
        if arrival.filename == "1.jpg":
            raise ValueError("a bug")
        return real(db, library, arrival, **options)

    real = photos.add_photos
    monkeypatch.setattr(photos, "add_photos", add_photos)

    site.import_paths(write_files(tmp_path / "card", {f"{n}.jpg": jpeg(seed=n) for n in range(3)}))

    status = site.client.status()
    assert (status.photos, status.pending, status.failed) == (2, 0, 1)


def die_holding_a_batch(site):
    """Claim work in the name of a process that has ended, and let the sweep notice."""
    with subprocess.Popen([sys.executable, "-c", ""]) as ended:
        pass
    with site.library.database.writing() as db:
        batch = tasks.claim(db, tasks.Kind.READ, limit=reading.BATCH_FILES)
        for task in batch:
            task.holder = f"{this_machine()} {ended.pid}"
        db.flush()
        tasks.expire(db, tasks.dead_holders(db))
    return batch


def test_a_file_that_keeps_killing_its_worker_is_set_aside_alone(site, tmp_path):
    folder = write_files(tmp_path / "card", {f"{n}.jpg": jpeg(seed=n) for n in range(3)})
    import_id = site.start_import(list_files([folder]))

    sizes = [len(die_holding_a_batch(site)) for _ in range(tasks.MAX_CRASHES)]
    site.work()

    report = site.client.import_report(import_id)
    assert sizes == [3, 1, 1]
    assert (report.added, [each.file for each in report.skipped]) == (2, [str(folder / "0.jpg")])
    assert "crashed or hung" in report.skipped[0].reason


def test_a_store_that_cannot_be_written_puts_files_off_rather_than_skipping_them(site, tmp_path):
    obstacle = site.settings.home / "store"
    obstacle.write_text("not a folder")

    report = site.import_paths(write_files(tmp_path / "card", {"1.jpg": jpeg()}))

    assert (report.added, report.skipped, site.client.status().failed) == (0, (), 1)
    obstacle.unlink()
    site.work()
    assert (site.client.status().photos, site.client.status().failed) == (1, 0)


def with_subjects(folder, subject):
    rows = "".join(f"{path.name},{subject},1\n" for path in folder.iterdir())
    (source := folder.parent / "list.csv").write_text(f"file,subject,flood\n{rows}")
    listing = list_files([folder])
    apply_catalogue(listing, read_catalogue(source), source)
    return listing


def test_a_catalogue_is_applied_in_bulk_around_new_files_and_peoples_edits(
    site, tmp_path, monkeypatch
):
    monkeypatch.setattr(reading, "BATCH_FILES", 2)
    monkeypatch.setattr(reading, "KNOWN_FILES_AT_ONCE", 3)
    monkeypatch.setattr(imports, "_ROWS_AT_ONCE", 5)
    folder = write_files(tmp_path / "card", {f"{n:02}.jpg": jpeg(seed=n) for n in range(12)})
    site.import_paths(folder)
    ids = {photo["filename"]: photo["id"] for photo in site.search()["items"]}
    site.client.edit_photo(ids["04.jpg"], subject="Mine")
    write_files(folder, {"09b.jpg": jpeg(seed=99)})
    site.start_import(with_subjects(folder, "Interrupted"))
    import_id = site.start_import(with_subjects(folder, "Mended"), "Storm")

    reading.read_batch(site.library)
    # One batch gets as far as the file that has to be read.
    assert site.client.import_report(import_id).duplicates == 10
    reading.read_batch(site.library)

    report = site.client.import_report(import_id)
    assert (report.added, report.duplicates) == (1, 12)
    subjects = {name: site.client.photo(photo_id).subject for name, photo_id in ids.items()}
    assert subjects == dict.fromkeys(ids, "Mended") | {"04.jpg": "Mine"}
    assert len(site.ids("mended", incident="storm")) >= 11
    assert set(ids.values()) <= set(site.ids("flood"))


def test_a_catalogue_moves_a_known_photo_and_zeros_erase_no_position(site, tmp_path):
    taken = {"taken": "2024:05:14 09:00:00", "position": HOUSTON}
    files = {"a.jpg": jpeg(seed=1, **taken), "b.jpg": jpeg(seed=2, **taken)}
    site.import_paths(folder := write_files(tmp_path / "card", files))
    (source := tmp_path / "list.csv").write_text("file,lat,lon\na.jpg,0,0\nb.jpg,47.68,17.63\n")
    apply_catalogue(listing := list_files([folder]), read_catalogue(source), source)

    site.import_listing(listing)

    assert {p["filename"]: (p["place"], p["taken_at"]) for p in site.search()["items"]} == {
        "a.jpg": ("Houston", "2024-05-14T09:00:00-05:00"),
        "b.jpg": ("Győr", "2024-05-14T09:00:00+02:00"),
    }


@on_one_database
def test_uploading_a_folder_again_gets_past_a_photo_that_was_flagged(site, tmp_path):
    site.import_paths(folder := write_files(tmp_path / "card", {"a.jpg": jpeg()}))
    site.client.give_feedback(*site.ids(), Search(), "flag")

    report = upload_files((site.url, site.settings.home_token()), list_files([folder]), None)

    assert (report, site.ids()) == (ImportReport(0, 1, ()), [])


def test_a_slow_batch_records_what_it_has_and_hands_back_the_rest(site, tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "_BATCH_SECONDS", -1)
    folder = write_files(tmp_path / "card", {f"{n}.jpg": jpeg(seed=n) for n in range(3)})
    site.start_import(list_files([folder]))

    for count in (1, 2, 3):
        reading.read_batch(site.library)
        assert site.client.status().photos == count


def test_incidents_are_listed_with_their_unflagged_photos(site):
    site.add(fields={"incident": "Storm"})
    site.add(fields={"incident": "storm"})
    flagged = site.add(fields={"incident": "flood 2024"})
    site.add()
    with site.library.database.writing() as db:
        photos.find_photo(db, flagged["id"]).hidden = True

    assert site.get("/incidents") == {
        "incidents": [{"name": "flood 2024", "photos": 0}, {"name": "Storm", "photos": 2}]
    }
