"""The commands that run until they are stopped."""

import logging
import threading
from contextlib import nullcontext, suppress
from functools import partial
from pathlib import Path

from scenesift.controller import serving
from scenesift.controller.cli.terminal import notes
from scenesift.controller.logs import configure_logging
from scenesift.controller.processes import Supervised
from scenesift.model.features.weights import fetch_model
from scenesift.model.library.library import Library, open_library
from scenesift.model.library.storage.stored_files import require_own_store
from scenesift.settings import Settings

logger = logging.getLogger(__name__)


def _say(settings: Settings, message: str) -> None:
    # A log in JSON must hold nothing else.
    (logger.info if settings.log_format == "json" else notes.print)(message)


def prepare(settings: Settings) -> Library:
    """Do here what can fail for a reason that the user must hear, before children are started."""
    configure_logging(settings)
    library = open_library(settings)
    if not library.database.is_sqlite:
        require_own_store(library)
    fetch_model(settings.model_folder, partial(_say, settings))
    return library


def background_worker(settings: Settings, heartbeat_file: Path | None = None) -> Supervised:
    return Supervised("scenesift.controller.jobs:run_worker", settings, heartbeat_file)


def say_address(settings: Settings, address: str) -> None:
    _say(settings, f"Serving at {address} (API guide: {address}/docs). Ctrl-C stops it.")
    _say(settings, f"The admin's token is in {settings.token_file}")


def wait_until_stopped() -> None:
    with suppress(KeyboardInterrupt, SystemExit):
        # Windows does not interrupt a wait that has no time limit.
        while not threading.Event().wait(1):
            pass


def serve(settings: Settings, host: str, port: int, *, with_worker: bool) -> None:
    prepare(settings)
    with (
        serving.listen(host, port) as listener,
        serving.announced(settings, serving.address_of(listener)),
        background_worker(settings) if with_worker else nullcontext(),
        suppress(KeyboardInterrupt, SystemExit),
    ):
        say_address(settings, serving.address_of(listener))
        serving.run_server(settings, listener)


def work(settings: Settings, heartbeat_file: Path | None) -> None:
    prepare(settings)
    with background_worker(settings, heartbeat_file):
        _say(settings, "Running background jobs. Ctrl-C stops them.")
        wait_until_stopped()
