"""The desktop and tablet app. Kivy is imported only when `run` is called."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Event

from scenesift_client.app.runtime import WindowError, start_kivy
from scenesift_client.app.state.account.sign_in import SignIn

__all__ = ["WindowError", "run"]


def run(
    url: str,
    token: str,
    cache_folder: Path,
    data_folder: Path | None = None,
    *,
    starting: bool = False,
) -> None:
    """Show the app until its window closes or the process is told to stop.

    With no token, it uses the sign-in that it remembers, or asks for one. That and unsent changes
    are kept in `data_folder`, or else with the cache.

    Call it on the main thread, once. `starting` gives a server that was just launched time to
    answer. Raises WindowError, which is a ClientError, if no window can be opened.
    """
    with _stop_signals() as stopping:
        start_kivy(cache_folder / "kivy")
        from scenesift_client.app.window import SceneSiftApp, connect

        client = connect(url, token) if token else None
        given = SignIn(url, token=token)
        SceneSiftApp(client, cache_folder, stopping, data_folder, given, starting=starting).run()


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
