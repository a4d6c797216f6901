"""Kills, outages and full disks, on real processes."""

import os
import random
import signal
import subprocess
import time
from collections import Counter
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

import psutil
import pytest
from sqlalchemy import select

from scenesift.model.library.library import open_library
from scenesift.model.library.schema import Task, now
from scenesift.settings import Settings
from tests import commands
from tests.commands import wait_for
from tests.reliability.load import Load, api, is_up, new_photo, queue_photos, sha256, status_of
from tests.reliability.servers import Cluster, free_port, require, running

# On each database.
KILLS = int(os.environ.get("SCENESIFT_TEST_KILLS", "2"))


def leased_kinds(library):
    with library.database.reading() as db:
        return set(db.scalars(select(Task.kind).where(Task.holder > "", Task.due_at > now())))


def family(process):
    parent = psutil.Process(process.pid)
    return [parent, *parent.children()]


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def test_kills_at_random_moments_lose_and_double_nothing(settings, tmp_path):
    library, port, chance = open_library(settings), free_port(), random.Random(KILLS)
    arguments = {"server": ("serve", "--no-worker", "--port", port), "worker": ("worker",)}
    imported, hit = set(), Counter()
    with ExitStack() as stack, api(f"http://127.0.0.1:{port}", settings) as http:

        def start(name):
            return stack.enter_context(commands.started(settings, *arguments[name]))

        def give_work():
            load.wait_for_more(2)
            # Training waits for minutes while labelled photos keep coming.
            load.is_paused = True
            imported.update(queue_photos(library, tmp_path / f"card{len(imported)}", 12))

        def catch_worker(kind):
            if not status_of(library).pending:
                give_work()
            return kind in leased_kinds(library)

        processes = {name: start(name) for name in arguments}
        with Load(http, pause_seconds=0.02) as load:
            for number in range(KILLS):
                victim = ("worker", "server")[number % 2]
                if victim == "worker":
                    # Left to chance, most kills would find it idle or starting.
                    kind = ("read", "train", "encode")[number // 2 % 3]
                    give_work()
                    wait_for(partial(catch_worker, kind), seconds=300)
                    doomed = family(processes[victim])
                    time.sleep(chance.uniform(0, 1 if kind == "encode" else 0.05))
                    hit.update(leased_kinds(library))
                else:
                    load.wait_for_more(1)
                    doomed = family(processes[victim])
                    kind = ("photos", "feedback", "photos", "labels")[number // 2 % 4]
                    wait_for(partial(load.sending.count, kind), pause_seconds=0.001)
                    time.sleep(chance.uniform(0, 0.02))
                    hit.update(set(load.sending))
                for each in doomed:
                    each.kill()
                processes[victim].wait()
                processes[victim] = start(victim)
        load.check(library, imported)
    assert load.refusals
    print(f"{KILLS} kills during {dict(hit)}: {len(load.photos)} uploads, {len(imported)} imported")


def test_a_restart_of_postgresql_under_load_is_refused_clearly_and_recovered_from(
    tmp_path, model_files
):
    with Cluster() as cluster:
        settings = Settings(home=tmp_path / "home", database_url=cluster.url)
        library = open_library(settings)
        with commands.server_process(settings) as server, api(server.url, settings) as http:
            processes = family(server.process)
            with Load(http) as load:
                imported = queue_photos(library, tmp_path / "card", 40)
                wait_for(lambda: "encode" in leased_kinds(library))
                cluster.stop()
                wait_for(lambda: len(load.refusals) > 30)
                assert http.get("/health").status_code == 503
                cluster.start()
                load.wait_for_more(3)
            load.check(library, imported)
            assert not any(map(has_ended, processes))
    assert {cause.partition(":")[0] for cause in load.refusals} == {"The database is unavailable"}


def test_a_full_disk_is_refused_clearly_and_recovered_from(tmp_path, model_files):
    """The home is a small file system that only the server's own mount namespace has."""
    private = ["unshare", "--map-root-user", "--mount"]
    require(not subprocess.run([*private, "true"]).returncode, "Namespaces are not allowed here.")
    settings, port = Settings(home=tmp_path / "home"), free_port()
    settings.home.mkdir()
    script = 'mount -t tmpfs -o size=32m none "$SCENESIFT_HOME" && exec "$@"'
    command = [*private, "sh", "-c", script, "sh", *commands.COMMAND, "serve", "--port", port]
    with running(command, env=commands.environment(settings, TMPDIR=settings.home)) as process:
        home = Path(f"/proc/{process.pid}/root{settings.home}")
        wait_for((home / "address").exists)
        with api(f"http://127.0.0.1:{port}", Settings.model_construct(home=home)) as http:

            def upload(content):
                return http.post("/photos", files={"file": ("a.jpg", content)})

            first, second = new_photo(True), new_photo(False)
            wait_for(lambda: is_up(http))
            assert upload(first + bytes(80 * 1024**2)).status_code == 507
            assert upload(first).status_code == 201
            with pytest.raises(OSError, match="No space"):
                (home / "filler").write_bytes(bytes(32 * 1024**2))

            refused = upload(second)
            labels = (http.post("/concepts", json={"name": f"kind {n}"}) for n in range(200))
            also_refused = next(each for each in labels if not each.is_success)

            assert refused.status_code == 507
            assert "No space left" in refused.json()["detail"]
            assert also_refused.status_code in (503, 507)
            assert "disk is full" in also_refused.json()["detail"]
            assert http.get("/search").json()["total"] == 1
            stored = {path.name for path in (home / "store").rglob("*") if path.is_file()}
            assert stored == {sha256(first)}

            (home / "filler").unlink()
            assert upload(second).status_code == 201
            done = {"photos": 2, "pending": 0, "failed": 0}
            wait_for(lambda: done.items() <= http.get("/status").json().items())


@pytest.mark.parametrize(
    ("command", "stop"),
    [
        ("serve --port 0", signal.SIGINT),
        ("worker", signal.SIGTERM),
        ("open", signal.SIGTERM),
    ],
)
def test_a_signal_stops_everything_quietly_and_hands_back_the_work(
    tmp_path, model_files, command, stop
):
    settings = Settings(home=tmp_path / "home")
    library = open_library(settings)
    queue_photos(library, tmp_path / "card", 100)
    options = {"stderr": subprocess.PIPE, "text": True, "start_new_session": True}
    with running(
        [*commands.COMMAND, *command.split()], env=commands.environment(settings), **options
    ) as process:
        wait_for(lambda: "encode" in leased_kinds(library))
        processes = family(process)
        # A terminal and systemd both signal the whole group.
        os.killpg(process.pid, stop)
        said = process.communicate(timeout=30)[1]

    assert process.returncode == 0
    assert "Traceback" not in said
    assert "Restarting" not in said
    wait_for(lambda: all(map(has_ended, processes)), seconds=5)
    assert leased_kinds(library) == set()
    assert status_of(library).failed == 0
