"""Importing from a drop folder."""

import json
import signal
import subprocess
import sys

import pytest

from scenesift.controller.cli.watching import PATIENCE_SECONDS, Watcher
from scenesift.model.library.batches.records import list_batches
from scenesift.model.library.importing.describing import label_from_folders
from scenesift.model.library.importing.drop_folders import QUIET_SECONDS, DropFolder
from scenesift.model.library.importing.folders import list_files
from scenesift.model.library.library import open_library
from scenesift.settings import Settings
from scenesift_client.api import ImportReport, UnreachableError
from tests import commands
from tests.pictures import jpeg
from tests.samples import write_files
from tests.server.test_archives import xmp, zipped


class Drop:
    """A watcher on a clock that the test turns."""

    def __init__(self, folder, send, list_all=None):
        self._reports, self._now = [], 0
        list_all = list_all or (lambda: list_files([folder]))
        self._watcher = Watcher(DropFolder([folder], []), list_all, send, self._reports.append)

    def wait(self, seconds=QUIET_SECONDS):
        """Give what was shown meanwhile."""
        self._reports.clear()
        self._watcher.step(self._now)
        self._now += seconds
        self._watcher.step(self._now)
        return [(r.added, r.duplicates, [s.file for s in r.skipped]) for r in self._reports]


def test_files_are_imported_once_when_whole(site, tmp_path):
    photo, archive = jpeg(seed=1), zipped({"z.jpg": jpeg(seed=2)})
    folder = write_files(tmp_path / "drop", {"a.jpg": jpeg(seed=3), "new/b.xmp": xmp("Early")})
    drop = Drop(folder, site.import_listing)
    assert drop.wait() == [(1, 0, [])]

    write_files(folder, {"new/b.jpg": photo[:-500], "c.zip": archive[:-50], "d.jpg.part": photo})
    assert drop.wait() == []
    write_files(folder, {"new/b.jpg": photo, "c.zip": archive, "notes.txt": b"no photo"})
    assert drop.wait() == [(2, 0, [])]
    write_files(folder, {"a.xmp": xmp("Late")})
    assert drop.wait() == [(0, 1, [])]

    assert drop.wait(PATIENCE_SECONDS) == [(0, 0, [str(folder / "notes.txt")])]
    assert drop.wait(3600) == []
    found = {photo["filename"]: photo["description"] for photo in site.search()["items"]}
    assert found == {"a.jpg": "Late", "b.jpg": "Early", "z.jpg": None}


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux tells how a file was opened.")
def test_a_file_that_is_open_for_writing_waits_however_long_it_stalls(tmp_path):
    folder = DropFolder([tmp_path], [])
    with (tmp_path / "a.jpg").open("wb", buffering=0) as file:
        file.write(jpeg())
        assert folder.look(0) == folder.look(3600) == set()

    assert folder.look(3601) == {tmp_path / "a.jpg"}


def test_a_folder_that_cannot_name_a_concept_holds_up_no_other(tmp_path):
    listing = list_files([write_files(tmp_path, {"flood/a.jpg": b"", "this, that/b.jpg": b""})])
    label_from_folders(listing, [tmp_path])

    batch = DropFolder([tmp_path], []).select(listing, set(listing.files))

    assert batch.files == list(batch.details) == [tmp_path / "flood/a.jpg"]
    assert "cannot name a concept" in batch.skipped[0][1]


def test_files_wait_for_a_server_that_is_out_of_reach(tmp_path):
    sent = []

    def send(listing):
        sent.append(listing.files)
        if len(sent) == 1:
            raise UnreachableError("Cannot reach the server")
        return ImportReport(1, 0, ())

    drop = Drop(write_files(tmp_path, {"a.jpg": b""}), send)

    assert (drop.wait(), drop.wait(), sent) == ([], [(1, 0, [])], [[tmp_path / "a.jpg"]] * 2)


def test_a_share_that_drops_out_for_a_moment_loses_no_file(tmp_path):
    write_files(tmp_path, {"a.jpg": b""})
    listings = iter([list_files([]), list_files([tmp_path])])

    drop = Drop(tmp_path, lambda batch: ImportReport(len(batch.files), 0, ()), listings.__next__)

    assert (drop.wait(), drop.wait()) == ([], [(1, 0, [])])


def test_the_command_prints_a_line_for_each_batch_and_stops_cleanly(tmp_path, model_files):
    rows = b"file,subject\nb.jpg,Mill Lane\n"
    folder = write_files(tmp_path / "drop", {"a.jpg": jpeg(seed=1), "list.csv": rows})
    arguments = ["import", folder, "--watch", "--json", "--catalogue", folder / "list.csv"]
    environment = commands.environment(Settings(home=folder / "home"))

    with subprocess.Popen(
        [*commands.COMMAND, *arguments], env=environment, stdout=subprocess.PIPE
    ) as process:
        try:
            first = json.loads(process.stdout.readline())
            write_files(folder, {"later/b.jpg": jpeg(seed=2)})
            second = json.loads(process.stdout.readline())
        finally:
            process.send_signal(signal.SIGTERM)
        assert (process.wait(20), process.stdout.read()) == (0, b"")

    assert (first["added"], [each["file"] for each in first["skipped"]]) == (1, ["b.jpg"])
    assert second == {"added": 1, "duplicates": 0, "skipped": []}
    with open_library(Settings(home=folder / "home")).database.reading() as db:
        assert [batch.photos for batch in list_batches(db)] == [2]
