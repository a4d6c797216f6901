"""Backing up and restoring."""

import errno
import json
import os
import shutil
import tarfile
from importlib.resources import files
from io import BytesIO
from itertools import count

import pytest
from sqlalchemy import select, text

from scenesift.controller.cli import backing_up
from scenesift.errors import ConflictError, InvalidInputError, UnavailableError
from scenesift.model.library import backup, database
from scenesift.model.library.backup import restoring, saving
from scenesift.model.library.library import open_library
from scenesift.model.library.schema import Base, File, Task
from scenesift.settings import Settings
from tests import commands
from tests.pictures import jpeg
from tests.reliability.load import Load, add_photo, new_photo, queue_photos, status_of
from tests.server.site import Site


def back_up(library, path, on_progress=lambda _: None):
    with path.open("wb") as file:
        return backup.back_up(library, file, on_progress)


def restore(settings, path, on_progress=lambda _: None):
    return backup.restore(open_library(settings), path, on_progress)


def every_row(library, but=()):
    with library.database.reading() as db:
        return {
            table.name: db.execute(select(table).order_by(*table.primary_key)).all()
            for table in Base.metadata.sorted_tables
            if table.name not in but
        }


def stored(library):
    return {path.rpartition("/")[2] for path in library.store.files.find(library.store.root)}


@pytest.fixture
def laptop(tmp_path):
    """A collection of three photos, with its backup in `tmp_path`."""
    library = open_library(Settings(home=tmp_path / "laptop"))
    for seed in range(3):
        add_photo(library, seed)
    back_up(library, tmp_path / "backup.tar")
    return library


def answers(site):
    searches = [site.search(q, all=True, limit=500) for q in ("", "tabby", "whiskers", "győr")]
    pictures = [
        site.http.get(photo["thumbnail_url"].split("v1")[1]) for photo in searches[0]["items"]
    ]
    return searches, site.get("/feedback", q="whiskers"), [each.content for each in pictures]


def test_a_collection_moves_to_the_other_database_and_back_unchanged(settings, tmp_path):
    """From SQLite into `settings`, and from there into SQLite again."""
    renewed = ("tokens", "history", "collection", "changes")
    with Site(Settings(home=tmp_path / "laptop")) as laptop:
        with Load(laptop.http, pause_seconds=0) as load:
            load.wait_for_more(14)
        laptop.add("Győr №3.jpg", taken="2024:05:14 23:30:00", position=(47.6875, 17.6504))
        deleted = laptop.add()["id"]
        laptop.client.delete_photo(deleted)
        laptop.work()
        assert laptop.client.detectors("tabby")
        expected = answers(laptop), every_row(laptop.library, but=renewed)
        back_up(laptop.library, tmp_path / "there.tar")

    # This server is already running, and has to notice.
    with Site(settings) as team:
        backing_up.restore(settings, tmp_path / "there.tar", as_json=False)
        team.http.headers["Authorization"] = f"Bearer {settings.token_file.read_text()}"
        assert (answers(team), every_row(team.library, but=renewed)) == expected
        assert team.http.get("/status", headers=laptop.http.headers).status_code == 401
        back_up(team.library, tmp_path / "back.tar")
        with Load(team.http, pause_seconds=0, concept="ginger") as more:
            more.wait_for_more(1)
        assert min(more.photos.values()) == deleted + 1

    restore(Settings(home=tmp_path / "again"), tmp_path / "back.tar")
    with Site(Settings(home=tmp_path / "again")) as again:
        assert (answers(again), every_row(again.library, but=renewed)) == expected


def test_a_backup_during_writes_and_deletions_is_one_whole_state(site, tmp_path):
    doomed = [site.add() for _ in range(4)]
    # One is deleted after its files are copied, and one after it is listed but before they are.
    deletions, calls = {6: doomed[0], 7: doomed[3]}, count()

    def meanwhile(_):
        if photo := deletions.get(next(calls)):
            site.client.delete_photo(photo["id"])
            load.wait_for_more(3)

    with Load(site.http, pause_seconds=0.01) as load:
        load.wait_for_more(4)
        before = dict(load.photos), dict(load.labels), dict(load.verdicts)
        summary = back_up(site.library, tmp_path / "backup.tar", meanwhile)
        load.wait_for_more(2)
    restore(Settings(home=tmp_path / "restored"), tmp_path / "backup.tar")

    library = open_library(Settings(home=tmp_path / "restored"))
    rows, source = every_row(library), every_row(site.library)
    assert (summary.faults, summary.photos) == ([], len(rows["photos"]))
    assert stored(library) == {file.sha256 for file in rows["files"]}
    assert {photo.id for photo in rows["photos"]} - {*load.photos.values()} == {2, 3}
    assert before[0].keys() < stored(library) < stored(site.library)
    assert before[1].items() <= {(row.photo_id, row.present) for row in rows["labels"]}
    assert before[2].items() <= {(row.id, row.photo_id) for row in rows["feedback"]}
    for table in ("files", "photos", "feedback"):
        assert rows[table] == source[table][: len(rows[table])]


