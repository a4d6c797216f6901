"""The Docker files. With no engine, their commands are run as plain processes."""

import json
import os
import re
import shlex
import shutil
import ssl
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx
import pytest
import yaml
from huggingface_hub.constants import HF_HUB_CACHE
from sqlalchemy import text

from scenesift.model.library.library import open_library
from scenesift.settings import Settings
from tests.commands import wait_for
from tests.reliability.load import api, new_photo, queue_photos, wait_until_done
from tests.reliability.servers import Cluster, free_port, require, running

ROOT = Path(__file__).parents[2]
PASSWORD = "p@ss/w:rd?#%41 &'ő"
INSTRUCTIONS = [
    shlex.split(line, comments=True)
    for line in (ROOT / "Dockerfile").read_text().replace("\\\n", "").splitlines()
]
IMAGE = INSTRUCTIONS[max(n for n, words in enumerate(INSTRUCTIONS) if words[:1] == ["FROM"]) :]
SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
RECORD_CLAIMS = """
    CREATE TABLE claims (task integer, kind text, holder text);
    CREATE FUNCTION note_claim() RETURNS trigger LANGUAGE plpgsql AS
        'BEGIN INSERT INTO claims VALUES (NEW.id, NEW.kind, NEW.holder); RETURN NEW; END';
    CREATE TRIGGER claimed AFTER UPDATE OF holder ON tasks
        FOR EACH ROW WHEN (NEW.holder IS NOT NULL) EXECUTE FUNCTION note_claim()
"""


def variables_of(service):
    """What the container gets when .env holds the password alone."""

    def fill(match):
        return PASSWORD if match[1] == "POSTGRES_PASSWORD" else match[2]

    built_in = [pair for words in IMAGE if words[:1] == ["ENV"] for pair in words[1:]]
    given = {k: v for k, v in SERVICES[service]["environment"].items() if v is not None}
    return dict(pair.split("=", 1) for pair in built_in if "build" in SERVICES[service]) | {
        name: re.sub(r"\$\{(\w+):[-?](.*?)\}", fill, value) for name, value in given.items()
    }


def test_every_path_that_the_docker_files_name_exists_and_is_sent_to_the_builder():
    copies = [words for words in INSTRUCTIONS if words[:1] == ["COPY"] and "--from" not in words[1]]
    copied = {source for words in copies for source in words[1:-1]}
    let_in = re.findall(r"^!(.*)", (ROOT / ".dockerignore").read_text(), re.MULTILINE)
    mounts = [each.split(":")[0] for service in SERVICES.values() for each in service["volumes"]]
    named = copied | {mount for mount in mounts if mount.startswith(".")}

    assert copied == set(let_in)
    assert [name for name in named if not (ROOT / name).exists()] == []
    assert ["USER", "1000:1000"] in IMAGE


def test_every_setting_that_the_docker_files_name_is_real():
    names = {*variables_of("api"), *SERVICES["api"]["environment"]}
    ours = {name.removeprefix("SCENESIFT_").lower() for name in names if "SCENESIFT_" in name}

    assert ours <= set(Settings.model_fields)


def test_compose_accepts_the_file_but_not_without_a_password():
    compose = shutil.which("docker-compose")
    if not compose:
        pytest.skip("docker-compose is not installed.")
    command = [compose, "--env-file", os.devnull, "--profile", "https", "config", "--format=json"]

    def config(**variables):
        return subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, text=True)

    assert "Set POSTGRES_PASSWORD" in config().stderr
    for name, service in json.loads(config(POSTGRES_PASSWORD=PASSWORD).stdout)["services"].items():
        given = {k: v for k, v in service["environment"].items() if v is not None}
        assert given.items() <= variables_of(name).items()


class Container:
    """A service's commands, with the container's folders and addresses moved onto this machine."""

    def __init__(self, service, folder, cluster):
        self.service, self.port, self.folder = SERVICES[service], free_port(), folder
        self._moves = {
            "/opt/scenesift/bin": Path(sys.executable).parent,
            "$PATH": f"{cluster.programs}:/usr/bin",
            "/data": folder / "data",
            "/tmp/": f"{folder}/{self.port}-",
            # The test's user has these already, and they take a minute to make.
            "/cache/scenesift": Settings().cache,
            "/cache/huggingface": Path(HF_HUB_CACHE).parent,
            "db:5432": f"127.0.0.1:{cluster.port}",
            "5432": cluster.port,
            "0.0.0.0": "127.0.0.1",
            # Docker's first networks, where the proxy is.
            "172.16.0.0/12": "127.0.0.1",
            "8000": self.port,
        }
        path = {"PATH": "/opt/scenesift/bin:$PATH"}
        self._variables = {k: self._move(v) for k, v in (path | variables_of(service)).items()}

    def _move(self, words):
        pattern = rf"(?<!\d)(?:{'|'.join(map(re.escape, self._moves))})"
        return re.sub(pattern, lambda match: str(self._moves[match[0]]), words)

    @contextmanager
    def running(self):
        command = map(self._move, self.service["command"])
        with (
            (self.folder / f"{self.port}.log").open("w") as log,
            running(command, env=self._variables, cwd=self.folder, stderr=log) as process,
        ):
            yield process

    def is_healthy(self):
        kind, *words = map(self._move, self.service["healthcheck"]["test"])
        command = ["sh", "-c", *words] if kind == "CMD-SHELL" else words
        return not subprocess.run(command, env=self._variables, capture_output=True).returncode


