"""Importing by upload to a server."""

import time
from http import HTTPStatus
from pathlib import Path
from typing import Any

from rich.progress import Progress

from scenesift.controller.cli.terminal import progress_bar
from scenesift.errors import UnavailableError, UnreadableFileError
from scenesift.model.library.content.intake import printable
from scenesift.model.library.importing.folders import Listing
from scenesift.model.library.importing.sidecars import read_sidecar
from scenesift.model.library.importing.sources import open_source, unreadable
from scenesift.view.wording import counted
from scenesift_client.api import Client, ImportReport, Photo, RefusedError, Skipped

_POLL_SECONDS = 0.2
_BAD_FILE_STATUSES = (413, 422)


class PutOffError(UnavailableError):
    """An import whose remaining work will be tried again without the user."""

    def __init__(self, message: str, report: ImportReport) -> None:
        super().__init__(message)
        self.report = report


def _form(details: dict[str, Any] | None) -> dict[str, Any]:
    if details is None:
        return {}
    labels = details["labels"]
    present, absent = ([name for name in labels if labels[name] is side] for side in (True, False))
    labelled = {"concepts": present, "absent": absent}
    return {**details["fields"], **labelled, "replace": True, "from_catalogue": True}


def _upload(
    client: Client,
    listing: Listing,
    path: Path,
    fields: dict[str, str],
    skipped: list[tuple[Path, str]],
) -> tuple[Photo, bool]:
    def skip_sidecar(reason: str) -> None:
        skipped.append((listing.sidecars[path], reason))

    sidecar, fault = read_sidecar(listing.sidecars.get(path))
    if fault:
        skip_sidecar(fault)
    form = fields | _form(listing.details.get(path))
    with open_source(path) as file:
        return client.upload(
            path, content=file, sidecar=sidecar, on_sidecar_fault=skip_sidecar, **form
        )


def upload_files(server: tuple[str, str], listing: Listing, incident: str | None) -> ImportReport:
    skipped, ids, added = list(listing.skipped), [], 0
    fields = {"batch": listing.batch} | ({"incident": incident} if incident else {})
    with Client(*server) as client, progress_bar("Importing") as bar:
        client.status()
        for path in bar.track(listing.files):
            try:
                photo, is_new = _upload(client, listing, path, fields, skipped)
                ids.append(photo.id)
                added += is_new
            except OSError as error:
                skipped.append((path, str(unreadable(error))))
            except UnreadableFileError as error:
                skipped.append((path, str(error)))
            except RefusedError as error:
                if error.status not in _BAD_FILE_STATUSES:
                    raise
                skipped.append((path, str(error)))
        failed = _wait_until_searchable(client, ids, bar)
    named = tuple(Skipped(printable(str(path)), reason) for path, reason in skipped)
    report = ImportReport(added, len(ids) - added, named)
    if failed:
        raise PutOffError(
            f"The server stored every photo, but could not analyse {counted(failed, 'photo')}. "
            "It will try again later.",
            report,
        )
    return report


def _wait_until_searchable(client: Client, ids: list[int], bar: Progress) -> int:
    """Wait for these photos only, since a team's server may never be idle. Count any failed."""
    failed = 0
    for photo_id in bar.track(ids[::-1]):
        is_idle = False
        while _awaits_analysis(client, photo_id):
            if is_idle:
                failed += 1
                break
            is_idle = not _urgent_tasks(client)
            time.sleep(0 if is_idle else _POLL_SECONDS)
    return failed if failed and client.status().failed else 0


def _urgent_tasks(client: Client) -> int:
    """Tiles may take hours, and nothing waits for them."""
    status = client.status()
    return status.pending - status.tiling


def _awaits_analysis(client: Client, photo_id: int) -> bool:
    try:
        return all(score.confirmed for score in client.photo_concepts(photo_id))
    except RefusedError as error:
        # It is flagged, or someone has deleted it since.
        if error.status == HTTPStatus.NOT_FOUND:
            return False
        raise


def wait_for_training(server: tuple[str, str]) -> None:
    with Client(*server) as client, progress_bar("Training") as bar:
        total = _urgent_tasks(client)
        task = bar.add_task("", total=total)
        while pending := _urgent_tasks(client):
            bar.update(task, completed=max(total - pending, 0))
            time.sleep(_POLL_SECONDS)
        bar.update(task, completed=total)
