"""Importing whatever arrives in a drop folder, until stopped."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from scenesift.controller.cli import importing
from scenesift.controller.cli.terminal import notes
from scenesift.controller.cli.uploading import PutOffError
from scenesift.model.library.content.intake import printable
from scenesift.model.library.importing.describing import check_rows
from scenesift.model.library.importing.drop_folders import DropFolder
from scenesift.model.library.importing.folders import Listing, batch_name
from scenesift.settings import Settings
from scenesift_client.api import ImportReport, RefusedError, Skipped, UnreachableError

# A file that cannot be read may be a copy that has stalled, so it is not named at once.
PATIENCE_SECONDS = 15
_LOOK_SECONDS, _RETRY_SECONDS = 0.5, 5
# Looking through a huge folder takes at most about a tenth of the time.
_REST_PER_SECOND_OF_LOOKING = 10


class Watcher:
    def __init__(
        self,
        folder: DropFolder,
        list_all: Callable[[], Listing],
        send: Callable[[Listing], ImportReport],
        show: Callable[[ImportReport], None],
    ) -> None:
        self._folder, self._list_all, self._send, self._show = folder, list_all, send, show
        self._doubtful: list[tuple[Path, Skipped, float]] = []

    def run(self) -> None:
        with suppress(KeyboardInterrupt, SystemExit):
            while True:
                time.sleep(self.step(time.monotonic()))
        self._name_doubtful(float("inf"))

    def step(self, now: float) -> float:
        """Import what is ready, and return how many seconds to rest."""
        started = time.monotonic()
        ready = self._folder.look(now)
        rest = max(_LOOK_SECONDS, (time.monotonic() - started) * _REST_PER_SECOND_OF_LOOKING)
        self._name_doubtful(now)
        try:
            if ready:
                self._import(ready, now)
        except (UnreachableError, RefusedError) as error:
            if isinstance(error, RefusedError) and error.status < 500:
                raise
            notes.print(f"{error} (trying again)")
            return _RETRY_SECONDS
        return rest

    def _import(self, ready: set[Path], now: float) -> None:
        listing = self._list_all()
        # A share that dropped out just now lists nothing, and its files must stay in line.
        ready = ready.intersection(listing.walked)
        batch = self._folder.select(listing, ready)
        try:
            report = self._send(batch) if batch.files or batch.skipped else ImportReport(0, 0, ())
        except PutOffError as error:
            notes.print(str(error))
            report = error.report
        self._folder.take(ready, batch)
        files = {printable(str(path)): path for path in ready}
        self._doubtful += [(files[s.file], s, now) for s in report.skipped if s.file in files]
        certain = tuple(each for each in report.skipped if each.file not in files)
        if report.added or report.duplicates or certain:
            self._show(replace(report, skipped=certain))

    def _name_doubtful(self, now: float) -> None:
        unchanged = [each for each in self._doubtful if self._folder.is_as_taken(each[0])]
        self._doubtful = [each for each in unchanged if now - each[2] < PATIENCE_SECONDS]
        if due := tuple(skip for _, skip, since in unchanged if now - since >= PATIENCE_SECONDS):
            self._show(ImportReport(0, 0, due))


def watch(settings: Settings, request: importing.Request, *, as_json: bool) -> None:
    # Whatever is wrong with the paths or the catalogue is said before the wait begins.
    request.list_files(settings)
    if request.catalogue and request.catalogue_file:
        check_rows(request.catalogue, request.catalogue_file)
    importing.print_remarks(request.catalogue, notes)
    folder = DropFolder(request.paths, importing.own_folders(settings))

    batch = request.batch or batch_name(request.paths)

    def list_all() -> Listing:
        # A card may be out for a while.
        present = [path for path in request.paths if path.exists()]
        return replace(request, paths=present, batch=batch).list_files(settings)

    with importing.destination(settings, request.incident) as to:
        notes.print("Watching for new files. Ctrl-C stops it.")
        Watcher(
            folder,
            list_all,
            to.send,
            lambda report: importing.print_report(report, as_json=as_json),
        ).run()
