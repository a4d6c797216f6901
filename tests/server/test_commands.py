"""The commands, as real processes."""

import json
import signal

import psutil
import pytest

from scenesift.model.library.library import open_library
from scenesift.model.library.work.status import read_status
from scenesift.settings import Settings
from tests import commands
from tests.pictures import jpeg
from tests.samples import SAMPLES, write_samples

# Loaded by every Python process of a command, it notes each attempt to reach another machine.
WATCH_CONNECTIONS = """
import os, sys

def note(event, arguments):
    address = {"socket.connect": 1, "socket.sendto": 1, "socket.getaddrinfo": 0}.get(event)
    if address is not None:
        with open(os.environ["CONNECTIONS"], "a") as file:
            print(arguments[address], file=file)

sys.addaudithook(note)
"""


def printed(result):
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def test_import_and_search_give_the_same_with_and_without_a_server(settings, tmp_path):
    folder = write_samples(tmp_path / "photos")
    (folder / "empty.jpg").touch()
    asked = ("search", "cat or coffee", "--to", "2024-05-14", "--bbox", "-96,29,-95,30", "--json")

    report = printed(commands.run(settings, "import", folder, "--json"))
    alone = printed(commands.run(settings, *asked))

    assert (report["added"], report["duplicates"]) == (len(SAMPLES), 0)
    assert report["skipped"] == [
        {"file": str(folder / "empty.jpg"), "reason": "The file is empty."}
    ]
    assert {photo["filename"] for photo in alone["items"]} == {"cat.jpg", "coffee.jpg"}
    with commands.server_process(settings) as server:
        assert printed(commands.run(settings, *asked)) == alone
        (folder / "new.jpg").write_bytes(jpeg())
        assert printed(commands.run(settings, "import", folder, "--json"))["added"] == 1
        assert server.client.status().photos == len(SAMPLES) + 1
        assert "None detected in 13 photos" in commands.run(settings, "search", "giraffe").stdout
        assert "12 of 12 photos" in commands.run(settings, "search", "-cat").stdout


def test_an_import_killed_halfway_resumes_by_itself(settings, tmp_path):
    (tmp_path / "card").mkdir()
    for seed in range(70):
        (tmp_path / "card" / f"{seed}.jpg").write_bytes(jpeg(seed=seed))
    database = open_library(settings).database

    def status():
        with database.reading() as db:
            return read_status(db)

    with commands.started(settings, "import", tmp_path / "card") as process:
        commands.wait_for(lambda: status().photos)
        for each in [psutil.Process(process.pid), *psutil.Process(process.pid).children()]:
            each.kill()
    assert status().pending

    with commands.server_process(settings) as server:
        commands.wait_for(lambda: not server.client.status().pending)
        assert (status().photos, status().failed) == (70, 0)
        assert server.client.import_report(1).added == 70


def test_a_killed_worker_is_replaced_and_a_killed_server_leaves_no_children(tmp_path, model_files):
    (tmp_path / "a.jpg").write_bytes(jpeg())
    with commands.server_process(Settings(home=tmp_path / "home")) as server:
        parent = psutil.Process(server.process.pid)
        (worker,) = [child for child in parent.children() if "spawn_main" in str(child.cmdline())]
        worker.kill()

        photo, _ = server.client.upload(tmp_path / "a.jpg")
        assert commands.wait_for(lambda: server.client.photo_concepts(photo.id))

        children = parent.children()
        parent.kill()
        commands.wait_for(lambda: all(map(has_ended, children)), seconds=15)


def has_ended(process):
    return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE


def test_open_without_a_display_imports_serves_and_reaches_only_loopback(tmp_path, model_files):
    (tmp_path / "sitecustomize.py").write_text(WATCH_CONNECTIONS)
    log, settings = tmp_path / "connections", Settings(home=tmp_path / "home")
    watched = {"PYTHONPATH": str(tmp_path), "CONNECTIONS": str(log), "CI": ""}
    photos = write_samples(tmp_path / "photos")

    with commands.server_process(settings, "open", photos, **watched) as server:
        commands.wait_for(lambda: not server.client.status().pending)
        found = printed(commands.run(settings, "search", "rocket launch", "--json", **watched))
        server.client.tile(2, 1, 1)
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(20) == 0

    assert found["items"][0]["filename"] == "rocket.jpg"
    assert all("127.0.0.1" in line for line in log.read_text().splitlines())


def test_import_uploads_when_a_server_is_named(tmp_path, model_files):
    photos = write_samples(tmp_path / "photos")
    (photos / "notes.txt").write_text("not a photo")
    with commands.server_process(Settings(home=tmp_path / "server")) as server:
        remote = Settings(home=tmp_path / "laptop", url=server.url, token=server.token)

        report = printed(commands.run(remote, "import", photos, "--incident", "Storm", "--json"))
        found = printed(commands.run(remote, "search", "cat", "--incident", "storm", "--json"))

    assert (report["added"], len(report["skipped"])) == (len(SAMPLES), 1)
    assert [photo["filename"] for photo in found["items"]] == ["cat.jpg"]
    assert not remote.home.exists()


@pytest.mark.parametrize(
    ("arguments", "variables", "cause"),
    [
        (["import", "no-such-folder"], {}, "does not exist"),
        (["search", "x", "--from", "May"], {}, "not a date"),
        (["search", "x", "--limit", "900"], {}, "500"),
        (["search", "x"], {"SCENESIFT_DATABASE_URL": "mysql://x"}, "postgresql://"),
        (["search", "x"], {"SCENESIFT_URL": "http://127.0.0.1:9"}, "SCENESIFT_TOKEN"),
        (
            ["search", "x"],
            {"SCENESIFT_URL": "http://127.0.0.1:9", "SCENESIFT_TOKEN": "é"},
            "character",
        ),
        (["train"], {"SCENESIFT_DETECTOR_FEATURES": "hog"}, "SCENESIFT_DETECTOR_FEATURES"),
        (["detectors", "import", "no.zip"], {}, "no.zip: No such file"),
        (["app"], {}, "no display"),
    ],
)
def test_a_failure_is_one_line_that_names_the_cause(tmp_path, arguments, variables, cause):
    result = commands.run(Settings(home=tmp_path), *arguments, **variables)

    assert (result.returncode, len(result.stderr.splitlines())) == (1, 1)
    assert cause in result.stderr
