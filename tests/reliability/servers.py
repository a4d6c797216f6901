"""A PostgreSQL cluster and an S3 server of a test's own, on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from sqlalchemy import URL

from tests.commands import wait_for


def require(condition, reason):
    if not condition:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running(command, **options):
    with subprocess.Popen(list(map(str, command)), **options) as process:
        try:
            yield process
        finally:
            process.terminate()


class Cluster:
    """Takes only its password, and has the database `postgres` and one named after the user."""

    def __init__(self, user="scenesift", password="for-tests", initdb=("-EUTF8",), options=()):
        versions = Path("/usr/lib/postgresql").glob("*/bin/initdb")
        newest = max(versions, key=lambda path: float(path.parts[-3]), default=None)
        require(newest, "Debian's PostgreSQL is not installed.")
        self.programs, self.port = newest.parent, free_port()
        self._user, self._password, self._initdb, self._options = user, password, initdb, options
        address = URL.create("postgresql", user, password, "127.0.0.1", self.port, user)
        self.url = address.render_as_string(hide_password=False)

    def __enter__(self):
        # PostgreSQL refuses to run as root, and pytest's folders are private.
        self._owner = "postgres" if os.getuid() == 0 else None
        self._folder = Path(tempfile.mkdtemp())
        (self._folder / "password").write_text(self._password)
        if self._owner:
            shutil.chown(self._folder, self._owner)
        access = ("-U", self._user, "--pwfile=password", "-A", "scram-sha-256")
        self._run("initdb", "-D", "data", "--no-sync", "--no-locale", *access, *self._initdb)
        self.start()
        self._run("createdb", "-h", "127.0.0.1", "-p", self.port, "-U", self._user, self._user)
        return self

    def __exit__(self, *_):
        if (self._folder / "data" / "postmaster.pid").exists():
            self.stop()
        shutil.rmtree(self._folder)

    def _run(self, program, *arguments):
        subprocess.run(
            [self.programs / program, *map(str, arguments)],
            cwd=self._folder,
            user=self._owner,
            env={"PGPASSWORD": self._password},
            stdout=subprocess.DEVNULL,
            check=True,
            timeout=90,
        )

    def start(self):
        options = " ".join(["-h 127.0.0.1", f"-p {self.port} -k {self._folder}", *self._options])
        self._run("pg_ctl", "-D", "data", "-l", "log", "-o", options, "start")

    def stop(self, mode="immediate"):
        self._run("pg_ctl", "-D", "data", "-m", mode, "stop")


@contextmanager
def s3_server(folder, monkeypatch):
    """Serve the bucket `photos`, and point this process and its children at it and nowhere else."""
    rclone = shutil.which("rclone")
    kinds = rclone and subprocess.run([rclone, "serve", "--help"], capture_output=True).stdout
    if b" s3 " not in (kinds or b""):
        pytest.skip("This needs rclone 1.65 or later, which is newer than Debian 12's.")
    (folder / "photos").mkdir(parents=True)
    port = free_port()
    for name in [name for name in os.environ if name.startswith(("AWS_", "FSSPEC_"))]:
        monkeypatch.delenv(name)
    for name, value in {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_ACCESS_KEY_ID": "test-key",
        "AWS_SECRET_ACCESS_KEY": "test-secret",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "AWS_EC2_METADATA_DISABLED": "true",
    }.items():
        monkeypatch.setenv(name, value)
    access = ("--addr", f"127.0.0.1:{port}", "--auth-key", "test-key,test-secret")
    with running([rclone, "serve", "s3", folder, *access, "--config", "", "-q"]) as process:
        wait_for(lambda: is_listening(port))
        yield process
