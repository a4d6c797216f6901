"""The doctor, working with no internet, and clearing up after processes and machines that left."""

import hashlib
import json
import os
import re
import shutil
import subprocess
from datetime import timedelta

import pytest
from sqlalchemy import make_url, select, update

from scenesift.controller import jobs
from scenesift.controller.checks import Doctor
from scenesift.controller.cli.checking import prepare
from scenesift.errors import UnavailableError
from scenesift.model.features import weights
from scenesift.model.library.importing import imports
from scenesift.model.library.library import open_library
from scenesift.model.library.schema import Label, Task, now
from scenesift.model.library.storage.stored_files import sweep_drafts
from scenesift.model.library.work import presence, stranded, tasks
from scenesift.settings import Settings
from tests import commands
from tests.reliability.load import add_photo, queue_photos, status_of
from tests.reliability.servers import free_port, require
from tests.samples import write_files, write_samples


def test_the_doctor_names_each_damaged_file_and_importing_again_mends_it(tmp_path, model_files):
    settings = Settings(home=tmp_path / "home")
    library = open_library(settings)
    keys = [add_photo(library, seed).picture_key for seed in range(4)]
    paths = [
        settings.home / "store" / kind / key[:2] / key
        for kind, key in zip(("originals", "originals", "thumbnails"), keys, strict=False)
    ]
    paths[0].write_bytes(paths[0].read_bytes()[:-1] + b"x")
    paths[1].unlink()
    paths[2].write_bytes(paths[2].read_bytes()[:900])

    result = commands.run(settings, "doctor", "--json")

    (fault,) = [check for check in json.loads(result.stdout)["checks"] if not check["ok"]]
    assert (result.returncode, fault["check"]) == (1, "files")
    assert [each.split(" ", 1)[1] for each in fault["faults"]] == [
        "(0.jpg) is damaged.",
        "(1.jpg) is missing.",
        "(2.jpg) is damaged.",
    ]
    for seed, path in enumerate(paths):
        path.unlink(missing_ok=True)
        add_photo(library, seed)
    assert commands.run(settings, "doctor", "--quick").returncode == 0


def examine(settings, *, removes_orphans=False):
    findings = Doctor(settings, True, removes_orphans, lambda _: None).examine()
    return {finding.check: finding for finding in findings}


def test_the_doctor_goes_on_past_a_missing_model_and_database(tmp_path):
    url = f"postgresql://nobody@127.0.0.1:{free_port()}/none"

    found = examine(Settings(home=tmp_path, model_folder=tmp_path, database_url=url))

    assert [name for name in found if not found[name].ok] == ["model", "database"]
    assert "scenesift prepare" in found["model"].advice
    assert "Connection refused" in found["database"].faults[0]


def test_old_drafts_go_by_themselves_and_old_orphans_when_asked(settings):
    library, store = open_library(settings), settings.home / "store"
    key = add_photo(library, seed=1).picture_key
    orphan, arriving = f"originals/aa/{'a' * 64}", f"originals/bb/{'b' * 64}"
    write_files(store, {orphan: b"x", "drafts/old": b"x", "originals/aa/notes.txt": b"x"})
    for path in store.rglob("*"):
        os.utime(path, (0, 0))
    write_files(store, {arriving: b"x", "drafts/new": b"x"})

    sweep_drafts(library.store)
    assert examine(settings)["orphans"].detail.startswith("1 file")
    assert (store / orphan).exists()
    examine(settings, removes_orphans=True)

    left = sorted(path.name for path in store.rglob("*") if path.is_file())
    assert left == sorted([key, key, "b" * 64, "new", "notes.txt"])


def test_beside_the_wrong_database_photos_are_not_taken_for_orphans(tmp_path):
    library = open_library(Settings(home=tmp_path))
    key = add_photo(library, seed=1).picture_key
    for path in (tmp_path / "store").rglob("*"):
        os.utime(path, (0, 0))
    wrong = Settings(home=tmp_path, database_url=f"sqlite:///{tmp_path}/new.db")

    found = examine(wrong, removes_orphans=True)["orphans"]

    assert library.store.has(key, key)
    assert "SCENESIFT_DATABASE_URL" in found.faults[0]


@pytest.mark.parametrize("settings", ["postgresql"], indirect=True)
def test_a_machine_without_the_teams_store_does_not_join(settings, tmp_path):
    add_photo(open_library(settings), seed=1)
    other = Settings(home=tmp_path / "other", database_url=settings.database_url)

    refused = commands.run(other, "serve", "--no-worker", "--port", 0)

    assert (refused.returncode, "SCENESIFT_STORAGE_URL" in refused.stderr) == (1, True)


def test_training_waits_only_so_long_for_labelled_photos_and_then_runs_again(settings):
    library, train = open_library(settings), tasks.Kind.TRAIN
    photo = add_photo(library, seed=1)
    with library.database.writing() as db:

        def is_due_after(waited):
            waiting = update(Task).filter_by(kind=train, holder=None)
            db.execute(waiting.values(due_at=now() - waited))
            return tasks.is_due(db, train)

        db.add(Label(photo_id=photo.id, concept_id=1, present=True, answered=True))
        tasks.schedule_training(db, [1])
        assert not is_due_after(timedelta(minutes=1))
        assert is_due_after(timedelta(minutes=11))

        tasks.finish(db, tasks.claim(db, train, limit=1))
        assert not is_due_after(timedelta(minutes=1))
        tasks.finish(db, tasks.claim(db, tasks.Kind.ENCODE, limit=1))
        tasks.finish(db, tasks.claim(db, train, limit=1))
        assert tasks.count_waiting(db, train) == 0


