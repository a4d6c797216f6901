"""The list of work still to do, which workers claim by expiring leases."""

from collections.abc import Iterable, Sequence
from datetime import timedelta
from enum import StrEnum

from sqlalchemy import ColumnElement, and_, delete, func, or_, select, update
from sqlalchemy.orm import Session, aliased

from scenesift.model.library.schema import Label, Task, now
from scenesift.model.library.work import presence
from scenesift.model.library.work.presence import this_holder, this_machine

LEASE = timedelta(minutes=5)
# A task that has taken down this many workers is set aside.
MAX_CRASHES = 3
# Labels tend to come in bursts.
TRAINING_DELAY = timedelta(seconds=1)
# Labelled photos may keep arriving for hours, and training for each few would slow them.
LONGEST_TRAINING_WAIT = timedelta(minutes=10)
LONGEST_RETRY_SECONDS = 3600


class Kind(StrEnum):
    READ = "read"
    ENCODE = "encode"
    TRAIN = "train"
    CONTEXT = "context"
    SCORE = "score"
    TILE = "tile"


def for_this_machine(task: type[Task] = Task) -> ColumnElement[bool]:
    return or_(task.machine.is_(None), task.machine == this_machine())


def _awaits_vectors() -> ColumnElement[bool]:
    """Whether a photo that is labelled with the task's concept is about to be encoded."""
    other = aliased(Task)
    labelled = select(other.id).join(Label, Label.photo_id == other.photo_id)
    labelled = labelled.where(other.kind == Kind.ENCODE)
    return labelled.where(other.failure.is_(None), Label.concept_id == Task.concept_id).exists()


def _claimable(kind: Kind) -> ColumnElement[bool]:
    due = and_(Task.kind == kind, Task.due_at <= now(), for_this_machine())
    overdue = Task.due_at < now() - LONGEST_TRAINING_WAIT
    other = aliased(Task)
    arriving = select(other.id).where(other.failure.is_(None))
    if kind == Kind.CONTEXT:
        return due & (overdue | ~arriving.where(other.kind == Kind.TRAIN).exists())
    if kind == Kind.TILE:
        ahead = other.kind.in_([each for each in Kind if each != Kind.TILE])
        return due & ~arriving.where(ahead, for_this_machine(other)).exists()
    if kind != Kind.TRAIN:
        return due
    # Training waits for the labelled photos that are on their way, and for its own last run.
    unread = arriving.where(other.kind == Kind.READ, other.details.is_not(None))
    unread = unread.where(for_this_machine(other))
    running = select(other.id).where(other.concept_id == Task.concept_id, other.due_at > now())
    running = running.where(other.holder.is_not(None))
    return due & (overdue | ~(unread.exists() | _awaits_vectors())) & ~running.exists()


def schedule_training(db: Session, concept_ids: Iterable[int]) -> None:
    """Have each concept trained soon, once, however many labels arrive meanwhile."""
    # Asking SQLite for those with no holder would have it go through all of an import's tasks.
    listed = select(Task.concept_id, Task.holder).filter_by(kind=Kind.TRAIN, failure=None)
    waiting = {concept_id for concept_id, holder in db.execute(listed) if holder is None}
    for concept_id in set(concept_ids) - waiting:
        db.add(Task(kind=Kind.TRAIN, concept_id=concept_id, due_at=now() + TRAINING_DELAY))


def schedule_context(db: Session) -> None:
    """Have the context model learned again, once no detector is waiting to be trained."""
    waiting = select(Task.id).where(Task.kind == Kind.CONTEXT, Task.holder.is_(None))
    if db.scalar(waiting.limit(1)) is None:
        db.add(Task(kind=Kind.CONTEXT))


def schedule_scoring(db: Session) -> None:
    db.add(Task(kind=Kind.SCORE))


def is_due(db: Session, kind: Kind) -> bool:
    return db.scalar(select(Task.id).where(_claimable(kind)).limit(1)) is not None


def claim(db: Session, kind: Kind, *, limit: int) -> list[Task]:
    """Lease a batch, newest first, so that a fresh upload does not wait behind a long import."""
    due = select(Task).where(_claimable(kind)).order_by(Task.priority.desc(), Task.id.desc())
    batch = list(db.scalars(due.limit(limit)))
    # A task whose worker died goes alone, so that only the one at fault is blamed again.
    batch = [task for task in batch if task.holder or task.crashes][:1] or batch
    for task in batch:
        task.crashes += task.holder is not None
        task.holder, task.due_at = this_holder(), now() + LEASE
    # A file that cannot be read is skipped for good, which is its import's business.
    if batch and batch[0].crashes >= MAX_CRASHES and kind != Kind.READ:
        postpone(db, batch[0], failure=f"It crashed or hung a worker {MAX_CRASHES} times.")
        return []
    if kind == Kind.TRAIN:
        # A run that could wait no longer goes without some labels, and a later one takes them in.
        early = select(Task.concept_id).where(Task.id.in_([t.id for t in batch]), _awaits_vectors())
        schedule_training(db, filter(None, db.scalars(early).all()))
    return batch


def renew(db: Session, kind: Kind) -> None:
    """Give this process a whole lease again on its batch."""
    mine = update(Task).where(Task.kind == kind, Task.holder == this_holder())
    db.execute(mine.values(due_at=now() + LEASE))


def abandon(db: Session, kind: Kind, *, failure: str) -> None:
    """Give up the batch that just raised. Its tasks are tried singly, to find the one at fault."""
    batch = db.scalars(select(Task).where(Task.kind == kind, Task.holder == this_holder())).all()
    if len(batch) == 1:
        postpone(db, batch[0], failure=failure)
        return
    for task in batch:
        task.holder, task.due_at, task.crashes = None, now(), max(task.crashes, 1)


def count_waiting(db: Session, kind: Kind) -> int:
    waiting = select(func.count()).where(Task.kind == kind, Task.failure.is_(None))
    return db.execute(waiting).scalar_one()


def finish(db: Session, batch: Sequence[Task]) -> set[int]:
    """Remove the tasks, and return the ids of those that nobody had finished already."""
    gone = delete(Task).where(Task.id.in_([task.id for task in batch])).returning(Task.id)
    return set(db.scalars(gone))


def postpone(db: Session, task: Task, *, failure: str) -> None:
    """Show the failure, and try again after a wait that grows each time."""
    wait = timedelta(seconds=min(5 * 4 ** min(task.failures, 9), LONGEST_RETRY_SECONDS))
    retry = {"holder": None, "due_at": now() + wait, "failures": task.failures + 1, "crashes": 0}
    db.execute(update(Task).where(Task.id == task.id).values(failure=failure, **retry))


def retry_failed(db: Session) -> None:
    waiting = update(Task).where(Task.failure.is_not(None), Task.holder.is_(None))
    db.execute(waiting.where(for_this_machine()).values(failure=None, due_at=now()))


def dead_holders(db: Session) -> list[str]:
    """List the workers that died holding a lease that has yet to run out."""
    leased = select(Task.holder).where(Task.holder > "", Task.due_at > now()).distinct()
    return presence.ended(db, [holder for holder in db.scalars(leased) if holder])


def expire(db: Session, holders: Sequence[str]) -> None:
    db.execute(update(Task).where(Task.holder.in_(holders)).values(due_at=now()))


def release(db: Session, kinds: Iterable[Kind]) -> None:
    """Hand back this process's tasks without blaming them."""
    mine = update(Task).where(Task.holder == this_holder(), Task.kind.in_(list(kinds)))
    db.execute(mine.values(holder=None, due_at=now()))
