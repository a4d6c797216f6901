"""Running the real `scenesift` command."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager
from types import SimpleNamespace

from scenesift.controller.serving import running_server
from scenesift.settings import Settings
from scenesift_client.api import Client

COMMAND = [sys.executable, "-m", "scenesift"]


def environment(settings, **more):
    """Pass `settings` on, with no display."""
    kept = {k: v for k, v in os.environ.items() if not k.endswith("DISPLAY")}
    given = settings.model_dump(exclude_none=True)
    return kept | {f"SCENESIFT_{name.upper()}": str(value) for name, value in given.items()} | more


def run(settings, *arguments, **variables):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        env=environment(settings, **variables),
        capture_output=True,
        text=True,
        timeout=180,
    )


def wait_for(condition, seconds=90, pause_seconds=0.05):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "Timed out"
        time.sleep(pause_seconds)
    return result


@contextmanager
def started(settings, *arguments, **variables):
    command = [*COMMAND, *map(str, arguments)]
    with subprocess.Popen(command, env=environment(settings, **variables)) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def server_process(settings: Settings, *arguments, **variables):
    with started(settings, *(arguments or ("serve", "--port", 0)), **variables) as process:
        url = wait_for(lambda: running_server(settings))
        token = settings.token_file.read_text()
        with Client(url, token) as client:
            wait_for(client.is_ready)
            yield SimpleNamespace(url=url, token=token, client=client, process=process)
