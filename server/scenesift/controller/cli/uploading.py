"""Importing by upload to a server."""

import time
from typing import Any

from rich.progress import Progress

from scenesift.controller.cli.terminal import counted, progress_bar
from scenesift.errors import UnavailableError
from scenesift.model.library.folders import Listing
from scenesift.model.library.intake import printable
from scenesift_client.api import Client, ImportReport, RefusedError, Skipped

_POLL_SECONDS = 0.2
_BAD_FILE_STATUSES = (413, 422)


def _form(details: dict[str, Any] | None) -> dict[str, Any]:
    if details is None:
        return {}
    labels = details["labels"]
    present, absent = ([name for name in labels if labels[name] is side] for side in (True, False))
    return {**details["fields"], "concepts": present, "absent": absent, "replace": True}


def upload_files(server: tuple[str, str], listing: Listing, incident: str | None) -> ImportReport:
    skipped, ids, added = list(listing.skipped), [], 0
    fields = {"incident": incident} if incident else {}
    with Client(*server) as client, progress_bar("Importing") as bar:
        client.status()
        for path in bar.track(listing.files):
            try:
                photo, is_new = client.upload(path, **fields, **_form(listing.details.get(path)))
                ids.append(photo.id)
                added += is_new
            except OSError as error:
                skipped.append((path, f"Cannot be read: {error.strerror}."))
            except RefusedError as error:
                if error.status not in _BAD_FILE_STATUSES:
                    raise
                skipped.append((path, str(error)))
        _wait_until_searchable(client, ids, bar)
    named = tuple(Skipped(printable(str(path)), reason) for path, reason in skipped)
    return ImportReport(added, len(ids) - added, named)


def _wait_until_searchable(client: Client, ids: list[int], bar: Progress) -> None:
    """Wait for these photos only, since a team's server may never be idle."""
    failed = 0
    for photo_id in bar.track(ids[::-1]):
        is_idle = False
        while all(score.confirmed for score in client.photo_concepts(photo_id)):
            if is_idle:
                failed += 1
                break
            is_idle = not client.status().pending
            time.sleep(0 if is_idle else _POLL_SECONDS)
    if failed and client.status().failed:
        raise UnavailableError(
            f"The server stored every photo, but could not analyse {counted(failed, 'photo')}. "
            "It will try again later."
        )


def wait_for_training(server: tuple[str, str]) -> None:
    with Client(*server) as client, progress_bar("Training") as bar:
        total = client.status().pending
        task = bar.add_task("", total=total)
        while pending := client.status().pending:
            bar.update(task, completed=max(total - pending, 0))
            time.sleep(_POLL_SECONDS)
        bar.update(task, completed=total)