def test_the_services_run_as_a_team_server(tmp_path, model_files):
    require(shutil.which("caddy"), "Caddy is not installed.")
    given = variables_of("db")
    assert given["POSTGRES_DB"] == given["POSTGRES_USER"]
    cluster = Cluster(
        given["POSTGRES_USER"],
        given["POSTGRES_PASSWORD"],
        given["POSTGRES_INITDB_ARGS"].split(),
        SERVICES["db"]["command"][1:],
    )
    with cluster, ExitStack() as stack:
        database, setup, *others = (
            Container(name, tmp_path, cluster)
            for name in ("db", "setup", "api", "api", "worker", "worker")
        )
        assert database.is_healthy()
        assert stack.enter_context(setup.running()).wait(120) == 0
        assert not any(each.is_healthy() for each in others)
        processes = [stack.enter_context(each.running()) for each in others]
        wait_for(lambda: all(each.is_healthy() for each in others))
        settings = Settings(home=tmp_path / "data", database_url=cluster.url)
        one, other = (
            stack.enter_context(api(f"http://127.0.0.1:{each.port}", settings))
            for each in others[:2]
        )

        check_that_workers_share_an_import(open_library(settings), tmp_path / "card")
        check_that_servers_agree(one, other)
        check_https(tmp_path, others[0].port, settings)

        for process in processes:
            process.terminate()
        assert [process.wait(30) for process in processes] == [0] * 4
    for each in others:
        lines = (tmp_path / f"{each.port}.log").read_text().splitlines()
        assert {json.loads(line)["level"] for line in lines} <= {"info", "warning"}


def check_that_workers_share_an_import(library, folder):
    with library.database.writing() as db:
        db.connection().exec_driver_sql(RECORD_CLAIMS)
    queue_photos(library, folder, 96)
    wait_until_done(library)
    with library.database.reading() as db:
        claims = db.execute(text("SELECT * FROM claims WHERE kind IN ('read', 'encode')")).all()
    assert len(claims) == len({claim.task for claim in claims}) == 2 * 96
    assert len({claim.holder for claim in claims if claim.kind == "encode"}) == 2


def check_that_servers_agree(one, other):
    """A write through one shows in the other's next search, and a cursor carries over."""
    before = [photo["id"] for photo in one.get("/search?limit=500").json()["items"]]
    first = one.get("/search", params={"limit": 2}).json()
    content = new_photo(True)
    added = one.post("/photos", files={"file": ("a.jpg", content)}, data={"subject": "xylo"}).json()

    assert other.get("/search").json()["total"] == len(before) + 1
    assert other.get(f"/photos/{added['id']}/original").content == content
    rest = other.get("/search", params={"limit": 500, "cursor": first["next_cursor"]}).json()
    assert [photo["id"] for photo in first["items"] + rest["items"]] == before
    assert other.delete(f"/photos/{added['id']}").status_code == 204
    assert one.get("/search").json()["total"] == len(before)


def check_https(folder, api_port, settings):
    port = free_port()
    config = (ROOT / "Caddyfile").read_text().replace("api 8000", f"127.0.0.1 {api_port}")
    ports = f"http_port {free_port()}\nhttps_port {port}\ndefault_bind 127.0.0.1\nadmin off"
    (folder / "Caddyfile").write_text(config.replace("admin off", ports))
    variables = variables_of("https") | {"HOME": str(folder), "XDG_DATA_HOME": str(folder)}
    command = [shutil.which("caddy"), "run", "--config", folder / "Caddyfile"]
    with running(command, env=variables, stderr=subprocess.DEVNULL):
        wait_for(lambda: list(folder.glob("caddy/certificates/local/localhost/*.json")))
        trust = ssl.create_default_context(cafile=folder / "caddy/pki/authorities/local/root.crt")
        headers = {"Authorization": f"Bearer {settings.token_file.read_text()}"}
        # The limits on signing in go by the client's address, which is not for it to claim.
        headers["X-Forwarded-For"] = "127.0.0.3"
        transport = httpx.HTTPTransport(verify=trust, retries=5, local_address="127.0.0.2")
        with httpx.Client(transport=transport, headers=headers) as http:
            assert http.get(f"https://localhost:{port}/api/v1/status").json()["photos"] == 96
    wait_for(lambda: '"address": "127.0.0.2"' in (folder / f"{api_port}.log").read_text(), 10)
