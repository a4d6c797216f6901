"""Files that are listed for import on a machine that has left."""

from datetime import timedelta

from sqlalchemy import select, update

from scenesift.model.library.content.intake import printable
from scenesift.model.library.database import Database
from scenesift.model.library.importing.imports import source_of
from scenesift.model.library.schema import SkippedFile, Task, now
from scenesift.model.library.work import presence, tasks

PATIENCE = timedelta(days=7)
_WAITING = "Waiting for SceneSift to run again on the machine that has the file: "
_SKIPPED_AT_ONCE = 2000


def settle_stranded(database: Database) -> None:
    """Count such files as failed while their machine is away, and in the end skip them."""
    with database.reading() as db:
        bound = select(Task.machine).where(Task.machine.is_not(None)).distinct()
        machines = [machine for machine in db.scalars(bound) if machine]
        absent = presence.absent(db, machines)
    for machine in machines:
        its, waiting = Task.machine == machine, _WAITING + machine
        with database.writing() as db:
            if machine not in absent:
                db.execute(update(Task).where(its, Task.failure == waiting).values(failure=None))
                continue
            # From here on `due_at` says since when the machine has been away.
            unmarked = update(Task).where(its, Task.failure.is_distinct_from(waiting))
            db.execute(unmarked.values(failure=waiting, holder=None, due_at=now()))
            overdue = select(Task).where(its, Task.due_at < now() - PATIENCE)
            batch = db.scalars(overdue.limit(_SKIPPED_AT_ONCE)).all()
            reason = f"It is on {machine}, which has been away for {PATIENCE.days} days."
            for task in batch:
                file = printable(str(source_of(task)))
                db.add(SkippedFile(import_id=task.import_id, file=file, reason=reason))
            tasks.finish(db, batch)