@pytest.mark.parametrize("settings", ["postgresql"], indirect=True)
def test_the_workers_queue_connects_as_the_database_does(settings):
    url = make_url(settings.database_url).update_query_dict({"options": "-c work_mem=7MB"})
    settings.database_url = url.render_as_string(hide_password=False)

    connection = jobs._open_queue(settings, open_library(settings)).storage.conn

    assert connection.execute("SHOW work_mem").fetchone() == ("7MB",)
    assert connection.info.get_parameters()["keepalives_idle"] == "20"


def test_files_on_a_machine_that_left_count_as_failed_and_in_the_end_are_skipped(
    settings, tmp_path
):
    library = open_library(settings)
    queue_photos(library, tmp_path / "card", 3)

    def settle(**changes):
        with library.database.writing() as db:
            db.execute(update(Task).where(Task.id < 3).values(changes))
        stranded.settle_stranded(library.database)
        return status_of(library).pending, status_of(library).failed

    assert settle(machine=presence.this_machine()) == (3, 0)
    assert settle(machine="laptop", due_at=now() - timedelta(days=30)) == (1, 2)
    assert settle(due_at=now() - timedelta(days=6)) == (1, 2)
    assert settle(due_at=now() - timedelta(days=8)) == (1, 0)
    with library.database.reading() as db:
        assert ["on laptop" in each.reason for each in imports.report(db, 1).skipped] == [True] * 2


def test_a_restarted_container_does_not_pass_for_its_dead_self(settings, tmp_path, monkeypatch):
    """It has the same host name and the same process id."""
    library = open_library(settings)
    queue_photos(library, tmp_path / "card", 2)
    with library.database.writing() as db:
        tasks.claim(db, tasks.Kind.READ, limit=1)
        with monkeypatch.context() as patch:
            patch.setattr(presence, "_THIS_PROCESS", "before")
            (lost,) = tasks.claim(db, tasks.Kind.READ, limit=1)

        assert len(set(db.scalars(select(Task.holder)))) == 2
        assert tasks.dead_holders(db) == [lost.holder]


def test_prepare_copies_the_model_to_a_drive_and_opens_no_collection(tmp_path, monkeypatch):
    """Small files stand in for the 1.5 GB."""
    files = {name: name.encode() for name in weights.FILE_BYTES}
    for name, content in files.items():
        monkeypatch.setitem(weights.FILE_BYTES, name, len(content))
        monkeypatch.setitem(weights._SHA256, name, hashlib.sha256(content).hexdigest())
    settings = Settings(home=tmp_path / "home", model_folder=write_files(tmp_path / "here", files))

    prepare(settings, source=None, target=tmp_path / "drive")

    assert {path.name: path.read_bytes() for path in (tmp_path / "drive").iterdir()} == files
    assert not settings.home.exists()


def test_a_damaged_copy_of_the_model_is_not_taken(tmp_path, model_files):
    damaged = write_files(tmp_path / "drive", {"tokenizer.model": b"x"}) / "tokenizer.model"

    with pytest.raises(UnavailableError, match="damaged"):
        weights.copy_model(weights.ModelFiles(damaged, model_files.weights), tmp_path / "here")

    assert list((tmp_path / "here").iterdir()) == []


FIRST_RUN = """
set -e
ip link set lo up
"$@" prepare --from "$DRIVE"
"$@" open photos >imported &
trap 'kill $!; wait' EXIT
until [ -s imported ]; do kill -0 $!; sleep 0.2; done
"$@" export rocket --output found.kmz
"$@" report rocket --output found.pdf
"""


def test_a_first_run_to_export_tries_no_connection_but_to_loopback(tmp_path, model_files):
    """Every system call is watched, on a network that has nothing but loopback."""
    private = ["unshare", "--map-root-user", "--net", "--pid", "--kill-child", "--mount-proc"]
    require(shutil.which("strace") and shutil.which("ip"), "This needs strace and ip.")
    require(not subprocess.run([*private, "true"]).returncode, "Namespaces are not allowed here.")
    write_samples(tmp_path / "photos")
    watch = [
        "strace",
        "-f",
        "--seccomp-bpf",
        "-e",
        "connect,sendto,sendmsg,sendmmsg",
        "-o",
        "calls",
    ]
    # A new user, with no CI variable, who has only the model on a drive.
    variables = {"PATH": os.environ["PATH"], "HOME": tmp_path, "DRIVE": model_files.weights.parent}
    # Filling an empty cache takes a minute. Run the test with SCENESIFT_CACHE set to include that.
    variables["SCENESIFT_CACHE"] = Settings().cache

    try:
        done = subprocess.run(
            [*private, *watch, "sh", "-c", FIRST_RUN, "sh", *commands.COMMAND],
            env=variables,
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=600,
        )
    finally:
        shutil.rmtree(tmp_path / ".cache", ignore_errors=True)

    assert done.returncode == 0, done.stderr
    assert (tmp_path / "found.kmz").stat().st_size
    addresses = re.findall(r"\{sa_family=AF_INET6?, (.*?)\}", (tmp_path / "calls").read_text())
    assert set(addresses) == {'sin_port=htons(8000), sin_addr=inet_addr("127.0.0.1")'}
