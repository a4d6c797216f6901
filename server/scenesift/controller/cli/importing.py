"""Importing from the command line, into this home or by upload to a server."""

import json
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from rich.console import Console

from scenesift.controller.cli import running
from scenesift.controller.cli.connecting import named_server
from scenesift.controller.cli.terminal import notes, progress_bar, results
from scenesift.controller.cli.uploading import PutOffError, upload_files, wait_for_training
from scenesift.controller.processes import Supervised
from scenesift.errors import InvalidInputError
from scenesift.model.library.content.intake import printable
from scenesift.model.library.fields import MAX_NAME_CHARACTERS
from scenesift.model.library.importing import imports
from scenesift.model.library.importing.catalogue import Catalogue
from scenesift.model.library.importing.describing import apply_catalogue, label_from_folders
from scenesift.model.library.importing.folders import Listing, list_files
from scenesift.model.library.library import Library
from scenesift.model.library.work import tasks
from scenesift.model.library.work.status import read_status
from scenesift.settings import Settings
from scenesift.view.wording import counted
from scenesift_client.api import Client, ImportReport, Skipped

_POLL_SECONDS = 0.1


def own_folders(settings: Settings) -> list[Path]:
    """Importing a parent of the home must not take in the collection's own thumbnails."""
    return [settings.home, settings.cache, *map(Path, filter(None, [settings.storage_url]))]


def list_paths(settings: Settings, paths: Sequence[Path]) -> Listing:
    return list_files(paths, leave_out=own_folders(settings))


@dataclass(frozen=True)
class Request:
    """What the user asked to import."""

    paths: Sequence[Path]
    catalogue_file: Path | None
    catalogue: Catalogue | None
    labels_from_folders: bool
    incident: str | None
    batch: str | None = None

    def list_files(self, settings: Settings) -> Listing:
        listing = list_paths(settings, self.paths)
        listing.batch = self.batch or listing.batch
        if self.labels_from_folders:
            label_from_folders(listing, self.paths)
        if self.catalogue and self.catalogue_file:
            apply_catalogue(listing, self.catalogue, self.catalogue_file)
        return listing


@dataclass(frozen=True)
class Destination:
    send: Callable[[Listing], ImportReport]
    wait_for_training: Callable[[], None]


@contextmanager
def destination(settings: Settings, incident: str | None) -> Iterator[Destination]:
    """Import to the named server, or else into this home, with a worker running meanwhile."""
    _check_incident(incident)
    if server := named_server(settings):
        with Client(*server) as client:
            client.status()
        yield Destination(
            lambda listing: upload_files(server, listing, incident),
            lambda: wait_for_training(server),
        )
        return
    library = running.prepare(settings)

    def send(listing: Listing) -> ImportReport:
        import_id = start(library, listing, incident)
        try:
            return follow(library, import_id, worker)
        except (KeyboardInterrupt, SystemExit):
            say_what_is_left(library)
            raise

    with running.background_worker(settings) as worker:
        yield Destination(send, lambda: _follow_training(library, worker))
    _say_what_awaits_tiles(library)


def _say_labels(listing: Listing) -> list[str]:
    """Show the labels that come with the files, and return their concepts' names."""
    counts = Counter(label for each in listing.details.values() for label in each["labels"].items())
    names = list(dict.fromkeys(name for name, _ in counts))
    for name in names:
        notes.print(f"Labels for {name}: {counts[name, True]:,} yes, {counts[name, False]:,} no")
    return names


def import_photos(settings: Settings, request: Request, *, as_json: bool) -> None:
    listing = request.list_files(settings)
    labelled = _say_labels(listing)
    with destination(settings, request.incident) as to:
        report = to.send(listing)
        if labelled:
            to.wait_for_training()
    print_report(report, request.catalogue, as_json=as_json)


def _check_incident(name: str | None) -> None:
    if name is not None and not 0 < len(name.strip()) <= MAX_NAME_CHARACTERS:
        raise InvalidInputError(f"An incident's name is 1 to {MAX_NAME_CHARACTERS} characters.")


def start(library: Library, listing: Listing, incident: str | None) -> int:
    _check_incident(incident)
    try:
        return imports.queue_import(library, listing, incident=incident)
    except (KeyboardInterrupt, SystemExit):
        notes.print("Stopped before every file was listed. Run the same import again.")
        raise


def follow(library: Library, import_id: int, worker: Supervised) -> ImportReport:
    """Show progress until every file is searchable, skipped or put off."""
    with progress_bar("Importing") as bar:
        task = bar.add_task("", total=None)
        while True:
            with library.database.reading() as db:
                progress = imports.progress(db, import_id)
                bar.update(
                    task, total=progress.total, completed=progress.total - progress.remaining
                )
                if not progress.remaining:
                    report, failures = (
                        imports.report(db, import_id),
                        imports.failures(db, import_id),
                    )
                    break
            worker.check()
            time.sleep(_POLL_SECONDS + progress.remaining / 50_000)
    skipped = tuple(Skipped(each.file, each.reason) for each in report.skipped)
    result = ImportReport(report.added, report.duplicates, skipped)
    if failures:
        raise PutOffError(
            f"{counted(len(failures), 'photo')} will be tried again later. {failures[0]}", result
        )
    return result


def _follow_training(library: Library, worker: Supervised) -> None:
    with progress_bar("Training") as bar:
        task, total = bar.add_task("", total=None), 0
        while True:
            with library.database.reading() as db:
                waiting = tasks.count_waiting(db, tasks.Kind.TRAIN)
            total = max(total, waiting)
            bar.update(task, total=total, completed=total - waiting)
            if not waiting:
                return
            worker.check()
            time.sleep(_POLL_SECONDS)


def say_what_is_left(library: Library) -> None:
    with library.database.reading() as db:
        status = read_status(db)
    if pending := status.pending - status.tiling:
        notes.print(
            f"{counted(pending, 'file')} not searchable yet. Keep the originals in place: "
            "the import carries on when SceneSift next runs."
        )
    _say_what_awaits_tiles(library)


def _say_what_awaits_tiles(library: Library) -> None:
    with library.database.reading() as db:
        waiting = tasks.count_waiting(db, tasks.Kind.TILE)
    if waiting:
        notes.print(
            f"{counted(waiting, 'large photo')} will get a closer look for small things during "
            "`scenesift open`, `serve` or `worker`."
        )


def _remarks(catalogue: Catalogue | None) -> dict[str, list[str]]:
    if catalogue is None:
        return {}
    return {"unused_columns": catalogue.unused_columns, "warnings": catalogue.warnings}


def print_remarks(catalogue: Catalogue | None, console: Console) -> None:
    if catalogue is None:
        return
    if unused := ", ".join(catalogue.unused_columns):
        console.print(printable(f"Catalogue columns that were not used: {unused}"))
    for warning in catalogue.warnings:
        console.print(printable(warning))


def print_report(
    report: ImportReport, catalogue: Catalogue | None = None, *, as_json: bool = False
) -> None:
    if as_json:
        print(json.dumps(asdict(report) | _remarks(catalogue)), flush=True)
        return
    print_remarks(catalogue, results)
    lines = [f"Skipped {skipped.file}: {skipped.reason}" for skipped in report.skipped]
    lines.append(
        f"Added {counted(report.added, 'photo')}; {counted(report.duplicates, 'duplicate')}; "
        f"{len(report.skipped):,} skipped."
    )
    results.out("\n".join(lines))
