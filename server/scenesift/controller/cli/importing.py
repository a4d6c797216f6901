"""Importing from the command line, into this home or by upload to a server."""

import json
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from scenesift.controller.cli import running
from scenesift.controller.cli.connecting import named_server
from scenesift.controller.cli.terminal import counted, notes, progress_bar, results
from scenesift.controller.cli.uploading import upload_files, wait_for_training
from scenesift.controller.processes import Supervised
from scenesift.errors import InvalidInputError, UnavailableError
from scenesift.model.library import imports, tasks
from scenesift.model.library.catalogue import read_catalogue
from scenesift.model.library.describing import apply_catalogue
from scenesift.model.library.folders import Listing, list_files
from scenesift.model.library.library import Library
from scenesift.model.library.status import read_status
from scenesift.settings import Settings
from scenesift_client.api import ImportReport, Skipped

_POLL_SECONDS = 0.1


def list_paths(settings: Settings, paths: Sequence[Path]) -> Listing:
    # Importing a parent of the home must not take in the collection's own thumbnails.
    ours = [settings.home, settings.cache, *map(Path, filter(None, [settings.storage_url]))]
    return list_files(paths, leave_out=ours)


def describe(listing: Listing, catalogue_file: Path) -> list[str]:
    """Attach a catalogue's rows to the files, and return the columns that were not used."""
    catalogue = read_catalogue(catalogue_file)
    apply_catalogue(listing, catalogue, catalogue_file)
    for warning in catalogue.warnings:
        notes.print(warning)
    return catalogue.unused_columns


def _say_labels(listing: Listing) -> list[str]:
    """Show the labels that come with the files, and return their concepts' names."""
    counts = Counter(label for each in listing.details.values() for label in each["labels"].items())
    names = list(dict.fromkeys(name for name, _ in counts))
    for name in names:
        notes.print(f"Labels for {name}: {counts[name, True]:,} yes, {counts[name, False]:,} no")
    return names


def import_photos(settings: Settings, listing: Listing, incident: str | None) -> ImportReport:
    labelled = _say_labels(listing)
    if server := named_server(settings):
        report = upload_files(server, listing, incident)
        if labelled:
            wait_for_training(server)
        return report
    library = running.prepare(settings)
    import_id = start(library, listing, incident)
    with running.background_worker(settings) as worker:
        try:
            report = follow(library, import_id, worker)
            if labelled:
                _follow_training(library, worker)
            return report
        except KeyboardInterrupt:
            say_what_is_left(library)
            raise


def start(library: Library, listing: Listing, incident: str | None) -> int:
    if incident is not None and not incident.strip():
        raise InvalidInputError("The incident's name is blank.")
    with library.database.writing() as db:
        return imports.start_import(db, listing, user=library.owner, incident=incident)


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
    if failures:
        raise UnavailableError(
            f"{counted(len(failures), 'photo')} will be tried again later. {failures[0]}"
        )
    skipped = tuple(Skipped(each.file, each.reason) for each in report.skipped)
    return ImportReport(report.added, report.duplicates, skipped)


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
        pending = read_status(db).pending
    if pending:
        notes.print(
            f"{counted(pending, 'file')} not searchable yet. Keep the originals in place: "
            "the import carries on when SceneSift next runs."
        )


def print_report(
    report: ImportReport, unused_columns: Sequence[str] = (), *, as_json: bool = False
) -> None:
    if as_json:
        print(
            json.dumps(
                asdict(report) | ({"unused_columns": unused_columns} if unused_columns else {})
            )
        )
        return
    if unused_columns:
        results.print(f"Catalogue columns that were not used: {', '.join(unused_columns)}")
    for skipped in report.skipped:
        results.print(f"Skipped {skipped.file}: {skipped.reason}")
    results.print(
        f"Added {counted(report.added, 'photo')}; {counted(report.duplicates, 'duplicate')}; "
        f"{len(report.skipped):,} skipped."
    )
