"""The main job: a server, a worker, an import and the app, from one command."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from multiprocessing.pool import ThreadPool
from pathlib import Path

from scenesift.controller import serving
from scenesift.controller.cli import importing, running
from scenesift.controller.cli.connecting import find_server, named_server
from scenesift.controller.cli.terminal import notes
from scenesift.controller.cli.uploading import upload_files
from scenesift.controller.processes import Supervised
from scenesift.errors import UnavailableError
from scenesift.model.library.importing.folders import Listing
from scenesift.model.library.library import Library
from scenesift.settings import Settings
from scenesift.view.tiles import BaseMaps
from scenesift_client.api import ImportReport
from scenesift_client.app import run


def _has_display() -> bool:
    variables = ("DISPLAY", "WAYLAND_DISPLAY")
    return sys.platform in ("win32", "darwin") or any(map(os.environ.get, variables))


def _run_app(settings: Settings, url: str, token: str, *, starting: bool = False) -> None:
    run(url, token, settings.cache / "app", settings.home / "app", starting=starting)


@contextmanager
def _local_server(
    settings: Settings, library: Library, host: str, port: int
) -> Iterator[tuple[str, str]]:
    """Run a server unless this home has one. Give its address and token."""
    # A bad tile source would otherwise fail in the child, again and again.
    BaseMaps(settings, library.places)
    with ExitStack() as stack:
        server = find_server(settings)
        if server is None:
            try:
                listener = stack.enter_context(serving.listen(host, port))
            except UnavailableError:
                listener = stack.enter_context(serving.listen(host, 0))
            server = serving.address_of(listener), settings.home_token()
            stack.enter_context(serving.announced(settings, server[0]))
            stack.enter_context(
                Supervised("scenesift.controller.serving:run_server", settings, listener)
            )
        yield server


def _open_remote(
    settings: Settings, server: tuple[str, str], listing: Listing, incident: str | None
) -> None:
    def upload() -> ImportReport:
        return upload_files(server, listing, incident)

    if not _has_display():
        importing.print_report(upload())
        notes.print(f"The server is at {server[0]}")
        return
    # A daemon thread, so that Ctrl-C can end an upload that the closed window is waiting for.
    with ThreadPool(1) as pool:
        uploading = pool.apply_async(upload) if listing.files else None
        _run_app(settings, *server)
        if uploading:
            if not uploading.ready():
                notes.print("Finishing the upload. Keep the originals in place.")
            importing.print_report(uploading.get())


def open_collection(
    settings: Settings, paths: Sequence[Path], incident: str | None, host: str, port: int
) -> None:
    listing = importing.list_paths(settings, paths)
    if server := named_server(settings):
        _open_remote(settings, server, listing, incident)
        return
    library = running.prepare(settings)
    import_id = importing.start(library, listing, incident) if paths else None
    with (
        _local_server(settings, library, host, port) as server,
        running.background_worker(settings) as worker,
    ):
        running.say_address(settings, server[0])
        if _has_display():
            _run_app(settings, *server, starting=True)
        else:
            if import_id is not None:
                importing.print_report(importing.follow(library, import_id, worker))
            running.wait_until_stopped()
    importing.say_what_is_left(library)


def show_app(settings: Settings, host: str, port: int) -> None:
    if not _has_display():
        raise UnavailableError("There is no display to open the app on.")
    url = settings.url
    if url and not settings.token and url.rstrip("/") != serving.running_server(settings):
        # The app asks for a name and password, unless it remembers a sign-in.
        _run_app(settings, url, "")
    elif server := find_server(settings):
        _run_app(settings, *server)
    else:
        open_collection(settings, [], None, host, port)
