"""A throw-away server, and the plain encoder that results are compared with."""

import os
import secrets
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated
from unittest.mock import patch

import numpy as np
import typer
from PIL import Image
from sqlalchemy import create_engine

from scenesift.controller.serving import running_server
from scenesift.model.features.layers import Floats, exact_linear
from scenesift.model.features.runtime import ov
from scenesift.model.features.siglip import to_pixels
from scenesift.model.features.towers import build_picture_tower
from scenesift.model.features.weights import fetch_model
from scenesift.model.library.database import database_address
from scenesift.settings import Settings
from scenesift_client.api import Client

UPLOADS_AT_ONCE = 4
Postgres = Annotated[
    str, typer.Option(help="Use a new database on this PostgreSQL server, and drop it afterwards.")
]


@contextmanager
def _new_database(server_url: str) -> Iterator[str]:
    address, name = database_address(server_url, Path()), f"benchmark_{secrets.token_hex(6)}"
    with create_engine(address, isolation_level="AUTOCOMMIT").connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
        try:
            yield address.set(database=name).render_as_string(hide_password=False)
        finally:
            connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def empty_home(postgres: str = "", **variables: str) -> Iterator[Settings]:
    """Point this process and its children at a new home, whatever the user's own settings say."""
    with (
        TemporaryDirectory() as home,
        _new_database(postgres) if postgres else nullcontext(f"sqlite:///{home}/db") as database,
        patch.dict(os.environ, SCENESIFT_HOME=home, SCENESIFT_DATABASE_URL=database, **variables),
    ):
        os.environ["SCENESIFT_STORAGE_URL"] = f"{home}/store"
        settings = Settings()
        if settings.url:
            sys.exit("Unset SCENESIFT_URL first: a benchmark must not fill a real collection.")
        yield settings


def command(*arguments: object) -> list[str]:
    return [sys.executable, "-m", "scenesift", *map(str, arguments)]


def run(*arguments: object) -> None:
    subprocess.run(command(*arguments), check=True, stdout=subprocess.DEVNULL)


@contextmanager
def serving(settings: Settings) -> Iterator[tuple[Client, int]]:
    """Run `scenesift serve`, and give a client and the server's process id once it is ready."""
    with subprocess.Popen(command("serve", "--port", 0), stderr=subprocess.DEVNULL) as process:
        try:
            while (address := running_server(settings)) is None:
                if process.poll() is not None:
                    sys.exit("The server did not start. Run `scenesift serve` to see why.")
                time.sleep(0.05)
            with Client(address, settings.token_file.read_text(), timeout_seconds=300) as client:
                client.status()
                yield client, process.pid
        finally:
            process.terminate()


def upload_all(client: Client, paths: Sequence[Path]) -> list[int]:
    """Return the photos' ids once all are searchable."""
    with ThreadPoolExecutor(UPLOADS_AT_ONCE) as threads:
        ids = [photo.id for photo, _ in threads.map(client.upload, paths)]
    wait_until_idle(client)
    return ids


def wait_until_idle(client: Client) -> None:
    """Wait for all work but tiles, which come after a photo is searchable."""
    while (status := client.status()).pending > status.tiling:
        time.sleep(0.1)


class PlainEncoder:
    """The same model in float32 on every core, one fully decoded photo at a time."""

    def __init__(self) -> None:
        graph = build_picture_tower(fetch_model(Settings().model_folder).weights, exact_linear)
        options = {"INFERENCE_PRECISION_HINT": "f32", "PERFORMANCE_HINT": "LATENCY"}
        self._run = ov.Core().compile_model(graph, "CPU", options)

    def encode(self, paths: Sequence[Path]) -> Floats:
        return np.array([self._run(to_pixels(Image.open(path)))[0] for path in paths])
