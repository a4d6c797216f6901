"""The desktop and tablet app. Kivy is imported only when `run` is called."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Event

from scenesift_client.api import Client
from scenesift_client.app.runtime import WindowError, start_kivy

__all__ = ["WindowError", "run"]


def run(url: str, token: str, cache_folder: Path) -> None:
    """Show the app until its window closes or the process is told to stop.

    Call it on the main thread, once. The server may still be starting. Raises WindowError, which
    is a ClientError, if no window can be opened.
    """
    with _stop_signals() as stopping:
        start_kivy(cache_folder / "kivy")
        from scenesift_client.app.window import SceneSiftApp

        with Client(url, token, timeout_seconds=30) as client:
            SceneSiftApp(client, cache_folder, stopping).run()


@contextmanager
def _stop_signals() -> Iterator[Event]:
    stopping = Event()
    previous = {
        number: signal.signal(number, lambda *_: stopping.set())
        for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield stopping
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
