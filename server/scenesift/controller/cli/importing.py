"""Importing from the command line, into this home or by upload to a server."""

import json
import time
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from scenesift.controller.cli import running
from scenesift.controller.cli.connecting import named_server
from scenesift.controller.cli.terminal import counted, notes, progress_bar, results
from scenesift.controller.cli.training import train_here
from scenesift.controller.processes import Supervised
from scenesift.errors import InvalidInputError, UnavailableError
from scenesift.model.library import imports
from scenesift.model.library.catalogue import read_catalogue
from scenesift.model.library.describing import apply_catalogue
from scenesift.model.library.folders import Listing, list_files
from scenesift.model.library.intake import printable
from scenesift.model.library.library import Library
from scenesift.model.library.status import read_status
from scenesift.settings import Settings
from scenesift_client.api import Client, ImportReport, RefusedError, Skipped

_POLL_SECONDS = 0.1
_BAD_FILE_STATUSES = (413, 422)


def list_paths(settings: Settings, paths: Sequence[Path]) -> Listing:
    # Importing a parent of the home must not take in the collection's own thumbnails.
    ours = [settings.home, settings.cache, *map(Path, filter(None, [settings.storage_url]))]
    return list_files(paths, leave_out=ours)


def describe(listing: Listing, catalogue_file: Path) -> list[str]:
    """Attach a catalogue's rows to the files, and return the columns that were not used."""
    catalogue = read_catalogue(catalogue_file)
    apply_catalogue(listing, catalogue, catalogue_file)
    return catalogue.unused_columns


def import_photos(settings: Settings, listing: Listing, incident: str | None) -> ImportReport:
    if server := named_server(settings):
        return upload_files(server, listing, incident)
    library = running.prepare(settings)
    import_id = start(library, listing, incident)
    with running.background_worker(settings) as worker:
        try:
            report = follow(library, import_id, worker)
            if labelled := {name for each in listing.details.values() for name in each["labels"]}:
                train_here(library, sorted(labelled), worker.check)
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
        task = bar.add_task("")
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


def _form(details: dict[str, Any] | None) -> dict[str, Any]:
    if details is None:
        return {}
    labels = details["labels"]
    present, absent = ([name for name in labels if labels[name] is side] for side in (True, False))
    return {**details["fields"], "concepts": present, "absent": absent, "replace": True}


def upload_files(server: tuple[str, str], listing: Listing, incident: str | None) -> ImportReport:
    skipped, fresh = list(listing.skipped), []
    fields = {"incident": incident} if incident else {}
    with Client(*server) as client, progress_bar("Importing") as bar:
        client.status()
        for path in bar.track(listing.files):
            try:
                fresh.append(client.upload(path, **fields, **_form(listing.details.get(path)))[1])
            except OSError as error:
                skipped.append((path, f"Cannot be read: {error.strerror}."))
            except RefusedError as error:
                if error.status not in _BAD_FILE_STATUSES:
                    raise
                skipped.append((path, str(error)))
        total = client.status().pending
        analysing = bar.add_task("", total=total)
        while pending := client.status().pending:
            bar.update(analysing, completed=total - pending)
            time.sleep(_POLL_SECONDS)
        bar.update(analysing, completed=total)
    named = tuple(Skipped(printable(str(path)), reason) for path, reason in skipped)
    return ImportReport(fresh.count(True), fresh.count(False), named)


def say_what_is_left(library: Library) -> None:
    with library.database.reading() as db:
        pending = read_status(db).pending
    if pending:
        notes.print(
            f"{counted(pending, 'file')} still to do. Keep the originals in place: "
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
