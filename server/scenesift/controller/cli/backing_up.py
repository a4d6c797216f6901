"""The backup and restore commands."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn, TimeRemainingColumn
from sqlalchemy import func, select

from scenesift.controller.cli.connecting import require_local
from scenesift.controller.cli.terminal import notes, results
from scenesift.errors import ConflictError, InvalidInputError, UnavailableError
from scenesift.model.library import backup
from scenesift.model.library.database import SQLITE_FILE
from scenesift.model.library.library import Library, open_library
from scenesift.model.library.schema import File
from scenesift.model.library.storage.store import sync_folder
from scenesift.model.library.storage.stored_files import WRONG_DATABASE, orphans
from scenesift.settings import Settings
from scenesift.view.wording import counted


@contextmanager
def byte_progress(doing: str, total_bytes: int | None) -> Iterator[Callable[[int], None]]:
    columns = (TextColumn(doing), BarColumn(), DownloadColumn(), TimeRemainingColumn())
    with Progress(*columns, console=notes, transient=True, disable=not notes.is_terminal) as bar:
        task = bar.add_task("", total=total_bytes)
        yield lambda size_bytes: bar.advance(task, size_bytes)


def originals_bytes(library: Library) -> int:
    with library.database.reading() as db:
        return int(db.scalar(select(func.sum(File.size_bytes))) or 0)


def back_up(settings: Settings, file: Path, *, as_json: bool) -> None:
    require_local(settings, "backup")
    # Opening would make an empty one, and a scheduled backup of that would look healthy.
    if not (settings.database_url or settings.home.joinpath(SQLITE_FILE).exists()):
        raise InvalidInputError(f"There is no collection in {settings.home}. Check your settings.")
    library = open_library(settings)
    _require_replaceable(file, library)
    if not originals_bytes(library) and any(orphans(library)):
        raise ConflictError(f"The store has files, but there are no photos. {WRONG_DATABASE}")
    try:
        with FileLock(settings.home / "backup.lock", blocking=False):
            summary, file = _write(library, file)
    except Timeout as error:
        raise ConflictError("Another backup of this collection is running.") from error
    _report(summary, f"Backed up {counted(summary.photos, 'photo')} to {file}.", file, as_json)
    if summary.faults:
        raise UnavailableError(
            f"The backup is incomplete, so it is named {file}. `scenesift doctor` says what to do."
        )


def _require_replaceable(file: Path, library: Library) -> None:
    if not file.parent.is_dir():
        raise InvalidInputError(f"There is no folder {file.parent}.")
    if not file.exists() or (file.is_file() and not file.stat().st_size):
        return
    if not (file.is_file() and backup.is_backup(file)):
        raise InvalidInputError(f"{file} exists and is not a backup, so it is not replaced.")
    if backup.read_header(file).collection_began_at != library.owner.created_at:
        raise InvalidInputError(f"{file} is another collection's backup, so it is not replaced.")


def _write(library: Library, file: Path) -> tuple[backup.Summary, Path]:
    # A fixed name, so that what a killed run left is not kept beside the next.
    draft = file.with_name(f"{file.name}.part")
    draft.unlink(missing_ok=True)
    try:
        # It holds the hashes of passwords.
        private = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        os.close(private)
        with (
            draft.open("wb") as output,
            byte_progress("Backing up", originals_bytes(library)) as advance,
        ):
            summary = backup.back_up(library, output, advance)
            output.flush()
            os.fsync(output.fileno())
        # An earlier backup may have the only good copy of what is damaged now.
        if summary.faults:
            file = file.with_stem(f"{file.stem}-incomplete")
        draft.replace(file)
        sync_folder(file.parent)
    finally:
        draft.unlink(missing_ok=True)
    return summary, file


def restore(settings: Settings, file: Path, *, as_json: bool) -> None:
    require_local(settings, "restore")
    library = open_library(settings)
    with byte_progress("Restoring", 2 * file.stat().st_size) as advance:
        summary = backup.restore(library, file, advance)
    library.renew_token()
    _report(summary, f"Restored {counted(summary.photos, 'photo')}.", file, as_json)
    if settings.token_file.exists():
        notes.print(f"The admin's token is in {settings.token_file}")


def _report(summary: backup.Summary, done: str, file: Path, as_json: bool) -> None:
    if as_json:
        print(json.dumps({"file": str(file), "photos": summary.photos, "faults": summary.faults}))
    else:
        results.out("\n".join([*summary.faults, done]))
