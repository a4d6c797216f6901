"""Writing a backup while others write and delete.

Files are copied first, in the order that their photos arrived, with nothing locked. Then writers
wait while the last few are copied and a snapshot is opened, so the archive has every file that
the snapshot refers to. The tables are read from that snapshot while writers carry on.
"""

from contextlib import ExitStack
from datetime import UTC, datetime
from importlib.metadata import version
from io import BytesIO
from typing import IO

from sqlalchemy import func, select

from scenesift.model.library.backup import rows
from scenesift.model.library.backup.tape import FORMAT_VERSION, Header, OnProgress, Summary, Writer
from scenesift.model.library.database import SCHEMA_REVISION
from scenesift.model.library.library import Library
from scenesift.model.library.schema import Base, Photo
from scenesift.model.library.storage import stored_files
from scenesift.model.library.storage.stored_files import LostFileError, Needed
from scenesift.model.library.work.presence import this_machine

# A restore must not revive a token that was revoked since, or let a laptop's into a team's server.
_LEFT_OUT = ("tokens", "attempts")


def back_up(library: Library, file: IO[bytes], on_progress: OnProgress) -> Summary:
    header = Header(
        format_version=FORMAT_VERSION,
        collection_began_at=library.owner.created_at,
        schema_revision=SCHEMA_REVISION,
        program_version=version("scenesift"),
        machine=this_machine(),
        started_at=datetime.now(UTC).isoformat(timespec="seconds"),
    )
    database, writer, faults = library.database, Writer(file, header, on_progress), []

    def copy(needed: Needed) -> None:
        try:
            with stored_files.reading_from_store():
                content = library.store.open(needed.kind, needed.key)
            with content:
                sha256 = writer.add(f"{needed.kind}/{needed.key}", content)
        except LostFileError as error:
            if stored_files.is_still_needed(database, needed):
                faults.append(needed.fault(str(error)))
        else:
            if needed.kind == "originals" and sha256 != needed.key:
                faults.append(needed.fault("damaged"))

    last_photo = 0
    for needed in stored_files.all_needed(database):
        copy(needed)
        last_photo = needed.photo_id
    with ExitStack() as stack:
        with database.writing():
            snapshot = stack.enter_context(database.reading())
            photos = snapshot.execute(select(func.count()).select_from(Photo)).scalar_one()
            while page := stored_files.needed_page(snapshot, after_photo=last_photo):
                for needed in page:
                    copy(needed)
                last_photo = page[-1].photo_id
        tables = [table for table in Base.metadata.sorted_tables if table.name not in _LEFT_OUT]
        for table in tables:
            for number, part in enumerate(rows.dump(snapshot, table)):
                writer.add(f"tables/{table.name}/{number:06}.jsonl", BytesIO(part))
        counters = rows.read_counters(snapshot, tables)
    summary = Summary(photos=photos, counters=counters, faults=faults)
    writer.finish(summary)
    return summary