def test_a_photo_that_arrives_as_the_copying_ends_is_in_the_backup(laptop, tmp_path, monkeypatch):
    def then_one_more(database, real=saving.stored_files.all_needed):
        yield from real(database)
        add_photo(laptop, seed=9)

    monkeypatch.setattr(saving.stored_files, "all_needed", then_one_more)
    back_up(laptop, tmp_path / "backup.tar")

    assert restore(Settings(home=tmp_path / "new"), tmp_path / "backup.tar").photos == 4
    assert stored(open_library(Settings(home=tmp_path / "new"))) == stored(laptop)


def test_a_file_that_fails_halfway_through_its_copy_costs_only_itself(
    laptop, tmp_path, monkeypatch
):
    class BadSector(BytesIO):
        def read(self, *_):
            raise OSError(errno.EIO, "Input/output error")

    bad, real = add_photo(laptop, seed=9).picture_key, laptop.store.open
    add_photo(laptop, seed=10)
    monkeypatch.setattr(
        laptop.store, "open", lambda kind, key: BadSector(b"x") if key == bad else real(kind, key)
    )
    back_up(laptop, tmp_path / "backup.tar")

    summary = restore(Settings(home=tmp_path / "new"), tmp_path / "backup.tar")

    assert ["(9.jpg) is unreadable: Input/output" in each for each in summary.faults] == [True] * 2
    assert stored(open_library(Settings(home=tmp_path / "new"))) == stored(laptop) - {bad}


