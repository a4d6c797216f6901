"""A throw-away server, and the plain encoder that results are compared with."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from scenesift.controller.serving import running_server
from scenesift.model.features.layers import Floats, exact_linear
from scenesift.model.features.runtime import ov
from scenesift.model.features.siglip import to_pixels
from scenesift.model.features.towers import build_picture_tower
from scenesift.model.features.weights import fetch_model
from scenesift.settings import Settings
from scenesift_client.api import Client

UPLOADS_AT_ONCE = 4


@contextmanager
def empty_home() -> Iterator[Settings]:
    """Point this process and its children at a new home, whatever the user's own settings say."""
    with TemporaryDirectory() as home:
        os.environ |= {"SCENESIFT_HOME": home, "SCENESIFT_STORAGE_URL": f"{home}/store"}
        os.environ["SCENESIFT_DATABASE_URL"] = f"sqlite:///{home}/scenesift.db"
        settings = Settings()
        if settings.url:
            sys.exit("Unset SCENESIFT_URL first: a benchmark must not fill a real collection.")
        yield settings


def command(*arguments: object) -> list[str]:
    return [sys.executable, "-m", "scenesift", *map(str, arguments)]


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
    while client.status().pending:
        time.sleep(0.1)
    return ids


class PlainEncoder:
    """The same model in float32 on every core, one fully decoded photo at a time."""

    def __init__(self) -> None:
        graph = build_picture_tower(fetch_model(Settings().model_folder).weights, exact_linear)
        options = {"INFERENCE_PRECISION_HINT": "f32", "PERFORMANCE_HINT": "LATENCY"}
        self._run = ov.Core().compile_model(graph, "CPU", options)

    def encode(self, paths: Sequence[Path]) -> Floats:
        return np.array([self._run(to_pixels(Image.open(path)))[0] for path in paths])