def test_a_damaged_archive_changes_nothing(laptop, tmp_path):
    whole, library = (tmp_path / "backup.tar").read_bytes(), open_library(Settings(home=tmp_path))
    with tarfile.open(tmp_path / "backup.tar") as tar:
        places = [at for each in tar for at in (each.offset, each.offset_data + each.size // 2)]
    flipped = [whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in places]
    before = every_row(library)

    for content in [*flipped, *(whole[:at] for at in places), jpeg()]:
        (tmp_path / "bad.tar").write_bytes(content)
        with pytest.raises(InvalidInputError, match="damaged"):
            backup.restore(library, tmp_path / "bad.tar", lambda _: None)

    assert (every_row(library), stored(library)) == (before, set())


def test_an_interrupted_restore_can_be_repeated_and_a_finished_one_cannot(
    laptop, settings, tmp_path
):
    library, path = open_library(settings), tmp_path / "backup.tar"
    before = every_row(library)

    def interrupt(_):
        if len(stored(library)) == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        restore(settings, path, interrupt)
    assert every_row(library) == before

    assert restore(settings, path).photos == 3
    assert stored(library) == stored(laptop)
    with pytest.raises(ConflictError, match="not empty: it has photos"):
        restore(settings, path)


def test_unread_files_stay_bound_to_their_machine(laptop, settings, tmp_path, monkeypatch):
    queue_photos(laptop, tmp_path / "card", 2)
    monkeypatch.setattr(saving, "this_machine", lambda: "laptop")
    back_up(laptop, tmp_path / "backup.tar")

    restore(settings, tmp_path / "backup.tar")

    with open_library(settings).database.reading() as db:
        unread = select(Task.machine).where(Task.path.is_not(None), Task.details.is_(None))
        assert db.scalars(unread).all() == ["laptop"] * 2


LATER_MIGRATION = """
from alembic import op
revision, down_revision = "9000", {before!r}
def upgrade():
    op.execute("ALTER TABLE files ADD COLUMN loud TEXT")
    # SQLite does this by copying the table and dropping the old one, which photos refer to.
    with op.batch_alter_table("files") as table:
        table.alter_column("media_type", nullable=True)
    op.execute("UPDATE files SET loud = upper(filename)")
"""


def test_a_later_release_migrates_a_backup_and_a_home_and_an_earlier_one_refuses(
    laptop, settings, tmp_path, monkeypatch
):
    folder = shutil.copytree(str(files("scenesift_migrations")), tmp_path / "migrations")
    later = LATER_MIGRATION.format(before=database.SCHEMA_REVISION)
    (folder / "versions" / "9000.py").write_text(later)
    with monkeypatch.context() as patch:
        patch.setattr(database, "files", lambda _: folder)
        for module in (database, restoring, saving):
            patch.setattr(module, "SCHEMA_REVISION", "9000")
        restore(settings, tmp_path / "backup.tar")
        library = open_library(settings)
        back_up(library, tmp_path / "later.tar")
        upgraded = open_library(Settings(home=tmp_path / "laptop"))

    assert status_of(library).photos == status_of(upgraded).photos == 3
    with upgraded.database.writing() as db:
        assert db.scalar(text("PRAGMA foreign_keys"))
    with library.database.reading() as db:
        assert set(db.scalars(text("SELECT loud FROM files"))) == {"0.JPG", "1.JPG", "2.JPG"}
    with pytest.raises(UnavailableError, match="newer SceneSift"):
        restore(Settings(home=tmp_path / "earlier"), tmp_path / "later.tar")


def test_a_backup_with_a_damaged_original_says_so_and_spares_the_last_good_one(laptop, tmp_path):
    settings, path = Settings(home=tmp_path / "laptop"), tmp_path / "backup.tar"
    good = path.read_bytes()
    with laptop.database.reading() as db:
        first, second, _ = db.scalars(select(File.sha256).order_by(File.id))
    laptop.store.local_original(first).write_bytes(new_photo(True))
    laptop.store.local_original(second).unlink()

    result = commands.run(settings, "backup", path, "--json")

    report = json.loads(result.stdout)
    assert (result.returncode, path.read_bytes()) == (1, good)
    assert [fault.split(" ", 1)[1] for fault in report["faults"]] == [
        "(0.jpg) is damaged.",
        "(1.jpg) is missing.",
    ]
    assert report["file"] == str(tmp_path / "backup-incomplete.tar")
    restored = commands.run(Settings(home=tmp_path / "new"), "restore", report["file"], "--json")
    assert json.loads(restored.stdout) == report
    assert status_of(open_library(Settings(home=tmp_path / "new"))).photos == 3


def test_backup_replaces_only_a_backup_and_only_once_it_is_whole(laptop, tmp_path, monkeypatch):
    settings, path = Settings(home=tmp_path / "laptop"), tmp_path / "backup.tar"
    add_photo(laptop, seed=9)

    with pytest.raises(InvalidInputError, match="not a backup"):
        backing_up.back_up(settings, settings.home / "scenesift.db", as_json=False)
    backing_up.back_up(settings, path, as_json=False)
    good = path.read_bytes()
    monkeypatch.setattr(saving.rows, "dump", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        backing_up.back_up(settings, path, as_json=False)

    assert (list(tmp_path.glob("backup*")), path.read_bytes()) == ([path], good)
    assert path.stat().st_mode & 0o077 == 0
    assert restore(Settings(home=tmp_path / "new"), path).photos == 4


def test_a_backup_of_the_wrong_collection_does_not_replace_a_good_one(laptop, tmp_path):
    """On a new machine, someone types `backup` for `restore`."""
    new, path = Settings(home=tmp_path / "new"), tmp_path / "backup.tar"
    good = path.read_bytes()

    with pytest.raises(InvalidInputError, match="no collection in"):
        backing_up.back_up(new, path, as_json=False)
    open_library(new)
    with pytest.raises(InvalidInputError, match="another collection"):
        backing_up.back_up(new, path, as_json=False)

    assert path.read_bytes() == good
    backing_up.restore(new, path, as_json=False)
    backing_up.back_up(new, path, as_json=False)
    assert path.read_bytes() != good


def test_an_empty_database_beside_a_full_store_is_not_backed_up(laptop, tmp_path):
    """A scheduled backup runs in a folder that has no .env, and so opens a new database."""
    for path in (tmp_path / "laptop").rglob("*"):
        os.utime(path, (0, 0))
    wrong = Settings(home=tmp_path / "laptop", database_url=f"sqlite:///{tmp_path}/new.db")

    with pytest.raises(ConflictError, match="SCENESIFT_DATABASE_URL"):
        backing_up.back_up(wrong, tmp_path / "tonight.tar", as_json=False)
    wrong.storage_url = str(tmp_path / "empty")
    backing_up.back_up(wrong, tmp_path / "tonight.tar", as_json=False)
